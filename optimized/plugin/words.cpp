// Reading the words of a declaration.

#include <array>
#include <bit>
#include <charconv>
#include <sstream>

#include "optimized/plugin/scope.h"

namespace tensorcheck::plugin {
namespace {

using Words = std::vector<std::string>;

Words words_of(std::string text, char separator = ',') {
  std::ranges::replace(text, separator, ' ');
  std::istringstream stream(text);
  Words words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

/// The position of `word`. Throws InputError, listing the choices.
Int choice(const char* member, const std::string& word, const Words& choices) {
  const auto found = std::ranges::find(choices, word);
  if (found != choices.end()) return found - choices.begin();
  std::string message = std::string(member) + ": '" + word + "' is not one of:";
  for (const std::string& other : choices) message += " " + other;
  throw InputError(choices.empty() ? std::string(member) + ": the operator has none" : message);
}

template <Named Enum>
Enum named(const char* member, const std::string& word, const std::string& choices) {
  choice(member, word, words_of(choices));
  return parse_named<Enum>(word);
}

template <Named Enum>
Words names_up_to(Enum last) {
  return {names<Enum>().begin(), names<Enum>().begin() + static_cast<Int>(last) + 1};
}

/// What an operator can be declared with.
struct Offer {
  const char* ranks;
  const char* usual_ranks;
  const char* usual_function;
  std::string features;
};

Offer offer_of(Family family) {
  const char* const any = "1 2 3 4 5";
  const std::string bias = "bias optional_bias ";
  const std::string affine = "scale optional_scale shift optional_shift in_place";
  switch (family) {
    case Family::conv:
    case Family::deconv: return {"3 4 5", "4", "", bias + "groups dilation any_padding"};
    case Family::pool: return {"3 4 5", "4", "", "dilation any_padding"};
    case Family::resampling: return {"3 4 5", "4", "", ""};
    case Family::matmul: return {"2 3 4 5", "2", "", bias + "broadcast"};
    case Family::ip: return {"2 3 4 5", "2", "", bias};
    case Family::eltwise: return {any, any, "", "parameters in_place"};
    case Family::binary: return {any, any, "", "broadcast in_place"};
    case Family::softmax: return {any, any, "softmax", "any_axis in_place"};
    case Family::bnorm: return {"2 3 4 5", "2 3 4 5", "given", affine};
    case Family::lnorm:
    case Family::gnorm: return {"2 3 4 5", "2 3 4 5", "internal", affine};
    case Family::reduction: return {any, any, "", "any_axis"};
    case Family::sum: return {any, any, "", "in_place"};
    case Family::prelu:
    case Family::reorder:
    case Family::concat: break;
  }
  return {any, any, "", ""};
}

Signature parse_signature(const std::string& word) {
  std::vector<DType> types;
  for (const std::string& part : words_of(word, ':'))
    types.push_back(named<DType>("dtypes", part, "f32 f16 bf16 f64 s8 u8 s32"));
  if (types.size() > 4 || std::ssize(types) != std::ranges::count(word, ':') + 1)
    throw InputError("dtypes: '" + word + "' is not one to four types with ':' between them");
  return {types[0], types[types.size() > 2 ? 1 : 0], types.size() == 4 ? types[2] : types.back(),
          types.back()};
}

Words words_or(const std::string& text, const char* usual) {
  const Words words = words_of(text);
  return words.empty() ? words_of(usual) : words;
}

/// The number in a word such as "alignment=64". No buffer has more than a page around it to give.
Int bytes_in(const std::string& word) {
  constexpr Int most_bytes = 4096;
  const char* const last = word.data() + word.size();
  Int bytes = -1;
  if (std::from_chars(word.data() + word.find('=') + 1, last, bytes).ptr != last || bytes < 0 ||
      bytes > most_bytes) {
    throw InputError("contract: '" + word + "' needs a number of bytes up to " +
                     std::to_string(most_bytes));
  }
  return bytes;
}

[[noreturn]] void needs_function(Family family) {
  std::string message = name(family) + " needs its functions named; there are:";
  for (const std::string& function : functions_of(family)) message += " " + function;
  throw InputError(message);
}

}  // namespace

Scope::Scope(const DeclaredKernel& declared)
    : family(named<Family>("op", declared.op, spellings(Family()))),
      contract(parse_contract(declared.contract)) {
  const Offer offer = offer_of(family);
  functions = words_or(declared.functions, offer.usual_function);
  for (const std::string& word : functions) choice("functions", word, functions_of(family));
  if (functions.empty() && !functions_of(family).empty()) needs_function(family);
  if (functions.empty()) functions = {""};
  for (const std::string& word : words_or(declared.dtypes, "f32"))
    signatures.push_back(parse_signature(word));
  for (const std::string& word : words_or(declared.ranks, offer.usual_ranks)) {
    choice("ranks", word, words_of(offer.ranks));
    ranks.push_back(std::stoi(word));
  }
  const std::string arrangements = family == Family::matmul
                                       ? "row_major padded transposed strided"
                                       : "row_major channels_last padded strided";
  for (const std::string& word : words_of(declared.layouts))
    layouts.push_back(named<Arrangement>("layouts", word, arrangements));
  if (!has(Arrangement::channels_last) || has(Arrangement::strided))
    layouts.push_back(Arrangement::row_major);
  for (const std::string& word : words_of(declared.features))
    features.push_back(named<Feature>("features", word, offer.features + " empty threads"));
}

DeclaredContract parse_contract(const std::string& words) {
  // Nothing is promised of an integer accumulator that overflows.
  Numerics numerics{.integers_wrap = false};
  const Words choices{"finite_only",       "flushes_subnormals", "ignores_subnormals",
                      "any_ties",          "faithful_floats",    "truncates_floats",
                      "faithful_integers", "running_moments",    "alignment=BYTES",
                      "over_read=BYTES"};
  std::array<bool, 8> said{};
  BufferNeeds needs;
  for (const std::string& word : words_of(words)) {
    if (word.starts_with("alignment=")) {
      if (!std::has_single_bit(static_cast<std::uint64_t>(bytes_in(word))))
        throw InputError("contract: '" + word + "' is not a power of two");
      needs.alignment = std::max(needs.alignment, bytes_in(word));
    } else if (word.starts_with("over_read=")) {
      needs.over_read = std::max(needs.over_read, bytes_in(word));
    } else {
      said.at(choice("contract", word, choices)) = true;
    }
  }
  const auto [finite, flushes, ignores, ties, faithful, truncates, faithful_integers, running] =
      said;
  numerics.running_moments = running;
  numerics.non_finite = !finite;
  if (flushes) numerics.subnormals = Subnormals::may_flush;
  if (ignores) numerics.subnormals = Subnormals::unspecified;
  if (ties) numerics.to_float = numerics.to_integer = Rounding::nearest;
  if (truncates) numerics.to_float = Rounding::toward_zero;
  if (faithful) numerics.to_float = Rounding::faithful;
  if (faithful_integers) numerics.to_integer = Rounding::faithful;
  numerics.saturates_as_float = faithful_integers;
  return {numerics, needs};
}

std::vector<std::string> functions_of(Family family) {
  switch (family) {
    case Family::pool: return words_of(spellings(PoolKind()));
    case Family::eltwise: return names_up_to(UnaryFunction::sign);
    case Family::binary: {
      Words words = names_up_to(BinaryFunction::ne);
      words.emplace_back("select");
      return words;
    }
    case Family::softmax: return {"softmax", "log_softmax"};
    case Family::lnorm: return words_of(spellings(Statistics()) + std::string(" rms"));
    case Family::bnorm:
    case Family::gnorm: return words_of(spellings(Statistics()));
    case Family::reduction: return words_of(spellings(ReduceKind()));
    case Family::resampling: return words_of(spellings(Interpolation()));
    default: return {};
  }
}

std::string function_of(const Problem& problem) {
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
          [](const auto&) { return ""; },
      },
      problem.op);
}

