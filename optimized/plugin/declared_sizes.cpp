#include "optimized/plugin/declared_sizes.h"

#include <algorithm>
#include <exception>
#include <vector>

#include "optimized/size_rules.h"
#include "support/text.h"

namespace tensorcheck::plugin {
namespace {

using Tensors = std::vector<notation::TensorDeclaration>;

void set_feature(Scope& scope, Feature feature, bool has) {
  std::erase(scope.features, feature);
  std::erase(scope.features, find_named<Feature>("optional_" + name(feature)).value_or(feature));
  if (has) scope.features.push_back(feature);
}

/// The inputs say which operands there are, and how their sizes may differ.
void infer_features(Scope& scope, const Tensors& tensors) {
  const Int count = std::ssize(tensors);
  const PrimitiveOperator op = operator_for(scope.family, scope.functions[0]);
  if (Primitive{op}.is_product()) set_feature(scope, Feature::bias, count > 2);
  if (scope.family == Family::matmul || scope.family == Family::binary ||
      scope.family == Family::attention)
    set_feature(scope, Feature::broadcast, true);
  if (const auto* const norm = std::get_if<Normalization>(&op)) {
    const Int affine = count - (norm->statistics == Statistics::given ? 3 : 1);
    const bool only_shifts = affine == 1 && scope.has(Feature::shift);
    set_feature(scope, Feature::scale, affine > 0 && !only_shifts);
    set_feature(scope, Feature::shift, affine > 1 || only_shifts);
  } else if (scope.family == Family::attention) {
    set_feature(scope, Feature::mask, count > Attention::mask_operand);
    set_feature(scope, Feature::groups, true);
    set_feature(scope, Feature::value_size, true);
  } else if (scope.family == Family::rope) {
    set_feature(scope, Feature::tables, count > 2);
    set_feature(scope, Feature::per_batch, count > 1 && std::ssize(tensors[1].sizes) >= count);
    if (count > 2) set_feature(scope, Feature::partial, true);
  }
}

void infer_lists(Scope& scope, const Tensors& tensors, bool has_dtypes) {
  std::vector<DType> types;
  std::size_t dimensions = tensors[0].sizes.size();
  for (const notation::TensorDeclaration& tensor : tensors) {
    if (tensor.type.kind == notation::Expression::Kind::absent)
      tensor.name.place.fail("it needs a type and sizes, as in " + tensor.name.word +
                             ": f32[M, N]");
    if (!tensor.range.empty()) tensor.range[0].place.fail("only a formula's inputs have ranges");
    types.push_back(*type_named(tensor.type.word));
    if (scope.family == Family::matmul || scope.family == Family::binary)
      dimensions = std::max(dimensions, tensor.sizes.size());
  }
  const std::string& ranks = info_of(scope.family).ranks;
  if (std::ranges::count(split(ranks, ' '), std::to_string(dimensions)) == 0)
    tensors[0].name.place.fail("its rank is not one of: " + ranks);
  scope.ranks = {static_cast<Int>(dimensions)};
  for (TypeSignature& signature : scope.signatures) {
    signature = {types[0], types.at(std::min<std::size_t>(types.size() - 1, 1)), types.back(),
                 has_dtypes ? signature.result : types[0]};
  }
  infer_features(scope, tensors);
}

/// The operands that a call has at least.
Int least_operands(const PrimitiveOperator& op) {
  return std::visit<Int>(
      Overloaded{
          [](const Attention&) { return 3; }, [](const Select&) { return 3; },
          [](const Unary&) { return 1; }, [](const Cast&) { return 1; },
          [](const Pool&) { return 1; }, [](const Softmax&) { return 1; },
          [](const Reduce&) { return 1; }, [](const Resample&) { return 1; },
          [](const LocalResponse&) { return 1; }, [](const Shuffle&) { return 1; },
          [](const Normalization& norm) { return norm.statistics == Statistics::given ? 3 : 1; },
          [](const auto&) { return 2; }},
      op);
}

/// A call of the scope with no shapes yet.
Primitive prototype_of(const Scope& scope, const Tensors& tensors) {
  Primitive primitive{operator_for(scope.family, scope.functions[0])};
  const Int least = least_operands(primitive.op);
  if (!tensors.empty() && std::ssize(tensors) < least) {
    tensors.back().name.place.fail(name(scope.family) + " takes " + std::to_string(least) +
                                   " inputs at least");
  }
  primitive.operands.resize(std::max(least, std::ssize(tensors)));
  if (auto* const norm = std::get_if<Normalization>(&primitive.op);
      norm != nullptr && !tensors.empty()) {
    norm->scale = scope.has(Feature::scale);
    norm->shift = scope.has(Feature::shift);
  } else if (auto* const attention = std::get_if<Attention>(&primitive.op)) {
    *attention = {
        .causal = scope.has(Feature::causal),
        .window = scope.has(Feature::window) ? 1 : 0,
        .top_left = scope.has(Feature::top_left) || scope.has(Feature::optional_top_left)};
  }
  return primitive;
}

/// One rank that has sizes is enough, as is one axis to concatenate along.
void require_some_sizes(const Scope& scope, Primitive prototype) {
  std::exception_ptr refusal;
  auto* const concat = std::get_if<Concat>(&prototype.op);
  for (const Int dimensions : scope.ranks) {
    for (Int axis = 0; axis < (concat != nullptr ? dimensions : 1); ++axis) {
      if (concat != nullptr) concat->axis = axis;
      try {
        return SizeRules(scope, prototype, dimensions).require_satisfiable();
      } catch (const notation::Mistake&) {
        refusal = std::current_exception();
      }
    }
  }
  std::rethrow_exception(refusal);
}

}  // namespace

void settle_sizes(Scope& scope, bool has_dtypes) {
  const DeclaredInputs inputs(scope.inputs);
  const Tensors& tensors = inputs.list();
  if (tensors.empty()) scope.inputs.clear();
  if (notation::parse_expressions({"where", scope.where}).empty()) scope.where.clear();
  if (!scope.limits_sizes()) return;
  if (!tensors.empty()) infer_lists(scope, tensors, has_dtypes);

  Primitive prototype = prototype_of(scope, tensors);
  const std::string usual_names = size_pattern(scope, prototype, scope.ranks[0]).names;
  Constraints(scope.where, tensors.empty() ? split(usual_names, ' ') : inputs.size_names())
      .require_satisfiable();
  require_some_sizes(scope, prototype);
  for (Int i = 0; i < std::ssize(tensors); ++i) {
    const DType taken = scope.signatures[0].of(prototype, {{}, Role::operand, i});
    if (taken != type_named(tensors[i].type.word))
      tensors[i].type.place.fail("beside the other inputs, this one can only be " + name(taken));
  }
}

}  // namespace tensorcheck::plugin
