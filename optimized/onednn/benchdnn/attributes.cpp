// Scales, zero points, modes and post-ops, as benchdnn and the verbose log both spell them.

#include <algorithm>
#include <cctype>

#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using Words = std::vector<std::string>;

/// Splits at each '+', or ';' in early 2.x, but not inside a number such as 1e+06.
Words entries_of(const std::string& list) {
  Words entries(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    const bool exponent =
        i > 1 && list[i - 1] == 'e' && std::isdigit(static_cast<unsigned char>(list[i + 1])) != 0;
    if (list[i] == ';' || (list[i] == '+' && !exponent)) {
      entries.emplace_back();
    } else if (list[i] != '\'') {
      entries.back() += list[i];
    }
  }
  std::erase(entries, "");
  return entries;
}

Int all_dimensions(const Primitive& problem) {
  return (Int{1} << rank(problem.results[0].shape)) - 1;
}

Int parse_mask(const std::string& policy, const Primitive& problem, Int channel_mask) {
  if (matches("mx|dynamic_*", policy)) throw Unsupported("scales that the kernel computes");
  if (matches("common|host_scalar", policy)) return 0;
  if (policy == "per_ocic") {
    if (family_of(problem) != Family::matmul) throw Unsupported("the policy per_ocic");
    return all_dimensions(problem) & ~(all_dimensions(problem) >> 2);
  }
  if (policy == "per_tensor") return all_dimensions(problem);
  constexpr std::string_view by_dimension = "per_dim_";
  Int mask = 0;
  if (policy.starts_with(by_dimension)) {
    for (const char digit : policy.substr(by_dimension.size()))
      mask |= Int{1} << parse_integer({&digit, 1});
  } else {
    mask = policy == "per_oc" ? channel_mask : parse_integer(policy);
  }
  return mask & all_dimensions(problem);
}

TensorSpec& tensor_named(const std::string& name, Primitive& problem) {
  if (name == "dst") return problem.results[0];
  const std::map<std::string, Int> operands{{"src", 0}, {"src0", 0}, {"src1", 1}, {"wei", 1}};
  if (name.starts_with("attr_post_op")) throw Unsupported("scales of a post-op");
  if (!name.starts_with("msrc") && !operands.contains(name))
    throw InputError("there is no tensor '" + name + "'");
  const Int index = operands.contains(name) ? operands.at(name) : parse_integer(name.substr(4));
  const bool parameter = index > 0 && std::holds_alternative<Normalization>(problem.op);
  if (index < 0 || index >= std::ssize(problem.operands) || parameter)
    throw Unsupported("scales or zero points of a tensor that the problem lacks");
  return problem.operands[index];
}

/// Sets the mask, in the dimensions that `TensorSpec` counts.
void set_mask(Coefficients& values, const std::string& policy, const Primitive& problem,
              const TensorSpec& tensor, bool zero_points) {
  const bool matmul = family_of(problem) == Family::matmul;
  const Int channels = matmul ? Int{1} << (rank(tensor.shape) - 1) : 0b10;
  const Int mask = values.mask =
      matmul && policy == "per_dim_1" ? channels : parse_mask(policy, problem, channels);
  if (mask == 0) values.groups.clear();
  if (mask == 0 || &tensor == problem.results.data()) return;
  if (!problem.is_product() && tensor.shape == problem.results[0].shape) return;
  const bool weights = problem.is_product() && &tensor == &problem.operands[1];
  // The output channels of weights are their first dimension, or with groups their first two.
  const bool by_channel = matmul ? mask == channels
                                 : policy == "per_oc" || mask == 0b1 ||
                                       (mask == 0b11 && family_of(problem) != Family::ip);
  if (weights && !zero_points && by_channel && values.groups.empty()) {
    values.mask = channels;
    return;
  }
  if (!problem.is_product() || (weights && !matmul))
    throw Unsupported("zero points or scales that vary in this way");
  if (values.groups.empty()) values.groups = {1};
}

