#pragma once

// The kernel operators as users name them: in `--op`, in declarations and in reports.

#include <map>
#include <string>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck {

enum class Family {
  conv,
  deconv,
  pool,
  matmul,
  ip,
  eltwise,
  binary,
  prelu,
  softmax,
  bnorm,
  lnorm,
  gnorm,
  reduction,
  reorder,
  concat,
  sum,
  resampling,
  attention,
  rope,
  lrn,
  shuffle,
};
constexpr const char* spellings(Family) {
  return "conv deconv pool matmul ip eltwise binary prelu softmax bnorm lnorm gnorm reduction "
         "reorder concat sum resampling attention rope lrn shuffle";
}

/// What the members of a family can differ in. Lists are words with spaces between them.
struct FamilyInfo {
  Family family;
  std::string aliases;  ///< Its further names.
  /// One for each of its functions, with the parameters that the function's name implies.
  std::vector<PrimitiveOperator> operators;
  std::string usual_function;
  std::string ranks;
  std::string usual_ranks;
  std::string features;  ///< Those that a scope may have, beside the ones that suit any family.
};

const FamilyInfo& info_of(Family family);
Family family_of(const Primitive& primitive);

/// What a name of an operator stands for.
struct Selector {
  Family family;
  std::string function;  ///< Empty for the whole family.

  bool holds(const Primitive& primitive) const;
};

/// Throws InputError, which calls a wrong word `member`.
Selector selector_named(const std::string& op, const char* member);
/// What `--op` names: all families for none, and none for "formula". Throws InputError.
std::vector<Selector> selectors_named(const std::vector<std::string>& ops);

/// A table of records that each name their `family`.
template <class Record>
std::map<Family, Record> by_family(const std::vector<std::vector<Record>>& lists) {
  std::map<Family, Record> table;
  for (const std::vector<Record>& list : lists) {
    for (const Record& record : list) table.emplace(record.family, record);
  }
  return table;
}

/// None, when it does only one thing.
std::vector<std::string> functions_of(Family family);
/// Which of those `kernel` computes, or "".
std::string function_of(const PrimitiveOperator& kernel);
/// Whether `kernel` is what a name of one of its family's functions stands for. That may be a
/// synonym, which fixes the parameters too: silu is swish with an alpha of 1.
bool computes(const PrimitiveOperator& kernel, const std::string& function);
/// The operator of `family` that computes `function`, or its usual one for "". Throws InputError,
/// which calls a wrong word `member`.
PrimitiveOperator operator_for(Family family, const std::string& function,
                               const char* member = "function");

/// The same for any name of an operator, which may name the function too.
PrimitiveOperator operator_named(const std::string& op, const std::string& function,
                                 const char* member = "function");

/// `op` with the parameters that its name alone implies: relu does not leak, for one.
Unary with_usual_parameters(Unary op);

}  // namespace tensorcheck
