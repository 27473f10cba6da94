// relume.log: plain lines, appended by any thread of any process. Players post it, so it names no user.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

namespace relume::hosts {

// The user's name in a path becomes <user>.
std::string without_user_name(std::string_view text);

// Adds the text to the end of the file in one piece, whoever else is writing. One source file for each
// system.
void append_to_file(const std::filesystem::path& path, std::string_view text);

// A log that cannot be written is silent.
class Log {
 public:
  explicit Log(const std::filesystem::path& folder);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Opens this process's part of the log, ahead of any earlier lines, which are held back until now.
  void banner(const std::filesystem::path& program, const std::filesystem::path& library,
              const std::filesystem::path& settings_file);

  // For a log that only collects lines, and writes none.
  std::string take_held_back();

  // Takes the messages of the C API, until this log ends.
  void capture_library_messages();

  template <class... Values>
  void line(fmt::format_string<Values...> text, Values&&... values) {
    write(fmt::format(text, std::forward<Values>(values)...), Repeats::freely);
  }

  // For what might recur with every frame: the same text is written only the first time.
  template <class... Values>
  void once(fmt::format_string<Values...> text, Values&&... values) {
    write(fmt::format(text, std::forward<Values>(values)...), Repeats::never);
  }

 private:
  // The library decides when to say a thing again, but once() does not echo it.
  enum class Repeats { freely, by_library, never };

  void write(const std::string& text, Repeats repeats);

  std::filesystem::path file_;
  std::mutex mutex_;
  std::deque<std::string> said_;  // the oldest first
  std::string held_back_;
  bool started_ = false;
  bool capturing_ = false;
};

}  // namespace relume::hosts
