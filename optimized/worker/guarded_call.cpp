#include "optimized/worker/guarded_call.h"

#include <algorithm>
#include <utility>

#include "optimized/worker/float_modes.h"
#include "properties/values/quick_fill.h"
#include "reference/tensor/packing.h"
#include "support/float_environment.h"

namespace tensorcheck {
namespace {

/// A smaller input is drawn before the parent has woken up.
constexpr Int least_fetched_bytes = 1 << 20;

/// What an output holds before the call: NaN, or an integer that few results are.
std::byte poison_for(DType dtype) {
  return is_float(dtype) ? GuardedMemory::poison : std::byte{0x5B};
}

/// The same memory with the padding of its blocks taken for elements.
Buffer with_padding(Buffer buffer) {
  buffer.type.shape = buffer.placement.padded(buffer.type.shape);
  return buffer;
}

Int extent_of(const Buffer& buffer) { return buffer.placement.extent(buffer.type.shape); }

bool is_dense(const Buffer& buffer) {
  return element_count(buffer.type.shape) == extent_of(buffer);
}

/// Sets the half of a byte that follows an odd number of packed elements. It belongs to the buffer,
/// so a kernel may write it, but it holds no element.
void set_spare_nibble(const Buffer& buffer, std::byte pattern) {
  if (const Int extent = extent_of(buffer); is_packed(buffer.type.dtype) && extent % 2 != 0)
    store_packed(buffer.data, extent, pattern >> 4);
}

void load(const Buffer& buffer, const Input& input) {
  if (const auto* tensor = std::get_if<Tensor>(&input)) {
    buffer.scatter(*tensor);
    return;
  }
  // The code under test may have changed it, and these must be the parent's numbers.
  const DefaultFloatEnvironment environment;
  buffer.scatter([&](Int first, Tensor& part) { materialize(std::get<Fill>(input), first, part); });
}

std::byte pattern_around(bool written) {
  return written ? GuardedMemory::canary : GuardedMemory::poison;
}

}  // namespace

GuardedCalls::GuardedCalls(const Kernel& kernel, const Problem& problem,
                           const std::vector<Input>& inputs, GuardedMemory& memory,
                           FetchInput fetch)
    : kernel_(kernel),
      inputs_(inputs),
      memory_(memory),
      fetch_(std::move(fetch)),
      arguments_(problem.arguments()) {
  if (const std::optional<InPlace> shared = problem.graph().in_place) {
    shared_input_ = shared->input;
    shared_output_ = shared->output;
  }
}

void GuardedCalls::allocate() {
  memory_.release();
  placed_.clear();
  buffers_.clear();
  for (Int i = 0; i < std::ssize(arguments_); ++i) {
    if (i == shared_output_) {
      placed_.emplace_back();
      buffers_.emplace_back();
      continue;
    }
    const Argument& argument = arguments_[i];
    const TensorType& type = argument.type;
    const Placement& placement = kernel_.placements.at(i);
    const bool written = argument.written || i == shared_input_;
    const BufferNeeds needs{
        .alignment = std::max(kernel_.needs.alignment, static_cast<Int>(byte_size(type.dtype))),
        .over_read = argument.read ? kernel_.needs.over_read : 0};
    const std::span bytes =
        memory_.allocate(argument.name, buffer_bytes(type.dtype, placement.extent(type.shape)),
                         pattern_around(written), needs);
    placed_.push_back({bytes, written});
    buffers_.push_back({bytes.data(), type, placement});
  }
  if (shared_output_ < 0) return;
  placed_[shared_output_] = placed_[shared_input_];
  buffers_[shared_output_] = buffers_[shared_input_];
}

bool GuardedCalls::fetch(Int i) const {
  const Buffer& buffer = buffers_[i];
  const Fill* const fill = std::get_if<Fill>(&inputs_[i]);
  if (!fetch_ || fill == nullptr || byte_count(buffer.type) < least_fetched_bytes) return false;
  if (buffer.is_plain())
    return fetch_(arguments_[i].name, std::span(buffer.data, byte_count(buffer.type)));
  // Those are drawn and placed in one pass, which beats two copies.
  if (is_quick(*fill)) return false;
  Tensor elements(buffer.type);
  if (!fetch_(arguments_[i].name, elements.bytes())) return false;
  buffer.scatter(elements);
  return true;
}

void GuardedCalls::fill(Int i, const Fill* other_values) {
  const Buffer& buffer = buffers_[i];
  Placed& placed = placed_[i];
  memory_.stop_watching(placed.bytes);
  const Buffer whole = with_padding(buffer);
  if (!is_dense(whole)) {
    std::ranges::fill(placed.bytes, pattern_around(placed.written));
    if (whole.type != buffer.type) whole.fill(std::byte{0});
  } else if (whole.type != buffer.type) {
    std::ranges::fill(placed.bytes, std::byte{0});
  }
  if (arguments_[i].read) {
    if (other_values != nullptr) {
      load(buffer, *other_values);
    } else if (!fetch(i)) {
      load(buffer, inputs_[i]);
    }
  } else if (is_dense(buffer)) {
    std::ranges::fill(placed.bytes, poison_for(buffer.type.dtype));
  } else {
    buffer.fill(poison_for(buffer.type.dtype));
  }
  set_spare_nibble(buffer, pattern_around(placed.written));
  if (!placed.written) placed.watch = &memory_.watch(placed.bytes);
}

void GuardedCalls::prepare(const PlannedCall& planned) {
  if (placed_.empty() || planned.addresses != memory_.addresses()) {
    memory_.arrange(planned.addresses);
    allocate();
  } else {
    memory_.release(distinct_buffers());
  }
  for (Int i = 0; i < std::ssize(arguments_); ++i) {
    const auto other = planned.other_values.find(arguments_[i].name);
    const bool own = other == planned.other_values.end();
    if (i == shared_output_ || (own && placed_[i].holds_own_values)) continue;
    fill(i, own ? nullptr : &other->second);
    placed_[i].holds_own_values = own && !placed_[i].written;
  }
}

void GuardedCalls::call(const PlannedCall& planned) {
  prepare(planned);
  const FloatModes before = FloatModes::current();
  kernel_.run(buffers_, memory_);
  before.require_unchanged();
}

std::string GuardedCalls::prepare_weights(const PlannedCall& planned) {
  prepare(planned);
  const FloatModes before = FloatModes::current();
  kernel_.preparation->prepare(buffers_, memory_);
  before.require_unchanged();
  std::string found = damage();
  memory_.set_aside(distinct_buffers());
  placed_.clear();
  return found;
}

void GuardedCalls::release_weights() {
  const FloatModes before = FloatModes::current();
  kernel_.preparation->release();
  before.require_unchanged();
  memory_.release_aside();
}

std::vector<std::chrono::duration<double>> GuardedCalls::time(Int calls) {
  prepare({});
  const std::function<void()> call = kernel_.prepare ? kernel_.prepare(buffers_, memory_)
                                                     : [&] { kernel_.run(buffers_, memory_); };
  const FloatModes before = FloatModes::current();
  call();
  before.require_unchanged();
  std::vector<std::chrono::duration<double>> times;
  for (Int repeat = 0; repeat < calls; ++repeat) {
    // Otherwise each call would work on the results of the last, which may leave the range.
    for (Int i = 0; i < std::ssize(arguments_); ++i) {
      if (arguments_[i].read && placed_[i].written) load(buffers_[i], inputs_[i]);
    }
    const auto start = std::chrono::steady_clock::now();
    call();
    times.emplace_back(std::chrono::steady_clock::now() - start);
  }
  return times;
}

std::vector<std::span<const std::byte>> GuardedCalls::outputs() {
  std::vector<std::span<const std::byte>> outputs;
  gathered_.clear();
  gathered_.reserve(arguments_.size());
  for (Int i = 0; i < std::ssize(arguments_); ++i) {
    if (!arguments_[i].written) continue;
    const Buffer& buffer = buffers_[i];
    outputs.emplace_back(buffer.is_plain() ? std::span(buffer.data, byte_count(buffer.type))
                                           : gathered_.emplace_back(buffer.gather()).bytes());
  }
  return outputs;
}

std::string GuardedCalls::damage_to(Int i) const {
  const Placed& placed = placed_[i];
  const std::string& name = arguments_[i].name;
  if (!placed.written) return placed.watch->changed() ? "changed its input " + name : "";
  const Buffer whole = with_padding(buffers_[i]);
  if (whole.type != buffers_[i].type) {
    buffers_[i].fill(std::byte{0});
    const double zero = Tensor({whole.type.dtype, {}}).at(0);
    // The second test allows -0, and gaps.
    if (!all_are(placed.bytes, std::byte{0}) &&
        !std::ranges::all_of(whole.gather().values(),
                             [&](double value) { return value == zero; })) {
      return "left the padding of " + name + " other than zero";
    }
  }
  if (is_dense(whole)) return "";
  set_spare_nibble(whole, GuardedMemory::canary);
  whole.fill(GuardedMemory::canary);
  return all_are(placed.bytes, GuardedMemory::canary) ? "" : "wrote between the strides of " + name;
}

std::string GuardedCalls::damage() const {
  std::string found = memory_.damage();
  for (Int i = 0; i < std::ssize(arguments_) && found.empty(); ++i) {
    if (i != shared_input_) found = damage_to(i);
  }
  return found;
}

}  // namespace tensorcheck
