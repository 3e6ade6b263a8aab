#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <map>
#include <new>
#include <vector>

#include "cli/commands.h"
#include "cli/limit_flags.h"
#include "optimized/worker/executor.h"
#include "support/heap.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(CLI::App&);
};

const std::vector<Command> commands{
    {"fuzz", "Draw kernel cases or programs, check them and shrink the failures", declare_fuzz},
    {"check", "Check saved cases, benchdnn files and ONEDNN_VERBOSE logs", declare_check},
    {"diff", "Run the same cases on two backends or optimizers, and say what has changed",
     declare_diff},
    {"run", "Execute a program", declare_run},
    {"opt", "Fold and rewrite a program, with the flags of mlir-opt", declare_opt},
    {"verify", "Check that two programs agree, function by function", declare_verify},
    {"report", "Render saved results again, and merge shards", declare_report},
    {"accept", "Write the findings of a result into your own file of known faults", declare_accept},
};

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Checks that fast tensor kernels and ML compilers compute the right thing.",
               "tensorcheck");
  app.set_version_flag("--version", "tensorcheck " TENSORCHECK_VERSION);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : commands) {
    CLI::App* const subcommand = app.add_subcommand(command.name, command.summary);
    // Declaring the options of all commands would take a third of the time to start.
    if (std::find(argv, argv + argc, std::string_view(command.name)) == argv + argc) continue;
    actions[subcommand] = command.declare(*subcommand);
    declare_limits(*subcommand);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::clean : ExitStatus::bad_input;
  }
  if (app.get_subcommands().empty()) throw InputError("a command is needed\n\n" + app.help());
  return actions.at(app.get_subcommands().front())();
}

int fail(const char* message, ExitStatus status) {
  std::fprintf(stderr, "error: %s\n", printable(message).c_str());
  return static_cast<int>(status);
}

}  // namespace
}  // namespace tensorcheck

int main(int argc, char** argv) {
  using tensorcheck::ExitStatus;
  tensorcheck::keep_freed_memory();
  // A limit on file sizes is then an error like a full disk. Children would inherit SIG_IGN.
  std::signal(SIGXFSZ, [](int) {});
  try {
    return static_cast<int>(tensorcheck::dispatch(argc, argv));
  } catch (const tensorcheck::Unsupported& error) {
    return tensorcheck::fail(error.what(), ExitStatus::nothing_judged);
  } catch (const tensorcheck::BackendFailure& error) {
    return tensorcheck::fail(error.what(), ExitStatus::finding);
  } catch (const std::bad_alloc&) {
    return tensorcheck::fail("out of memory", ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return tensorcheck::fail(error.what(), ExitStatus::bad_input);
  }
}
