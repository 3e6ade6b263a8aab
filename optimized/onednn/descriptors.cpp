// One primitive descriptor for each operator.

#include "optimized/onednn/adapter.h"

namespace tensorcheck::onednn {
namespace {

using dnnl::prop_kind;

template <class T>
auto spread(const T& argument) {
  return std::tie(argument);
}
using onednn::spread;

class Builder {
 public:
  Builder(const Primitive& problem, const std::vector<MemoryDesc>& tensors,
          const dnnl::primitive_attr& attributes)
      : problem_(problem),
        tensors_(tensors),
        attributes_(attributes),
        src_(tensors[0]),
        dst_(tensors[problem.operands.size()]),
        bias_(problem.has_bias() ? tensors[2] : MemoryDesc()),
        kind_(problem.pass == Pass::inference ? prop_kind::forward_inference
                                              : prop_kind::forward_training) {}

  Descriptor operator()(const Conv& conv) const {
    const auto [strides, dilations, before, after] = lists_of(conv.window);
    if (conv.transposed) {
      return product<dnnl::deconvolution_forward, dnnl::deconvolution_backward_data,
                     dnnl::deconvolution_backward_weights>(
          std::tuple(dnnl::algorithm::deconvolution_direct), strides, dilations, before, after);
    }
    return product<dnnl::convolution_forward, dnnl::convolution_backward_data,
                   dnnl::convolution_backward_weights>(
        std::tuple(dnnl::algorithm::convolution_direct), strides, dilations, before, after);
  }

  Descriptor operator()(const InnerProduct&) const {
    return product<dnnl::inner_product_forward, dnnl::inner_product_backward_data,
                   dnnl::inner_product_backward_weights>(std::tuple());
  }

  Descriptor operator()(const MatMul&) const {
    return forward<dnnl::matmul>(src_, tensors_[1], bias_, dst_);
  }

  Descriptor operator()(const Pool& pool) const {
    const Pool plain = with_plain_window(pool, problem_.operands[0].shape);
    const auto [strides, dilations, before, after] = lists_of(plain.window);
    const auto kind = algorithm(algorithm_name(plain.kind));
    Descriptor hint = forward<PoolingForward>(kind_, kind, src_, dst_, strides, plain.kernel,
                                              dilations, before, after);
    if (!problem_.is_backward()) return hint;
    return backward<PoolingBackward, PoolingForward>(hint, kind, src_, dy(hint), strides,
                                                     plain.kernel, dilations, before, after);
  }

  Descriptor operator()(const Unary& op) const {
    const auto function = algorithm(op, problem_.from_result);
    const auto alpha = static_cast<float>(op.alpha);
    const auto beta = static_cast<float>(op.beta);
    if (!problem_.is_backward())
      return forward<dnnl::eltwise_forward>(kind_, function, InOut(src_, dst_), alpha, beta);
    const Descriptor hint =
        forward<dnnl::eltwise_forward>(kind_, function, InOut(src_, src_), alpha, beta);
    return backward<dnnl::eltwise_backward, dnnl::eltwise_forward>(
        hint, function, InOut(dst_, dst_), src_, alpha, beta);
  }

  Descriptor operator()(const Binary& op) const {
    if (op.function == BinaryFunction::prelu)
      return prelu<dnnl::prelu_forward, dnnl::prelu_backward>();
    return forward<dnnl::binary>(algorithm(algorithm_name(op.function)), src_, tensors_[1], dst_);
  }

  Descriptor operator()(const Select&) const {
    return make_select(attributes_, src_, tensors_[1], tensors_[2], dst_);
  }

  Descriptor operator()(const Cast&) const {
    return single(dnnl::reorder::primitive_desc(cpu(), src_, cpu(), dst_, attributes_));
  }

  Descriptor operator()(const WeightedSum& sum) const {
    const std::vector<float> weights(sum.weights.begin(), sum.weights.end());
    return make_joining<dnnl::sum>(attributes_, dst_, weights, operands());
  }

  Descriptor operator()(const Concat& concat) const {
    return make_joining<dnnl::concat>(attributes_, dst_, static_cast<int>(concat.axis), operands());
  }

