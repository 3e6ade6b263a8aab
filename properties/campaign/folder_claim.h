#pragma once

#include <filesystem>
#include <memory>

namespace tensorcheck {

/// Keeps other processes of tensorcheck out of a folder, until it is destroyed or its process dies.
/// Where the folder cannot be written or locked, it keeps nobody out.
class FolderClaim {
 public:
  /// Makes the folder if needed, and then removes it again if it stays empty.
  explicit FolderClaim(std::filesystem::path folder);
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;
  ~FolderClaim();

  const std::filesystem::path& folder() const { return folder_; }
  /// Whether another run has the folder.
  bool is_refused() const { return refused_; }

 private:
  /// Returns false if a run that was ending got in the way.
  bool attempt();

  std::filesystem::path folder_;
  int lock_ = -1;
  bool made_folder_ = false;
  bool refused_ = false;
};

/// The first of `folder`/run-2, run-3 and so on that is neither there nor claimed.
std::unique_ptr<FolderClaim> claim_spare_folder(const std::filesystem::path& folder);

}  // namespace tensorcheck
