#include "properties/verify/shell.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "reference/tensor/error.h"
#include "support/process.h"

namespace tensorcheck {
namespace {

/// The command's process group has a watcher in it that reads descriptor 3. We hold that pipe's
/// other end, so the watcher ends the group even if we are killed.
constexpr const char* watched_shell =
    "(read -r line <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c \"$1\" 3<&-";

/// Appends what is ready, while `text` is within `most` bytes. Closes `from` at its end.
void receive(Descriptor& from, std::string& text, std::size_t most) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(from.number(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EINTR)) from.close();
  if (count > 0 && text.size() <= most) text.append(buffer.data(), count);
}

/// Returns whether the command `was_disturbed`.
bool attempt_command(const std::string& command, std::string_view input, WaitLimit::Seconds timeout,
                     std::size_t most_output, ShellRun& run) {
  // A file in memory, unlike a pipe, never blocks us and does not mind going unread.
  const Descriptor in(memfd_create("program", MFD_CLOEXEC));
  for (std::size_t done = 0; done < input.size();) {
    const ssize_t count = pwrite(in.number(), &input[done], input.size() - done, done);
    if (count < 0) throw InputError(fmt::format("cannot hold a program: {}", std::strerror(errno)));
    done += count;
  }
  Pipe out = open_pipe();
  Pipe errors = open_pipe();
  const Pipe lifeline = open_pipe();
  const Process shell({"/bin/sh", "-c", watched_shell, "sh", command},
                      {{STDIN_FILENO, in.number()},
                       {STDOUT_FILENO, out.write.number()},
                       {STDERR_FILENO, errors.write.number()},
                       {3, lifeline.read.number()}});
  out.write.close();
  errors.write.close();

  run = {};
  for (WaitLimit limit(timeout); !run.timed_out && !run.overflowed;) {
    const std::optional<Process::Ending> ending = shell.ending();
    if (ending) run.status = ending->signal != 0 ? 128 + ending->signal : ending->status;
    std::array<pollfd, 2> events{
        {{out.read.number(), POLLIN, 0}, {errors.read.number(), POLLIN, 0}}};
    const bool closed = out.read.number() < 0 && errors.read.number() < 0;
    const bool ready = ending   ? limit.poll(events, WaitLimit::Seconds(0))
                       : closed ? limit.poll(events, std::chrono::milliseconds(1))
                                : limit.poll(events);
    if (ending && !ready) break;
    if (events[0].revents != 0) receive(out.read, run.output, most_output);
    if (events[1].revents != 0) receive(errors.read, run.errors, 1 << 16);
    run.overflowed = run.output.size() > most_output;
    run.timed_out = limit.is_spent();
  }
  return shell.was_disturbed();
}

}  // namespace

ShellRun run_shell(const std::string& command, std::string_view input,
                   std::chrono::duration<double> timeout, std::size_t most_output) {
  ShellRun run;
  for (int attempt = 0; attempt < most_disturbances; ++attempt) {
    if (attempt > 0) count_repeated_run();
    if (!attempt_command(command, input, timeout, most_output, run)) break;
  }
  return run;
}

}  // namespace tensorcheck
