#include "ir/stablehlo/keywords.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace tensorcheck::stablehlo {
namespace {

using mlir::failure;
using mlir::ParseResult;
using mlir::success;

/// `word = 1` or `word = [1, 2]` after the operands, and the attribute that it stands for.
struct Keyword {
  llvm::StringRef op;
  llvm::StringRef word;
  llvm::StringRef attribute;
};

constexpr auto keywords = std::to_array<Keyword>({
    {"check.expect_close", "max_ulp_difference", "max_ulp_difference"},
    {"check.expect_close", "min_ulp_difference", "min_ulp_difference"},
    {"stablehlo.broadcast_in_dim", "dims", "broadcast_dimensions"},
    {"stablehlo.concatenate", "dim", "dimension"},
    {"stablehlo.convolution", "stride", "window_strides"},
    {"stablehlo.convolution", "lhs_dilate", "lhs_dilation"},
    {"stablehlo.convolution", "rhs_dilate", "rhs_dilation"},
    {"stablehlo.dynamic_slice", "sizes", "slice_sizes"},
    {"stablehlo.iota", "dim", "iota_dimension"},
    {"stablehlo.pad", "low", "edge_padding_low"},
    {"stablehlo.pad", "high", "edge_padding_high"},
    {"stablehlo.pad", "interior", "interior_padding"},
    {"stablehlo.reduce", "dimensions", "dimensions"},
    {"stablehlo.reverse", "dims", "dimensions"},
    {"stablehlo.transpose", "dims", "permutation"},
});

}  // namespace

ParseResult KeywordReader::error(const llvm::Twine& cause) {
  return parser_.emitError(parser_.getNameLoc(), cause);
}

ParseResult KeywordReader::list(Delimiter delimiter, llvm::function_ref<ParseResult()> entry) {
  return parser_.parseCommaSeparatedList(delimiter, entry);
}

ParseResult KeywordReader::integers(Integers& numbers) {
  return list(Delimiter::Square, [&] { return parser_.parseInteger(numbers.emplace_back()); });
}

mlir::Attribute KeywordReader::opaque(const llvm::Twine& text) {
  return mlir::OpaqueAttr::get(builder_.getStringAttr("stablehlo"), text.str(),
                               builder_.getNoneType());
}

ParseResult KeywordReader::enumerator(llvm::StringRef kind, mlir::Attribute& value) {
  llvm::StringRef word;
  if (parser_.parseKeyword(&word)) return failure();
  value = opaque(kind + " " + word);
  return success();
}

ParseResult KeywordReader::keyword() {
  llvm::StringRef word;
  if (parser_.parseKeyword(&word) || parser_.parseEqual()) return failure();
  if (word == "batching_dims" || word == "contracting_dims") return dot_fields(word.drop_back(4));
  if (word == "precision") return precision();
  if (word == "algorithm") return algorithm();
  if (word == "pad") return padding();
  if (word == "reverse") return reversal();
  if (word == "tolerance") return tolerance();
  const auto* found =
      llvm::find_if(keywords, [&](const Keyword& k) { return k.op == name_ && k.word == word; });
  if (found == keywords.end()) return error("has no '" + word + "'");
  const bool single = word == "dim" || word.ends_with("_difference");
  Integers numbers;
  if (single ? parser_.parseInteger(numbers.emplace_back()) : integers(numbers)) return failure();
  if (!single) {
    state_.addAttribute(found->attribute, builder_.getDenseI64ArrayAttr(numbers));
  } else {
    state_.addAttribute(found->attribute, builder_.getI64IntegerAttr(numbers[0]));
  }
  return success();
}

ParseResult KeywordReader::tolerance() {
  double number = 0;
  if (parser_.parseFloat(number)) return failure();
  state_.addAttribute("tolerance", builder_.getF64FloatAttr(number));
  return success();
}

/// `[0] x [1]`
ParseResult KeywordReader::dot_fields(llvm::StringRef kind) {
  for (const llvm::StringRef side : {"lhs_", "rhs_"}) {
    Integers numbers;
    if ((side == "rhs_" && parser_.parseKeyword("x")) || integers(numbers)) return failure();
    if (numbers.empty()) continue;
    const auto texts = llvm::map_range(numbers, [](Int n) { return std::to_string(n); });
    dot_fields_.push_back((side + kind + "dimensions = [" + llvm::join(texts, ", ") + "]").str());
  }
  return success();
}

ParseResult KeywordReader::precision() {
  llvm::SmallVector<mlir::Attribute> entries;
  if (list(Delimiter::Square, [&] { return enumerator("precision", entries.emplace_back()); }))
    return failure();
  state_.addAttribute("precision_config", builder_.getArrayAttr(entries));
  return success();
}

/// `<key = tf32, key = 1>`
ParseResult KeywordReader::algorithm() {
  std::vector<std::string> fields;
  const auto field = [&]() -> ParseResult {
    std::string key;
    std::string value;
    if (word_or_integer(key) || parser_.parseEqual()) return failure();
    mlir::Type type;
    const mlir::OptionalParseResult is_type = parser_.parseOptionalType(type);
    if (is_type.has_value() ? *is_type : word_or_integer(value)) return failure();
    fields.push_back(key + " = " + (type ? type_text(type) : value));
    return success();
  };
  if (list(Delimiter::LessGreater, field)) return failure();
  state_.addAttribute("algorithm", opaque("dot_algorithm<" + llvm::join(fields, ", ") + ">"));
  return success();
}

ParseResult KeywordReader::word_or_integer(std::string& text) {
  llvm::StringRef word;
  if (mlir::succeeded(parser_.parseOptionalKeyword(&word))) {
    text = word.str();
    return success();
  }
  Int number = 0;
  if (parser_.parseInteger(number)) return failure();
  text = std::to_string(number);
  return success();
}

/// `[[0, 1], [0, 1]]`
ParseResult KeywordReader::padding() {
  Integers numbers;
  Int pairs = 0;
  const auto pair = [&]() -> ParseResult {
    if (integers(numbers)) return failure();
    return std::ssize(numbers) == 2 * ++pairs ? success() : error("takes its padding in pairs");
  };
  if (list(Delimiter::Square, pair)) return failure();
  const auto type = mlir::RankedTensorType::get({pairs, 2}, builder_.getI64Type());
  state_.addAttribute("padding", mlir::DenseIntElementsAttr::get(type, numbers));
  return success();
}

ParseResult KeywordReader::reversal() {
  llvm::SmallVector<bool> flags;
  const auto flag = [&] {
    std::string text;
    const ParseResult read = word_or_integer(text);
    flags.push_back(text == "true" || text == "1");
    return read || flags.back() || text == "false" || text == "0"
               ? read
               : error("takes true or false in 'reverse'");
  };
  if (list(Delimiter::Square, flag)) return failure();
  state_.addAttribute("window_reversal", builder_.getDenseBoolArrayAttr(flags));
  return success();
}

mlir::Attribute KeywordReader::dot_dimensions() {
  return opaque("dot<" + llvm::join(dot_fields_, ", ") + ">");
}

}  // namespace tensorcheck::stablehlo
