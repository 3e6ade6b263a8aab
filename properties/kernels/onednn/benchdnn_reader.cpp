// Splits a file into options and problems, and follows its --batch files.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "properties/kernels/onednn/benchdnn.h"
#include "properties/kernels/onednn/benchdnn_options.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entries = 1'000'000;
constexpr std::size_t max_batch_files = 10'000;
constexpr std::size_t max_word_length = 4096;
constexpr std::string_view blanks = " \t\v\f";
constexpr std::string_view other_drivers = "brgemm|graph|lrn|rnn|sdpa|self|shuffle|zeropad";

/// Ends the reading of a file and of all that include it.
class TooMuch : public LimitError {
  using LimitError::LimitError;
};

class Reader {
 public:
  explicit Reader(std::optional<Family> driver) : driver_(driver ? name(*driver) : "") {}

  std::vector<Entry> read_all(const std::string& text, const std::string& file) {
    try {
      read(text, file);
    } catch (const TooMuch& error) {
      return {{.place = place_, .error = error.what()}};
    }
    return std::move(entries_);
  }

 private:
  void read(const std::string& text, const std::string& file) {
    open_files_.emplace_back(file);
    Int number = 0;
    for (const std::string& line : split(text, '\n')) {
      ++number;
      for (std::size_t at = line.find_first_not_of(blanks);
           at != std::string::npos && line[at] != '#';) {
        const std::size_t end = std::min(line.find_first_of(blanks, at), line.size());
        place_ = fmt::format("{}:{}:{}", file, number, at + 1);
        // What follows a bad word on its line would not mean what was intended.
        if (!attempt([&] { take_word(line.substr(at, end - at)); })) break;
        at = line.find_first_not_of(blanks, end);
      }
    }
    open_files_.pop_back();
  }

  template <class Step>
  bool attempt(Step step) {
    try {
      step();
    } catch (const TooMuch&) {
      throw;
    } catch (const InputError& error) {
      add({.place = place_, .error = error.what()});
      return false;
    } catch (const Unsupported& reason) {
      add({.place = place_, .unsupported = reason.what()});
    }
    return true;
  }

  void add(Entry entry) {
    if (entries_.size() == max_entries)
      throw TooMuch(fmt::format("the file is past the limit of {} problems", max_entries));
    entries_.push_back(std::move(entry));
  }

  void take_word(const std::string& word) {
    if (word.size() > max_word_length)
      throw LimitError(fmt::format("a word is past the limit of {} characters", max_word_length));
    if (matches("\\\\|benchdnn|*/benchdnn|-v[0-9]*", word) && !word.starts_with("--")) return;
    if (!word.starts_with("--")) return take_problem(word);
    const std::size_t equals = word.find('=');
    const std::string key = word.substr(2, equals - 2);
    const std::string value = equals == std::string::npos ? "" : word.substr(equals + 1);
    if (equals == std::string::npos && (find_named<Family>(key) || matches(other_drivers, key))) {
      driver_ = key;
      options_.clear();
    } else if (key == "reset") {
      options_.clear();
    } else if (key == "batch") {
      include(value);
    } else if (equals != std::string::npos && (is_option(key) || matches(other_drivers, driver_))) {
      options_[key] = value;
    } else {
      throw InputError("unknown option '" + word + "'");
    }
  }

  void include(const fs::path& name) {
    // benchdnn looks beside each file that is being read, and then in the working folder.
    fs::path path = name;
    for (const fs::path& open : open_files_) {
      if (std::error_code ignored; fs::exists(open.parent_path() / name, ignored))
        path = open.parent_path() / name;
    }
    const auto same = [&](const fs::path& open) {
      std::error_code ignored;
      return fs::equivalent(open, path, ignored);
    };
    if (std::ranges::any_of(open_files_, same))
      throw InputError(path.string() + " includes itself");
    if (++files_read_ > max_batch_files)
      throw TooMuch(fmt::format("the file is past the limit of {} batch files", max_batch_files));
    read(read_text(path), path);
  }

  bool is_selected(const std::string& descriptor) const {
    const auto pattern = options_.find("match");
    try {
      return pattern == options_.end() ||
             std::regex_search(descriptor, std::regex(pattern->second));
    } catch (const std::regex_error&) {
      throw InputError("--match=" + pattern->second + " is not a regular expression");
    }
  }

  /// One problem for each combination of the options' comma lists.
  void take_problem(const std::string& descriptor) {
    if (driver_.empty())
      throw InputError("'" + descriptor.substr(0, 60) +
                       "' follows no driver such as --conv; name one before it or with --op");
    if (!is_selected(descriptor)) return;
    if (!find_named<Family>(driver_)) throw Unsupported("the driver --" + driver_);
    std::map<std::string, std::vector<std::string>> lists;
    Shape counts;
    double combinations = 1;
    for (const auto& [key, value] : options_) {
      if (matches("match|*impl|perf-template", key)) continue;
      counts.push_back(std::ssize(lists[key] = split(value, ',')));
      combinations *= static_cast<double>(counts.back());
    }
    if (combinations > max_entries)
      throw TooMuch(fmt::format("the comma lists are past the limit of {} problems", max_entries));
    Index choice(counts.size());
    do {
      std::map<std::string, std::string> chosen;
      for (const auto& [key, list] : lists) chosen.emplace(key, list[choice[chosen.size()]]);
      attempt([&] {
        add({place_, parse_problem(descriptor, Options(parse_named<Family>(driver_), chosen)),
             options_.contains("impl") ? options_.at("impl") : ""});
      });
    } while (advance(choice, counts));
  }

  std::string driver_;
  std::map<std::string, std::string> options_;
  std::vector<fs::path> open_files_;
  std::size_t files_read_ = 0;
  std::string place_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Entry> read(const std::string& text, const std::string& file,
                        std::optional<Family> driver) {
  return Reader(driver).read_all(text, file);
}

}  // namespace tensorcheck::benchdnn
