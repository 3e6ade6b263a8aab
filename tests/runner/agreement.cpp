#include "tests/runner/agreement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "properties/programs/generator.h"
#include "properties/programs/printer.h"
#include "properties/verify/inputs.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck::programs {
namespace {

constexpr Int most_instances = 2;
constexpr Int calls_per_program = 6;
/// For each call, until the program is defined on its input.
constexpr Int most_draws = 4;

/// Something that LLVM 22 compiles wrongly, by a word that programs with it have.
struct Miscompile {
  std::string_view word;
  std::string_view how;
};
constexpr auto miscompiles = std::to_array<Miscompile>({
    {"math.expm1", "math.expm1 becomes exp(x) - 1"},
    {"scf.index_switch", "scf.index_switch looks at only 32 bits of its index"},
    {" downward", "arith.truncf ignores its rounding mode"},
    {" upward", "arith.truncf ignores its rounding mode"},
    {" toward_zero", "arith.truncf ignores its rounding mode"},
    {" to_nearest_away", "arith.truncf ignores its rounding mode"},
});

using Results = std::vector<BoundInterpreter::Shared>;

bool fixes_zero_sign(const Bound& bound, DType type) {
  return is_float(type) && !bound.unpredictable && bound.definite() && bound.low == 0 &&
         std::signbit(bound.low) == std::signbit(bound.high);
}

/// Nothing where the program's behaviour is undefined.
std::optional<Results> interpret(const Graph& graph, const std::vector<Tensor>& inputs) {
  Results arguments;
  for (const Tensor& input : inputs) arguments.push_back(std::make_shared<BoundTensor>(input));
  BoundInterpreter interpreter(graph, graph.numerics, arguments);
  interpreter.finish();
  if (interpreter.undefined_by() != nullptr) return std::nullopt;
  return interpreter.read(graph.body.results);
}

/// Adds calls to `job`, and gives what each may return. The families of values take turns.
std::vector<Results> draw_calls(RunnerJob& job, std::uint64_t seed, RunnerAgreement& agreement) {
  const Module module(Source{job.text});
  const Function function = functions_of(module)[0];
  const std::vector<Graph> graphs =
      draw_instances(function, function.signature(), seed, most_instances);
  const std::vector<ValueFamily> families = every<ValueFamily>();
  std::vector<Results> expected;
  for (Int call = 0; call < (graphs[0].body.arguments.empty() ? 1 : calls_per_program); ++call) {
    const Graph& graph = graphs[call % graphs.size()];
    const InputDrawer drawer(graph, graph, seed, false);
    for (Int draws = 0; draws < most_draws; ++draws) {
      std::vector<Tensor> inputs = drawer.draw(families[(call + draws) % families.size()],
                                               call / std::ssize(families) + 2 * draws);
      if (std::optional<Results> results = interpret(graph, inputs)) {
        job.calls.push_back(std::move(inputs));
        expected.push_back(*std::move(results));
        break;
      }
      ++agreement.replaced_inputs;
    }
  }
  return expected;
}

std::string inputs_text(const std::vector<Tensor>& inputs) {
  std::string text;
  for (const Tensor& input : inputs) {
    text += "\n  " + to_string(input.type()) + ":";
    for (Int i = 0; i < input.size(); ++i) text += " " + input.text_at(i);
  }
  return text;
}

/// What is wrong with one result, if anything.
std::optional<std::string> first_difference(const BoundTensor& bounds, const Tensor& actual,
                                            RunnerAgreement& agreement) {
  if (bounds.type != actual.type())
    return fmt::format("is {} and not {}", to_string(actual.type()), to_string(bounds.type));
  const DType type = actual.dtype();
  for (Int i = 0; i < bounds.size(); ++i) {
    ++(bounds[i].unpredictable ? agreement.poison : agreement.elements);
    agreement.signed_zeros += fixes_zero_sign(bounds[i], type) ? 1 : 0;
    if (!allows(bounds[i], actual, i)) {
      return fmt::format("has {} at {}, where we have {} ({})", actual.text_at(i), i,
                         value_text(bounds[i], type), allowed_text(bounds[i], type));
    }
  }
  return std::nullopt;
}

std::optional<std::string> first_difference(const RunnerJob& job, const RunnerAnswer& answer,
                                            const std::vector<Results>& expected,
                                            RunnerAgreement& agreement) {
  if (answer.status == RunnerAnswer::Status::failed) return "the runner failed: " + answer.detail;
  for (std::size_t call = 0; call < expected.size(); ++call) {
    for (std::size_t k = 0; k < expected[call].size(); ++k) {
      if (const auto wrong =
              first_difference(*expected[call][k], answer.results[call][k], agreement))
        return fmt::format("result {} {} for{}", k, *wrong, inputs_text(job.calls[call]));
    }
  }
  return std::nullopt;
}

/// A program that may differ by a fault of LLVM says nothing for or against the interpreter.
void add_difference(Disagreement difference, RunnerAgreement& agreement) {
  const auto known = std::ranges::find_if(miscompiles, [&](const Miscompile& each) {
    return difference.program.find(each.word) != std::string::npos;
  });
  if (known == miscompiles.end()) return agreement.disagreements.push_back(std::move(difference));
  ++agreement.left_out["differs, but " + std::string(known->how)];
}

/// A message without the places in front of it.
std::string cause_of(const std::string& message) {
  const std::size_t colon = message.rfind(": ");
  return colon == std::string::npos ? message : message.substr(colon + 2);
}

}  // namespace

bool allows(const Bound& bound, const Tensor& actual, Int i) {
  return accepts(bound, actual, i) && (!fixes_zero_sign(bound, actual.dtype()) ||
                                       std::signbit(actual.at(i)) == std::signbit(bound.low));
}

void compare_with_runner(const DrawnDialect& dialect, std::uint64_t seed, Int first, Int end,
                         RunnerAgreement& agreement) {
  const ProgramGenerator generator(dialect, {}, newest_release);
  std::vector<RunnerJob> jobs;
  std::vector<std::vector<Results>> expected;
  List indices;
  for (Int index = first; index < end; ++index) {
    const std::string name = fmt::format("f{}", index);
    RunnerJob job{program_text(generator.draw(seed, index), name), name};
    try {
      std::vector<Results> results = draw_calls(job, mix(seed, index), agreement);
      if (results.empty()) {
        ++agreement.left_out["undefined on every input"];
        continue;
      }
      expected.push_back(std::move(results));
      jobs.push_back(std::move(job));
      indices.push_back(index);
    } catch (const Unsupported& error) {
      ++agreement.left_out["unsupported: " + cause_of(error.what())];
    } catch (const InputError& error) {
      agreement.disagreements.push_back(
          {index, job.text, std::string("we refuse it: ") + error.what()});
    }
  }
  // With the cap, LLVM picks the same instructions on every x86 machine from AVX2 on.
  const std::vector<RunnerAnswer> answers =
      run_on_mlir_runner(jobs, {.runner_flags = "--mattr=-avx512f,-avxneconvert"});
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    const Int judged = agreement.elements;
    if (answers[k].status == RunnerAnswer::Status::not_lowered) {
      ++agreement.left_out["not lowered: " + cause_of(answers[k].detail)];
    } else if (const auto wrong = first_difference(jobs[k], answers[k], expected[k], agreement)) {
      add_difference({indices[k], jobs[k].text, *wrong}, agreement);
    } else {
      ++(agreement.elements > judged ? agreement.agreed : agreement.left_out["all poison"]);
    }
  }
}

}  // namespace tensorcheck::programs
