#include "optimized/worker/call_sequence.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "optimized/worker/float_modes.h"
#include "optimized/worker/remote_memory.h"

namespace tensorcheck {
namespace {

/// Each step returns whether the kernel has kept to its memory.
class CallSequence {
 public:
  CallSequence(const Kernel& kernel, const Request& request, const std::vector<Input>& inputs,
               Channel& channel, GuardedMemory& memory)
      : kernel_(kernel),
        request_(request),
        channel_(channel),
        calls_(kernel, request.problem, inputs, memory,
               [this](const std::string& argument, std::span<std::byte> room) {
                 return parent_copies(Message::wants_input, argument, {RemoteBytes::of(room)});
               }) {}

  bool run() {
    const std::vector<PlannedCall> plan = request_.execution.planned_calls();
    if (kernel_.preparation && !(pass_with_other_weights(plan[0]) && prepare({plan[0].addresses})))
      return false;
    for (const PlannedCall& planned : plan) {
      if (!call(planned, &planned == &plan.back())) return false;
    }
    return true;
  }

 private:
  bool parent_copies(Message question, std::string_view text,
                     const std::vector<RemoteBytes>& places) {
    channel_.send(question, text);
    channel_.send(std::as_bytes(std::span(places)));
    channel_.flush();
    return channel_.receive().message == Message::copied;
  }

  /// Returns the bytes that are left to send.
  std::vector<std::byte> hand_over_outputs() {
    const std::vector<std::span<const std::byte>> outputs = calls_.outputs();
    if (written_bytes(request_.problem) > large_bytes) {
      std::vector<RemoteBytes> places(outputs.size());
      std::ranges::transform(outputs, places.begin(), RemoteBytes::of);
      if (parent_copies(Message::offers_outputs, "", places)) return {};
    }
    std::vector<std::byte> bytes;
    for (const std::span output : outputs) bytes.insert(bytes.end(), output.begin(), output.end());
    return bytes;
  }

  bool is_intact(const std::string& damage) {
    if (damage.empty()) return true;
    channel_.send(Message::touched, damage);
    channel_.flush();
    return false;
  }

  void enter(std::string_view stage) {
    std::fflush(stdout);
    channel_.send(Message::stage, stage);
    channel_.flush();
    errno = 0;
  }

  bool prepare(const PlannedCall& planned) {
    enter("prepare");
    if (!is_intact(calls_.prepare_weights(planned))) return false;
    enter("");
    return true;
  }

  void release() {
    enter("release");
    calls_.release_weights();
    enter("");
  }

  PlannedCall with_own_weights(PlannedCall planned) const {
    const std::vector<Argument>& arguments = request_.problem.arguments();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (kernel_.preparation->weights[i]) planned.other_values.erase(arguments[i].name);
    }
    return planned;
  }

  bool pass_with_other_weights(const PlannedCall& planned) {
    if (with_own_weights(planned) == planned) return true;
    if (!prepare(planned)) return false;
    calls_.call(planned);
    if (!is_intact(calls_.damage())) return false;
    release();
    return true;
  }

  bool call(const PlannedCall& planned, bool is_last) {
    std::vector<std::chrono::duration<double>> times;
    errno = 0;
    if (request_.timed_calls > 0) {
      times = calls_.time(request_.timed_calls);
    } else if (kernel_.preparation) {
      calls_.call(with_own_weights(planned));
    } else {
      calls_.call(planned);
    }
    std::fflush(stdout);
    if (is_last) FloatModes::current().require_in_openmp_threads();
    const std::vector<std::byte> unsent =
        planned.judged() && times.empty() ? hand_over_outputs() : std::vector<std::byte>();
    if (!is_intact(calls_.damage())) return false;
    // After the last report, a failure would no longer be this kernel's.
    if (is_last && kernel_.preparation) release();
    channel_.send(planned.judged() ? Message::finished : Message::returned);
    channel_.send(unsent);
    channel_.send(std::as_bytes(std::span(times)));
    // What comes next may crash, and this call has done its work.
    channel_.flush();
    return true;
  }

  const Kernel& kernel_;
  const Request& request_;
  Channel& channel_;
  GuardedCalls calls_;
};

}  // namespace

bool make_calls(const Kernel& kernel, const Request& request, const std::vector<Input>& inputs,
                Channel& channel, GuardedMemory& memory) {
  return CallSequence(kernel, request, inputs, channel, memory).run();
}

}  // namespace tensorcheck
