#include "properties/engine/checkpoint.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "reports/render.h"
#include "reports/tables.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

/// No campaign is that long, and a position times the number of shards still fits.
constexpr Int most_reached = Int{1} << 42;

const Json& member(const Json& json, const char* key) {
  if (!json.contains(key))
    throw InputError(fmt::format("this is not a checkpoint of tensorcheck: it lacks \"{}\"", key));
  return json[key];
}

void validate(const Checkpoint& checkpoint) {
  if (checkpoint.result.runs.size() != 1) throw InputError("/result/runs: expected one run");
  if (checkpoint.reached < 0 || checkpoint.reached > most_reached)
    throw InputError("/reached: expected an integer from 0 to 2^42");
  const Shard& shard = checkpoint.result.runs[0].shard;
  const auto was_reached = [&](Int number) {
    return number >= 0 && number % shard.count == shard.index &&
           number / shard.count < checkpoint.reached;
  };
  if (!std::ranges::all_of(checkpoint.postponed, was_reached))
    throw InputError("/postponed: expected cases that the run has come to");
}

/// Returns `errno`, or 0.
int write_to_disk(const fs::path& path, const std::string& text) {
  std::FILE* const file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return errno;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
  const int error = written ? 0 : errno;
  return std::fclose(file) == 0 || error != 0 ? error : errno;
}

}  // namespace

Checkpoint read_checkpoint(const fs::path& file) {
  Json json = parse_json(read_text(file), file.string());
  try {
    take_format(json, checkpoint_format);
    Checkpoint checkpoint{.state = member(json, "state"),
                          .result = result_from_json(member(json, "result").dump(), "/result")};
    decode(member(json, "release"), checkpoint.release, "/release");
    decode(member(json, "conditions"), checkpoint.conditions, "/conditions");
    decode(member(json, "reached"), checkpoint.reached, "/reached");
    decode(member(json, "postponed"), checkpoint.postponed, "/postponed");
    validate(checkpoint);
    return checkpoint;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void write_checkpoint(const fs::path& file, const Checkpoint& checkpoint) {
  std::string text = pretty({{"format", checkpoint_format},
                             {"release", checkpoint.release},
                             {"conditions", encode(checkpoint.conditions)},
                             {"reached", checkpoint.reached},
                             {"postponed", checkpoint.postponed},
                             {"state", checkpoint.state}});
  // Joined as text, since parsing the result again would take longer than all the rest.
  text.insert(text.rfind("\n}"), ",\n\"result\": " + render_json(checkpoint.result));

  // One name will do, since the directory is claimed, and so killed runs leave no pile of drafts.
  const fs::path draft = file.string() + ".tmp";
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  int error = write_to_disk(draft, text);
  if (error == 0 && std::rename(draft.c_str(), file.c_str()) != 0) error = errno;
  if (error == 0) return;
  fs::remove(draft, ignored);
  throw InputError(fmt::format("{}: cannot write: {}", file.string(), std::strerror(error)));
}

std::optional<fs::path> newest_checkpoint_in(const fs::path& directory) {
  std::map<fs::file_time_type, fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, unreadable)) {
    if (entry.path().extension() == checkpoint_extension)
      files[entry.last_write_time(unreadable)] = entry.path();
  }
  return files.empty() ? std::nullopt : std::optional(files.rbegin()->second);
}

Result partial_result(const fs::path& file) {
  Result result = read_checkpoint(file).result;
  result.input_errors.push_back(
      fmt::format("{}: this is only a checkpoint of {}; --resume completes it", file.string(),
                  label_of(result.runs[0])));
  return result;
}

}  // namespace tensorcheck
