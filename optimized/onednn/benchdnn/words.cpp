#include "optimized/onednn/benchdnn/words.h"

#include <algorithm>

#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using Kind = Word::Kind;

constexpr std::string_view blanks = " \t\v\f\r";
constexpr std::string_view joints = ",+:=_";
/// Their commas do not separate choices.
constexpr std::string_view whole_values = "match|*impl|perf-template|buffer-prefix";
/// benchdnn prints this before the arguments of each test that it ran.
constexpr std::string_view reproducer_mark = "__REPRO:";

bool is_driver(const std::string& word) {
  return onednn::family_of_driver(word) ||
         matches("brgemm|gated_mlp|graph|rnn|sdpa|self|zeropad", word);
}

/// After a backslash benchdnn glues the next word on, and a shell does not. Commands of both kinds
/// are read, so the words themselves decide.
bool continues(const std::string& previous, std::string_view next, bool touches_backslash) {
  if (next.starts_with("--")) return false;
  return touches_backslash || joints.find(previous.back()) != std::string_view::npos ||
         joints.find(next[0]) != std::string_view::npos;
}

/// The position of the quote in `--batch="a b"` or `"--batch=a b"`, if `word` starts like that.
std::optional<std::size_t> batch_quote(std::string_view word) {
  constexpr std::string_view option = "--batch=";
  const std::size_t at = word.starts_with(option) ? option.size() : 0;
  const bool quoted = at < word.size() && (word[at] == '\'' || word[at] == '"');
  return quoted && (at > 0 || word.substr(1).starts_with(option)) ? std::optional(at)
                                                                  : std::nullopt;
}

/// Only the name of a file may hold blanks, within quotes.
std::size_t word_length(std::string_view rest) {
  const auto open = batch_quote(rest);
  const std::size_t close = open ? rest.find(rest[*open], *open + 1) : std::string_view::npos;
  return std::min(rest.find_first_of(blanks, close == std::string_view::npos ? 0 : close),
                  rest.size());
}

void classify(Word& word) {
  std::string& text = word.text;
  if (text.size() > max_word_length) {
    text.clear();
    word.kind = Kind::too_long;
    return;
  }
  if (text.starts_with("-v") && matches("-v[0-9]*", text)) text = "--verbose=" + text.substr(2);
  const std::size_t start = text.find_first_not_of("'\"");
  if (start == std::string::npos || text.compare(start, 2, "--") != 0) {
    if (text.find("benchdnn") != std::string::npos &&
        matches("benchdnn|*[/\\\\]benchdnn|*benchdnn.exe", text))
      word.kind = Kind::program;
    return;
  }
  // Quotes are those of a shell, or of benchdnn 2's post-ops; but a file's name may have its own.
  if (const auto quote = batch_quote(text)) {
    std::erase(text, char{text[*quote]});
  } else if (!text.starts_with("--batch=")) {
    std::erase_if(text, [](char c) { return c == '\'' || c == '"'; });
  }
  text.erase(0, 2);
  const std::string key(word.key());
  const bool has_value = key.size() < text.size();
  if (!has_value) {
    word.kind = key == "reset" ? Kind::reset : is_driver(key) ? Kind::driver : Kind::unknown_option;
  } else {
    word.kind = key == "batch" ? Kind::batch : is_option(key) ? Kind::option : Kind::unknown_option;
  }
  if (word.kind == Kind::option && !matches(whole_values, key))
    word.choices = 1 + std::ranges::count(word.value(), ',');
}

}  // namespace

std::string Word::value() const { return text.substr(std::min(key().size() + 1, text.size())); }

std::optional<std::vector<Word>> split_words(std::string_view text, Int most) {
  std::vector<Word> words;
  bool continued = false;
  bool touches_backslash = false;
  for (Int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t mark = line.find(reproducer_mark);
    const bool reproducer = mark != std::string_view::npos && line.find('#') > mark;
    std::size_t end = reproducer ? mark + reproducer_mark.size() : 0;
    for (std::size_t at = line.find_first_not_of(blanks, end);
         at != std::string_view::npos && line[at] != '#';
         at = line.find_first_not_of(blanks, end)) {
      end = at + word_length(line.substr(at));
      const bool backslash = line[end - 1] == '\\';
      const std::string_view piece = line.substr(at, end - at - (backslash ? 1 : 0));
      if (piece.empty()) {
        touches_backslash = false;
      } else if (continued && continues(words.back().text, piece, touches_backslash)) {
        words.back().text += piece;
      } else {
        words.push_back(
            {.text = std::string(piece), .line = number, .column = static_cast<Int>(at) + 1});
      }
      if (!piece.empty()) touches_backslash = backslash;
      continued = backslash && !words.empty();
      if (std::ssize(words) > most) return std::nullopt;
    }
  }
  for (Word& word : words) classify(word);
  return words;
}

}  // namespace tensorcheck::benchdnn
