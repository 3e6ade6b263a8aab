#include "optimized/worker/result_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <new>

#include "optimized/worker/channel.h"

namespace tensorcheck {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{1} << 24;

}  // namespace

ResultFile::ResultFile() {
  const int file = memfd_create("tensorcheck", MFD_CLOEXEC);
  if (file < 0) return;
  descriptor_ = fcntl(file, F_DUPFD_CLOEXEC, worker_result_file + 1);
  close(file);
}

ResultFile::~ResultFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool ResultFile::resize(std::size_t bytes) {
  // Going past this limit raises a signal, which a user's test program does not expect.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur ||
      ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0)
    return false;
  bytes_ = bytes;
  return true;
}

bool ResultFile::make_room(std::size_t bytes) { return bytes <= bytes_ || resize(bytes); }

void ResultFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw ChannelClosed();
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void ResultFile::trim() {
  if (bytes_ > most_kept_bytes) resize(0);
}

ResultMapping::~ResultMapping() {
  if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
}

std::span<std::byte> ResultMapping::first(std::size_t bytes) {
  if (bytes > mapping_.size()) {
    void* const start =
        mapping_.empty()
            ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, worker_result_file, 0)
            : mremap(mapping_.data(), mapping_.size(), bytes, MREMAP_MAYMOVE);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {static_cast<std::byte*>(start), bytes};
#ifdef MADV_POPULATE_WRITE
    // Only a hint, which spares a fault for each page.
    madvise(start, bytes, MADV_POPULATE_WRITE);
#endif
  }
  return mapping_.first(bytes);
}

}  // namespace tensorcheck
