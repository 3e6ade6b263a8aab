#include "properties/engine/known_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/engine/symptoms.h"
#include "support/cpu_info.h"
#include "support/files.h"
#include "support/json.h"

namespace tensorcheck {

namespace fs = std::filesystem;

/// Only for reading.
template <class Io>
void fields(Io& io, KnownFault& fault) {
  io("id", fault.id);
  io("subject", fault.subject);
  io("versions", fault.versions);
  io("verdict", fault.verdict);
  io("implementation", fault.implementation);
  io("ops", fault.ops);
  io("features", fault.features);
  io("cpu_flags", fault.cpu_flags);
  io("case", fault.case_file);
  io("reason", fault.reason);
  io("trigger", fault.trigger.emplace());
  if (!io.json.contains("trigger")) fault.trigger.reset();
  io("symptoms", fault.symptoms);
  io("outcome", fault.outcome);
  io("flaky", fault.flaky);
}

namespace {

struct FaultFile {
  std::vector<KnownFault> faults;
};

template <class Io>
void fields(Io& io, FaultFile& file) {
  io("faults", file.faults);
}

std::set<fs::path> files_in(const fs::path& source) {
  if (!fs::is_directory(source)) return {source};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(source)) {
    if (entry.path().extension() == ".json") files.insert(entry.path());
  }
  return files;
}

std::vector<KnownFault> faults_of(const std::vector<fs::path>& sources, const std::string& subject,
                                  const std::string& version) {
  const std::vector<std::string> flags = cpu_flags();
  std::vector<KnownFault> faults;
  for (const fs::path& source : sources) {
    for (const fs::path& file : files_in(source)) {
      for (KnownFault& fault : read_known_faults(file)) {
        fault.shipped = source == shipped_known_faults();
        if (matches(fault.subject, subject) && matches(fault.versions, version) &&
            all_hold(fault.cpu_flags, flags))
          faults.push_back(fault);
      }
    }
  }
  return faults;
}

}  // namespace

bool holds(std::string_view pattern, const std::vector<std::string>& facts) {
  const bool negated = pattern.starts_with('!');
  pattern.remove_prefix(negated ? 1 : 0);
  return negated != std::ranges::any_of(
                        facts, [&](const std::string& fact) { return matches(pattern, fact); });
}

bool all_hold(const std::vector<std::string>& patterns, const std::vector<std::string>& facts) {
  return std::ranges::all_of(patterns,
                             [&](std::string_view pattern) { return holds(pattern, facts); });
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view("*?[!\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c == '|' ? '?' : c;
  }
  return pattern;
}

FaultDraft draft_of(const Finding& failure, const std::string& subject,
                    const std::string& version) {
  FaultDraft draft{.subject = literal_pattern(subject),
                   .versions = version.empty() ? "*" : literal_pattern(version),
                   .implementation = literal_pattern(failure.implementation)};
  for (const std::string& op : std::set(failure.ops.begin(), failure.ops.end()))
    draft.ops.push_back(literal_pattern(op));
  for (const std::string& symptom : symptoms_of(failure))
    draft.symptoms.push_back(literal_pattern(symptom));
  return draft;
}

void require_narrow(const KnownFault& fault) {
  for (const auto& [member, missing] : {std::pair{"id", fault.id.empty()},
                                        {"subject", fault.subject.empty()},
                                        {"versions", fault.versions.empty()},
                                        {"verdict", fault.verdict.empty()},
                                        {"case", fault.case_file.empty()},
                                        {"reason", fault.reason.empty()}}) {
    if (missing) throw InputError(fmt::format("fault '{}' has no \"{}\"", fault.id, member));
  }
  const auto names_something = [](const std::string& pattern) {
    return !pattern.starts_with('!') && pattern != "*";
  };
  if (std::ranges::none_of(fault.ops, names_something) &&
      std::ranges::none_of(fault.features, names_something)) {
    throw InputError(fmt::format("fault '{}' names no operator and no feature", fault.id));
  }
  for (const std::string& part : fault.trigger.value_or(fault.features)) {
    if (std::ranges::count(fault.features, part) == 0) {
      throw InputError(
          fmt::format("the trigger '{}' of fault '{}' is not among its features", part, fault.id));
    }
  }
  for (const std::string& word : split(fault.verdict, '|')) {
    if (word != "*") parse_named<Verdict>(word);
  }
}

bool KnownFault::covers(const Finding& failure) const {
  return all_hold(ops, failure.ops) && matches(verdict, name(failure.verdict)) &&
         (implementation.empty() || matches(implementation, failure.implementation)) &&
         all_hold(features, failure.features);
}

bool KnownFault::resembles(const Finding& failure) const {
  return covers(failure) && all_hold(symptoms, symptoms_of(failure));
}

std::vector<KnownFault> read_known_faults(const fs::path& file) {
  Json json = parse_json(read_text(file), file.string());
  FaultFile content;
  try {
    take_format(json, known_faults_format);
    decode(json, content);
    std::ranges::for_each(content.faults, require_narrow);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
  for (KnownFault& fault : content.faults) {
    fault.case_file = file.parent_path() / fault.case_file;
    if (!fs::is_regular_file(fault.case_file)) {
      throw InputError(fmt::format("{}: the case of fault '{}', {}, is missing", file.string(),
                                   fault.id, fault.case_file));
    }
  }
  return content.faults;
}

KnownFaults::KnownFaults(const std::vector<fs::path>& sources, const std::string& subject,
                         const std::string& version)
    : faults_(std::async(std::launch::deferred, faults_of, sources, subject, version)) {
  if (sources != std::vector{shipped_known_faults()}) all();
}

std::vector<const KnownFault*> KnownFaults::suspects(const Finding& failure) const {
  std::vector<const KnownFault*> found;
  for (const KnownFault& fault : all()) {
    if (fault.resembles(failure)) found.push_back(&fault);
  }
  return found;
}

fs::path shipped_known_faults() {
  return (program_directory() / "../share/tensorcheck/known-faults").lexically_normal();
}

}  // namespace tensorcheck
