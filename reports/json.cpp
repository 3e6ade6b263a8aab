// The stored form of a result. Unlike a case, it keeps its empty members, for the sake of scripts,
// and a reader passes over those that it does not know.

#include "support/json.h"

#include <algorithm>

#include "reports/json_members.h"

namespace tensorcheck {
namespace {

using json_detail::fail;

/// No campaign is that long, and sums over thousands of results still fit.
constexpr Int largest_count = Int{1} << 50;

template <class T>
concept IsOptional = requires(T value) { value.has_value(); };
template <class T>
concept IsPlain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || Named<T>;

template <class T>
Json written(const T& value);
template <class T>
void read(const Json& json, T& value, const std::string& path);

struct Writer {
  Json json = Json::object();

  void operator()(const char* key, const auto& value) { json[key] = written(value); }
  void derived(const char* key, const auto& value) { (*this)(key, value); }
  void if_set(const char* key, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) (*this)(key, value);
    } else if (static_cast<bool>(value)) {
      (*this)(key, value);
    }
  }
};

struct Reader {
  const Json& json;
  const std::string& path;

  void operator()(const char* key, auto& value) const {
    if (const auto member = json.find(key); member != json.end())
      read(*member, value, path + "/" + key);
  }
  void derived(const char*, const auto&) const {}
  void if_set(const char* key, auto& value) const { (*this)(key, value); }
};

template <class T>
Json written(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? Json(value) : encode(value);
  } else if constexpr (IsPlain<T>) {
    return encode(value);
  } else if constexpr (IsOptional<T>) {
    return written(*value);
  } else if constexpr (json_detail::IsMap<T>) {
    // Appended, since a look-up takes linear time and `verify` has a reason for each function.
    Json::object_t object;
    for (const auto& [key, member] : value) {
      if constexpr (std::is_same_v<typename T::key_type, Int>) {
        object.emplace_back(std::to_string(key), written(member));
      } else {
        object.emplace_back(key, written(member));
      }
    }
    return object;
  } else if constexpr (json_detail::IsList<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(written(item));
    return list;
  } else {
    Writer writer;
    result_json::members(writer, value);
    return std::move(writer.json);
  }
}

Int bin_named(const std::string& key, const std::string& path) {
  try {
    const Int bin = parse_integer(key);
    if (bin >= -ErrorDistribution::last_bin && bin <= ErrorDistribution::last_bin) return bin;
  } catch (const InputError& error) {
    fail(path, error.what());
  }
  fail(path, "there is no bin " + key);
}

// What the renderers and merging rely on.

void validate(const auto&, const Json&, const std::string&) {}

void validate(Int count, const Json&, const std::string& path) {
  if (count < 0 || count > largest_count) fail(path, "expected an integer from 0 to 2^50");
}

void validate(const Counts& counts, const Json&, const std::string& path) {
  if (counts.proved > counts.passed) fail(path, "\"proved\" must not be more than \"passed\"");
}

void validate(const Invocation& run, const Json&, const std::string& path) {
  if (run.shard.index >= run.shard.count) fail(path, "\"shard\" must be less than \"shards\"");
}

void validate(const Finding& finding, const Json& json, const std::string& path) {
  if (!json.contains("verdict")) fail(path, "the \"verdict\" member is missing");
  if (json.contains("known") && json["known"] != finding.known())
    fail(path, "\"known\" and \"known_fault\" disagree");
}

void validate(const Result& result, const Json&, const std::string& path) {
  if (!(result.required_share >= 0 && result.required_share <= 1))
    fail(path + "/required_share", "expected a number from 0 to 1");
}

void validate(const ErrorMap& map, const Json&, const std::string& path) {
  const auto cells = [](Int size) { return std::min(size, ErrorMap::most_cells); };
  bool fits = std::ranges::equal(map.shape, map.profiles, {}, cells, std::ranges::ssize);
  if (fits && !map.grid.empty()) {
    fits = std::max(map.row_dimension, map.column_dimension) < rank(map.shape) &&
           std::ssize(map.grid) ==
               cells(map.shape[map.row_dimension]) * cells(map.shape[map.column_dimension]);
  }
  if (!fits) fail(path, "the map does not fit its shape");
}

template <class T>
void read(const Json& json, T& value, const std::string& path) {
  if constexpr (IsPlain<T>) {
    decode(json, value, path);
  } else if constexpr (IsOptional<T>) {
    read(json, value.emplace(typename T::value_type()), path);
  } else if constexpr (json_detail::IsList<T>) {
    if (!json.is_array()) fail(path, "expected a list");
    for (const Json& item : json) {
      const std::string item_path = path + "/" + std::to_string(value.size());
      read(item, value.emplace_back(), item_path);
    }
  } else if (!json.is_object()) {
    fail(path, "expected an object");
  } else if constexpr (json_detail::IsMap<T>) {
    for (const auto& member : json.items()) {
      if constexpr (std::is_same_v<typename T::key_type, Int>) {
        read(member.value(), value[bin_named(member.key(), path)], path + "/" + member.key());
      } else {
        read(member.value(), value[member.key()], path + "/" + member.key());
      }
    }
  } else {
    const Reader reader{json, path};
    result_json::members(reader, value);
  }
  validate(value, json, path);
}

}  // namespace

std::string render_json(const Result& result) { return pretty(written(result)); }

Result result_from_json(const std::string& text, const std::string& file) {
  Json json = parse_json(text, file);
  try {
    if (!json.contains("format"))
      throw InputError("this is not a result of tensorcheck: it has no \"format\"");
    take_format(json, result_format);
    if (!json.contains("counts") || !json.contains("findings"))
      throw InputError("this is not a result of tensorcheck: it lacks \"counts\" or \"findings\"");
    Result result;
    read(json, result, "");
    return result;
  } catch (const InputError& error) {
    throw InputError(file + ": " + error.what());
  }
}

}  // namespace tensorcheck
