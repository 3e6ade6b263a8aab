#include "optimized/onednn/benchdnn/descriptor.h"

#include <fmt/core.h>

#include <algorithm>

#include "reference/tensor/error.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {

bool has_matmul_keys(const std::string& sizes) {
  return matches("m[0-9]*|mb*[0-9_]m[0-9]*", sizes.substr(0, sizes.find('n')));
}

NamedSizes split_name(const std::string& descriptor) {
  // A name starts with 'n' and runs to the end.
  std::size_t end = descriptor.find_first_of("n*");
  if (end != std::string::npos && has_matmul_keys(descriptor))
    end = descriptor.find_first_of("n*", end + 1);
  if (end == std::string::npos) return {descriptor};
  // "*N" says how often a network has the layer.
  if (descriptor[end] == '*' &&
      descriptor.find_first_not_of("0123456789", end + 1) != std::string::npos)
    return {descriptor};
  std::string name = descriptor.substr(end, descriptor.rfind('*') - end);
  std::erase(name, '"');
  return {descriptor.substr(0, end), name.erase(0, 1)};
}

Descriptor::Descriptor(const std::string& text, const std::string& keys) {
  for (std::size_t at = text.find_first_not_of('_'); at < text.size();) {
    // benchdnn 2 reads a padding without a number as 0, and its own files have some.
    if (text[at] == 'p' && matches("p[dhw][_a-z]", text.substr(at, 3))) {
      values_[text.substr(at, 2)] = "0";
      at = text.find_first_not_of('_', at + 2);
      continue;
    }
    const std::size_t number =
        std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at), text.size());
    const std::string key = text.substr(at, number - at);
    const bool is_real = matches("eps|alpha|beta|k", key);
    const std::size_t end = std::min(
        text.find_first_not_of(is_real ? "0123456789.e+-" : "0123456789-", number), text.size());
    if (!matches(keys, key) || end == number)
      throw InputError(fmt::format("cannot read the descriptor at '{}'", text.substr(at, 40)));
    values_[key] = text.substr(number, end - number);
    at = text.find_first_not_of('_', end);
  }
  // One axis given for a plane or a volume stands for all of its axes.
  const bool depth = get("id", 0) != 0;
  const bool height = get("ih", 0) != 0;
  const bool width = get("iw", 0) != 0;
  if (depth && height != width)
    throw InputError("a descriptor with a depth needs both a height and a width, or neither");
  if (depth) {
    axes_ = height ? "dhw" : "ddd";
  } else if (height) {
    axes_ = width ? "hw" : "hh";
  } else if (width) {
    axes_ = 'w';
  }
  for (const auto& [key, value] : values_) {
    if (key[0] == 'd' && has({'d', axes_[0]}) && value == values_.at({'d', axes_[0]})) continue;
    if (matches("[oksdp][dhw]", key) && axes_.find(key[1]) == std::string::npos &&
        value != (key[0] == 's' ? "1" : "0")) {
      throw InputError(fmt::format("the descriptor has {} but no i{}", key, key[1]));
    }
  }
}

Int Descriptor::get(const std::string& key) const {
  if (!has(key)) throw InputError("the descriptor lacks " + key);
  const Int value = parse_integer(values_.at(key));
  if (value < 0 && key[0] != 'p') throw InputError(key + " must not be negative");
  if (value > max_parameter || value < -max_parameter)
    throw LimitError(fmt::format("{}{} is past the limit of {}", key, value, max_parameter));
  return value;
}

double Descriptor::real(const std::string& key, double fallback) const {
  return has(key) ? static_cast<float>(parse_real(values_.at(key))) : fallback;
}

Shape Descriptor::spatial(char kind) const {
  Shape sizes;
  for (const char axis : axes_) sizes.push_back(get({kind, axis}));
  return sizes;
}

Window Descriptor::window(bool transposed) const {
  if (axes_.empty()) throw InputError("the descriptor has no spatial size");
  Window window;
  for (const char letter : axes_) {
    WindowAxis axis{.stride = get({'s', letter}, 1), .dilation = get({'d', letter}, 0) + 1};
    const Int input = get({'i', letter});
    const Int kernel = get({'k', letter});
    const bool padding_given = has({'p', letter});
    axis.pad_before = axis.pad_after = padding_given ? get({'p', letter}) : 0;
    Int output = get({'o', letter}, 0);
    const bool output_given = output != 0;
    if (!output_given)
      output = transposed ? axis.covered_size(input, kernel) : axis.window_count(input, kernel);
    const Int total = ((transposed ? input : output) - 1) * axis.stride + axis.extent(kernel) -
                      (transposed ? output : input);
    if (output_given && !padding_given) axis.pad_before = total / 2;
    axis.pad_after = total - axis.pad_before;
    window.push_back(axis);
  }
  return window;
}

}  // namespace tensorcheck::benchdnn
