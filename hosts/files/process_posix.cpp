#include "files/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.hpp"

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

Process::Process(const std::vector<std::string>& command, const std::vector<int>& piped)
    : pipes_(descriptors), errors_(std::tmpfile()) {
  if (!errors_) fail(Fault::file, "cannot make a temporary file for {}'s messages", command[0]);
  Redirections redirections;
  posix_spawn_file_actions_adddup2(&redirections.actions, fileno(errors_.get()), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&redirections.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&redirections.actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

  std::vector<Stream> their_ends;
  for (const int descriptor : piped) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail_to_start(command[0], errno);
    Stream reading(fdopen(ends[0], "rb")), writing(fdopen(ends[1], "wb"));
    if (!reading || !writing) throw std::bad_alloc();
    if (descriptor == STDIN_FILENO) std::swap(reading, writing);
    pipes_.at(descriptor) = std::move(reading);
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

Process::~Process() {
  if (id_ != 0) kill(id_, SIGKILL);
  wait();
}

int Process::wait() {
  for (Stream& pipe : pipes_) pipe.reset();
  if (id_ == 0) return status_;
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return status_;
}

std::string Process::errors() const {
  std::string text(8192, '\0');
  text.resize(std::max<ssize_t>(pread(fileno(errors_.get()), text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace relume::files
