#include "properties/verify/shell.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace tensorcheck {
namespace {

/// The command gets a process group of its own, with a watcher in it that reads descriptor 3. We
/// hold that pipe's other end, so the watcher ends the group even if we are killed.
constexpr const char* watched_shell =
    "(read -r line <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c \"$1\" 3<&-";

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

class Descriptor {
 public:
  /// Moves it above those that the command is given, so that none is overwritten on the way.
  explicit Descriptor(int number) : number_(fcntl(number, F_DUPFD_CLOEXEC, 4)) {
    ::close(number);
    checked(number_, "cannot open a descriptor");
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int number() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(number_);
    number_ = -1;
  }

 private:
  int number_;
};

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe open_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

class ProcessGroup {
 public:
  /// `given` become descriptors 0 to 3.
  ProcessGroup(const std::string& command, const std::array<int, 4>& given) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 4; ++i) posix_spawn_file_actions_adddup2(&actions, given[i], i);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    const std::array<const char*, 6> words{"sh",   "-c", watched_shell, "sh", command.c_str(),
                                           nullptr};
    const int error = posix_spawn(&leader_, "/bin/sh", &actions, &attributes,
                                  const_cast<char* const*>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start /bin/sh");
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() {
    // The leader is not reaped yet, so the group's number is still ours.
    kill(-leader_, SIGKILL);
    while (waitpid(leader_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  /// Whether the leader has ended. Sets `status` if so.
  bool ended(int& status) const {
    siginfo_t info{};
    checked(waitid(P_PID, leader_, &info, WEXITED | WNOHANG | WNOWAIT),
            "cannot wait for a command");
    if (info.si_pid == 0) return false;
    status = info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    return true;
  }

 private:
  pid_t leader_ = 0;
};

/// Appends what is ready, while `text` is within `most` bytes. Closes `from` at its end.
void receive(Descriptor& from, std::string& text, std::size_t most) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(from.number(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EINTR)) from.close();
  if (count > 0 && text.size() <= most) text.append(buffer.data(), count);
}

}  // namespace

ShellRun run_shell(const std::string& command, std::string_view input,
                   std::chrono::duration<double> timeout, std::size_t most_output) {
  // A file in memory, unlike a pipe, never blocks us and does not mind going unread.
  const Descriptor in(checked(memfd_create("program", MFD_CLOEXEC), "cannot hold a program"));
  for (std::size_t done = 0; done < input.size();) {
    const std::size_t size = std::min<std::size_t>(input.size() - done, 1 << 24);
    done += checked(pwrite(in.number(), &input[done], size, done), "cannot hold a program");
  }
  Pipe out = open_pipe();
  Pipe errors = open_pipe();
  const Pipe lifeline = open_pipe();
  const ProcessGroup group(
      command, {in.number(), out.write.number(), errors.write.number(), lifeline.read.number()});
  out.write.close();
  errors.write.close();

  const auto start = std::chrono::steady_clock::now();
  ShellRun run;
  for (bool ended = false; !run.timed_out && !run.overflowed;) {
    ended = ended || group.ended(run.status);
    std::array<pollfd, 2> waits{
        {{out.read.number(), POLLIN, 0}, {errors.read.number(), POLLIN, 0}}};
    const bool closed = out.read.number() < 0 && errors.read.number() < 0;
    const int ready = poll(waits.data(), waits.size(), ended ? 0 : closed ? 1 : 50);
    if (ended && ready == 0) break;
    if (waits[0].revents != 0) receive(out.read, run.output, most_output);
    if (waits[1].revents != 0) receive(errors.read, run.errors, 1 << 16);
    run.overflowed = run.output.size() > most_output;
    run.timed_out = std::chrono::steady_clock::now() - start > timeout;
  }
  return run;
}

}  // namespace tensorcheck
