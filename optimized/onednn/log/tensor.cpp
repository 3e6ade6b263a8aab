#include "optimized/onednn/log/tensor.h"

#include <algorithm>

#include "optimized/onednn/benchdnn/options.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

constexpr std::string_view formats =
    "blocked|any|undef|wino|*packed|opaque|sparse|*_blocked|host_scalar";

LoggedTensor parse_tensor(std::string text) {
  LoggedTensor tensor;
  constexpr std::string_view mask_mark = "_mask";
  if (const std::size_t mask = text.rfind(mask_mark); mask != std::string::npos) {
    tensor.bias_mask = text.substr(mask + mask_mark.size());
    text.resize(mask);
  }
  std::vector<std::string> parts = split(text, ':');
  const auto is_format = [&](std::size_t i) {
    return parts.size() > i && matches(formats, parts[i]);
  };
  if (is_format(2)) {
    // Up to 3.5 an underscore joins the name and the type, and some types have one too.
    const std::string both = parts[0];
    const std::size_t joint = std::min({both.rfind("_f8_"), both.rfind("_f4_"), both.rfind('_')});
    if (joint == std::string::npos)
      throw InputError("cannot read the memory descriptor '" + text + "'");
    parts[0] = both.substr(joint + 1);
    parts.insert(parts.begin(), both.substr(0, joint));
  } else if (!is_format(3)) {
    throw InputError("cannot read the memory descriptor '" + text.substr(0, 60) + "'");
  }
  parts.resize(std::max<std::size_t>(parts.size(), 5));
  tensor.name = parts[0];
  tensor.type = parts[1];
  tensor.marks = parts[2];
  tensor.format = parts[3];
  tensor.tag = parts[4];
  if (tensor.marks.find_first_not_of("apo0") != std::string::npos)
    throw InputError("unknown marks in the memory descriptor '" + text + "'");
  for (const std::string& part : std::span(parts).subspan(5)) {
    if (matches("[0-9*]*", part)) tensor.strides = part;
    if (part.starts_with('f') && part != "f0") tensor.compensated = true;
  }
  return tensor;
}

}  // namespace

Layout LoggedTensor::layout(const Shape& shape) const {
  if (format == "any") return {.any = true};
  if (format != "blocked") throw Unsupported("the memory format " + format);
  if (compensated) throw Unsupported("reordering weights with their compensation");
  if (matches("*[o0]*", marks))
    throw Unsupported("the offset of a sub-tensor, which logs leave out");
  if (tag == "*" || strides.find('*') != std::string::npos)
    throw Unsupported("strides that the log leaves open");
  const Layout tagged = Layout::from_tag(tag, rank(shape));
  if (matches("*p*", marks) && tagged.blocks.empty())
    throw Unsupported("the padding of a plain tensor, which logs leave out");
  // The strides of an empty tensor say nothing.
  return strides.empty() || element_count(shape) == 0
             ? tagged
             : benchdnn::with_strides(tagged, strides, shape);
}

Layout LoggedTensor::requested_layout(const Shape& shape) const {
  return marks.starts_with('a') ? Layout{.any = true} : layout(shape);
}

void LoggedTensor::apply_to(TensorSpec& spec) const {
  spec.dtype = benchdnn::parse_dtype(type);
  spec.layout = requested_layout(spec.shape);
}

Layout LoggedTensor::weights_layout(const Shape& shape, std::optional<Int> groups) const {
  // Only the library makes such weights, so they were asked for as `any`, though 2.x does not say.
  const bool blocked_groups = groups > 1 && matches("*[AB]*", tag);
  if (compensated || blocked_groups) return {.any = true};
  if (!groups) return requested_layout(shape);
  Shape grouped = joined({*groups}, shape);
  grouped[1] /= *groups;
  // With one output in each group, as when depthwise, that dimension may stand anywhere.
  if (grouped[1] == 1 && *groups > 1) return requested_layout(grouped).without(1);
  return benchdnn::merge_groups(requested_layout(grouped), *groups, rank(shape));
}

std::vector<LoggedTensor> parse_logged_tensors(const std::string& field) {
  std::vector<LoggedTensor> tensors;
  for (const std::string& text : split(field, ' ')) {
    if (!text.empty()) tensors.push_back(parse_tensor(text));
  }
  std::erase_if(tensors, [](const LoggedTensor& tensor) { return tensor.type == "undef"; });
  return tensors;
}

}  // namespace tensorcheck::onednn
