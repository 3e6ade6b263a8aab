#include "tests/readers/readers.h"

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/log/reader.h"
#include "properties/kernels/features.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "reference/tensor/limits.h"
#include "reports/merge.h"
#include "reports/render.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr Int most_problems = 200;
constexpr double most_work = 1 << 16;

void use(const KernelCase& test) {
  describe(test);
  features_of(test);
  if (test.problem.is_primitive()) benchdnn::line_for(test.problem.primitive(), "");
  if (test.work() > most_work) return;
  const std::vector<Tensor> inputs = test.inputs();
  const Oracle oracle(test, inputs, {});
  std::vector<Tensor> zeros;
  for (const Argument& argument : test.problem.arguments())
    zeros.push_back(argument.written ? Tensor(argument.type) : Tensor());
  oracle.judge(zeros);
}

void use(const std::vector<ProblemEntry>& entries) {
  for (const ProblemEntry& entry : entries) {
    if (!entry.error.empty()) throw InputError(entry.error);
    if (!entry.problem) continue;
    KernelCase test{.problem = *entry.problem};
    plan_values(test, ValueFamily::exact, 0);
    use(test);
    return;
  }
}

void read_case(const std::string& text) {
  const KernelCase test = case_from_json(text, "case.json");
  case_from_json(case_to_json(test), "again.json");
  use(test);
}

void read_result(const std::string& text) {
  const Result result =
      merge({{"result.json", result_from_json(text, "result.json")}}, stored_cause);
  render_terminal(result);
  render_junit(result);
  render_markdown(result);
  render_html(result);
  render_json(result);
}

void read_benchdnn(const std::string& text) {
  // Drawn bytes must not name the machine's own files.
  if (text.find('/') != std::string::npos) throw InputError("a path");
  use(benchdnn::read(text, "lines", std::nullopt, {.max_problems = most_problems}));
}

void read_log(const std::string& text) {
  onednn::LogReader log(most_problems);
  log.start_file("log");
  Int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (onednn::is_log_line(line)) log.take_line(line + '\n', number);
  }
  std::vector<std::string> notes;
  use(log.finish_file(notes));
}

}  // namespace

const std::map<std::string, Reader>& readers() {
  static const std::map<std::string, Reader> all{
      {"case", read_case},         {"result", read_result},
      {"benchdnn", read_benchdnn}, {"log", read_log},
#ifdef WITH_PROGRAMS
      {"npy", read_npy_bytes},     {"program", read_program},
#endif
  };
  return all;
}

void prepare_readers() {
  set_limit(Limit::elements, 1 << 14);
  set_limit(Limit::operations, 1 << 9);
  set_limit(Limit::loop_trips, 1 << 6);
  set_limit(Limit::work, 1 << 18);
}

bool feed(Reader reader, const std::string& bytes) {
  try {
    reader(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const Unsupported&) {
    return false;
  }
}

}  // namespace tensorcheck
