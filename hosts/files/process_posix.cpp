#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.hpp"
#include "files/process.hpp"

namespace relume::files {
namespace {

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  if (error == ENOENT) fail(Fault::unsupported, "{} is not installed, or not on the PATH", program);
  fail(Fault::unsupported, "cannot start {}: {}", program, std::generic_category().message(error));
}

struct Redirections {
  Redirections() { posix_spawn_file_actions_init(&actions); }
  Redirections(const Redirections&) = delete;
  Redirections& operator=(const Redirections&) = delete;
  ~Redirections() { posix_spawn_file_actions_destroy(&actions); }

  posix_spawn_file_actions_t actions{};
};

}  // namespace

void Process::start(const Words& command) {
  Redirections redirections;
  std::vector<Stream> their_ends;
  for (const auto& [descriptor, ours] :
       {std::pair(STDIN_FILENO, &input_), {STDOUT_FILENO, &output_}, {STDERR_FILENO, &errors_}}) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail_to_start(command[0], errno);
    fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);  // frames are large
    Stream reading(fdopen(ends[0], "rb")), writing(fdopen(ends[1], "wb"));
    if (!reading || !writing) throw std::bad_alloc();
    if (descriptor == STDIN_FILENO) std::swap(reading, writing);
    *ours = std::move(reading);
    posix_spawn_file_actions_adddup2(&redirections.actions, fileno(writing.get()), descriptor);
    their_ends.push_back(std::move(writing));
  }

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const int error =
      posix_spawnp(&id_, arguments[0], &redirections.actions, nullptr, arguments.data(), environ);
  if (error != 0) fail_to_start(command[0], error);
}

void Process::kill() { ::kill(id_, SIGKILL); }

int Process::wait_for_status() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0) {
    if (errno != EINTR) return 1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace relume::files
