#include "properties/engine/directory_claim.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".tensorcheck-lock";
constexpr int most_attempts = 10;

}  // namespace

DirectoryClaim::DirectoryClaim(fs::path directory) : directory_(std::move(directory)) {
  for (int attempts = 1; !attempt() && attempts < most_attempts; ++attempts) {
  }
}

bool DirectoryClaim::attempt() {
  std::error_code ignored;
  made_directory_ = fs::create_directories(directory_, ignored) || made_directory_;
  const fs::path path = directory_ / lock_name;
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return errno != ENOENT;
  // Unlike flock, this kind of lock is not shared with a child that has yet to exec.
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  refused_ = fcntl(file, F_SETLK, &whole) != 0 && (errno == EACCES || errno == EAGAIN);
  struct stat held{};
  struct stat named{};
  if (!refused_ && fstat(file, &held) == 0 && stat(path.c_str(), &named) == 0 &&
      held.st_ino == named.st_ino) {
    lock_ = file;
    return true;
  }
  close(file);
  return refused_;
}

DirectoryClaim::~DirectoryClaim() {
  if (lock_ >= 0) {
    unlink((directory_ / lock_name).c_str());
    close(lock_);
  }
  if (made_directory_) rmdir(directory_.c_str());
}

std::unique_ptr<DirectoryClaim> claim_spare_directory(const fs::path& directory) {
  for (int number = 2;; ++number) {
    const fs::path spare = directory / fmt::format("run-{}", number);
    if (std::error_code unreadable; fs::exists(spare, unreadable)) continue;
    auto claim = std::make_unique<DirectoryClaim>(spare);
    if (!claim->is_refused()) return claim;
  }
}

}  // namespace tensorcheck