  Descriptor operator()(const Normalization& norm) const {
    const bool given = norm.statistics == Statistics::given;
    if (!problem_.is_backward()) return normalization(norm, given);
    // A fused relu must mask by the statistics that the backward pass is given.
    const Descriptor hint = normalization(norm, given || has_relu_flag(problem_));
    const prop_kind kind =
        problem_.pass == Pass::backward ? prop_kind::backward : prop_kind::backward_data;
    const auto epsilon = static_cast<float>(norm.epsilon);
    const auto flags = flags_of(norm, given);
    if (norm.kind == NormKind::group) {
      return after(hint, make_group_normalization_backward(attributes_, hint, kind, src_, dy(hint),
                                                           src_, norm.groups, epsilon, flags));
    }
    if (norm.kind == NormKind::batch) {
      return backward<dnnl::batch_normalization_backward, dnnl::batch_normalization_forward>(
          hint, kind, InOut(src_, dy(hint)), src_, epsilon, flags);
    }
    return backward<dnnl::layer_normalization_backward, dnnl::layer_normalization_forward>(
        hint, kind, InOut(src_, dy(hint)), src_, statistics(norm), epsilon, flags);
  }

  Descriptor operator()(const LocalResponse& op) const {
    const auto kind = algorithm(algorithm_name(op.neighbourhood));
    const auto alpha = static_cast<float>(op.alpha);
    const auto beta = static_cast<float>(op.beta);
    const auto bias = static_cast<float>(op.bias);
    Descriptor hint =
        forward<dnnl::lrn_forward>(kind_, kind, InOut(src_, dst_), op.size, alpha, beta, bias);
    if (!problem_.is_backward()) return hint;
    return backward<dnnl::lrn_backward, dnnl::lrn_forward>(hint, kind, InOut(src_, dy(hint)), src_,
                                                           op.size, alpha, beta, bias);
  }

  Descriptor operator()(const Shuffle& op) const {
    const auto axis = static_cast<int>(op.axis);
    const auto size = static_cast<int>(op.group_size(problem_.operands[0].shape));
    Descriptor hint = forward<dnnl::shuffle_forward>(kind_, InOut(src_, dst_), axis, size);
    if (!problem_.is_backward()) return hint;
    return backward<dnnl::shuffle_backward, dnnl::shuffle_forward>(hint, InOut(src_, dy(hint)),
                                                                   axis, size);
  }

  Descriptor operator()(const Softmax& op) const {
    const auto kind = algorithm(algorithm_name(op));
    const auto axis = static_cast<int>(op.axis);
    Descriptor hint = forward<SoftmaxForward>(kind_, kind, src_, dst_, axis);
    if (!problem_.is_backward()) return hint;
    return backward<SoftmaxBackward, SoftmaxForward>(hint, kind, src_, dy(hint), dy(hint), axis);
  }

  Descriptor operator()(const Reduce& op) const {
    return forward<dnnl::reduction>(algorithm(algorithm_name(op.kind)), src_, dst_,
                                    static_cast<float>(op.p), static_cast<float>(op.epsilon));
  }

  Descriptor operator()(const Resample& op) const {
    const auto kind = algorithm(algorithm_name(op.interpolation));
    Descriptor hint = forward<dnnl::resampling_forward>(kind_, kind, src_, dst_);
    if (!problem_.is_backward()) return hint;
    return backward<dnnl::resampling_backward, dnnl::resampling_forward>(hint, kind, src_,
                                                                         dy(hint));
  }

  Descriptor operator()(const Attention&) const { throw Unsupported("attention is no primitive"); }
  Descriptor operator()(const Rope&) const { throw Unsupported("oneDNN has no rope"); }

 private:
  /// The gradient of a result has that one's layout, whoever chose it.
  static MemoryDesc dy(const Descriptor& hint) { return hint.current->dst_desc(0); }

  static Descriptor after(const Descriptor& hint, Descriptor descriptor) {
    descriptor.forward = hint.current;
    return descriptor;
  }

  const MemoryDesc& statistics(const Normalization& norm) const {
    const bool given = norm.statistics == Statistics::given;
    return tensors_[given ? norm.mean_operand() : problem_.operands.size() + 1];
  }