/// benchdnn draws those that vary. These repeat out of step with vectors, and with usual sizes.
std::vector<double> varied_values(const Coefficients& values, bool zero_points) {
  if (values.groups.empty() && !values.dtype)
    return zero_points ? std::vector<double>{1, -2, 3} : std::vector<double>{0.5, 2, 0.25, 1, 4};
  if (!zero_points) return {0.5, 2, 0.25, 1, 2, 0.5, 1, 0.25, 2, 1, 0.25, 0.5, 1};
  if (values.dtype && is_unsigned_integer(*values.dtype)) return {1, 9, 3, 0, 8, 2, 15, 4, 7, 1, 5};
  return {1, -2, 3, 0, -8, 2, 7, -1, 4, -3, 5};
}

/// `parts` is POLICY[:VALUE][:TYPE[:GROUPS]]. benchdnn 2 marks run-time values with '*', and a log
/// has words for the kind at the end.
void set_coefficients(Primitive& problem, TensorSpec& tensor, std::span<const std::string> parts,
                      bool zero_points) {
  Coefficients values{.by_value = std::ranges::count(parts, "host_scalar") > 0};
  std::optional<double> stated;
  for (std::string part : parts.subspan(1)) {
    std::erase(part, '*');
    if (part.empty() || part == "host_scalar" || part == (zero_points ? "s32" : "f32")) continue;
    if (part.starts_with("dynamic")) throw Unsupported("scales that the kernel computes");
    if (matches("[a-z]*", part)) {
      values.dtype = parse_dtype(part);
    } else if (matches("*x*", part)) {
      values.groups = parse_dims(part);
    } else {
      stated = zero_points ? parse_real(part) : static_cast<float>(parse_real(part));
    }
  }
  set_mask(values, parts[0], problem, tensor, zero_points);
  values.values = varied_values(values, zero_points);
  // A log rounds a small scale to zero, under which any result would pass.
  if (stated == 0 && !zero_points) stated.reset();
  if (values.mask == 0) values.values = {stated.value_or(values.values[0])};
  for (double& value : values.values) value = round_to(value, values.dtype.value_or(DType::f64));
  (zero_points ? tensor.zero_point : tensor.scale) = values;
}

void take_coefficients(Options& options, Primitive& problem, bool zero_points) {
  std::string list = options.take(zero_points ? "attr-zero-points" : "attr-scales");
  // Early 2.x has an underscore between one tensor's value and the next tensor.
  for (std::size_t at = list.find('_', 1); at != std::string::npos; at = list.find('_', at + 1)) {
    if (matches("[0-9.*]_[sdw]", list.substr(at - 1, 3))) list[at] = '+';
  }
  for (const std::string& entry : entries_of(list)) {
    Words parts = split(entry, ':');
    if (parts.size() < 2)
      throw InputError("'" + entry + "' is not of the form TENSOR:POLICY[:VALUE]");
    // Early 2.x has TENSOR:VALUE.
    if (parts.size() == 2 && matches("-*|*[.*]*", parts[1]))
      parts.insert(parts.begin() + 1, "common");
    set_coefficients(problem, tensor_named(parts[0], problem), std::span(parts).subspan(1),
                     zero_points);
  }
}

/// oneDNN 3 states the output scale of 2.x as that of the weights, or else of the source.
void take_output_scale(Options& options, Primitive& problem) {
  Words parts = split(options.take("attr-oscale", "none"), ':');
  if (parts[0] == "none") return;
  if (problem.is_product() && matches("per_dim_1|2", parts[0])) parts[0] = "per_oc";
  set_coefficients(problem, problem.operands[problem.is_product() ? 1 : 0], parts, false);
}

BinaryPostOp binary_post_op(BinaryFunction function, const Words& parts, const Primitive& problem) {
  if (parts.size() < 2) throw InputError("the post-op " + parts[0] + " needs a type");
  const Shape& result = problem.results[0].shape;
  const Int channels = family_of(problem) == Family::lnorm ? Int{1} << (rank(result) - 1) : 0b10;
  BinaryPostOp step{function,
                    parse_dtype(lower(parts[1])),
                    parts.size() > 2 ? parse_mask(lower(parts[2]), problem, channels) : 0,
                    {.any = true}};
  if (parts.size() > 3 && parts[3] == "grouped") throw Unsupported("grouped tensors");
  if (parts.size() > 3) step.layout = parse_tag(parts[3], rank(result));
  if (parts.size() > 4)
    step.layout = with_strides(step.layout, parts[4], masked(result, step.mask));
  return step;
}

