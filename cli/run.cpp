#include "ir/paddle/run.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "cli/commands.h"
#include "reference/interpreter/executors.h"

namespace tensorcheck {
namespace {

struct RunOptions {
  std::string file;
  std::string backend = "reference";
};

ExitStatus run(const RunOptions& options) {
  const Module module(read_source(options.file));
  if (!is_paddle(module)) throw Unsupported(options.file + ": only Paddle programs can be run");
  FallbackExecutor executor(std::make_unique<ReferenceExecutor>());
  run_paddle(module, executor, std::cout);
  std::cerr << executor.summary();
  return ExitStatus::clean;
}

}  // namespace

Action declare_run(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  command.add_option("-i,file", options->file, "The program, or - for standard input")->required();
  command.add_option("--backend", options->backend, "Where operators run")
      ->check(CLI::IsMember({"reference"}));
  return [options] { return run(*options); };
}

}  // namespace tensorcheck
