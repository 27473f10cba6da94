#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/system.hpp"

namespace relume::files {

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool moves_cursor(std::FILE* terminal) { return is_terminal(terminal); }

void prepare_for_frames(std::FILE* stream) { fcntl(fileno(stream), F_SETPIPE_SZ, 1 << 20); }  // if a pipe

FileIdentity identity_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

std::vector<std::filesystem::path> matches_of_glob(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), 0, nullptr, &matches);
  std::vector<std::filesystem::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

}  // namespace relume::files
