#include "optimized/worker/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "optimized/worker/channel.h"
#include "optimized/worker/output.h"
#include "optimized/worker/result_file.h"

namespace tensorcheck {
namespace {

/// More than this takes several turns at the socket.
constexpr Int large_bytes = 1 << 16;
constexpr std::size_t most_sent_values = 1 << 8;
/// A process that is ending by itself gets this long, since a kill would hide why it does.
constexpr std::chrono::seconds dying_time{2};

/// The worker has run into a limit that the user has set.
struct Starved : Unsupported {
  using Unsupported::Unsupported;
};

std::vector<std::string> environment_for(const Launch& launch) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!launch.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  }
  for (const auto& [variable, value] : launch.environment)
    entries.push_back(fmt::format("{}={}", variable, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::array<int, 2> socket_pair() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw InputError(fmt::format("cannot open a socket to a worker: {}", std::strerror(errno)));
  }
  return sockets;
}

pid_t spawn(const Launch& launch, int socket, const ResultFile& results) {
  std::vector<std::string> arguments = launch.arguments;
  arguments.insert(arguments.begin(), launch.program);
  std::vector<std::string> environment = environment_for(launch);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  route_output(launch.output, files);
  posix_spawn_file_actions_adddup2(&files, socket, worker_socket);
  if (results.descriptor() >= 0)
    posix_spawn_file_actions_adddup2(&files, results.descriptor(), worker_result_file);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In a group of its own, Ctrl-C does not reach it and pass for a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, launch.program.c_str(), &files, &attributes,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(socket);
  if (error != 0)
    throw InputError(
        fmt::format("cannot start {}: {}", launch.program.string(), std::strerror(error)));
  return pid;
}

}  // namespace

class Worker::Process {
 public:
  explicit Process(const Launch& launch, std::array<int, 2> sockets = socket_pair())
      : channel(sockets[0]), pid_(spawn(launch, sockets[1], results)) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { reap(); }

  /// How it ended. Call this once its socket has closed.
  std::string fate() {
    if (!ends_within(dying_time)) return "broke off its answer";
    const int status = reap();
    if (WIFSIGNALED(status))
      return fmt::format("died of signal {} ({})", WTERMSIG(status), sigdescr_np(WTERMSIG(status)));
    return fmt::format("exited with status {}", WEXITSTATUS(status));
  }

