#include "properties/engine/accept.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "properties/engine/known_faults.h"
#include "reports/wording.h"
#include "support/files.h"
#include "support/json.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

/// Makes two commands that add to one file take turns. The file is replaced, so its directory is
/// what they lock.
class DirectoryLock {
 public:
  explicit DirectoryLock(const fs::path& directory)
      : descriptor_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
  }
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

/// The directory of a run may have been moved, as a CI system's artifacts are.
fs::path locate(const fs::path& saved, const fs::path& result_directory) {
  for (const fs::path& path :
       {saved, result_directory / saved.parent_path().filename() / saved.filename(),
        result_directory / saved.filename()}) {
    if (std::error_code unreadable; fs::is_regular_file(path, unreadable)) return path;
  }
  throw InputError(fmt::format("its case, {}, is missing", saved.string()));
}

KnownFault fault_for(const Finding& finding) {
  if (finding.change) throw InputError("no known fault excuses a change that diff has found");
  if (!finding.excuse.draft) {
    throw InputError(finding.ops.empty() && finding.function.empty()
                         ? "it needs several programs together"
                         : "an older tensorcheck found it; run that command again");
  }
  const FaultDraft& draft = *finding.excuse.draft;
  return {.subject = draft.subject,
          .versions = draft.versions,
          .verdict = name(finding.verdict),
          .implementation = draft.implementation,
          .ops = draft.ops,
          .features = draft.features,
          .trigger = draft.trigger,
          .symptoms = draft.symptoms,
          .outcome = draft.outcome,
          .flaky = finding.flaky()};
}

/// All that decides what it excuses, but for its case.
Json conditions_of(const KnownFault& fault) {
  Json json{{"subject", fault.subject}, {"versions", fault.versions}, {"verdict", fault.verdict}};
  if (!fault.implementation.empty()) json["implementation"] = fault.implementation;
  json["ops"] = fault.ops;
  json["features"] = fault.features;
  if (fault.trigger) json["trigger"] = *fault.trigger;
  if (!fault.symptoms.empty()) json["symptoms"] = fault.symptoms;
  if (!fault.cpu_flags.empty()) json["cpu_flags"] = fault.cpu_flags;
  if (!fault.outcome.empty()) json["outcome"] = fault.outcome;
  if (fault.flaky) json["flaky"] = true;
  return json;
}

bool is_file_name(const std::string& id) {
  return !id.empty() && !id.starts_with('.') && std::ranges::all_of(id, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

std::string made_up_id(const Finding& finding, const KnownFault& fault,
                       const std::string& saved_case) {
  const std::string op = finding.ops.empty() ? "" : finding.ops.back();
  return fmt::format("{}-{}-{}", is_file_name(op) ? op : "function", fault.verdict,
                     short_hash(pretty(conditions_of(fault)) + saved_case));
}

std::string made_up_reason(const Finding& finding) {
  std::string text = fmt::format("{}: {}", name(finding.verdict), culprit(finding));
  if (!finding.detail.empty()) text += "; " + split(finding.detail, '\n')[0];
  return finding.known() ? text + "; tensorcheck knows it as " + finding.excuse.known_fault : text;
}

/// A file of known faults that is being added to. What it holds stays as it was typed, in order.
class FaultBook {
 public:
  explicit FaultBook(fs::path file) : file_(std::move(file)) {
    if (!fs::exists(file_)) return;
    faults_ = read_known_faults(file_);
    json_ = parse_json(read_text(file_), file_.string());
  }

  const KnownFault* find(const KnownFault& wanted, const std::string& saved_case) const {
    const auto found = std::ranges::find_if(faults_, [&](const KnownFault& fault) {
      return conditions_of(fault) == conditions_of(wanted) &&
             read_bytes(fault.case_file) == saved_case;
    });
    return found == faults_.end() ? nullptr : &*found;
  }

  void add(KnownFault fault, const std::string& saved_case, const std::string& extension) {
    // A further entry with an id is another form of that fault.
    const bool taken = std::ranges::count(faults_, fault.id, &KnownFault::id) > 0;
    const std::string stem = taken ? fault.id + "-" + short_hash(saved_case) : fault.id;
    const fs::path directory = file_.has_extension() ? file_.stem() : file_.filename() += "-cases";
    const fs::path relative = directory / (stem + extension);
    fault.case_file = file_.parent_path() / relative;
    require_narrow(fault);
    if (fs::exists(fault.case_file) && read_bytes(fault.case_file) != saved_case)
      throw InputError(fault.case_file + " is in the way");
    write_file(fault.case_file, saved_case);

    Json entry{{"id", fault.id}};
    entry.update(conditions_of(fault));
    entry["case"] = relative.string();
    entry["reason"] = fault.reason;
    json_["faults"].push_back(std::move(entry));
    faults_.push_back(std::move(fault));
  }

  void save() {
    json_["format"] = known_faults_format;
    // Through a link, a file would be written in place, and a full disk would cut it short.
    write_file(fs::weakly_canonical(file_), pretty(json_));
  }

 private:
  fs::path file_;
  std::vector<KnownFault> faults_;
  Json json_{{"format", known_faults_format}, {"faults", Json::array()}};
};

std::vector<const Finding*> chosen_findings(const Result& result, const AcceptOptions& options) {
  std::vector<const Finding*> open;
  for (const Finding& finding : result.findings) {
    if (finding.change ? result.is_failed_by(finding) : !finding.excused())
      open.push_back(&finding);
  }
  if (options.findings.empty()) return open;
  std::vector<const Finding*> chosen;
  for (const std::string& part : options.findings) {
    const auto is_named = [&](const Finding* one) {
      return one->shown.case_file.find(part) != std::string::npos;
    };
    if (std::ranges::none_of(open, is_named))
      throw InputError("--finding: no finding to accept has a case named " + part);
    std::ranges::copy_if(open, std::back_inserter(chosen), is_named);
  }
  return chosen;
}

}  // namespace

Acceptance accept_findings(const Result& result, const fs::path& result_directory,
                           const AcceptOptions& options) {
  const std::vector<const Finding*> findings = chosen_findings(result, options);
  if (!options.id.empty() && !is_file_name(options.id))
    throw InputError("--id: it names a file too, so it takes letters, digits, '-', '_' and '.'");
  if (!options.id.empty() && findings.size() > 1)
    throw InputError("--id names one fault, so choose one finding with --finding");
  const fs::path directory = fs::absolute(options.file).parent_path();
  std::error_code ignored;  // Writing reports the cause.
  fs::create_directories(directory, ignored);
  const DirectoryLock lock(directory);
  FaultBook book(options.file);

  Acceptance done;
  for (const Finding* const finding : findings) {
    try {
      KnownFault fault = fault_for(*finding);
      const fs::path case_file = locate(finding->shown.case_file, result_directory);
      const std::string saved_case = read_bytes(case_file);
      if (const KnownFault* const same = book.find(fault, saved_case)) {
        done.present.push_back(same->id);
        continue;
      }
      fault.id = options.id.empty() ? made_up_id(*finding, fault, saved_case) : options.id;
      fault.reason = options.reason.empty() ? made_up_reason(*finding) : options.reason;
      book.add(fault, saved_case, case_file.extension());
      done.added.push_back(fault.id);
    } catch (const InputError& error) {
      done.refused.push_back(fmt::format("{}: {}", headline(*finding), error.what()));
    }
  }
  // A script may pass the file on to the next run, whatever this one has found.
  if (!done.added.empty() || (findings.empty() && !fs::exists(options.file))) book.save();
  return done;
}

}  // namespace tensorcheck
