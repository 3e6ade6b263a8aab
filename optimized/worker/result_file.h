#pragma once

// Large outputs would take hundreds of turns at the socket, so they cross through a file in memory.
// They lie in it one after the other, each in row-major order.

#include <cstddef>
#include <span>

namespace tensorcheck {

/// The file descriptor on which a worker finds the file.
inline constexpr int worker_result_file = 4;

/// The parent's side. It never maps the file, so nothing that the worker does to it can raise a
/// signal here.
class ResultFile {
 public:
  ResultFile();
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile();

  /// Above `worker_result_file`, or negative where the system has no such files.
  int descriptor() const { return descriptor_; }
  /// False when the socket must do, as under a limit on the size of files.
  bool make_room(std::size_t bytes);
  /// Throws ChannelClosed when the file has been cut short.
  void read(std::size_t offset, std::span<std::byte> bytes) const;
  /// Gives the pages of a very large case back.
  void trim();

 private:
  bool resize(std::size_t bytes);

  int descriptor_ = -1;
  std::size_t bytes_ = 0;
};

/// The worker's side.
class ResultMapping {
 public:
  ResultMapping() = default;
  ResultMapping(const ResultMapping&) = delete;
  ResultMapping& operator=(const ResultMapping&) = delete;
  ~ResultMapping();

  /// The start of the file, valid until the next call.
  std::span<std::byte> first(std::size_t bytes);

 private:
  std::span<std::byte> mapping_;
};

}  // namespace tensorcheck