std::optional<DType> sum_type(const std::string& word, const Primitive& problem) {
  const DType own = problem.results[0].dtype;
  const DType read_as = word == "undef" ? own : parse_dtype(word);
  if (read_as == own) return std::nullopt;
  if (bit_width(read_as) != bit_width(own) || is_packed(own))
    throw Unsupported("a sum post-op of a type of another size");
  return read_as;
}

void add_post_op(const std::string& entry, Primitive& problem) {
  const Words parts = split(entry, ':');
  std::string kind = lower(parts[0]);
  if (kind.starts_with("binary_")) kind.erase(0, kind.find('_') + 1);
  const auto part = [&](std::size_t i, const char* fallback) {
    return i < parts.size() ? parts[i] : fallback;
  };
  if (matches("dw*|select", kind)) throw Unsupported("the post-op " + split(kind, '_')[0]);
  if (kind == "prelu") {
    problem.post_ops.emplace_back(prelu_post_op(parse_mask(lower(part(1, "common")), problem, 0b10),
                                                problem.results[0].shape));
  } else if (const auto function = find_named<BinaryFunction>(kind);
             function && *function <= BinaryFunction::ne) {
    problem.post_ops.emplace_back(binary_post_op(*function, parts, problem));
  } else if (kind == "sum") {
    problem.post_ops.emplace_back(SumPostOp{static_cast<float>(parse_real(part(1, "1"))),
                                            parse_integer(part(2, "0")),
                                            sum_type(lower(part(3, "undef")), problem)});
  } else {
    bool from_result = false;
    problem.post_ops.emplace_back(
        parse_eltwise(kind, parse_real(part(1, "0")), parse_real(part(2, "0")), from_result));
    // Only 2.x can scale a function, and 3.x has a linear step for that.
    if (const float scale = static_cast<float>(parse_real(part(3, "1"))); scale != 1)
      problem.post_ops.emplace_back(Unary{UnaryFunction::linear, scale});
  }
}

void take_modes(Options& options, Primitive& problem) {
  Modes& modes = problem.modes;
  const Words math = split(options.take("attr-fpmath", "strict"), ':');
  modes.float_math = parse_named<FloatMath>(math[0]);
  modes.converts_integers = math.size() > 1 && matches("true|1", math[1]);
  modes.sums = parse_named<SumType>(options.take("attr-acc-mode", "strict"));
  if (modes.sums == SumType::s32 && !problem.is_integer_product())
    throw Unsupported("sums of floats in s32");
  for (const std::string& entry : entries_of(options.take("attr-rounding-mode"))) {
    if (matches("*:environment*", entry)) continue;
    if (!matches("*:stochastic*", entry))
      throw InputError("'" + entry + "' is not of the form TENSOR:stochastic");
    if (split(entry, ':')[0] != lower(onednn::rounded_slot(problem).name))
      throw Unsupported("a rounding mode of a tensor that is not the result");
    modes.rounds_stochastically = true;
  }
}

}  // namespace

void take_attributes(Options& options, Primitive& problem) {
  take_modes(options, problem);
  take_output_scale(options, problem);
  take_coefficients(options, problem, false);
  take_coefficients(options, problem, true);
  for (const std::string& entry : entries_of(options.take("attr-post-ops")))
    add_post_op(entry, problem);
  const auto quantized = [](const TensorSpec& tensor) {
    return !tensor.scale.empty() || !tensor.zero_point.empty();
  };
  const bool has_steps = !problem.post_ops.empty() && !has_relu_flag(problem);
  if (problem.is_backward() && (has_steps || quantized(problem.results[0]) ||
                                std::ranges::any_of(problem.operands, quantized)))
    throw Unsupported("post-ops, scales or zero points of a backward pass");
}

}  // namespace tensorcheck::benchdnn
