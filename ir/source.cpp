#include "ir/source.h"

#include <algorithm>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

std::string_view trimmed(std::string_view line) {
  const auto first = line.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return line.substr(first, line.find_last_not_of(" \t\r\n") + 1 - first);
}

std::string place(const Source& source, std::size_t offset) {
  const std::string_view before = std::string_view(source.text).substr(0, offset);
  const auto newline = before.rfind('\n');
  const auto column = newline == std::string_view::npos ? offset + 1 : offset - newline;
  return source.file + ":" + std::to_string(source.first_line + std::ranges::count(before, '\n')) +
         ":" + std::to_string(column);
}

bool opens_index_array(std::string_view text, std::size_t bracket) {
  return trimmed(text.substr(bracket + 1, 64)).starts_with("index") &&
         trimmed(text.substr(0, bracket)).ends_with("array");
}

}  // namespace

std::size_t string_end(std::string_view text, std::size_t start) {
  // The digits of a constant may take megabytes, and a search for one character is the quickest.
  std::string_view plain = text.substr(start + 1);
  for (const char stop : {'"', '\n', '\\'}) plain = plain.substr(0, plain.find(stop));
  std::size_t i = start + 1 + plain.size();
  while (i < text.size() && text[i] != '"' && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return i;
}

bool is_bytecode(std::string_view text) { return text.starts_with("ML\xEFR"); }

Source read_source(const std::filesystem::path& path) {
  Source source{read_text(path), path == "-" ? "<stdin>" : path.string()};
  if (is_bytecode(source.text)) {
    throw InputError(source.file + ":1:1: this is MLIR bytecode; print it as text with mlir-opt");
  }
  return source;
}

std::vector<Source> split_source(const Source& source, std::string_view marker) {
  std::vector<Source> pieces{{"", source.file, source.first_line}};
  std::string_view rest = source.text;
  for (int number = source.first_line; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (trimmed(line) == marker) {
      pieces.push_back({"", source.file, number + 1});
    } else {
      pieces.back().text += line;
    }
  }
  return pieces;
}

void check_safe_to_parse(const Source& source) {
  const std::string_view text = source.text;
  const Int most = limit(Limit::nesting);
  std::string open;
  int signs = 0;  // The parser of affine maps also recurses on each sign in a row.
  Int terms = 0;  // Each of an affine expression lies a level deeper than the next.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == ',' || c == '<' || c == '>') terms = 0;
    if (open.ends_with('(') && (c == '+' || c == '-' || c == '*')) ++terms;
    if (c == '-') {
      ++signs;
    } else if (c > ' ') {
      signs = 0;
    }
    switch (c) {
      case '"': i = string_end(text, i); break;
      case '/':
        if (text.substr(i, 2) == "//") i = std::min(text.find('\n', i), text.size());
        break;
      case '<':
        if (opens_index_array(text, i)) {
          throw InputError(place(source, i) + ": an array cannot hold index elements; use i64");
        }
        [[fallthrough]];
      case '(':
      case '[':
      case '{': open.push_back(c); break;
      case '>':
        if (open.ends_with('<') && text[i - 1] != '-') open.pop_back();
        break;
      case ')':
      case ']':
      case '}':
        // A '<' that is still open here was a comparison.
        while (open.ends_with('<')) open.pop_back();
        if (!open.empty()) open.pop_back();
        break;
      default: break;
    }
    if (std::ssize(open) + signs > most || terms > 4 * most)
      throw LimitError(place(source, i) + ": the nesting is " + past_limit(Limit::nesting));
  }
}

}  // namespace tensorcheck
