#include "optimized/onednn/benchdnn/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>
#include <utility>

#include "optimized/family.h"
#include "optimized/onednn/primitives/primitive.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

namespace fs = std::filesystem;
using Kind = Word::Kind;

/// Includes can explode without stating any problem, so the words are limited too.
constexpr Int words_per_problem = 20;
constexpr Int spare_words = 10'000;

/// --reset leaves these in force.
bool is_global(std::string_view key) { return key == "engine" || key.starts_with("global-"); }

/// Options that share a slot replace each other.
std::string_view slot_of(const Word& word) {
  const std::string_view key = word.key();
  if (word.kind == Kind::unknown_option) return "unknown";
  return key == "skip-impl" ? "impl" : key == "global-skip-impl" ? "global-impl" : key;
}

/// benchdnn's own files lie in a directory for each driver, and have names such as test_conv_ci.
std::string driver_of(const fs::path& file) {
  std::error_code ignored;
  std::string directory =
      fs::weakly_canonical(fs::absolute(file, ignored), ignored).parent_path().filename();
  if (onednn::family_of_driver(directory)) return directory;
  const std::vector<std::string> parts = split(file.stem().string(), '_');
  const bool named = parts.size() > 1 && matches("test|harness|perf", parts[0]);
  return named && onednn::family_of_driver(parts[1]) ? parts[1] : "";
}

struct File {
  fs::path path;
  std::string driver;
  std::vector<Word> words;
  bool open = false;
};

/// What a --batch word leads to.
struct Inclusion {
  File* file = nullptr;
  std::string error;
};

/// Ends the reading of a file and of all that include it.
class TooMuch : public LimitError {
  using LimitError::LimitError;
};

class Walk {
 public:
  using Visit = std::function<void(const Statement&)>;

  Walk(std::string driver, const Reading& reading)
      : first_driver_(std::move(driver)),
        reading_(reading),
        max_words_(reading.max_problems * words_per_problem + spare_words) {}

  void run(const std::string& text, const std::string& path, const Visit& visit) {
    try {
      File& prefix = add_file("", "--benchdnn", reading_.preamble);
      File& main = add_file(identity(path), path, text);
      if (fs::exists(path, ignored_)) main.driver = driver_of(path);
      prefix.driver = main.driver;
      walk_all(prefix, main);
      visit_ = &visit;
      walk_all(prefix, main);
    } catch (const TooMuch& error) {
      visit({.place = stack_.empty() ? path : place(), .error = error.what()});
    }
  }

 private:
  using OptionsInForce = std::map<std::string_view, const Word*>;
  struct Frame {
    File* file;
    std::size_t next = 0;
  };

  std::string identity(const fs::path& path) {
    const fs::path canonical = fs::canonical(path, ignored_);
    return canonical.empty() ? path : canonical;
  }

  File& add_file(const std::string& key, const fs::path& path, const std::string& text) {
    auto words = split_words(text, max_words_ - stored_words_);
    if (!words) too_many_words();
    stored_words_ += std::ssize(*words);
    if (!key.empty() && std::ranges::find(directories_, path.parent_path()) == directories_.end())
      directories_.push_back(path.parent_path());
    return files_.insert({key, {.path = path, .words = std::move(*words)}})->second;
  }

  [[noreturn]] void too_many_words() const {
    throw TooMuch(fmt::format(
        "the file expands past the limit of {} words, which --max-problems raises", max_words_));
  }

  void count(double problems) {
    problems_ += problems;
    if (problems_ <= static_cast<double>(reading_.max_problems)) return;
    throw TooMuch(
        fmt::format("the file expands past the limit of {} problems, which --max-problems raises",
                    reading_.max_problems));
  }

  std::string place() const {
    const auto& [file, next] = stack_.back();
    const Word& word = file->words[next - 1];
    return fmt::format("{}:{}:{}", file->path.string(), word.line, word.column);
  }

  template <class... Arguments>
  void fail(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    count(1);
    if (visit_ != nullptr)
      (*visit_)({.place = place(), .error = fmt::format(format, arguments...)});
  }

  void walk_all(File& prefix, File& main) {
    driver_ = first_driver_;
    options_ = preset_ = {};
    problems_ = 0;
    words_ = 0;
    unused_options_.clear();
    walk(prefix);
    preset_ = options_;
    walk(main);
  }

  void open(File& file) {
    file.open = true;
    stack_.push_back({&file});
  }

  void walk(File& root) {
    open(root);
    while (!stack_.empty()) {
      Frame& frame = stack_.back();
      if (frame.next == frame.file->words.size()) {
        frame.file->open = false;
        stack_.pop_back();
        continue;
      }
      const Word& word = frame.file->words[frame.next++];
      if (++words_ > max_words_) too_many_words();
      take(word);
    }
  }

