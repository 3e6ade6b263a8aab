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
}

void members(auto& io, Is<ErrorMap> auto& map) {
  io("shape", map.shape);
  io("profiles", map.profiles);
  io("row_dimension", map.row_dimension);
  io("column_dimension", map.column_dimension);
  io("grid", map.grid);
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

void members(auto& io, Is<Finding> auto& finding) {
  io("verdict", finding.verdict);
  io.if_set("change", finding.change);
  io("ops", finding.ops);
  io("implementation", finding.implementation);
  io.derived("known", finding.known());
  io("count", finding.count);
  io("case", finding.case_file);
  io("replay", finding.replay);
  io("description", finding.description);
  io("features", finding.features);
  io("output_elements", finding.output_elements);
  io.derived("flaky", finding.flaky());
  io("reruns", finding.reruns);
  io("reproduced", finding.reproduced);
  io.if_set("known_fault", finding.known_fault);
  io.if_set("only_labelled", finding.only_labelled);
  io.if_set("excused_case", finding.excused_case_file);
  io.if_set("detail", finding.detail);
  io.if_set("origin", finding.origin);
  io.if_set("benchdnn", finding.benchdnn);
  if (!finding.benchdnn.empty()) io("benchdnn_exact", finding.benchdnn_exact);
  io.if_set("standalone", finding.standalone_file);
  io.if_set("isa", finding.isa);
  io.if_set("passing_implementations", finding.passing_implementations);
  io.if_set("function", finding.function);
  io.if_set("threads", finding.threads);
  io.if_set("mismatch", finding.mismatch);
  io.if_set("beyond_specification", finding.beyond_specification);
  io.if_set("first_mismatch", finding.first_mismatch);
  io.if_set("first_features", finding.first_features);
  io.if_set("order", finding.order);
  io.if_set("cpus", finding.cpus);
  io.if_set("subject", finding.subject);
  io.if_set("draft", finding.draft);
}

void members(auto& io, Is<Coverage> auto& coverage) {
  io("counts", coverage.counts);
  io("implementations", coverage.implementations);
  io.if_set("changed", coverage.changed);
}

void members(auto& io, Is<Side> auto& side) {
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
