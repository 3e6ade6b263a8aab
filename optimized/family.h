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
};
constexpr const char* spellings(Family) {
  return "conv deconv pool matmul ip eltwise binary prelu softmax bnorm lnorm gnorm reduction "
         "reorder concat sum resampling";
}

/// What the members of a family can differ in. Lists are words with spaces between them.
struct FamilyInfo {
  Family family;
  std::string aliases;  ///< Further names for `--op`.
  /// One for each of its functions, with the parameters that the function's name implies.
  std::vector<KernelOperator> operators;
  std::string usual_function;
  std::string ranks;
  std::string usual_ranks;
  std::string features;  ///< Those that a scope may have, beside the ones that suit any family.
};

const FamilyInfo& info_of(Family family);
Family family_of(const Primitive& primitive);
/// The families that `--op` names stand for: all for none, and none for "formula". Throws
/// InputError.
std::vector<Family> families_named(const std::vector<std::string>& ops);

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
std::string function_of(const KernelOperator& kernel);
/// The operator of `family` that computes `function`, or its usual one for "". Throws InputError,
/// which calls a wrong word `member`.
KernelOperator operator_for(Family family, const std::string& function,
                            const char* member = "function");

/// `op` with the parameters that its name alone implies: relu does not leak, for one.
Unary with_usual_parameters(Unary op);

}  // namespace tensorcheck
