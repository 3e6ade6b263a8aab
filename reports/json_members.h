#pragma once

// The members of a stored result.

#include <concepts>

#include "reports/render.h"

namespace tensorcheck::result_json {

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

// Each of these serves both directions. `derived` members are only written.

void members(auto& io, Is<Counts> auto& counts) {
  io("passed", counts.passed);
  io("failed", counts.failed);
  io("unsupported", counts.unsupported);
  io("undetermined", counts.undetermined);
  io("proved", counts.proved);
}

void members(auto& io, Is<ErrorMap> auto& map) {
  io("shape", map.shape);
  io("profiles", map.profiles);
  io("row_dimension", map.row_dimension);
  io("column_dimension", map.column_dimension);
  io("grid", map.grid);
}

void members(auto& io, Is<InputElement> auto& element) {
  io("tensor", element.tensor);
  io("index", element.index);
  io("value", element.value);
}

void members(auto& io, Is<Ulps> auto& ulps) {
  io("dtype", ulps.dtype);
  io("error", ulps.error);
  io("allowed", ulps.allowed);
}

void members(auto& io, Is<SizeTrials> auto& trials) {
  io("name", trials.name);
  io("failing", trials.failing);
  io("passing", trials.passing);
  io("largest", trials.largest);
}

void members(auto& io, Is<SizeDependence> auto& dependence) {
  io("condition", dependence.condition);
  io("failed", dependence.failed);
  io("passed", dependence.passed);
  io("passed_within", dependence.passed_within);
  io("sizes", dependence.sizes);
}

void members(auto& io, Is<Mismatch> auto& mismatch) {
  io("tensor", mismatch.tensor);
  io("index", mismatch.index);
  io("expected", mismatch.expected);
  io("actual", mismatch.actual);
  io("bound", mismatch.bound);
  io("wrong", mismatch.wrong);
  io("elements", mismatch.elements);
  io.if_set("map", mismatch.map);
  io.if_set("ulps", mismatch.ulps);
  io.if_set("inputs", mismatch.inputs.elements);
  io.if_set("more_inputs", mismatch.inputs.partial);
}

void members(auto& io, Is<FaultDraft> auto& draft) {
  io("subject", draft.subject);
  io("versions", draft.versions);
  io("implementation", draft.implementation);
  io("ops", draft.ops);
  io("features", draft.features);
  io("trigger", draft.trigger);
  io("symptoms", draft.symptoms);
  io.if_set("outcome", draft.outcome);
}

/// Its members stand among those of the finding. One tool has members of its own.
void members(auto& io, Is<Reproducer> auto& reproducer) {
  constexpr bool is_written = std::is_const_v<std::remove_reference_t<decltype(reproducer)>>;
  if constexpr (!is_written) {
    if (io.json.contains("benchdnn")) reproducer.tool = "benchdnn";
  }
  if (!is_written || !reproducer.command.empty()) {
    const bool has_own_members = reproducer.tool == "benchdnn";
    if (!has_own_members) io("reproducer_tool", reproducer.tool);
    io(has_own_members ? "benchdnn" : "reproducer", reproducer.command);
    io(has_own_members ? "benchdnn_exact" : "reproducer_exact", reproducer.exact);
  }
  io.if_set("standalone", reproducer.standalone_file);
}

void members(auto& io, Is<Finding> auto& finding) {
  io("verdict", finding.verdict);
  io.if_set("change", finding.change);
  io("ops", finding.ops);
  io("implementation", finding.implementation);
  io.derived("known", finding.known());
  io("count", finding.seen.count);
  io("case", finding.shown.case_file);
  io("replay", finding.shown.replay);
  io("description", finding.shown.description);
  io("features", finding.features);
  io("output_elements", finding.shown.output_elements);
  io.derived("flaky", finding.flaky());
  io("reruns", finding.shown.reruns);
  io("reproduced", finding.shown.reproduced);
  io.if_set("title", finding.shown.title);
  io.if_set("sizes", finding.shown.sizes);
  io.if_set("size_dependence", finding.shown.size_dependence);
  io.if_set("known_fault", finding.excuse.known_fault);
  io.if_set("only_labelled", finding.excuse.only_labelled);
  io.if_set("excused_case", finding.excuse.excused_case_file);
  io.if_set("detail", finding.detail);
  io.if_set("origin", finding.seen.origin);
  members(io, finding.reproducer);
  io.if_set("isa", finding.shown.isa);
  io.if_set("passing_implementations", finding.shown.passing_implementations);
  io.if_set("function", finding.function);
  io.if_set("threads", finding.shown.threads);
  io.if_set("mismatch", finding.mismatch);
  io.if_set("beyond_specification", finding.shown.beyond_specification);
  io.if_set("first_mismatch", finding.seen.first_mismatch);
  io.if_set("first_features", finding.seen.first_features);
  io.if_set("order", finding.seen.order);
  io.if_set("cpus", finding.seen.cpus);
  io.if_set("subject", finding.seen.subject);
  io.if_set("draft", finding.excuse.draft);
}

void members(auto& io, Is<Coverage> auto& coverage) {
  io("counts", coverage.counts);
  io("implementations", coverage.implementations);
  io.if_set("changed", coverage.changed);
}

void members(auto& io, Is<ComparedSubject> auto& side) {
  io("argument", side.argument);
  io("subject", side.subject);
  io("version", side.version);
  io("counts", side.counts);
}

void members(auto& io, Is<Shift> auto& shift) {
  io("op", shift.op);
  io("base", shift.base);
  io("head", shift.head);
  io("count", shift.count);
  io("example", shift.example);
  io("case", shift.case_file);
}

void members(auto& io, Is<ErrorDistribution> auto& errors) {
  io.derived("median", errors.quantile(0.5));
  io.derived("p99", errors.quantile(0.99));
  io("worst", errors.worst);
  io("without_error", errors.without_error);
  io("bins", errors.bins);
}

void members(auto& io, Is<AccuracyChange> auto& accuracy) {
  io("trend", accuracy.trend);
  io("outputs", accuracy.outputs);
  io("changed", accuracy.changed);
  io("base", accuracy.base);
  io("head", accuracy.head);
}

void members(auto& io, Is<SpeedChange> auto& speed) {
  io("op", speed.op);
  io("example", speed.example);
  io("case", speed.case_file);
  io("base_implementation", speed.base_implementation);
  io("head_implementation", speed.head_implementation);
  io("base_seconds", speed.base_seconds);
  io("head_seconds", speed.head_seconds);
}

void members(auto& io, Is<Comparison> auto& comparison) {
  io("base", comparison.base);
  io("head", comparison.head);
  io("support_lost", comparison.support_lost);
  io("support_gained", comparison.support_gained);
  io("implementation_changes", comparison.implementation_changes);
  io("accuracy", comparison.accuracy);
  io("timed", comparison.timed);
  io("minimum_effect", comparison.minimum_effect);
  io("speed_changes", comparison.speed_changes);
}

void members(auto& io, Is<Invocation> auto& run) {
  io("command", run.command);
  io("subject", run.subject);
  io("seed", run.seed);
  io("settings", run.settings);
  io.derived("fingerprint", run.fingerprint());
  io("shard", run.shard.index);
  io("shards", run.shard.count);
  io("host", run.host);
  io("cpu", run.cpu);
  io("cpu_isa", run.cpu_isa);
  io("seconds", run.seconds);
  io("counts", run.counts);
  io.if_set("implementations", run.implementations);
}

void members(auto& io, Is<Result> auto& result) {
  io.derived("format", result_format);
  io("command", result.command);
  io("subject", result.subject);
  io("version", result.version);
  io("cpu_isa", result.cpu_isa);
  io("seed", result.seed);
  io("seconds", result.seconds);
  io("strict", result.strict);
  io.if_set("required_share", result.required_share);
  io("counts", result.counts);
  io("findings", result.findings);
  io("coverage", result.coverage);
  io("not_judged", result.not_judged);
  io("stale_faults", result.stale_faults);
  io("input_errors", result.input_errors);
  io("notes", result.notes);
  io.if_set("comparison", result.comparison);
  io.if_set("runs", result.runs);
}

}  // namespace tensorcheck::result_json
