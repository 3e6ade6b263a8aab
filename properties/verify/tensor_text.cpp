#include "properties/verify/tensor_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorcheck {

std::string tensor_text(const Tensor& tensor, Int most_elements) {
  std::string text = to_string(tensor.type()) + " ";
  if (tensor.size() == 0) return text + "[]";
  const Shape& shape = tensor.shape();
  Index index(shape.size());
  text.append(shape.size(), '[');
  for (Int i = 0; i < tensor.size(); ++i, advance(index, shape)) {
    if (i == most_elements) return text + ", ..." + std::string(shape.size(), ']');
    if (i > 0) {
      const auto rows_ended =
          std::find_if(index.rbegin(), index.rend(), [](Int at) { return at != 0; }) -
          index.rbegin();
      text += std::string(rows_ended, ']') + ", " + std::string(rows_ended, '[');
    }
    text += tensor.text_at(i);
  }
  return text + std::string(shape.size(), ']');
}

std::string brief_text(const Tensor& tensor) {
  constexpr Int most_elements = 24;
  constexpr std::size_t most_exceptions = 8;
  if (tensor.size() <= most_elements) return tensor_text(tensor, most_elements);
  for (const std::string& usual : {std::string("0"), std::string("1"), tensor.text_at(0)}) {
    std::vector<std::string> exceptions;
    for (Int i = 0; i < tensor.size() && exceptions.size() <= most_exceptions; ++i) {
      if (tensor.text_at(i) == usual) continue;
      exceptions.push_back(fmt::format("[{}] = {}", fmt::join(unflatten(tensor.shape(), i), ", "),
                                       tensor.text_at(i)));
    }
    if (exceptions.size() > most_exceptions) continue;
    return fmt::format("{} all {}{}{}", to_string(tensor.type()), usual,
                       exceptions.empty() ? "" : " but ", fmt::join(exceptions, ", "));
  }
  return tensor_text(tensor, most_elements);
}

}  // namespace tensorcheck
