#include "optimized/family.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "optimized/problem.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using Operators = std::vector<PrimitiveOperator>;

/// What `make` gives for each enumerator up to `last`, and then `others`.
template <Named Enum, class Make>
Operators up_to(Enum last, Make make, const Operators& others = {}) {
  Operators operators;
  for (const Enum value : every<Enum>()) {
    if (value <= last) operators.emplace_back(make(value));
  }
  operators.insert(operators.end(), others.begin(), others.end());
  return operators;
}

template <class Op, Named Enum>
Operators each_up_to(Enum last, const Operators& others = {}) {
  return up_to(last, [](Enum value) { return Op{value}; }, others);
}

Operators normalizations(NormKind kind, const Operators& others = {}) {
  const auto make = [&](Statistics statistics) { return Normalization{kind, statistics}; };
  return up_to(Statistics::returned, make, others);
}

/// In the order of `Family`.
std::vector<FamilyInfo> family_table() {
  const std::string any = "1 2 3 4 5";
  const std::string from_2 = "2 3 4 5";
  const std::string spatial = "3 4 5";
  const std::string bias = "bias optional_bias";
  const std::string convolving = bias + " groups dilation any_padding";
  const std::string affine = "scale optional_scale shift optional_shift in_place";
  const Operators functions = up_to(UnaryFunction::sign, [](UnaryFunction function) {
    return with_usual_parameters({function});
  });
  const Normalization rms{.kind = NormKind::layer, .statistics = Statistics::internal, .rms = true};
  using F = Family;
  return {
      {F::conv, "convolution", {Conv()}, "", spatial, "4", convolving},
      {F::deconv, "deconvolution", {Conv{.transposed = true}}, "", spatial, "4", convolving},
      {F::pool, "pooling", each_up_to<Pool>(PoolKind::average_padded), "", spatial, "4",
       "dilation any_padding"},
      {F::matmul, "", {MatMul()}, "", from_2, "2", bias + " broadcast"},
      {F::ip, "inner_product", {InnerProduct()}, "", from_2, "2", bias},
      {F::eltwise, "elementwise", functions, "", any, any, "parameters in_place"},
      {F::binary, "", each_up_to<Binary>(BinaryFunction::ne, {Select()}), "", any, any,
       "broadcast in_place"},
      {F::prelu, "", {Binary{BinaryFunction::prelu}}, "", any, any, ""},
      {F::softmax,
       "",
       {Softmax(), Softmax{.logarithm = true}},
       "softmax",
       any,
       any,
       "any_axis in_place"},
      {F::bnorm, "batch_norm batchnorm", normalizations(NormKind::batch), "given", from_2, from_2,
       affine},
      {F::lnorm, "layer_norm layernorm", normalizations(NormKind::layer, {rms}), "internal", from_2,
       from_2, affine},
      {F::gnorm, "group_norm groupnorm", normalizations(NormKind::group), "internal", from_2,
       from_2, affine},
      {F::reduction, "reduce", each_up_to<Reduce>(ReduceKind::power_sum), "", any, any, "any_axis"},
      {F::reorder, "cast", {Cast()}, "", any, any, ""},
      {F::concat, "", {Concat()}, "", any, any, ""},
      {F::sum, "", {WeightedSum()}, "", any, any, "in_place"},
      {F::resampling, "", each_up_to<Resample>(Interpolation::linear), "", spatial, "4", ""},
      {F::attention,
       "sdpa scaled_dot_product_attention flash_attention",
       {Attention()},
       "",
       "2 3 4",
       "4",
       "causal optional_causal window optional_window top_left optional_top_left mask "
       "optional_mask broadcast groups scale value_size"},
      {F::rope, "rotary rotary_embedding", each_up_to<Rope>(Pairing::halves), "", "2 3 4", "4",
       "partial parameters tables optional_tables per_batch optional_per_batch in_place"},
      {F::lrn, "local_response_norm", each_up_to<LocalResponse>(Neighbourhood::within), "across",
       from_2, "4", ""},
      {F::shuffle, "channel_shuffle", {Shuffle()}, "", any, any, ""},
  };
}

/// What models call a function.
struct Synonym {
  std::string_view word;
  Family family;
  const char* function;
};

constexpr auto synonyms = std::to_array<Synonym>({{"silu", Family::eltwise, "swish"},
                                                  {"gelu", Family::eltwise, "gelu_erf"},
                                                  {"softplus", Family::eltwise, "soft_relu"},
                                                  {"hardswish", Family::eltwise, "hard_swish"},
                                                  {"hardsigmoid", Family::eltwise, "hard_sigmoid"},
                                                  {"rms_norm", Family::lnorm, "rms"},
                                                  {"rmsnorm", Family::lnorm, "rms"}});

/// Null for any other word.
const Synonym* synonym_for(const std::string& word) {
  const auto found = std::ranges::find(synonyms, word, &Synonym::word);
  return found == synonyms.end() ? nullptr : &*found;
}

}  // namespace

const FamilyInfo& info_of(Family family) {
  static const std::vector<FamilyInfo> table = family_table();
  return table.at(static_cast<std::size_t>(family));
}