  dnnl::normalization_flags flags_of(const Normalization& norm, bool given) const {
    using Flags = dnnl::normalization_flags;
    return (given ? Flags::use_global_stats : Flags::none) |
           (norm.scale ? Flags::use_scale : Flags::none) |
           (norm.shift ? Flags::use_shift : Flags::none) | (norm.rms ? rms_flag() : Flags::none) |
           (has_relu_flag(problem_) ? Flags::fuse_norm_relu : Flags::none);
  }

  /// The forward pass, with statistics that are `given` or else as `norm` says.
  Descriptor normalization(const Normalization& norm, bool given) const {
    const auto flags = flags_of(norm, given);
    const prop_kind kind =
        is_training(problem_) ? prop_kind::forward_training : prop_kind::forward_inference;
    const auto epsilon = static_cast<float>(norm.epsilon);
    if (norm.kind == NormKind::group)
      return make_group_normalization(attributes_, kind, src_, dst_, norm.groups, epsilon, flags);
    if (norm.kind == NormKind::batch)
      return forward<dnnl::batch_normalization_forward>(kind, InOut(src_, dst_), epsilon, flags);
    if (norm.statistics == Statistics::internal)
      return forward<dnnl::layer_normalization_forward>(kind, InOut(src_, dst_), epsilon, flags);
    return forward<dnnl::layer_normalization_forward>(kind, InOut(src_, dst_), statistics(norm),
                                                      epsilon, flags);
  }

  std::vector<MemoryDesc> operands() const {
    return {tensors_.begin(), tensors_.begin() + std::ssize(problem_.operands)};
  }

  template <class PrimitiveKind, class Hint, class... Arguments>
  Descriptor build(const Hint& hint, const Arguments&... arguments) const {
    return std::apply(
        [&](const auto&... all) { return make<PrimitiveKind>(attributes_, hint, all...); },
        std::tuple_cat(spread(arguments)...));
  }

  template <class PrimitiveKind, class... Arguments>
  Descriptor forward(const Arguments&... arguments) const {
    return build<PrimitiveKind>(std::tuple(), arguments...);
  }

  template <class PrimitiveKind, class Forward, class... Arguments>
  Descriptor backward(const Descriptor& hint, const Arguments&... arguments) const {
    const auto& forward_desc = static_cast<const typename Forward::primitive_desc&>(*hint.current);
    return after(hint, build<PrimitiveKind>(std::tie(forward_desc), arguments...));
  }

  /// The three passes of a layer with weights. `first` is its algorithm, if it has one.
  template <class Forward, class Data, class Weights, class... First, class... Rest>
  Descriptor product(const std::tuple<First...>& first, const Rest&... rest) const {
    const MemoryDesc& weights = tensors_[1];
    Descriptor hint =
        forward<Forward>(kind_, std::get<First>(first)..., src_, weights, bias_, dst_, rest...);
    if (!problem_.is_backward()) return hint;
    if (problem_.pass == Pass::backward_data) {
      return backward<Data, Forward>(hint, std::get<First>(first)..., src_, weights, dst_, rest...);
    }
    return backward<Weights, Forward>(hint, std::get<First>(first)..., src_, weights, bias_, dst_,
                                      rest...);
  }

  /// A template, so that only the branch for this version is compiled.
  template <class Forward, class Backward>
  Descriptor prelu() const {
    const MemoryDesc& slopes = tensors_[1];
    Descriptor hint;
    if constexpr (is_version_2) {
      hint = forward<Forward>(kind_, InOut(src_, dst_), slopes);
      if (problem_.is_backward())
        return backward<Backward, Forward>(hint, src_, slopes, src_, slopes);
    } else {
      hint = forward<Forward>(kind_, src_, slopes, dst_);
      if (problem_.is_backward())
        return backward<Backward, Forward>(hint, src_, slopes, src_, slopes, dy(hint));
    }
    return hint;
  }

  const Primitive& problem_;
  const std::vector<MemoryDesc>& tensors_;
  const dnnl::primitive_attr& attributes_;
  const MemoryDesc& src_;
  const MemoryDesc& dst_;
  MemoryDesc bias_;
  prop_kind kind_;
};

}  // namespace

Descriptor descriptor_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors,
                         const dnnl::primitive_attr& attributes) {
  return std::visit(Builder(problem, tensors, attributes), problem.op);
}

}  // namespace tensorcheck::onednn
