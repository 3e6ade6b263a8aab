#include "properties/workers/guarded_call.h"

#include <algorithm>
#include <cstring>

namespace tensorcheck {
namespace {

/// What an output holds before the call: NaN, or an integer that few results are.
Tensor poisoned(const TensorType& type) {
  Tensor tensor(type);
  std::ranges::fill(tensor.bytes(), is_float(type.dtype) ? GuardedMemory::poison : std::byte{0x5B});
  return tensor;
}

/// The same memory with the padding of its blocks taken for elements.
Buffer with_padding(Buffer buffer) {
  buffer.type.shape = buffer.placement.padded(buffer.type.shape);
  return buffer;
}

struct Placed {
  Buffer buffer;
  std::span<std::byte> bytes;
  bool written = false;
  std::vector<std::byte> before;  ///< Kept for an input only.
};

Placed place(const Argument& argument, const Placement& placement, bool written,
             const Tensor& input, GuardedMemory& memory) {
  const std::size_t size = placement.extent(argument.type.shape) * byte_size(argument.type.dtype);
  const std::span bytes =
      memory.allocate(argument.name, size, written ? GuardedMemory::canary : GuardedMemory::poison);
  Placed placed{{bytes.data(), argument.type, placement}, bytes, written};
  if (const Buffer whole = with_padding(placed.buffer); whole.type != argument.type)
    whole.scatter(Tensor(whole.type));
  if (argument.read) {
    placed.buffer.scatter(input);
  } else {
    placed.buffer.scatter(poisoned(argument.type));
  }
  if (!written) placed.before.assign(bytes.begin(), bytes.end());
  return placed;
}

/// Overwrites the elements of an output, to see what else has changed.
std::string damage_to(const Placed& placed, const std::string& name) {
  if (!placed.written) {
    const bool same = placed.bytes.empty() || std::memcmp(placed.bytes.data(), placed.before.data(),
                                                          placed.bytes.size()) == 0;
    return same ? "" : "changed its input " + name;
  }
  const Buffer whole = with_padding(placed.buffer);
  if (whole.type != placed.buffer.type) {
    placed.buffer.scatter(Tensor(placed.buffer.type));
    if (!std::ranges::all_of(whole.gather().values(), [](double value) { return value == 0; })) {
      return "left the padding of " + name + " other than zero";
    }
  }
  if (element_count(whole.type.shape) * byte_size(whole.type.dtype) == placed.bytes.size())
    return "";
  Tensor pattern(whole.type);
  std::ranges::fill(pattern.bytes(), GuardedMemory::canary);
  whole.scatter(pattern);
  const bool intact =
      std::ranges::count(placed.bytes, GuardedMemory::canary) == std::ssize(placed.bytes);
  return intact ? "" : "wrote between the strides of " + name;
}

}  // namespace

CallResult call_guarded(const Kernel& kernel, const Problem& problem,
                        const std::vector<Tensor>& inputs, GuardedMemory& memory, Int timed_calls) {
  const std::vector<Argument> arguments = problem.arguments();
  const auto [shared_input, shared_output] =
      problem.in_place ? problem.shared_arguments() : std::pair<Int, Int>(-1, -1);
  memory.release();
  std::vector<Placed> placed;
  std::vector<Buffer> buffers;
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    const bool written = arguments[i].written || i == shared_input;
    placed.push_back(i == shared_output ? placed[shared_input]
                                        : place(arguments[i], kernel.placements.at(i), written,
                                                inputs[i], memory));
    buffers.push_back(placed.back().buffer);
  }

  CallResult result;
  if (timed_calls == 0) {
    kernel.run(buffers, memory);
  } else {
    const std::function<void()> call =
        kernel.prepare ? kernel.prepare(buffers, memory) : [&] { kernel.run(buffers, memory); };
    call();
    for (Int repeat = 0; repeat < timed_calls; ++repeat) {
      // Otherwise each call would work on the results of the last, which may leave the range.
      for (Int i = 0; i < std::ssize(arguments); ++i) {
        if (arguments[i].read && placed[i].written) buffers[i].scatter(inputs[i]);
      }
      const auto start = std::chrono::steady_clock::now();
      call();
      result.times.emplace_back(std::chrono::steady_clock::now() - start);
    }
  }

  result.damage = memory.damage();
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    if (arguments[i].written) result.outputs.push_back(buffers[i].gather());
    if (result.damage.empty() && i != shared_input)
      result.damage = damage_to(placed[i], arguments[i].name);
  }
  return result;
}

}  // namespace tensorcheck
