#include "support/json.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/tensor/limits.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {
namespace {

void print(const Json& json, int depth, std::string& text) {
  const auto nested = [](const Json& member) { return member.is_structured(); };
  if (!json.is_structured() || (json.is_array() && std::ranges::none_of(json, nested)) ||
      json.empty()) {
    text += json.dump(-1, ' ', false, Json::error_handler_t::replace);
    return;
  }
  text += json.is_array() ? '[' : '{';
  const char* separator = "";
  for (const auto& member : json.items()) {
    text += fmt::format("{}\n{:{}}", std::exchange(separator, ","), "", 2 * depth + 2);
    if (json.is_object()) {
      print(member.key(), depth, text);
      text += ": ";
    }
    print(member.value(), depth + 1, text);
  }
  text += fmt::format("\n{}{}", std::string(static_cast<std::size_t>(depth) * 2, ' '),
                      json.is_array() ? ']' : '}');
}

Int nesting_of(std::string_view text) {
  Int depth = 0;
  Int deepest = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '[' || text[i] == '{') {
      deepest = std::max(deepest, ++depth);
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  return deepest;
}

}  // namespace

Json parse_json(const std::string& text, const std::string& file) {
  // The parser's own way to see the depth, a callback, takes quadratic time on a list of objects.
  if (nesting_of(text) > limit(Limit::nesting))
    throw LimitError(file + ": the nesting is " + past_limit(Limit::nesting));
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    const std::string_view message = error.what();
    throw InputError(fmt::format("{}:{}:{}: {}", file, std::ranges::count(before, '\n') + 1,
                                 before.size() - before.rfind('\n'),
                                 message.substr(message.find(": ") + 2, 200)));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  }
}

std::string pretty(const Json& json) {
  std::string text;
  print(json, 0, text);
  return text + "\n";
}

void take_format(Json& json, int newest) {
  if (!json.is_object() || !json.contains("format"))
    throw InputError("the \"format\" member is missing");
  const int format = json_detail::decode_plain<int>(json["format"], "/format");
  if (format < 1 || format > newest) {
    throw InputError(fmt::format("format {} is unknown to this tensorcheck, which reads up to {}",
                                 format, newest));
  }
  json.erase("format");
}

namespace json_detail {

void fail(const std::string& path, const std::string& cause) {
  throw InputError(fmt::format("{}: {}", path.empty() ? "/" : path, cause));
}

// JSON has no numbers for NaN and the infinities, and readers drop the sign of a zero.
Json encode_real(double value) {
  if (!std::isfinite(value) || (value == 0 && std::signbit(value))) return number_text(value);
  if (value == std::trunc(value) && std::abs(value) < 0x1p53)
    return static_cast<std::int64_t>(value);
  return value;
}

double decode_real(const Json& json, const std::string& path) {
  if (json.is_number()) return json.get<double>();
  if (json != "nan" && json != "inf" && json != "-inf" && json != "-0")
    fail(path, "expected a number");
  return parse_real(json.get<std::string>());
}

void Reader::refuse_unknown_members() const {
  for (const auto& member : json.items()) {
    if (std::ranges::find(known, member.key()) == known.end()) {
      fail(path,
           fmt::format("unknown member '{}'; there are: {}", member.key(), fmt::join(known, " ")));
    }
  }
}

}  // namespace json_detail
}  // namespace tensorcheck
