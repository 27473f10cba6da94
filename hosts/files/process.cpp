#include "files/process.hpp"

#include <array>

namespace relume::files {

std::optional<std::string> read_line(std::FILE* stream, std::size_t most) {
  std::string line;
  int letter = 0;
  while (line.size() < most && (letter = std::fgetc(stream)) != EOF && letter != '\n') {
    line += static_cast<char>(letter);
  }
  if (letter == EOF && line.empty()) return std::nullopt;
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

Process::Process(const Words& command) {
  start(command);
  collector_ = std::thread(&Process::collect_messages, this);
}

Process::~Process() {
  if (!status_) kill();
  wait();
}

// On a thread of its own, so that the program never waits to complain.
void Process::collect_messages() {
  for (bool more = true; more; more_messages_.notify_one()) {
    const std::optional<std::string> line = files::read_line(errors_.get());
    const std::scoped_lock lock(mutex_);
    more = line.has_value();
    has_ended_ = !more;
    if (line) messages_ += *line + '\n';
  }
}

bool Process::write(Bytes bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), input_.get()) == bytes.size() &&
         std::fflush(input_.get()) == 0;
}

std::size_t Process::read(std::span<std::byte> bytes) {
  return std::fread(bytes.data(), 1, bytes.size(), output_.get());
}

std::string Process::read_all() {
  std::string text;
  std::array<char, 1 << 16> piece{};
  while (const std::size_t got = read(std::as_writable_bytes(std::span(piece))))
    text.append(piece.data(), got);
  return text;
}

std::optional<std::string> Process::next_message() {
  std::unique_lock lock(mutex_);
  more_messages_.wait(lock, [&] { return has_ended_ || !messages_.empty(); });
  if (messages_.empty()) return std::nullopt;
  std::string line = messages_.substr(0, messages_.find('\n'));
  messages_.erase(0, line.size() + 1);
  return line;
}

int Process::wait() {
  if (!status_) {
    input_.reset();
    output_.reset();
    status_ = wait_for_status();
    collector_.join();
  }
  return *status_;
}

std::string Process::errors() const {
  const std::scoped_lock lock(mutex_);
  return messages_;
}

}  // namespace relume::files
