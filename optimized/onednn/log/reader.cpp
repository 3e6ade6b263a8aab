#include "optimized/onednn/log/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "optimized/onednn/log/problem.h"
#include "optimized/worker/request.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t npos = std::string_view::npos;
constexpr Int max_errors = 1000;
constexpr std::string_view usual_columns =
    "operation,engine,primitive,implementation,prop_kind,memory_descriptors,attributes,auxiliary,"
    "problem_desc,exec_time";
/// Records that state no problem: messages, and the steps inside the making of a primitive.
constexpr std::string_view remarks =
    "*error*|warn*|debug*|*:check|*:dispatch|*:debug*|*_nested*|compile*|filter*|cpu|gpu|jit*|"
    "backend";

/// Where the word "onednn_verbose," or "dnnl_verbose," begins and ends.
std::pair<std::size_t, std::size_t> find_mark(std::string_view line, std::size_t from) {
  constexpr std::string_view suffix = "_verbose,";
  for (auto at = line.find(suffix, from); at != npos; at = line.find(suffix, at + 1)) {
    for (const std::string_view library : {"onednn", "dnnl", "mkldnn"}) {
      if (line.substr(0, at).ends_with(library)) return {at - library.size(), at + suffix.size()};
    }
  }
  return {npos, npos};
}

/// Where the word "verbose" stands in another encoding than the file's, as when two logs were
/// joined. Its line would pass for other output.
std::size_t find_misread_mark(std::string_view line) {
  // UTF-16 taken for UTF-8; then the reverse, in both byte orders and from both alignments.
  for (const std::string_view misread :
       {"\0e\0r\0b\0o\0s\0e\0,"sv, "\u6576\u6272\u736F\u2C65"sv, "\u765F\u7265\u6F62\u6573"sv,
        "\u7665\u7262\u6F73\u652C"sv, "\u5F76\u6572\u626F\u7365"sv}) {
    if (const std::size_t at = line.find(misread); at != npos) return at;
  }
  return npos;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The cap for the words by which oneDNN describes a CPU, or none for those not known here.
std::string isa_described_as(const std::string& text) {
  constexpr std::array<std::pair<const char*, const char*>, 12> caps{{
      {"*AVX10.2*", ""},
      {"*AMX with bfloat16, float16*", "avx512_core_amx_fp16"},
      {"*AMX*", "avx512_core_amx"},
      {"*AVX*10.1*|*AVX-512 with float16*", "avx512_core_fp16"},
      {"*AVX-512*bfloat16*", "avx512_core_bf16"},
      {"*AVX-512*DL Boost*", "avx512_core_vnni"},
      {"*AVX-512 with AVX512BW*", "avx512_core"},
      {"*AVX2*float16*", "avx2_vnni_2"},
      {"*AVX2*DL Boost*", "avx2_vnni"},
      {"*AVX2*", "avx2"},
      {"*AVX", "avx"},
      {"*SSE4.1*", "sse41"},
  }};
  const auto* const cap =
      std::ranges::find_if(caps, [&](const auto& row) { return matches(row.first, text); });
  return cap == caps.end() ? "" : cap->second;
}

}  // namespace

bool is_log_line(std::string_view line) {
  if (find_mark(line, 0).first == npos) return find_misread_mark(line) != npos;
  // Container builds number their lines as "#12".
  const std::size_t first = line.find_first_not_of(" \t");
  return line[first] != '#' || is_digit(line[first + 1]);
}

void LogReader::start_file(const std::string& file) {
  file_ = {.name = file, .columns = split(usual_columns, ',')};
  for (auto& [problem, position] : problems_) position = -1;
}

void LogReader::take_line(std::string_view line, Int number) {
  line_ = number;
  const bool ended = line.ends_with('\n');
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  if (!file_.has_other_encoding && find_misread_mark(line) != npos) {
    file_.has_other_encoding = true;
    column_ = 1;
    add_error(
        "from this line on, records are in another encoding than the file's, and are not read; "
        "save all of it as UTF-8");
  }
  for (auto mark = find_mark(line, 0); mark.first != npos;) {
    const auto next = find_mark(line, mark.second);
    column_ = mark.first + 1;
    take_record(line.substr(mark.second, next.first - mark.second), ended || next.first != npos);
    mark = next;
  }
}

void LogReader::take_record(std::string_view record, bool whole) {
  fields_.clear();
  std::string_view component = "primitive";
  for (std::size_t at = 0; at <= record.size();) {
    const std::string_view text = record.substr(at, record.find(',', at) - at);
    const std::string_view rest = record.substr(at);
    at += text.size() + 1;
    if (fields_.empty() && !text.empty()) {
      // The format's version and a timestamp may come first, and then the library's component.
      if (is_digit(text[0]) || (text.size() > 1 && text[0] == 'v' && is_digit(text[1]))) continue;
      if (text == "info") return component == "primitive" ? take_info(rest) : void();
      if (text == "primitive" || text == "graph" || text == "ukernel" || text == "common") {
        component = text;
        continue;
      }
    }
    fields_.push_back(text);
  }
  take_call(component, whole);
}

void LogReader::take_info(std::string_view text) {
  const auto after = [&](std::string_view mark) {
    return text.substr(text.find(mark) + mark.size());
  };
  if (text.find("template:") != npos) {
    std::vector<std::string> columns = split(after("template:"), ',');
    if (columns[0] == "timestamp") columns.erase(columns.begin());
    // Other output may have cut the line short.
    const auto has = [&](const std::string& name) {
      return name == "exec_time" || std::ranges::count(columns, name) == 1;
    };
    if (!std::ranges::all_of(split(usual_columns, ','), has)) return;
    if (columns.back().starts_with("exec_time")) columns.back() = "exec_time";
    file_.columns = columns;
  } else if (text.starts_with("info,oneDNN v")) {
    file_.before_3 = matches("[12].*", std::string(after(" v")));
  } else if (text.starts_with("info,cpu,isa:")) {
    file_.isa = isa_described_as(std::string(after("isa:")));
  } else if (text.starts_with("info,cpu,") && text.find("nthr:") != npos) {
    std::from_chars(after("nthr:").begin(), text.end(), file_.threads);
    file_.threads = std::clamp<Int>(file_.threads, 1, max_threads);
  }
}

