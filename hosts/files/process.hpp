#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/files.hpp"

namespace relume::files {

using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}
inline Words operator+(Words words, const Words& more) { return words += more; }

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

// Without its line break, and cut after `most` letters. Nothing at the end of the stream.
std::optional<std::string> read_line(std::FILE* stream, std::size_t most = std::string::npos);

// Another program, found on the PATH and started without a shell, with pipes for its three streams. If it
// still runs at the end, it is killed.
class Process {
 public:
  explicit Process(const Words& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool write(Bytes bytes);  // false if the program no longer reads
  void close_input() { input_.reset(); }

  std::size_t read(std::span<std::byte> bytes);  // fewer only at the end
  std::optional<std::string> read_line() { return files::read_line(output_.get()); }
  std::string read_all();

  // Waits for a line of stderr, and takes it out of errors(). Nothing once the program has ended.
  std::optional<std::string> next_message();

  // Closes stdin and stdout and waits. The result is the exit status, or 128 plus the signal that ended it.
  int wait();
  [[nodiscard]] std::string errors() const;
  [[nodiscard]] int id() const { return id_; }

 private:
  // For each system.
  void start(const Words& command);
  void kill();
  int wait_for_status();

  void collect_messages();

  int id_ = 0;
#ifdef _WIN32
  void* handle_ = nullptr;
#endif
  std::optional<int> status_;
  Stream input_, output_, errors_;

  mutable std::mutex mutex_;
  std::condition_variable more_messages_;
  std::string messages_;
  bool has_ended_ = false;
  std::thread collector_;
};

}  // namespace relume::files
