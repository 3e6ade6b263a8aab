#include "support/json.h"

#include "reports/render.h"

namespace tensorcheck {
namespace {

Json to_json(const Counts& counts) {
  return {{"passed", counts.passed},
          {"failed", counts.failed},
          {"unsupported", counts.unsupported},
          {"undetermined", counts.undetermined}};
}

Json to_json(const Mismatch& mismatch) {
  return {{"tensor", mismatch.tensor},     {"index", mismatch.index},
          {"expected", mismatch.expected}, {"actual", mismatch.actual},
          {"bound", mismatch.bound},       {"wrong", mismatch.wrong},
          {"elements", mismatch.elements}};
}

Json to_json(const Finding& finding) {
  Json json{{"verdict", name(finding.verdict)},
            {"ops", finding.ops},
            {"implementation", finding.implementation},
            {"known", finding.known()},
            {"count", finding.count},
            {"case", finding.case_file},
            {"replay", finding.replay},
            {"description", finding.description},
            {"features", finding.features},
            {"output_elements", finding.output_elements},
            {"flaky", finding.flaky()},
            {"reruns", finding.reruns},
            {"reproduced", finding.reproduced}};
  const auto add_if_set = [&](const char* key, const auto& value) {
    if (!value.empty()) json[key] = value;
  };
  add_if_set("known_fault", finding.known_fault);
  add_if_set("excused_case", finding.excused_case_file);
  add_if_set("detail", finding.detail);
  add_if_set("benchdnn", finding.benchdnn);
  if (!finding.benchdnn.empty()) json["benchdnn_exact"] = finding.benchdnn_exact;
  add_if_set("standalone", finding.standalone_file);
  add_if_set("isa", finding.isa);
  add_if_set("passing_implementations", finding.passing_implementations);
  add_if_set("function", finding.function);
  if (finding.threads) json["threads"] = *finding.threads;
  if (finding.mismatch) json["mismatch"] = to_json(*finding.mismatch);
  if (finding.beyond_specification) json["beyond_specification"] = true;
  return json;
}

Json to_json(const Coverage& coverage) {
  Json json{{"counts", to_json(coverage.counts)}, {"implementations", coverage.implementations}};
  if (coverage.changed) json["changed"] = *coverage.changed;
  return json;
}

}  // namespace

std::string render_json(const Result& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) findings.push_back(to_json(finding));
  Json coverage = Json::object();
  for (const auto& [op, row] : result.coverage) coverage[op] = to_json(row);
  const Json json{{"format", result_format},
                  {"command", result.command},
                  {"subject", result.subject},
                  {"version", result.version},
                  {"cpu_isa", result.cpu_isa},
                  {"seed", result.seed},
                  {"seconds", result.seconds},
                  {"strict", result.strict},
                  {"counts", to_json(result.counts)},
                  {"findings", findings},
                  {"coverage", coverage},
                  {"not_judged", result.not_judged},
                  {"stale_faults", result.stale_faults},
                  {"input_errors", result.input_errors},
                  {"notes", result.notes}};
  return pretty(json);
}

}  // namespace tensorcheck