KernelOperator operator_for(Family family, const std::string& function) {
  const std::string word = function.empty() ? offer_of(family).usual_function : function;
  if (!word.empty()) choice("function", word, functions_of(family));
  if (word.empty() && !functions_of(family).empty()) needs_function(family);
  switch (family) {
    case Family::conv: return Conv();
    case Family::deconv: return Conv{.transposed = true};
    case Family::pool: return Pool{parse_named<PoolKind>(word)};
    case Family::matmul: return MatMul();
    case Family::ip: return InnerProduct();
    case Family::eltwise: return with_usual_parameters({parse_named<UnaryFunction>(word)});
    case Family::binary:
      if (word == "select") return Select();
      return Binary{parse_named<BinaryFunction>(word)};
    case Family::prelu: return Binary{BinaryFunction::prelu};
    case Family::softmax: return Softmax{.logarithm = word == "log_softmax"};
    case Family::bnorm: return Normalization{NormKind::batch, parse_named<Statistics>(word)};
    case Family::lnorm:
      if (word == "rms")
        return Normalization{
            .kind = NormKind::layer, .statistics = Statistics::internal, .rms = true};
      return Normalization{NormKind::layer, parse_named<Statistics>(word)};
    case Family::gnorm: return Normalization{NormKind::group, parse_named<Statistics>(word)};
    case Family::reduction: return Reduce{parse_named<ReduceKind>(word)};
    case Family::concat: return Concat();
    case Family::sum: return WeightedSum();
    case Family::resampling: return Resample{parse_named<Interpolation>(word)};
    case Family::reorder: break;
  }
  return Cast();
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

}  // namespace tensorcheck::plugin
