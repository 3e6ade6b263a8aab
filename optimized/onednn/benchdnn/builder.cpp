#include "optimized/onednn/benchdnn/builder.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {

bool ProblemBuilder::direction(const char* fallback, const char* backward) {
  const std::string dir = options.take("dir", fallback);
  if (!matches("fwd_[bdi]|bwd_d|bwd_w|bwd_wb|bwd_dw", dir))
    throw InputError("unknown direction '" + dir + "'");
  if (dir.starts_with("bwd") && !matches(backward, dir))
    throw Unsupported("this operator's backward pass");
  problem.pass = dir == "fwd_i"           ? Pass::inference
                 : dir.starts_with("fwd") ? Pass::training
                 : dir == "bwd_d"         ? Pass::backward_data
                 : dir == "bwd_dw"        ? Pass::backward
                                          : Pass::backward_weights;
  return dir.ends_with('b');
}

Int ProblemBuilder::batch(Int stated) {
  const Int forced = parse_integer(options.take("mb", "0"));
  return forced == 0 ? stated : forced;
}

std::vector<Shape> ProblemBuilder::shapes(std::size_t least, std::size_t most) const {
  std::string sizes = text;
  if (sizes.ends_with('_')) sizes.pop_back();
  std::vector<Shape> list;
  for (const std::string& dims : split(sizes, ':')) {
    list.push_back(parse_dims(dims));
    // A shorter shape lacks its trailing dimensions.
    list.back().resize(std::max(list[0].size(), list.back().size()), 1);
    allocatable_count(list.back());
  }
  if (list.size() < least || list.size() > most)
    throw InputError("the descriptor has a wrong number of shapes");
  return list;
}

Shape ProblemBuilder::batched_shape() {
  Shape shape = shapes(1, 1)[0];
  shape[0] = batch(shape[0]);
  return shape;
}

Words ProblemBuilder::types(std::size_t count) {
  std::string config = options.take("cfg");
  if (config.empty()) return options.take_each("dt", "f32", count);
  options.take("dt");
  if (config.ends_with("_wino")) throw Unsupported("Winograd convolution");
  config = config.substr(0, config.find('_'));  // As in f32_full, which says how to fill.
  for (std::size_t at = 1; at < config.size(); ++at) {
    if (std::isdigit(config[at - 1]) != 0 && std::isalpha(config[at]) != 0)
      config.insert(at, 1, ':');
  }
  return Options(options.driver(), {{"cfg", config}}).take_each("cfg", "", count);
}

void ProblemBuilder::add_operand(const std::string& type, const Shape& shape,
                                 const std::string& tag) {
  problem.operands.push_back({parse_dtype(type), shape, parse_tag(tag, rank(shape))});
}

void ProblemBuilder::add_result(const std::string& type, const std::string& tag) {
  problem.derive_results();
  TensorSpec& result = problem.results[0];
  result.dtype = parse_dtype(type);
  result.layout = parse_tag(tag, rank(result.shape));
}

void ProblemBuilder::take_strides(std::size_t operands) {
  Words lists = split(options.take("strides"), ':');
  if (lists.size() > operands + 1)
    throw InputError("--strides has more values than there are tensors");
  lists.resize(operands + 1);
  for (std::size_t i = 0; i <= operands; ++i) {
    TensorSpec& tensor = i < operands ? problem.operands[i] : problem.results[0];
    if (lists[i].empty()) continue;
    const Shape strides = parse_dims(lists[i]);
    const auto* conv = std::get_if<Conv>(&problem.op);
    if (i == 1 && conv != nullptr && rank(strides) == rank(tensor.shape) + 1) {
      Shape grouped = joined({conv->groups}, tensor.shape);
      grouped[1] /= conv->groups;
      tensor.layout =
          merge_groups(Layout::from_strides(strides, grouped), conv->groups, rank(tensor.shape));
    } else {
      tensor.layout = Layout::from_strides(strides, tensor.shape);
    }
  }
}

void ProblemBuilder::convert(const Shape& shape, const char* result_tag) {
  const std::string both = options.take("dt", "f32");
  add_operand(options.take("sdt", both), shape, options.take("stag", options.take("tag", "abx")));
  add_result(options.take("ddt", both), options.take("dtag", result_tag));
}

Shape ProblemBuilder::source_shape(const Descriptor& sizes) {
  return joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i'));
}

Primitive parse_problem(const std::string& descriptor, Options stated) {
  ProblemBuilder builder{descriptor, std::move(stated)};
  Options& options = builder.options;
  Primitive& problem = builder.problem;
  // Under this option the shapes and the tags follow other rules.
  if (!options.take("grouped").empty()) throw Unsupported("grouped tensors");
  onednn::primitive_of(options.driver()).read(builder);
  take_attributes(options, problem);
  if (!problem.is_product() && matches("true|1", options.take("inplace"))) {
    TensorSpec& result = problem.results[0];
    if (result.layout.any) result.layout = problem.operands[0].layout;
    if (result.type() != problem.operands[0].type() ||
        result.layout != problem.operands[0].layout) {
      throw Unsupported("working in place with a result unlike the source");
    }
    problem.in_place = true;
  }
  options.finish();
  problem.validate();
  return std::move(problem);
}

}  // namespace tensorcheck::benchdnn
