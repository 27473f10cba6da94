#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>

namespace relume::files {

// One line on stderr, in place of the progress bar if there is one.
void say(std::string_view message);

// The name of a finished file, on stdout.
void announce(const std::filesystem::path& result);

// "[#####...............] 12/48  1:05 left". A total of 0 is unknown.
std::string progress_line(std::size_t done, std::size_t total, double seconds);

// Keeps that line up to date while stderr is a terminal.
class Progress {
 public:
  Progress(std::size_t total, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool shown_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace relume::files
