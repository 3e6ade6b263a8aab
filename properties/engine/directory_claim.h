#pragma once

#include <filesystem>
#include <memory>

namespace tensorcheck {

/// Keeps other processes of tensorcheck out of a directory, until it is destroyed or its process
/// dies. Where the directory cannot be written or locked, it keeps nobody out.
class DirectoryClaim {
 public:
  /// Makes the directory if needed, and then removes it again if it stays empty.
  explicit DirectoryClaim(std::filesystem::path directory);
  DirectoryClaim(const DirectoryClaim&) = delete;
  DirectoryClaim& operator=(const DirectoryClaim&) = delete;
  ~DirectoryClaim();

  const std::filesystem::path& directory() const { return directory_; }
  /// Whether another run has the directory.
  bool is_refused() const { return refused_; }

 private:
  /// Returns false if a run that was ending got in the way.
  bool attempt();

  std::filesystem::path directory_;
  int lock_ = -1;
  bool made_directory_ = false;
  bool refused_ = false;
};

/// The first of `directory`/run-2, run-3 and so on that is neither there nor claimed.
std::unique_ptr<DirectoryClaim> claim_spare_directory(const std::filesystem::path& directory);

}  // namespace tensorcheck
