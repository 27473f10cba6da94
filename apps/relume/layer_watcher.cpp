#include "layer_watcher.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "common/reached_mark.hpp"

namespace relume::cli {
namespace {

[[noreturn]] void watch(int program, const std::string& mark, const std::string& complaint) {
  // What stops the program from the terminal must not stop this too, and a pipe must end with the program.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) std::signal(signal, SIG_IGN);
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  pollfd ended{program, POLLIN};
  while (poll(&ended, 1, -1) < 0) continue;
  if (unlink(mark.c_str()) == 0) std::fputs(complaint.c_str(), stderr);
  _exit(0);
}

}  // namespace

// The line is a courtesy, so the program starts even where this cannot be set up.
void watch_for_layer(const std::string& complaint) {
  std::error_code error;
  std::string mark = std::filesystem::temp_directory_path(error) / hosts::reached_mark_prefix;
  mark += "XXXXXX";
  const auto program = static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0));
  if (error || program < 0 || close(mkstemp(mark.data())) != 0) return;
  setenv(hosts::reached_mark_variable, mark.c_str(), 1);
  // Twice, so that the program has no child that it did not make.
  if (const pid_t between = fork(); between != 0) {
    if (between > 0) waitpid(between, nullptr, 0);
  } else if (fork() == 0) {
    watch(program, mark, complaint);
  } else {
    _exit(0);
  }
}

}  // namespace relume::cli
