#include "properties/verify/mlir_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "properties/verify/runner_harness.h"
#include "properties/verify/shell.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr std::size_t most_runner_output = std::size_t{1} << 30;

/// These operators have no bufferization, and no pass takes them apart.
constexpr std::string_view decompositions = R"(
module @tensorcheck_schedule attributes {transform.with_named_sequence, sym_visibility = "private"} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false}
        : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
            !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}
        : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
            !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
            !transform.op<"tensor.extract_slice">)
    %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %softmaxes : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
)";

constexpr std::string_view lowering_flags =
    "--transform-interpreter --symbol-dce --convert-elementwise-to-linalg "
    "--one-shot-bufferize='bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops' "
    "--convert-linalg-to-loops --memref-expand --convert-math-to-funcs "
    "--expand-strided-metadata --lower-affine --convert-scf-to-cf "
    "--convert-math-to-llvm=approximate-log1p=false "
    "--convert-math-to-libm --convert-vector-to-llvm --convert-arith-to-llvm --convert-to-llvm "
    "--reconcile-unrealized-casts --emit-bytecode";

/// LLVM 22 leaves arith's attribute on these casts, which mlir-runner cannot read. A flag only
/// allows more, so it may go.
constexpr std::string_view without_flags_of_casts =
    R"(sed -E '/arith\.(ext|trunc)f /s/ fastmath<[^>]*>//')";

struct PreparedJob {
  const RunnerJob* job;
  RunnerAnswer* answer;
  SpelledSignature signature;
  std::string text;  ///< With its caller.
  std::string input;
};

std::string complaint(const ShellRun& run) {
  if (run.timed_out) return "it ran out of time";
  const std::string first = run.errors.substr(0, run.errors.find('\n'));
  return first.empty() ? fmt::format("it ended with status {}", run.status) : first;
}

bool succeeded(const ShellRun& run) { return run.status == 0 && !run.timed_out && !run.overflowed; }

/// The job whose lines the first message points at.
std::optional<std::size_t> blamed_job(std::span<const PreparedJob> jobs, std::string_view errors) {
  constexpr std::string_view file = "<stdin>:";
  Int line = 0;
  if (errors.starts_with(file))
    std::from_chars(errors.data() + file.size(), errors.data() + errors.size(), line);
  for (std::size_t k = 0; k < jobs.size() && line > 0; ++k) {
    line -= std::ranges::count(jobs[k].text, '\n');
    if (line <= 0) return k;
  }
  return std::nullopt;
}

ShellRun lower(std::span<const PreparedJob> jobs, const RunnerTools& tools) {
  std::string text;
  std::vector<std::string> functions;
  for (const PreparedJob& prepared : jobs) {
    text += prepared.text;
    functions.push_back(prepared.job->function);
  }
  text.append(entry_text(functions)).append(decompositions);
  return run_shell(fmt::format("{} | {} --mlir-disable-threading {}", without_flags_of_casts,
                               shell_quote(tools.optimizer), lowering_flags),
                   text, tools.timeout, most_runner_output);
}

/// The module comes first in the shell's input, and is split off, so that no file is left behind.
ShellRun execute(std::span<const PreparedJob> jobs, const std::string& module,
                 const RunnerTools& tools) {
  std::string input = module;
  for (const PreparedJob& prepared : jobs) input += prepared.input;
  return run_shell(
      fmt::format(R"sh(runner=$(readlink -f "$(command -v {})") &&
{{ head -c {} | "$runner" /dev/fd/5 5<&0 <&4 {} -e {} --entry-point-result=void \
  --shared-libs="${{runner%/*}}/../lib/libmlir_c_runner_utils.so"; }} 4<&0)sh",
                  shell_quote(tools.runner), module.size(), tools.runner_flags, harness_entry),
      input, tools.timeout, most_runner_output);
}

bool take_results(std::span<const PreparedJob> jobs, std::string_view stream) {
  for (const PreparedJob& prepared : jobs) {
    *prepared.answer = {};
    for (std::size_t call = 0; call < prepared.job->calls.size(); ++call) {
      std::optional<std::vector<Tensor>> results = decode_results(prepared.signature, stream);
      if (!results) return false;
      prepared.answer->results.push_back(*std::move(results));
    }
  }
  return stream.empty();
}

void answer(std::span<PreparedJob> jobs, const RunnerTools& tools) {
  using enum RunnerAnswer::Status;
  if (jobs.empty()) return;
  ShellRun run = lower(jobs, tools);
  const bool lowered = succeeded(run);
  if (lowered) {
    run = execute(jobs, run.output, tools);
    if (succeeded(run) && take_results(jobs, run.output)) return;
  } else if (const std::optional<std::size_t> blamed = blamed_job(jobs, run.errors)) {
    std::swap(jobs[*blamed], jobs[0]);
    *jobs[0].answer = {not_lowered, complaint(run)};
    return answer(jobs.subspan(1), tools);
  }
  if (jobs.size() == 1) {
    // An operation that no pass has lowered keeps the runner from reading the module.
    const bool was_read = lowered && !run.errors.starts_with("loc(");
    *jobs[0].answer = {was_read ? failed : not_lowered, complaint(run)};
    return;
  }
  answer(jobs.first(jobs.size() / 2), tools);
  answer(jobs.subspan(jobs.size() / 2), tools);
}

}  // namespace

std::vector<RunnerAnswer> run_on_mlir_runner(std::span<const RunnerJob> jobs,
                                             const RunnerTools& tools) {
  std::vector<RunnerAnswer> answers(jobs.size());
  std::vector<PreparedJob> prepared;
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    const RunnerJob& job = jobs[k];
    const SpelledSignature signature = spelled_signature(Module(Source{job.text}), job.function);
    prepared.push_back({&job, &answers[k], signature,
                        job.text + "\n" + caller_text(job.function, signature),
                        encode_calls(signature, job.calls)});
  }
  answer(prepared, tools);
  return answers;
}

}  // namespace tensorcheck
