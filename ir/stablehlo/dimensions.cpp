#include "ir/stablehlo/dimensions.h"

#include <algorithm>
#include <cctype>

#include "ir/stablehlo/lowering.h"
#include "support/text.h"

namespace tensorcheck::stablehlo {
namespace {

/// What stands between the attribute's angle brackets, without spaces.
std::string compact_text(mlir::Operation* op, const std::string& attribute) {
  std::optional<std::string> text = word_attribute(op, attribute);
  if (!text) throw InputError("the attribute '" + attribute + "' is missing");
  std::erase_if(*text, [](unsigned char c) { return std::isspace(c) != 0; });
  return *text;
}

/// The entries of the next `[...]`, which leaves `text`.
std::vector<std::string> next_list(std::string_view& text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find(']', open);
  if (close == std::string_view::npos) throw InputError("the dimension numbers lack a list");
  const std::string_view inside = text.substr(open + 1, close - open - 1);
  text.remove_prefix(close + 1);
  return inside.empty() ? std::vector<std::string>() : split(inside, ',');
}

/// `key=[1,2]` or `key=1`. Empty if the key is absent.
std::vector<Int> field(std::string_view text, const std::string& key) {
  const std::size_t at = text.find(key + "=");
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + key.size() + 1);
  if (!text.starts_with('[')) return {parse_integer(text.substr(0, text.find(',')))};
  std::vector<Int> numbers;
  for (const std::string& entry : next_list(text)) numbers.push_back(parse_integer(entry));
  return numbers;
}

/// Reads a list such as `[b,0,1,f]`.
std::vector<Int> layout(std::string_view& text, const char* first, const char* second) {
  const std::vector<std::string> labels = next_list(text);
  std::vector<Int> order;
  for (Int d = 0; d < std::max<Int>(std::ssize(labels), 2); ++d) {
    const std::string label = d == 0 ? first : d == 1 ? second : std::to_string(d - 2);
    const auto found = std::ranges::find(labels, label);
    if (found == labels.end()) throw InputError("the dimension numbers lack '" + label + "'");
    order.push_back(found - labels.begin());
  }
  return order;
}

}  // namespace

ConvDimensions conv_dimensions(mlir::Operation* op) {
  const std::string whole = compact_text(op, "dimension_numbers");
  std::string_view text = whole;
  if (!text.starts_with("raw")) {
    return {layout(text, "b", "f"), layout(text, "o", "i"), layout(text, "b", "f")};
  }
  // A field that is 0 may be left out.
  const auto one = [&](const std::string& key) {
    const std::vector<Int> given = field(text, key + "_dimension");
    return given.empty() ? 0 : given[0];
  };
  const auto raw = [&](const std::string& tensor, const char* first, const char* second) {
    return joined({one(tensor + first), one(tensor + second)},
                  field(text, tensor + "_spatial_dimensions"));
  };
  return {raw("input", "_batch", "_feature"), raw("kernel", "_output_feature", "_input_feature"),
          raw("output", "_batch", "_feature")};
}

DotSide dot_dimensions(mlir::Operation* op, const std::string& side) {
  const std::string text = compact_text(op, "dot_dimension_numbers");
  return {field(text, side + "_batching_dimensions"),
          field(text, side + "_contracting_dimensions")};
}

Int summed_length(mlir::Operation* op, const Shape& weights) {
  if (name_of(op) == "stablehlo.dot") return weights[0];
  std::vector<Int> axes;
  if (name_of(op) == "stablehlo.convolution") {
    axes = conv_dimensions(op).kernel;
    axes.erase(axes.begin());
  } else if (name_of(op) == "stablehlo.dot_general") {
    axes = dot_dimensions(op, "rhs").contracting;
  } else {
    return 0;
  }
  other_axes(axes, rank(weights));
  return element_count(sizes_at(weights, axes));
}

}  // namespace tensorcheck::stablehlo