  void take(const Word& word) {
    switch (word.kind) {
      case Kind::program: options_ = preset_; return;
      case Kind::driver: return start_command(word);
      case Kind::reset: return reset();
      case Kind::batch: return include(word);
      case Kind::problem: return state(word);
      case Kind::too_long:
        return fail("a word is past the limit of {} characters", max_word_length);
      case Kind::unknown_option:
        // The options of the drivers that tensorcheck lacks are not known to it.
        if (driver_.empty() || onednn::family_of_driver(driver_))
          fail("unknown option '--{}'", word.text);
        break;
      case Kind::option: break;
    }
    options_[slot_of(word)] = &word;
    unused_options_[slot_of(word)] = &word;
  }

  void reset() {
    for (OptionsInForce* options : {&options_, &unused_options_})
      std::erase_if(*options, [](const auto& option) { return !is_global(option.first); });
  }

  /// A driver starts a new command, but some of that command's options may stand before it.
  void start_command(const Word& driver) {
    options_ = preset_;
    for (const auto& [slot, option] : std::exchange(unused_options_, {})) {
      if (is_global(slot) || option->line == driver.line) options_[slot] = option;
    }
    driver_ = driver.text;
  }

  const std::string& driver() const {
    const auto named = std::ranges::find_if(
        stack_, [](const Frame& frame) { return !frame.file->driver.empty(); });
    return !driver_.empty() || named == stack_.end() ? driver_ : named->file->driver;
  }

  void state(const Word& word) {
    unused_options_.clear();
    double combinations = 1;
    for (const auto& [slot, option] : options_)
      combinations *= static_cast<double>(option->choices);
    count(combinations);
    if (visit_ == nullptr) return;
    Statement statement{.place = place(), .driver = driver(), .descriptor = word.text};
    for (const auto& [slot, option] : options_) statement.options.push_back(option);
    if (statement.driver.empty()) {
      statement.error =
          fmt::format("'{}' follows no driver such as --conv; name one before it or with --op",
                      word.text.substr(0, 60));
      Frame& frame = stack_.back();
      const std::vector<Word>& words = frame.file->words;
      // It may be any text, and one error for each line is enough.
      while (frame.next < words.size() && words[frame.next].line == word.line &&
             words[frame.next].kind == Kind::problem)
        ++frame.next;
    }
    (*visit_)(statement);
  }

  /// Beside the including file; then where benchdnn looks: in the working directory, beside any
  /// file read so far, and among its inputs for the driver.
  fs::path locate(const fs::path& name) {
    std::vector<fs::path> directories{stack_.back().file->path.parent_path(), ""};
    directories.insert(directories.end(), directories_.begin(), directories_.end());
    directories.insert(directories.end(), {fs::path("inputs") / driver(), driver()});
    for (const fs::path& directory : directories) {
      if (fs::exists(directory / name, ignored_) && !fs::is_directory(directory / name, ignored_))
        return as_operand(directory / name);
    }
    return as_operand(name);
  }

  Inclusion load(const std::string& name) {
    fs::path path = locate(name);
    // Quotes that are not part of the file's name are a shell's.
    if (std::string bare = name;
        !fs::exists(path, ignored_) &&
        std::erase_if(bare, [](char c) { return c == '\'' || c == '"'; }) > 0 &&
        fs::exists(locate(bare), ignored_))
      path = locate(bare);
    const std::string key = identity(path);
    if (const auto known = files_.find(key); known != files_.end() && !key.empty())
      return {&known->second};
    std::string text;
    try {
      text = read_text(path);
    } catch (const InputError& error) {
      return {.error = error.what()};
    }
    // One of comments alone may be meant: benchdnn's own inputs have such a file.
    if (text.find_first_not_of(" \t\n") == std::string::npos)
      return {.error = path.string() + " is empty"};
    File& file = add_file(key, path, text);
    file.driver = driver_of(path);
    return {&file};
  }

  void include(const Word& word) {
    auto found = inclusions_.find(&word);
    if (found == inclusions_.end()) found = inclusions_.emplace(&word, load(word.value())).first;
    const auto& [file, error] = found->second;
    if (file == nullptr) return fail("{}", error);
    if (!file->open) return open(*file);
    fail(
        "{} includes itself, so it expands past the limit of {} problems, and past any that "
        "--max-problems sets",
        file->path.native(), reading_.max_problems);
  }

  std::string first_driver_;
  const Reading& reading_;
  Int max_words_;
  Int stored_words_ = 0;
  std::multimap<std::string, File> files_;
  std::vector<fs::path> directories_;
  std::unordered_map<const Word*, Inclusion> inclusions_;
  std::error_code ignored_;

  const Visit* visit_ = nullptr;  ///< Null while the walk only counts.
  std::vector<Frame> stack_;
  std::string driver_;
  OptionsInForce options_;
  OptionsInForce preset_;          ///< From --benchdnn: what each command starts with.
  OptionsInForce unused_options_;  ///< Since the last problem or driver.
  double problems_ = 0;
  Int words_ = 0;
};

}  // namespace

void for_each_statement(const std::string& text, const std::string& file, const std::string& driver,
                        const Reading& reading,
                        const std::function<void(const Statement&)>& visit) {
  Walk(driver, reading).run(text, file, visit);
}

}  // namespace tensorcheck::benchdnn
