#include "files/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/files.hpp"
#include "files/system.hpp"

namespace relume::files {
namespace {

std::atomic<bool> bar_on_screen{false};

void erase_bar() {
  if (bar_on_screen.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

void say(std::string_view message) {
  erase_bar();
  std::fputs(fmt::format("relume: {}\n", printable(message)).c_str(), stderr);
}

void announce(const std::filesystem::path& result) {
  erase_bar();
  std::puts(printable_path(result).c_str());
  std::fflush(stdout);
}

std::string progress_line(std::size_t done, std::size_t total, double seconds) {
  if (done == 0 || done > total) return fmt::format("{} frames", done);
  constexpr std::size_t width = 20;
  const long left = std::lround(seconds * static_cast<double>(total - done) / static_cast<double>(done));
  const std::string time = left < 3600
                               ? fmt::format("{}:{:02}", left / 60, left % 60)
                               : fmt::format("{}:{:02}:{:02}", left / 3600, left / 60 % 60, left % 60);
  return fmt::format("[{:.<{}}] {}/{}  {} left", std::string(width * done / total, '#'), width, done, total,
                     time);
}

Progress::Progress(std::size_t total, bool quiet)
    : total_(total), shown_(!quiet && total != 1 && moves_cursor(stderr)) {}

Progress::~Progress() { erase_bar(); }

void Progress::advance() {
  ++done_;
  if (!shown_) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  std::fputs(fmt::format("\r{}\x1b[K", progress_line(done_, total_, elapsed.count())).c_str(), stderr);
  bar_on_screen = true;
}

}  // namespace relume::files
