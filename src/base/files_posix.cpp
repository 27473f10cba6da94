#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

struct Descriptor {
  int number;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
};

}  // namespace

std::filesystem::path program_file() { return std::filesystem::read_symlink("/proc/self/exe"); }

MappedFile::MappedFile(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) {
    fail(Fault::file, "{}: cannot read: {}", printable_path(path), cause);
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status{};
  if (file.number < 0 || fstat(file.number, &status) != 0) refuse(last_system_error());
  if (!S_ISREG(status.st_mode)) refuse(S_ISDIR(status.st_mode) ? "it is a folder" : "not a regular file");
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ == 0) return;
  address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.number, 0);
  if (address_ == MAP_FAILED) refuse(last_system_error());
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) munmap(address_, size_);
}

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  // A rename would replace a device or a link, not write to it.
  struct stat old{};
  const bool replacing = stat(path_.c_str(), &old) == 0;
  if (!replacing && errno != ENOENT) fail_to_write();
  if (replacing && !S_ISREG(old.st_mode)) {
    fail(Fault::file, "{}: cannot write: not a regular file", printable_path(path_));
  }
  while (std::filesystem::is_symlink(path_))
    path_ = path_.parent_path() / std::filesystem::read_symlink(path_);
  temporary_ = path_.parent_path() / fmt::format(".relume-{:08x}.part", std::random_device{}());
  stream_ = std::fopen(temporary_.c_str(), "wbxe");
  if (stream_ == nullptr) fail_to_write();
  if (replacing) fchmod(fileno(stream_), old.st_mode & 0777);  // some file systems have no permissions
}

void AtomicFile::move_into_place() const {
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
}

}  // namespace relume