  void send(Request& request, const std::vector<Tensor>& inputs) {
    used = true;
    const Int bytes = written_bytes(request.problem);
    request.uses_result_file = bytes > large_bytes && results.make_room(bytes);
    channel.send(Message::request, to_text(request));
    const std::vector<Argument> arguments = request.problem.arguments();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!request.fills.contains(arguments[i].name)) channel.send(inputs[i].bytes());
    }
    channel.flush();
  }

  /// What follows `Message::finished`.
  void receive(const Request& request, Run& run) {
    std::vector<Tensor> outputs;
    std::size_t offset = 0;
    for (const Argument& argument : request.problem.arguments()) {
      const std::span bytes =
          outputs.emplace_back(argument.written ? Tensor(argument.type) : Tensor()).bytes();
      request.uses_result_file ? results.read(offset, bytes) : channel.receive(bytes);
      offset += bytes.size();
    }
    run.times.resize(request.timed_calls);
    channel.receive(std::as_writable_bytes(std::span(run.times)));
    if (std::ranges::count(run.outputs, outputs) == 0) run.outputs.push_back(std::move(outputs));
  }

  /// Lets the worker go on to its next call.
  void release_results(const Request& request) {
    if (!request.uses_result_file) return;
    channel.send(Message::fetched);
    channel.flush();
  }

  Channel channel;
  ResultFile results;
  bool used = false;

 private:
  /// Leaves it to be reaped, so that the number of its group stays its own.
  bool ends_within(std::chrono::seconds time) const {
    const auto deadline = std::chrono::steady_clock::now() + time;
    for (siginfo_t info{};
         waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
  }

  int reap() {
    int status = 0;
    if (pid_ == 0) return status;
    kill(-pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

  pid_t pid_;
};

Worker::Worker(Launch launch, const std::string& isa) : launch_(std::move(launch)) {
  if (isa.empty() || launch_.isa_variable.empty()) return;
  std::string& cap = launch_.environment[launch_.isa_variable];
  for (const char letter : isa) cap += static_cast<char>(std::toupper(letter));
}

Worker::~Worker() = default;

void Worker::stop() { process_.reset(); }

bool Worker::is_fresh() const { return !process_ || !process_->used; }

const BackendInfo& Worker::info() {
  if (process_) return info_;
  auto process = std::make_unique<Process>(launch_);
  process->channel.set_timeout(launch_.start_timeout);
  try {
    const Frame greeting = process->channel.receive();
    if (greeting.message != Message::ready)
      throw InputError(fmt::format("backend {} cannot start: {}", launch_.backend, greeting.text));
    info_ = parse_backend_info(greeting.text);
  } catch (const ChannelTimeout&) {
    throw InputError(fmt::format("backend {} cannot start: it did not finish loading within {:g} s",
                                 launch_.backend, launch_.start_timeout.count()));
  } catch (const ChannelClosed&) {
    throw InputError(
        fmt::format("backend {} cannot start: its worker {}", launch_.backend, process->fate()));
  }
  process_ = std::move(process);
  return info_;
}

std::optional<Run> Worker::exchange(Request& request, const std::vector<Tensor>& inputs,
                                    const std::function<void(const Run&)>& report) {
  Channel& channel = process_->channel;
  const std::size_t calls = request.execution.planned_calls().size();
  Run run{dispatch_stage};
  const auto ended = [&](Verdict verdict, const std::string& detail) {
    run.verdict = verdict;
    run.detail = detail;
    return std::move(run);
  };
  try {
    process_->send(request, inputs);
    std::size_t returned = 0;
    for (Frame frame = channel.receive(); frame.message != Message::done;
         frame = channel.receive()) {
      switch (frame.message) {
        case Message::declined: throw Unsupported(frame.text);
        case Message::touched: return ended(Verdict::memory, frame.text);
        case Message::failed: return ended(Verdict::error, frame.text);
        case Message::starved:
          if (run.implementation != dispatch_stage) --request.skip;
          stop();
          throw Starved(frame.text);
        case Message::started:
          run.implementation = frame.text;
          ++request.skip;
          continue;
        case Message::promises: run.numerics = parse_numerics(frame.text); continue;
        case Message::finished: process_->receive(request, run); break;
        case Message::returned: break;
        default: throw ChannelClosed();
      }
      if (++returned % calls == 0) report(std::exchange(run, {dispatch_stage}));
      if (frame.message == Message::finished) process_->release_results(request);
    }
    process_->results.trim();
  } catch (const ChannelClosed&) {
    return ended(Verdict::crash, "the worker " + process_->fate());
  } catch (const ChannelTimeout&) {
    return ended(Verdict::hang, "it did not return in time");
  } catch (...) {
    // Unless the worker declined, the rest of its answer would be taken for the next one.
    if (request.skip > 0) stop();
    throw;
  }
  return std::nullopt;
}

std::vector<std::chrono::duration<double>> Worker::time(const Problem& problem,
                                                        const Execution& execution,
                                                        const std::vector<Tensor>& inputs,
                                                        Int calls,
                                                        std::chrono::duration<double> timeout) {
  Request request{.problem = problem, .execution = execution, .timed_calls = calls};
  request.execution.calls.clear();
  std::vector<std::chrono::duration<double>> times;
  info();
  process_->channel.set_timeout(timeout);
  try {
    if (exchange(request, inputs, [&](const Run& run) { times = run.times; })) stop();
  } catch (const Unsupported&) {
    return {};
  }
  return times;
}

void Worker::run(const Problem& problem, const Execution& execution,
                 const std::vector<Tensor>& inputs, std::chrono::duration<double> timeout,
                 const std::function<void(const Run&)>& report, const Fills& fills) {
  Request request{problem, execution};
  for (const Argument& argument : problem.arguments()) {
    const auto fill = fills.find(argument.name);
    if (argument.read && fill != fills.end() && byte_count(argument.type) > large_bytes &&
        fill->second.values.size() <= most_sent_values)
      request.fills.insert(*fill);
  }
  while (true) {
    info();
    process_->channel.set_timeout(timeout);
    const bool fresh = is_fresh();
    std::optional<Run> fatal;
    try {
      fatal = exchange(request, inputs, report);
    } catch (const Starved&) {
      if (fresh) throw;
      continue;  // What earlier cases have left behind may be what took the room.
    }
    if (!fatal) return;
    stop();
    report(*fatal);
    // Each further implementation might hang too, and cost the time limit again.
    if (fatal->verdict == Verdict::hang || fatal->implementation == dispatch_stage ||
        execution.implementation == "first")
      return;
  }
}

}  // namespace tensorcheck
