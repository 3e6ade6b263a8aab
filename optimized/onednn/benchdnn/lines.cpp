#include "optimized/onednn/benchdnn/lines.h"

#include <algorithm>

#include "optimized/onednn/benchdnn/words.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using Kind = Word::Kind;

constexpr std::size_t npos = std::string_view::npos;
constexpr Int most_words = 10'000;

/// Spares most other output from being split into words.
bool may_be_a_statement(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string_view first = line.substr(0, line.find(' '));
  const bool has_sizes =
      first.find_first_of("0123456789") <= 2 && first.find_first_of("xc") != npos;
  return (first.starts_with("--") || has_sizes || first.find("benchdnn") != npos) &&
         line.find("__REPRO:") == npos;
}

/// Sizes such as "224x224" are common in any output, so they count only where `expected`.
bool is_descriptor(const Word& word, bool expected) {
  const std::string sizes = word.text.substr(0, word.text.find('n'));
  if (matches("g[0-9]*ic[0-9]*|mb[0-9]*ic[0-9]*|ic[0-9]*[io][cdhw][0-9]*", sizes)) return true;
  return word.kind == Kind::problem && sizes.find_first_not_of("0123456789x:_") == npos &&
         matches(expected ? "[1-9]*x[0-9]*" : "[1-9]*x[0-9]*:[1-9]*x[0-9]*", sizes);
}

/// A script's own "--batch=32" names no file.
bool is_inclusion(const Word& word) {
  return word.kind == Kind::batch && word.value().find_first_not_of("0123456789") != npos;
}

bool is_setting(const Word& word) { return word.kind == Kind::option || word.kind == Kind::reset; }

/// A driver among options, and no help text such as "--sum  add the numbers".
bool is_command(const std::vector<Word>& words) {
  const auto is_prose = [](const Word& word) {
    return word.kind == Kind::problem && !matches("*[0-9]*", word.text);
  };
  const auto first = std::ranges::find_if_not(
      words, [](const Word& word) { return word.kind == Kind::program || is_setting(word); });
  return first != words.end() && first->kind == Kind::driver &&
         (first + 1 == words.end() || !is_prose(first[1]));
}

}  // namespace

void LinePicker::take_line(std::string_view line, Int number) {
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  if (number <= lines_ || (!continued_ && !may_be_a_statement(line))) return;
  const std::vector<Word> words = split_words(line, most_words).value_or(std::vector<Word>());
  const bool expected = statements_ > 0 || std::ranges::any_of(words, is_setting);
  const auto states = [&](const Word& word) {
    return is_inclusion(word) || is_descriptor(word, expected);
  };
  const bool fits = std::ranges::all_of(
      words, [&](const Word& word) { return is_setting(word) || states(word); });
  const bool command = is_command(words);
  if (!continued_ && !command && !fits) return;
  if (command || std::ranges::any_of(words, states)) ++statements_;
  text_.append(number - lines_ - 1, '\n').append(line).push_back('\n');
  lines_ = number;
  continued_ = line.ends_with('\\');
}

}  // namespace tensorcheck::benchdnn
