#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/files.hpp"
#include "base/files_system.hpp"

namespace relume {
namespace {

// As far as the file system and our rights allow. The file is never open to more people than the old one.
void copy_access(const std::filesystem::path& from, const struct stat& old, int to) {
  const bool same_group = fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, -1, old.st_gid) == 0;
  fchmod(to, old.st_mode & (same_group ? 0777 : 0707));
  constexpr const char* access_list = "system.posix_acl_access";
  std::array<char, 4096> entries{};
  const ssize_t length = getxattr(from.c_str(), access_list, entries.data(), entries.size());
  if (length > 0 && same_group) {
    fsetxattr(to, access_list, entries.data(), length, 0);
  } else {
    fremovexattr(to, access_list);  // the folder's default
  }
}

}  // namespace

std::filesystem::path program_file() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path xdg_folder(const char* variable, const char* in_home) {
  const char* folder = std::getenv(variable);
  if (folder != nullptr && folder[0] == '/') return std::filesystem::path(folder) / "relume";
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home != nullptr ? home : "/nonexistent") / in_home / "relume";
}

// A writer holds a lock on its temporary file for as long as it lives.
void remove_unless_being_written(const std::filesystem::path& temporary) {
  const int file = open(temporary.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0) return;
  if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(temporary.c_str());
  close(file);
}

void AtomicFile::open_temporary() {
  struct stat old{};
  const bool replacing = stat(path_.c_str(), &old) == 0;
  if (replacing && access(path_.c_str(), W_OK) != 0) fail_to_write();
  const int file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replacing ? 0600 : 0666);
  if (file >= 0) stream_ = fdopen(file, "wb");
  if (stream_ == nullptr) fail_to_write();
  if (replacing) copy_access(path_, old, file);

  // Until it was locked, another program could take it for abandoned.
  flock(file, LOCK_EX);
  if (access(temporary_.c_str(), F_OK) != 0) std::fclose(std::exchange(stream_, nullptr));
}

void AtomicFile::move_into_place() {
  if (fsync(fileno(stream_)) != 0 && errno != EINVAL) fail_to_write();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  std::fclose(std::exchange(stream_, nullptr));
}

}  // namespace relume
