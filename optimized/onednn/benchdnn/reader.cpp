// Multiplies the comma lists of each statement out into problems.

#include <algorithm>

#include "optimized/onednn/benchdnn/batch.h"
#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/benchdnn/descriptor.h"
#include "optimized/onednn/benchdnn/match.h"
#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/primitives/primitive.h"
#include "optimized/worker/request.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using Chosen = std::map<std::string, std::string>;

std::string extract(Chosen& chosen, const std::string& key) {
  const auto entry = chosen.extract(key);
  return entry ? entry.mapped() : "";
}

/// A global filter overrides that of the file.
std::string implementation_filter(Chosen& chosen) {
  std::string filter;
  for (const std::string key : {"impl", "skip-impl", "global-impl", "global-skip-impl"}) {
    std::vector<std::string> names = split(extract(chosen, key), ',');
    std::erase(names, "");
    for (std::string& name : names) name.insert(0, key.ends_with("skip-impl") ? "!" : "");
    if (!names.empty()) filter = join(names, ",");
  }
  return filter;
}

/// From --ctx-exe=THREADS[:CORE_TYPE[:THREADS_PER_CORE]].
Int threads_of(Chosen& chosen) {
  const std::string threads = split(extract(chosen, "ctx-exe"), ':')[0];
  return threads.empty() || threads == "auto"
             ? 1
             : std::clamp<Int>(parse_integer(threads), 1, max_threads);
}

class Expander {
 public:
  void expand(const Statement& statement) {
    if (!statement.error.empty()) {
      entries.push_back({.place = statement.place, .error = statement.error});
      return;
    }
    std::vector<std::vector<std::string>> lists;
    Shape counts;
    for (const Word* option : statement.options) {
      lists.push_back(option->choices > 1 ? split(option->value(), ',')
                                          : std::vector{option->value()});
      counts.push_back(option->choices);
    }
    const std::size_t selected_before = entries.size();
    Index choice(counts.size());
    do {
      Chosen chosen;
      for (std::size_t i = 0; i < lists.size(); ++i) {
        const Word& option = *statement.options[i];
        chosen.emplace(option.key(), option.kind == Word::Kind::option ? lists[i][choice[i]] : "?");
      }
      add(statement, chosen);
    } while (advance(choice, counts));
    for (const Word* option : statement.options) {
      if (option->key() != "match") continue;
      Filter& filter = filters_.try_emplace(option->text, statement.place).first->second;
      filter.selects = filter.selects || entries.size() > selected_before;
    }
  }

  std::vector<std::string> idle_filters() const {
    std::vector<std::string> messages;
    for (const auto& [option, filter] : filters_) {
      if (!filter.selects)
        messages.push_back(filter.place + ": --" + option +
                           " selects neither this problem nor any other");
    }
    return messages;
  }

  std::vector<ProblemEntry> entries;

 private:
  struct Filter {
    explicit Filter(std::string first) : place(std::move(first)) {}

    std::string place;  ///< Of the first problem under it.
    bool selects = false;
  };

  /// benchdnn searches the whole line of a problem, with its descriptor free of underscores.
  bool is_selected(const Statement& statement, const NamedSizes& parts, Chosen& chosen) {
    const std::string pattern = extract(chosen, "match");
    if (pattern.empty()) return true;
    if (!matchers_.contains(pattern)) matchers_[pattern] = matcher_for(pattern);
    const Matcher& found_in = matchers_[pattern];
    std::string line = "--" + statement.driver;
    for (const auto& [key, value] : chosen) {
      if (!value.empty()) line.append(" --").append(key).append("=").append(value);
    }
    line += ' ';
    std::ranges::remove_copy(parts.sizes, std::back_inserter(line), '_');
    return found_in(statement.descriptor) ||
           found_in(line + statement.descriptor.substr(parts.sizes.size()));
  }

  void add(const Statement& statement, Chosen& chosen) {
    const NamedSizes parts = split_name(statement.descriptor);
    ProblemEntry entry{.place = statement.place,
                       .name = parts.name,
                       .family = onednn::family_of_driver(statement.driver)};
    bool selected = true;
    set_problem(entry, [&]() -> std::optional<Primitive> {
      selected = is_selected(statement, parts, chosen);
      if (!selected) return std::nullopt;
      if (!entry.family) throw Unsupported("the driver --" + statement.driver);
      entry.implementation = implementation_filter(chosen);
      entry.threads = threads_of(chosen);
      return parse_problem(parts.sizes, Options(*entry.family, chosen));
    });
    if (selected) entries.push_back(std::move(entry));
  }

  std::map<std::string, Matcher> matchers_;
  std::map<std::string, Filter> filters_;
};

}  // namespace

std::vector<ProblemEntry> read(const std::string& text, const std::string& file,
                               std::optional<Family> driver, const Reading& reading,
                               std::vector<std::string>* idle_filters) {
  Expander expander;
  for_each_statement(text, file, driver ? name(*driver) : "", reading,
                     [&](const Statement& statement) { expander.expand(statement); });
  if (idle_filters != nullptr) *idle_filters = expander.idle_filters();
  return std::move(expander.entries);
}

}  // namespace tensorcheck::benchdnn
