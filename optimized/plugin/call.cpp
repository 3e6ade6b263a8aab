#include "optimized/plugin/call.h"

#include <algorithm>
#include <utility>

#include "optimized/family.h"

namespace tensorcheck::plugin {

namespace {

std::uint8_t dlpack_code(DType dtype) {
  switch (dtype) {
    case DType::bf16: return kDLBfloat;
    case DType::boolean: return TENSORCHECK_BOOL;
    case DType::f8_e4m3: return TENSORCHECK_F8_E4M3;
    case DType::f8_e5m2: return TENSORCHECK_F8_E5M2;
    case DType::f4_e2m1: return TENSORCHECK_F4_E2M1;
    case DType::e8m0: return TENSORCHECK_E8M0;
    default: return is_float(dtype) ? kDLFloat : is_signed_integer(dtype) ? kDLInt : kDLUInt;
  }
}

}  // namespace

DLDataType to_dlpack(DType dtype) {
  const std::size_t bits = is_packed(dtype) ? bit_width(dtype) : 8 * byte_size(dtype);
  return {dlpack_code(dtype), static_cast<std::uint8_t>(bits), 1};
}

void CallFrame::state(const auto& op) {
  if constexpr (requires { op.axis; }) call_.axis = op.axis;
}

CallFrame::CallFrame(const Problem& problem, std::string op, std::string function,
                     const std::vector<Placement>& placements, Int threads, void* context)
    : op_(std::move(op)), function_(std::move(function)) {
  constexpr std::array broadcasting{Family::matmul, Family::binary, Family::prelu,
                                    Family::attention};
  const bool broadcasts = problem.is_primitive() &&
                          std::ranges::count(broadcasting, family_of(problem.primitive())) > 0;
  const std::vector<Argument>& arguments = problem.arguments();
  const Int inputs = problem.graph().main_output();
  shapes_.reserve(arguments.size());
  strides_.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Shape& shape = shapes_.emplace_back(arguments[i].type.shape);
    std::vector<Int>& strides = strides_.emplace_back(placements[i].strides);
    // Operands that broadcast are given the result's rank, which spares each kernel the aligning.
    while (broadcasts && rank(shape) < rank(arguments[inputs].type.shape)) {
      strides.insert(strides.begin(), placements[i].extent(arguments[i].type.shape));
      shape.insert(shape.begin(), 1);
    }
    // The lists of a scalar are empty, but not null.
    shape.reserve(1);
    strides.reserve(1);
    tensors_.push_back({.device = {kDLCPU, 0},
                        .ndim = static_cast<int>(rank(shape)),
                        .dtype = to_dlpack(arguments[i].type.dtype),
                        .shape = shape.data(),
                        .strides = strides.data()});
  }
  call_ = {.struct_size = sizeof(TensorcheckCall),
           .op = op_.c_str(),
           .function = function_.c_str(),
           .context = context,
           .inputs = tensors_.data(),
           .outputs = tensors_.data() + inputs,
           .input_count = static_cast<std::int32_t>(inputs),
           .output_count = static_cast<std::int32_t>(std::ssize(arguments) - inputs),
           .groups = 1,
           .threads = threads,
           .scratch = scratch,
           .host = this};
  if (const FormulaCall* const stated = problem.formula()) {
    name_sizes(stated->formula.inputs().size_names(), stated->sizes);
  } else {
    std::visit([this](const auto& kind) { state(kind); }, problem.primitive().op);
  }
}

void CallFrame::name_sizes(std::vector<std::string> names, const NamedSizes& sizes) {
  names_ = std::move(names);
  for (const std::string& name : names_) {
    size_names_.push_back(name.c_str());
    sizes_.push_back(sizes.at(name));
  }
  call_.size_names = size_names_.data();
  call_.sizes = sizes_.data();
  call_.size_count = static_cast<std::int32_t>(sizes_.size());
}

