#pragma once

// Reading and writing structs as JSON. A struct takes part by having, in its namespace,
//
//   template <class Io> void fields(Io& io, MyStruct& value) { io("size", value.size); ... }
//
// which serves both directions. A variant's alternatives each need `json_tag(const T&)` too.

#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <variant>
#include <vector>

#include "reference/tensor/names.h"
#include "support/text.h"

namespace tensorcheck {

using Json = nlohmann::ordered_json;

/// Throws InputError with "file:line:column: cause".
Json parse_json(const std::string& text, const std::string& file);
/// Indented, with each list of plain values on one line.
std::string pretty(const Json& json);
/// Removes the "format" member of a stored file, and throws InputError unless it is 1 to `newest`.
void take_format(Json& json, int newest);

template <class T>
Json encode(const T& value);
/// Members that are absent keep their value; unknown ones are errors. Throws InputError, naming the
/// member by its path below `path`.
template <class T>
void decode(const Json& json, T& value, const std::string& path = "");

namespace json_detail {

template <class T>
concept IsMap = requires { typename T::mapped_type; };
template <class T>
concept IsList = requires(T list) { list.emplace_back(); };
template <class T>
concept IsOptional = requires(T maybe) { maybe.has_value(); };
template <class T>
concept IsVariant = requires { std::variant_size<T>::value; };

[[noreturn]] void fail(const std::string& path, const std::string& cause);
double decode_real(const Json& json, const std::string& path);
Json encode_real(double value);

struct Writer {
  Json json = Json::object();

  template <class T>
  void operator()(const char* key, const T& value) {
    // Left out when it says nothing, which keeps stored cases short enough to read.
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    }
    Json member = encode(value);
    if (!member.is_object() || !member.empty()) json[key] = std::move(member);
  }
  /// For a member whose default is zero, false or nothing, and always will be.
  template <class T>
  void unless_zero(const char* key, const T& value) {
    if (value != T{}) (*this)(key, value);
  }
};

struct Reader {
  const Json& json;
  const std::string& path;
  std::vector<std::string_view> known;

  template <class T>
  void operator()(const char* key, T& value) {
    known.emplace_back(key);
    if (const auto member = json.find(key); member != json.end()) {
      decode(*member, value, path + "/" + key);
    }
  }
  template <class T>
  void unless_zero(const char* key, T& value) {
    (*this)(key, value);
  }
  void refuse_unknown_members() const;
};

template <class T>
Json encode_fields(const T& value) {
  Writer writer;
  fields(writer, const_cast<T&>(value));  // A writer only reads.
  return std::move(writer.json);
}

template <class T>
void decode_fields(const Json& json, T& value, const std::string& path) {
  if (!json.is_object()) fail(path, "expected an object");
  Reader reader{json, path};
  if constexpr (!std::is_empty_v<T>) fields(reader, value);
  reader.refuse_unknown_members();
}

template <class... Alternatives>
void decode_variant(const Json& json, std::variant<Alternatives...>& value,
                    const std::string& path) {
  if (!json.is_object() || json.size() != 1) fail(path, "expected an object with one member");
  const std::string& tag = json.begin().key();
  const auto try_one = [&]<class T>(T alternative) {
    if (tag != json_tag(alternative)) return false;
    decode(json.front(), alternative, path + "/" + tag);
    value = std::move(alternative);
    return true;
  };
  if ((try_one(Alternatives{}) || ...)) return;
  fail(path, "unknown kind '" + tag + "'; there are: " + join({json_tag(Alternatives{})...}, " "));
}

template <class T>
T decode_plain(const Json& json, const std::string& path) {
  if constexpr (std::is_same_v<T, bool>) {
    if (!json.is_boolean()) fail(path, "expected true or false");
  } else if constexpr (std::is_integral_v<T>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
    if (!fits) fail(path, "expected an integer in range");
  } else {
    if (!json.is_string()) fail(path, "expected a string");
  }
  return json.get<T>();
}

}  // namespace json_detail

template <class T>
Json encode(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return json_detail::encode_real(value);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (Named<T>) {
    return name(value);
  } else if constexpr (json_detail::IsOptional<T>) {
    return encode(value.value());
  } else if constexpr (json_detail::IsMap<T>) {
    Json json = Json::object();
    for (const auto& [key, member] : value) json[key] = encode(member);
    return json;
  } else if constexpr (json_detail::IsList<T>) {
    Json json = Json::array();
    for (const auto& item : value) json.push_back(encode(item));
    return json;
  } else if constexpr (json_detail::IsVariant<T>) {
    Json json = Json::object();
    std::visit([&](const auto& held) { json[json_tag(held)] = encode(held); }, value);
    return json;
  } else if constexpr (std::is_empty_v<T>) {
    return Json::object();
  } else {
    return json_detail::encode_fields(value);
  }
}

template <class T>
void decode(const Json& json, T& value, const std::string& path) {
  if constexpr (std::is_floating_point_v<T>) {
    value = json_detail::decode_real(json, path);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    value = json_detail::decode_plain<T>(json, path);
  } else if constexpr (Named<T>) {
    const auto word = json_detail::decode_plain<std::string>(json, path);
    if (!find_named<T>(word))
      json_detail::fail(path, "'" + word + "' is not one of: " + spellings(value));
    value = *find_named<T>(word);
  } else if constexpr (json_detail::IsOptional<T>) {
    decode(json, value.emplace(), path);
  } else if constexpr (json_detail::IsList<T>) {
    if (!json.is_array()) json_detail::fail(path, "expected a list");
    value.clear();
    for (const Json& item : json) {
      const std::string item_path = path + "/" + std::to_string(value.size());
      decode(item, value.emplace_back(), item_path);
    }
  } else if constexpr (json_detail::IsVariant<T>) {
    json_detail::decode_variant(json, value, path);
  } else if constexpr (json_detail::IsMap<T>) {
    if (!json.is_object()) json_detail::fail(path, "expected an object");
    for (const auto& member : json.items())
      decode(member.value(), value[member.key()], path + "/" + member.key());
  } else {
    json_detail::decode_fields(json, value, path);
  }
}

}  // namespace tensorcheck
