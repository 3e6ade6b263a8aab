#include "optimized/worker/request.h"

#include <algorithm>

#include "optimized/worker/problem_json.h"
#include "support/text.h"

namespace tensorcheck {

constexpr const char* spellings(Rounding) { return "nearest_even nearest faithful toward_zero"; }
constexpr const char* spellings(Subnormals) { return "kept may_flush unspecified"; }
constexpr const char* spellings(Fp8Overflow) { return "either saturates non_finite"; }
constexpr const char* spellings(Accuracy) { return "tosa library"; }

template <class Io>
void fields(Io& io, Request& value) {
  io("problem", value.problem);
  io("execution", value.execution);
  io("skip", value.skip);
  io.unless_zero("timed_calls", value.timed_calls);
  io("fills", value.fills);
}

template <class Io>
void fields(Io& io, Numerics& value) {
  io("to_float", value.to_float);
  io("to_integer", value.to_integer);
  io("subnormals", value.subnormals);
  io("accuracy", value.accuracy);
  io("non_finite", value.non_finite);
  io("integers_wrap", value.integers_wrap);
  io("biased_log", value.biased_log);
  io("running_moments", value.running_moments);
  io("saturates_as_float", value.saturates_as_float);
  io("fp8_overflow", value.fp8_overflow);
  io("factors", value.factors);
  io("accumulates", value.accumulates);
  io("wide_scores", value.wide_scores);
  io("intermediates", value.intermediates);
  io("relative_error", value.relative_error);
  io("absolute_error", value.absolute_error);
}

template <class Io>
void fields(Io& io, Contract& value) {
  io("numerics", value.numerics);
  io("bf16_flushes", value.bf16_flushes);
  io("faithful_small_floats", value.faithful_small_floats);
  io("exact_int8_implementations", value.exact_int8_implementations);
  io("alignment", value.needs.alignment);
  io("over_read", value.needs.over_read);
}

template <class Io>
void fields(Io& io, Isa& value) {
  io("name", value.name);
  io("dtypes", value.dtypes);
  io("exact_int8", value.exact_int8);
  io("validated", value.validated);
}

template <class Io>
void fields(Io& io, TypeSignature& value) {
  io("source", value.source);
  io("others", value.others);
  io("bias", value.bias);
  io("result", value.result);
}

template <class Io>
void fields(Io& io, Scope& value) {
  io("family", value.family);
  io("breadth", value.breadth);
  io("dtypes", value.dtypes);
  io("features", value.features);
  io("functions", value.functions);
  io("signatures", value.signatures);
  io("ranks", value.ranks);
  io("layouts", value.layouts);
  io("inputs", value.inputs);
  io("where", value.where);
  io("implementation", value.implementation);
  io("contract", value.contract);
}

template <class Io>
void fields(Io& io, FormulaScope& value) {
  std::string text = value.formula.text();
  std::string inputs = value.formula.inputs_text();
  std::string op = value.family ? value.name() : "";
  io("formula", text);
  io("inputs", inputs);
  io("where", value.where);
  io("op", op);
  if constexpr (std::is_same_v<Io, json_detail::Reader>) {
    value = FormulaScope::of({text, inputs}, value.where);
    value.family = find_named<Family>(op);
  }
  io("function", value.function);
  io("implementation", value.implementation);
  io("layouts", value.layouts);
  io("features", value.features);
  io("contract", value.contract);
}

template <class Io>
void fields(Io& io, BackendInfo& value) {
  io("name", value.name);
  io("version", value.version);
  io("contract", value.contract);
  io("isas", value.isas);
  io("scopes", value.scopes);
  io("slow_implementations", value.slow_implementations);
  io("formulas", value.formulas);
}

std::vector<PlannedCall> Execution::planned_calls() const {
  return calls.empty() ? std::vector<PlannedCall>(1) : calls;
}

bool Execution::selects(const std::string& name, bool none_before) const {
  bool names_any = false;
  bool named = false;
  for (const std::string& word : split(implementation, ',')) {
    if (word.starts_with('!')) {
      if (name.find(word.substr(1)) != std::string::npos) return false;
      continue;
    }
    names_any = true;
    named = named || word == "all" || (word == "first" && none_before) ||
            name.find(word) != std::string::npos || word == implementation_stem(name);
  }
  return named || !names_any;
}

std::string implementation_stem(const std::string& name) {
  std::string stem = name;
  for (const char* isa : {":sse", ":avx"}) {
    for (auto at = stem.find(isa); at != std::string::npos; at = stem.find(isa)) {
      stem.replace(at, std::min(stem.find('+', at), stem.size()) - at, ":*");
    }
  }
  return stem;
}

Int byte_count(const TensorType& type) {
  return element_count(type.shape) * static_cast<Int>(byte_size(type.dtype));
}

Int written_bytes(const Problem& problem) {
  Int bytes = 0;
  for (const Argument& argument : problem.arguments())
    bytes += argument.written ? byte_count(argument.type) : 0;
  return bytes;
}

std::string to_text(const Request& request) { return encode(request).dump(); }
std::string to_text(const BackendInfo& info) { return encode(info).dump(); }
std::string to_text(const Numerics& numerics) { return encode(numerics).dump(); }

Request parse_request(const std::string& text) {
  Request request;
  decode(Json::parse(text), request);
  return request;
}

BackendInfo parse_backend_info(const std::string& text) {
  BackendInfo info;
  decode(parse_json(text, "the worker's greeting"), info);
  return info;
}

Numerics parse_numerics(const std::string& text) {
  Numerics numerics;
  decode(parse_json(text, "a kernel's contract"), numerics);
  return numerics;
}

}  // namespace tensorcheck
