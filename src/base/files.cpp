#include "base/files.hpp"

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace relume {

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    result += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return result;
}

std::string printable_path(const std::filesystem::path& path) { return printable(path.string()); }

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (std::error_code ignored; !temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::write(Bytes bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_to_write();
}

void AtomicFile::commit() {
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_to_write();
  move_into_place();
  temporary_.clear();
}

void AtomicFile::fail_to_write() const {
  const std::string cause = std::generic_category().message(errno);
  fail(Fault::file, "{}: cannot write: {}", printable_path(path_), cause);
}

void write_file(const std::filesystem::path& path, Bytes bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace relume
