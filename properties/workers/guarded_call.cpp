#include "properties/workers/guarded_call.h"

#include <algorithm>
#include <cstring>

#include "properties/workers/request.h"
#include "support/float_environment.h"

namespace tensorcheck {
namespace {

/// What an output holds before the call: NaN, or an integer that few results are.
std::byte poison_for(DType dtype) {
  return is_float(dtype) ? GuardedMemory::poison : std::byte{0x5B};
}

bool all_are(std::span<const std::byte> bytes, std::byte value) {
  return bytes.empty() ||
         (bytes[0] == value && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// The same memory with the padding of its blocks taken for elements.
Buffer with_padding(Buffer buffer) {
  buffer.type.shape = buffer.placement.padded(buffer.type.shape);
  return buffer;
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

struct Placed {
  Buffer buffer;
  std::span<std::byte> bytes;
  bool written = false;
  const InputWatch* watch = nullptr;  ///< Unless it is written.
};

Placed place(const Argument& argument, const Placement& placement, bool written, const Input& input,
             GuardedMemory& memory) {
  const Int size = byte_count({argument.type.dtype, {placement.extent(argument.type.shape)}});
  const std::byte pattern = written ? GuardedMemory::canary : GuardedMemory::poison;
  const std::span bytes = memory.allocate(argument.name, size, pattern);
  Placed placed{{bytes.data(), argument.type, placement}, bytes, written};
  const Buffer whole = with_padding(placed.buffer);
  if (byte_count(whole.type) != size) {
    std::ranges::fill(bytes, pattern);
    if (whole.type != argument.type) whole.fill(std::byte{0});
  } else if (whole.type != argument.type) {
    std::ranges::fill(bytes, std::byte{0});
  }
  if (argument.read) {
    load(placed.buffer, input);
  } else if (byte_count(argument.type) == size) {
    std::ranges::fill(bytes, poison_for(argument.type.dtype));
  } else {
    placed.buffer.fill(poison_for(argument.type.dtype));
  }
  if (!written) placed.watch = &memory.watch_last();
  return placed;
}

/// Overwrites the elements of an output, to see what else has changed.
std::string damage_to(const Placed& placed, const std::string& name) {
  if (!placed.written) return placed.watch->changed() ? "changed its input " + name : "";
  const Buffer whole = with_padding(placed.buffer);
  if (whole.type != placed.buffer.type) {
    placed.buffer.fill(std::byte{0});
    // The second test allows -0, and gaps.
    if (!all_are(placed.bytes, std::byte{0}) &&
        !std::ranges::all_of(whole.gather().values(), [](double value) { return value == 0; })) {
      return "left the padding of " + name + " other than zero";
    }
  }
  if (byte_count(whole.type) == std::ssize(placed.bytes)) return "";
  whole.fill(GuardedMemory::canary);
  return all_are(placed.bytes, GuardedMemory::canary) ? "" : "wrote between the strides of " + name;
}

}  // namespace

CallResult call_guarded(const Kernel& kernel, const Problem& problem,
                        const std::vector<Input>& inputs, std::span<std::byte> outputs,
                        GuardedMemory& memory, Int timed_calls) {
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
        if (arguments[i].read && placed[i].written) load(buffers[i], inputs[i]);
      }
      const auto start = std::chrono::steady_clock::now();
      call();
      result.times.emplace_back(std::chrono::steady_clock::now() - start);
    }
  }

  result.damage = memory.damage();
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    if (arguments[i].written) {
      const std::size_t bytes = byte_count(arguments[i].type);
      buffers[i].gather(outputs.first(bytes));
      outputs = outputs.subspan(bytes);
    }
    if (result.damage.empty() && i != shared_input)
      result.damage = damage_to(placed[i], arguments[i].name);
  }
  return result;
}

}  // namespace tensorcheck
