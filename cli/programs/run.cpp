#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>
#include <memory>

#include "cli/campaign_options.h"
#include "optimized/worker/executor.h"
#include "properties/verify/run_program.h"

namespace tensorcheck {
namespace {

struct RunFlags {
  RunOptions options;
  std::string file;
  std::string backend = "reference";
  std::string seed = "0";
  std::string values = "real";
  std::string print_limit = "1024";
};

ExitStatus run(const RunFlags& flags) {
  constexpr Int most = std::numeric_limits<Int>::max();
  RunOptions options = flags.options;
  options.seed = integer_flag("--seed", flags.seed, 0, most);
  options.print_limit = integer_flag("--print-limit", flags.print_limit, 1, most);
  options.values = parse_flag("--values", flags.values, parse_named<ValueFamily>);
  const Source source = read_source(flags.file);
  return run_program(source, options,
                     flags.backend == "reference" ? nullptr : make_backend_executor(flags.backend),
                     std::cout, std::cerr);
}

}  // namespace

Action declare_run(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  RunOptions& options = flags->options;
  command.add_option("-i,file", flags->file, "The program, or - for standard input")->required();
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_option("--backend", flags->backend,
                     "reference (the default), eigen, onednn, onednn:PREFIX or a plugin's .so");
  command.add_flag("--check", options.check,
                   "Hold each operator that the backend runs to the reference's bound");
  command.add_option("--function", options.function, "Only this function (default: all public)");
  command.add_option("--input", options.inputs, "An .npy file for each argument, in order")
      ->allow_extra_args(false)
      ->take_all();
  command.add_option("--seed", flags->seed, "For drawn arguments and weights (default 0)");
  command.add_option("--values", flags->values, "exact, real (the default) or special");
  command.add_flag("--draw-weights", options.draw_weights, "Replace a model's placeholder weights");
  command.add_flag("--split-input-file", options.split, "Split the file at lines of // -----");
  command.add_option("--out", options.out,
                     "Directory for the results and drawn arguments, as .npy");
  command.add_option("--print-limit", flags->print_limit,
                     "Elements printed of each tensor (default 1024)");
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