std::string_view LogReader::field(std::string_view column) const {
  const std::size_t i = std::ranges::find(file_.columns, column) - file_.columns.begin();
  return i < fields_.size() ? fields_[i] : std::string_view();
}

std::string LogReader::place() const { return fmt::format("{}:{}:{}", file_.name, line_, column_); }

void LogReader::add_error(const std::string& error) {
  if (++file_.errors <= max_errors) file_.entries.push_back({.place = place(), .error = error});
}

void LogReader::take_call(std::string_view component, bool whole) {
  const std::string_view operation = field("operation");
  const bool ran = operation == "exec" || operation == "exec:external";
  const bool made = operation == "create" ||
                    (operation.starts_with("create:") && operation.find("cache_") != npos);
  const bool primitive = component == "primitive";
  if (!ran && !primitive) return;
  // The time comes last, so a line without it may have lost a part of its sizes too.
  const bool complete =
      !primitive || fields_.size() >= file_.columns.size() || field("engine").starts_with("gpu");
  if (!ran && !made && (operation == "create:dispatch" || matches(remarks, std::string(operation))))
    return;
  if (!complete && !whole) {
    file_.cut_line = line_;
    return;
  }
  if (!ran && !made)
    return add_error(fmt::format("unknown operation '{}'", operation.substr(0, 40)));
  if (!complete)
    return add_error(fmt::format("the line has {} of the {} fields of a primitive", fields_.size(),
                                 file_.columns.size()));

  ++file_.calls;
  key_.assign(component)
      .append(file_.before_3 ? "2" : "3")
      .append(file_.isa)
      .append(std::to_string(file_.threads))
      .append(ran ? "," : ";");
  for (std::size_t i = 0;
       i < (primitive ? std::min(file_.columns.size(), fields_.size()) : fields_.size() - 1); ++i) {
    // A partition of a graph has a number in the place of the primitive.
    const bool varies = primitive
                            ? file_.columns[i] == "exec_time"sv || file_.columns[i] == "timestamp"sv
                            : i == 2 && component == "graph";
    if (!varies) key_.append(fields_[i]).push_back(',');
  }
  if (const auto known = file_.seen.find(key_); known == file_.seen.end()) {
    add_call(component, ran);
  } else if (!known->second.empty()) {
    add_error(known->second);
  }
}

void LogReader::add_call(std::string_view component, bool ran) {
  if (std::ssize(file_.seen) >= max_problems_) {
    throw LimitError(fmt::format(
        "{}: the log is past the limit of {} distinct problems, which --max-problems raises",
        place(), max_problems_));
  }
  const auto text = [&](std::string_view column) { return std::string(field(column)); };
  const LoggedCall call{text("primitive"),  text("prop_kind"), text("memory_descriptors"),
                        text("attributes"), text("auxiliary"), text("problem_desc"),
                        file_.before_3};
  const std::string engine = split(field("engine"), ':')[0];
  ProblemEntry entry{.place = place(),
                     .family = family_of_primitive(call.primitive),
                     .logged_implementations = text("implementation"),
                     .threads = file_.threads,
                     .isa = file_.isa};
  set_problem(entry, [&] {
    if (component != "primitive") throw Unsupported(fmt::format("the {} API", component));
    if (matches("gpu|cpu2gpu|gpu2cpu", engine)) throw Unsupported("the engine " + engine);
    if (engine != "cpu") throw InputError("unknown engine '" + engine.substr(0, 40) + "'");
    return problem_of(call);
  });
  file_.seen.emplace(key_, entry.error);
  if (!entry.error.empty()) return add_error(entry.error);

  const std::string identity =
      entry.problem              ? to_text(Request{*entry.problem, {entry.threads, entry.isa}})
      : component != "primitive" ? key_
                                 : join({engine, call.primitive, call.propagation, call.tensors,
                                         call.attributes, call.auxiliary, call.sizes},
                                        ",");
  file_.ran_open_sized = file_.ran_open_sized || (ran && call.auxiliary.starts_with("runtime"));
  const bool open_sized = !ran && call.auxiliary.starts_with("runtime");
  const auto [known, is_new] =
      problems_.emplace(identity, entry.problem && !open_sized ? std::ssize(file_.entries) : -1);
  if (is_new) {
    (open_sized ? file_.open_sized : file_.entries).push_back(std::move(entry));
  } else if (known->second >= 0) {
    std::string& names = file_.entries[known->second].logged_implementations;
    if (std::ranges::count(split(names, ','), entry.logged_implementations) == 0)
      names += "," + entry.logged_implementations;
  }
}

std::vector<ProblemEntry> LogReader::finish_file(std::vector<std::string>& notes) {
  if (!file_.ran_open_sized)
    file_.entries.insert(file_.entries.end(), file_.open_sized.begin(), file_.open_sized.end());
  if (file_.errors > max_errors) {
    file_.entries.push_back(
        {.place = file_.name,
         .error = fmt::format("{} more lines are malformed", file_.errors - max_errors)});
  }
  if (file_.cut_line > 0)
    notes.push_back(fmt::format("{}:{}: the log ends within this line, which was left out",
                                file_.name, file_.cut_line));
  return std::move(file_.entries);
}

}  // namespace tensorcheck::onednn