Family family_of(const Primitive& primitive) {
  return std::visit(
      Overloaded{
          [](const Conv& conv) { return conv.transposed ? Family::deconv : Family::conv; },
          [](const Pool&) { return Family::pool; },
          [](const MatMul&) { return Family::matmul; },
          [](const InnerProduct&) { return Family::ip; },
          [](const Unary&) { return Family::eltwise; },
          [](const Binary& binary) {
            return binary.function == BinaryFunction::prelu ? Family::prelu : Family::binary;
          },
          [](const Select&) { return Family::binary; },
          [](const Cast&) { return Family::reorder; },
          [](const WeightedSum&) { return Family::sum; },
          [](const Normalization& norm) {
            return std::array{Family::bnorm, Family::lnorm, Family::gnorm}.at(
                static_cast<std::size_t>(norm.kind));
          },
          [](const Softmax&) { return Family::softmax; },
          [](const Reduce&) { return Family::reduction; },
          [](const Concat&) { return Family::concat; },
          [](const Resample&) { return Family::resampling; },
          [](const Attention&) { return Family::attention; },
          [](const Rope&) { return Family::rope; },
          [](const LocalResponse&) { return Family::lrn; },
          [](const Shuffle&) { return Family::shuffle; },
      },
      primitive.op);
}

bool Selector::holds(const Primitive& primitive) const {
  return family_of(primitive) == family && (function.empty() || computes(primitive.op, function));
}

Selector selector_named(const std::string& op, const char* member) {
  for (const Family family : every<Family>()) {
    if (op == name(family) ||
        (!op.empty() && std::ranges::count(split(info_of(family).aliases, ' '), op) > 0))
      return {family};
  }
  if (const Synonym* const synonym = synonym_for(op)) return {synonym->family, op};
  // To most people, "linear" is a layer with weights.
  for (const Family family : {Family::eltwise, Family::softmax}) {
    if (op != "linear" && std::ranges::count(functions_of(family), op) > 0) return {family, op};
  }
  const std::string wrong = std::string_view(member) == "--op"
                                ? "unknown operator '" + op + "'; there are: "
                                : "'" + op + "' is not one of: ";
  throw InputError(member + (": " + wrong) + spellings(Family()) + " " + formula_name +
                   ", and functions such as silu, gelu, relu, log_softmax and rms_norm");
}

std::vector<Selector> selectors_named(const std::vector<std::string>& ops) {
  std::vector<Selector> selectors;
  selectors.reserve(ops.size());
  for (const std::string& op : ops) {
    if (op != formula_name) selectors.push_back(selector_named(op, "--op"));
  }
  if (!ops.empty()) return selectors;
  for (const Family family : every<Family>()) selectors.push_back({family});
  return selectors;
}

std::vector<std::string> functions_of(Family family) {
  std::vector<std::string> functions;
  for (const PrimitiveOperator& op : info_of(family).operators)
    functions.push_back(function_of(op));
  std::erase(functions, "");
  return functions;
}

std::string function_of(const PrimitiveOperator& kernel) {
  return std::visit<std::string>(
      Overloaded{
          [](const Pool& op) { return name(op.kind); },
          [](const Unary& op) { return name(op.function); },
          [](const Binary& op) {
            return op.function == BinaryFunction::prelu ? "" : name(op.function);
          },
          [](const Select&) { return "select"; },
          [](const Softmax& op) { return op.logarithm ? "log_softmax" : "softmax"; },
          [](const Normalization& op) { return op.rms ? "rms" : name(op.statistics); },
          [](const Reduce& op) { return name(op.kind); },
          [](const Resample& op) { return name(op.interpolation); },
          [](const Rope& op) { return name(op.pairing); },
          [](const LocalResponse& op) { return name(op.neighbourhood); },
          [](const auto&) { return ""; },
      },
      kernel);
}

bool computes(const PrimitiveOperator& kernel, const std::string& function) {
  const Synonym* const synonym = synonym_for(function);
  if (synonym == nullptr) return function_of(kernel) == function;
  const auto* const unary = std::get_if<Unary>(&kernel);
  return function_of(kernel) == synonym->function &&
         (unary == nullptr || *unary == with_usual_parameters(*unary));
}

PrimitiveOperator operator_for(Family family, const std::string& function, const char* member) {
  const FamilyInfo& info = info_of(family);
  const std::string& word = function.empty() ? info.usual_function : function;
  const auto found = std::ranges::find_if(
      info.operators, [&](const PrimitiveOperator& op) { return computes(op, word); });
  if (found != info.operators.end()) return *found;
  const std::string choices = join(functions_of(family), " ");
  if (word.empty())
    throw InputError(name(family) + " needs its functions named; there are: " + choices);
  throw InputError(member + (choices.empty() ? ": the operator has none"
                                             : ": '" + word + "' is not one of: " + choices));
}

PrimitiveOperator operator_named(const std::string& op, const std::string& function,
                                 const char* member) {
  const Selector selector = selector_named(op, "op");
  PrimitiveOperator kernel =
      operator_for(selector.family, function.empty() ? selector.function : function, member);
  if (!selector.holds({kernel})) throw InputError(member + (": '" + function + "' is not " + op));
  return kernel;
}

Unary with_usual_parameters(Unary op) {
  using F = UnaryFunction;
  switch (op.function) {
    case F::relu: op.alpha = 0; break;
    case F::elu:
    case F::swish:
    case F::soft_relu: op.alpha = 1; break;
    case F::hard_swish:
    case F::hard_sigmoid: return {op.function, 1.0F / 6, 0.5, op.nan_mode};
    default: break;
  }
  return op;
}

}  // namespace tensorcheck
