#include "optimized/worker/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/process.h"

namespace tensorcheck {
namespace {

/// Smaller pieces are gathered, so that a small case takes one system call each way.
constexpr std::size_t buffer_bytes = 1 << 16;
constexpr std::uint32_t max_text_bytes = 1 << 24;

struct Header {
  Message message;
  std::uint32_t text_bytes;
};

}  // namespace

Channel::~Channel() { close(socket_); }

void Channel::send(Message message, std::string_view text) {
  const Header header{message, static_cast<std::uint32_t>(text.size())};
  send(std::as_bytes(std::span(&header, 1)));
  send(std::as_bytes(std::span(text)));
}

void Channel::send(std::span<const std::byte> bytes) {
  if (bytes.size() < buffer_bytes) {
    outgoing_.insert(outgoing_.end(), bytes.begin(), bytes.end());
    return;
  }
  flush();
  write_all(bytes);
}

void Channel::flush() {
  write_all(outgoing_);
  outgoing_.clear();
}

Frame Channel::receive() {
  Header header{};
  receive(std::as_writable_bytes(std::span(&header, 1)));
  // A worker that has corrupted itself may send anything.
  if (header.message > Message::done || header.text_bytes > max_text_bytes) throw ChannelClosed();
  Frame frame{header.message, std::string(header.text_bytes, '\0')};
  receive(std::as_writable_bytes(std::span(frame.text)));
  return frame;
}

void Channel::receive(std::span<std::byte> bytes) {
  incoming_.resize(buffer_bytes);
  while (!bytes.empty()) {
    if (unread_.empty() && bytes.size() >= buffer_bytes) {
      bytes = bytes.subspan(read_some(bytes));
      continue;
    }
    if (unread_.empty()) unread_ = std::span(incoming_).first(read_some(incoming_));
    const std::size_t count = std::min(bytes.size(), unread_.size());
    std::ranges::copy(unread_.first(count), bytes.begin());
    unread_ = unread_.subspan(count);
    bytes = bytes.subspan(count);
  }
}

void Channel::send_at_once(int socket, Message message, std::string_view text) {
  const Header header{message, static_cast<std::uint32_t>(text.size())};
  ::send(socket, &header, sizeof header, MSG_NOSIGNAL);
  ::send(socket, text.data(), text.size(), MSG_NOSIGNAL);
}

void Channel::wait_for(short event) const {
  pollfd wanted{.fd = socket_, .events = event};
  if (!timeout_) {
    poll(&wanted, 1, -1);
    return;
  }
  for (WaitLimit limit(std::max(*timeout_, WaitLimit::Seconds(1e-3))); !limit.poll({&wanted, 1});) {
    if (limit.is_spent()) throw ChannelTimeout();
  }
}

void Channel::write_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      wait_for(POLLOUT);
    } else {
      throw ChannelClosed();
    }
  }
}

std::size_t Channel::read_some(std::span<std::byte> bytes) const {
  while (true) {
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0) return count;
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) throw ChannelClosed();
    wait_for(POLLIN);
  }
}

}  // namespace tensorcheck
