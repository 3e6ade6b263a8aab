#include "ir/stablehlo/dot_precision.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "ir/operation.h"
#include "support/text.h"

namespace tensorcheck::stablehlo {
namespace {

class Algorithm {
 public:
  explicit Algorithm(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
    for (const std::string& field : split(text, ',')) {
      const std::vector<std::string> parts = split(field, '=');
      if (parts.size() == 2) fields_[parts[0]] = parts[1];
    }
  }

  bool empty() const { return fields_.empty(); }

  /// An operand that is split into c parts takes the c (c + 1) / 2 largest of their products to
  /// keep c times the bits: three products give two parts, and six give three.
  int bits_of(const std::string& side) const {
    const Int products = parse_integer(field("num_primitive_operations"));
    const int parts = products >= 6 ? 3 : products >= 3 ? 2 : 1;
    return parts * precision_of(field(side + "_precision_type"));
  }

  DType accumulator() const {
    const std::string& word = field("accumulation_type");
    for (const DType type : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
      if (word != name(type)) continue;
      // "Lower precision for some steps" has no stated floor, so it is the lowest that we have.
      return field("allow_imprecise_accumulation") == "true" ? DType::bf16 : type;
    }
    throw Unsupported("an algorithm that accumulates in " + word);
  }

 private:
  const std::string& field(const std::string& key) const {
    const auto found = fields_.find(key);
    if (found == fields_.end()) throw InputError("the algorithm lacks '" + key + "'");
    return found->second;
  }

  /// The short types are named for their stored bits, as f8E4M3FN is for a fraction of 3.
  static int precision_of(const std::string& word) {
    static const std::map<std::string, int> usual{
        {"bf16", 8}, {"f16", 11}, {"tf32", 11}, {"f32", 24}, {"f64", 53}};
    if (const auto found = usual.find(word); found != usual.end()) return found->second;
    const std::size_t fraction = word.find('M') + 1;
    if (fraction == 0 || std::isdigit(static_cast<unsigned char>(word[fraction])) == 0) {
      throw Unsupported("an algorithm that rounds to " + word);
    }
    return word[fraction] - '0' + 1;
  }

  std::map<std::string, std::string> fields_;
};

bool asks_for_highest(mlir::Operation* op) {
  const auto list = mlir::dyn_cast_if_present<mlir::ArrayAttr>(attribute(op, "precision_config"));
  return list && !list.empty() && llvm::all_of(list, [](mlir::Attribute entry) {
           const auto word = mlir::dyn_cast<mlir::OpaqueAttr>(entry);
           return word && word.getAttrData().contains("HIGHEST");
         });
}

}  // namespace

DotPrecision dot_precision(mlir::Operation* op, DType type) {
  const Algorithm algorithm(word_attribute(op, "algorithm").value_or(""));
  if (algorithm.empty())
    return asks_for_highest(op) ? DotPrecision{.accumulator = type} : DotPrecision{};
  const auto kept = [&](const std::string& side) -> std::optional<int> {
    // The 22 bits of three tf32 products stand in for f32: they lose what four roundings do.
    const int bits = algorithm.bits_of(side);
    return bits + 2 < float_format(type).precision ? std::optional(bits) : std::nullopt;
  };
  return {kept("lhs"), kept("rhs"), algorithm.accumulator()};
}

}  // namespace tensorcheck::stablehlo