void CallFrame::bind(std::span<const Buffer> buffers, Workspace& workspace) {
  for (std::size_t i = 0; i < tensors_.size(); ++i) tensors_[i].data = buffers[i].data;
  workspace_ = &workspace;
  scratch_.clear();
}

void CallFrame::keep_only(const std::vector<bool>& weights) {
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    if (!weights[i]) tensors_[i].data = nullptr;
  }
}

void CallFrame::spoil() {
  for (const std::span<std::vector<Int>> lists : std::initializer_list<std::span<std::vector<Int>>>{
           shapes_, strides_, window_, {&sizes_, 1}}) {
    for (std::vector<Int>& list : lists) std::ranges::fill(list, 0);
  }
  workspace_ = nullptr;
}

const TensorcheckCall* CallFrame::next_call() {
  scratch_used_ = 0;
  return &call_;
}

void* CallFrame::scratch(const TensorcheckCall* call, std::size_t bytes) noexcept {
  constexpr std::size_t most_bytes = std::size_t{1} << 32;
  CallFrame& frame = *static_cast<CallFrame*>(call->host);
  if (frame.workspace_ == nullptr || bytes > most_bytes) return nullptr;
  try {
    // Calls that are timed should not pay for mapping pages.
    std::vector<std::span<std::byte>>& blocks = frame.scratch_;
    if (frame.scratch_used_ == blocks.size()) blocks.emplace_back();
    std::span<std::byte>& block = blocks[frame.scratch_used_++];
    if (block.data() == nullptr || block.size() != bytes)
      block = {frame.workspace_->allocate("scratch", bytes, cache_line_bytes), bytes};
    return block.data();
  } catch (const std::exception&) {
    return nullptr;
  }
}

void CallFrame::state_window(const Window& window, const Shape& kernel) {
  auto& [sizes, strides, dilations, before, after] = window_;
  sizes = kernel;
  for (const WindowAxis& axis : window) {
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
    before.push_back(axis.pad_before);
    after.push_back(axis.pad_after);
  }
  call_.window = sizes.data();
  call_.strides = strides.data();
  call_.dilations = dilations.data();
  call_.pad_before = before.data();
  call_.pad_after = after.data();
}

void CallFrame::state(const Conv& op) {
  call_.groups = op.groups;
  state_window(op.window, dims(shapes_[1], 2, rank(shapes_[1])));
}

void CallFrame::state(const Pool& op) { state_window(op.window, op.kernel); }

void CallFrame::state(const Unary& op) {
  call_.alpha = op.alpha;
  call_.beta = op.beta;
}

void CallFrame::state(const Normalization& op) {
  call_.groups = op.groups;
  call_.epsilon = op.epsilon;
  call_.has_scale = op.scale ? 1 : 0;
  call_.has_shift = op.shift ? 1 : 0;
}

void CallFrame::state(const LocalResponse& op) {
  state_window({}, {op.size});
  call_.alpha = op.alpha;
  call_.beta = op.beta;
  call_.epsilon = op.bias;
}

void CallFrame::state(const Shuffle& op) {
  call_.axis = op.axis;
  call_.groups = op.groups;
}

void CallFrame::state(const Reduce& op) {
  call_.p = op.p;
  call_.epsilon = op.epsilon;
}

void CallFrame::state(const WeightedSum& op) {
  weights_ = op.weights;
  call_.weights = weights_.data();
}

void CallFrame::state(const Attention& op) {
  const AttentionSizes sizes = AttentionSizes::of(shapes_[0], shapes_[1], shapes_[2]);
  call_.groups = sizes.groups;
  call_.scale = op.scale_for(sizes);
  call_.causal = op.causal ? 1 : 0;
  call_.sliding_window = op.window;
  call_.first_position = op.first_position(sizes);
}

void CallFrame::state(const Rope& op) {
  call_.base = op.base;
  call_.rotated = op.rotated_in(shapes_[0]);
}

}  // namespace tensorcheck::plugin
