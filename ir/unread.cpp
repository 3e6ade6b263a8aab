#include "ir/unread.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "ir/open_dialect.h"
#include "ir/program.h"

namespace tensorcheck {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The offset of the "file:line:column" at the start of `error`.
std::size_t offset_of(const Source& source, llvm::StringRef error) {
  int line = 0;
  std::size_t column = 0;
  if (!error.consume_front(source.file + ":") || error.consumeInteger(10, line) ||
      !error.consume_front(":") || error.consumeInteger(10, column) || line < source.first_line) {
    return npos;
  }
  std::size_t start = 0;
  for (; line > source.first_line; --line) {
    start = source.text.find('\n', start);
    if (start++ == npos) return npos;
  }
  return start + column - 1;
}

/// The end of the comment, string, word or single character at `start`.
std::size_t token_end(std::string_view text, std::size_t start) {
  if (text.substr(start, 2) == "//") return std::min(text.find('\n', start), text.size());
  if (text[start] == '"') return std::min(string_end(text, start) + 1, text.size());
  const auto in_word = [](char c) {
    return llvm::isAlnum(c) || std::string_view("_.$@%#!").find(c) != npos;
  };
  return start +
         std::max<std::size_t>(1, llvm::StringRef(text.substr(start)).take_while(in_word).size());
}

/// The brace that opens the body of the function around `offset`.
std::size_t body_around(std::string_view text, std::size_t offset) {
  std::size_t body = npos;
  int depth = 0;  // Of braces, since the function's keyword.
  bool after_function = false;
  for (std::size_t at = 0, end = 0; at < offset; at = end) {
    end = token_end(text, at);
    const std::string_view token = text.substr(at, end - at);
    if (depth == 0 && (token == "func.func" || token == "func")) after_function = true;
    if (depth == 0 && token.ends_with("module")) after_function = false;
    if (token == "{" && after_function && depth++ == 0) body = at;
    if (token == "}" && depth > 0) --depth;
  }
  return depth > 0 ? body : npos;
}

/// The first `stop` from `start` on that lies within no further braces, or the end of the text.
std::size_t find_outside_braces(std::string_view text, std::size_t start, std::string_view stops) {
  int depth = 0;
  for (; start < text.size(); start = token_end(text, start)) {
    if (depth == 0 && stops.find(text[start]) != npos) break;
    depth += text[start] == '{' ? 1 : text[start] == '}' ? -1 : 0;
  }
  return start;
}

/// Blanks take the place of the rest, so that what follows keeps its place.
Source replaced(Source source, std::size_t start, std::size_t end, const std::string& text) {
  std::replace_if(&source.text[start], &source.text[end], [](char c) { return c != '\n'; }, ' ');
  source.text.insert(start, text);
  return source;
}

}  // namespace

bool is_foreign_syntax(std::string_view error, bool any_dialect) {
  const auto [op, complaint] = llvm::StringRef(error).split("custom op '").second.split('\'');
  if (complaint.contains("tensorcheck lacks")) return true;
  if (!complaint.contains("unknown") && error.find("not found for custom op") == npos) return false;
  return is_upstream_operator(op) ||
         (any_dialect && op.contains('.') && !is_known_dialect(op.split('.').first));
}

std::optional<Source> without_unread_part(const Source& source, const std::string& error) {
  const std::string_view text = source.text;
  const std::size_t offset = offset_of(source, error);
  if (offset >= text.size()) return std::nullopt;
  std::string stand_in;
  llvm::raw_string_ostream stream(stand_in);
  stream << '"' << unread_operation << "\"() {error = \"";
  llvm::printEscapedString(error, stream);
  stream << "\"} : () -> ()";

  if (const std::size_t body = body_around(text, offset); body != npos) {
    const std::size_t end = find_outside_braces(text, body + 1, "}");
    const bool tried = text.substr(body + 1).starts_with('"' + std::string(unread_operation));
    if (end == text.size() || tried) return std::nullopt;
    return replaced(source, body + 1, end, stand_in);
  }
  const std::size_t symbol = find_outside_braces(text, offset, "@\n");
  if (!is_foreign_syntax(error, true) || !text.substr(symbol).starts_with('@')) return std::nullopt;
  const std::string name(text.substr(symbol, token_end(text, symbol) - symbol));
  return replaced(source, offset, find_outside_braces(text, offset, "}\n"),
                  "func.func private " + name + "() {" + stand_in + "}");
}

}  // namespace tensorcheck
