#include "base/files.hpp"

#include <algorithm>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "base/error.hpp"
#include "base/files_system.hpp"

namespace relume {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_start = ".relume-";

[[noreturn]] void fail_to_read(const fs::path& path, std::string_view cause) {
  fail(Fault::file, "{}: cannot read: {}", printable_path(path), cause);
}

// Before opening: a named pipe would wait for a writer.
std::size_t size_of_regular_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!error && !is_regular_file(status)) {
    fail_to_read(path, is_directory(status) ? "it is a folder" : "not a regular file");
  }
  const std::size_t size = fs::file_size(path, error);
  if (error) fail_to_read(path, error.message());
  return size;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    result += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return result;
}

std::string printable_path(const std::filesystem::path& path) { return printable(path.string()); }

MappedFile::MappedFile(const fs::path& path) try {
  namespace mapping = boost::interprocess;
  if (size_of_regular_file(path) == 0) return;
  const auto region = std::make_shared<mapping::mapped_region>(
      mapping::file_mapping(path.c_str(), mapping::read_only), mapping::read_only);
  bytes_ = {static_cast<const std::byte*>(region->get_address()), region->get_size()};
  mapping_ = region;
} catch (const boost::interprocess::interprocess_exception& error) {
  fail_to_read(path, error.what());
}

std::string read_file(const fs::path& path, std::size_t most) {
  std::error_code ignored;
  const fs::file_time_type written = fs::last_write_time(path, ignored);
  const std::size_t size = size_of_regular_file(path);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_to_read(path, std::generic_category().message(errno));
  std::string content(std::min(size, most), '\0');
  stream.read(content.data(), static_cast<std::streamsize>(content.size()));
  if (fs::last_write_time(path, ignored) != written || fs::file_size(path, ignored) != size) {
    fail_to_read(path, "it changed while it was being read");
  }
  if (!stream) fail_to_read(path, "it is shorter than its size says");
  return content;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status old = fs::status(path_, error);
  const auto refuse = [&](std::string_view cause) {
    fail(Fault::file, "{}: cannot write: {}", printable_path(path_), cause);
  };
  constexpr fs::perms writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (error && old.type() != fs::file_type::not_found) refuse(error.message());
  if (exists(old) && !is_regular_file(old)) refuse("not a regular file");
  if (exists(old) && (old.permissions() & writable) == fs::perms::none) refuse("it is read-only");

  // A rename would replace a link, not write through it.
  const fs::path extension = path_.extension().native().size() <= 16 ? path_.extension() : fs::path();
  while (fs::is_symlink(path_, error)) path_ = path_.parent_path() / fs::read_symlink(path_);
  while (stream_ == nullptr) {
    temporary_ = path_.parent_path() / fmt::format("{}{:08x}.part", temporary_start, std::random_device{}());
    temporary_ += extension;
    open_temporary();
  }
}

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (std::error_code ignored; !temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::write(Bytes bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_to_write();
}

void AtomicFile::commit() {
  if (std::fflush(stream_) != 0) fail_to_write();
  move_into_place();
  temporary_.clear();
}

void AtomicFile::fail_to_write() const {
  const std::string cause = std::generic_category().message(errno);
  fail(Fault::file, "{}: cannot write: {}", printable_path(path_), cause);
}

void remove_abandoned_files(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(temporary_start) && name.find(".part") == temporary_start.size() + 8) {
      remove_unless_being_written(entry.path());
    }
  }
}

void write_file(const std::filesystem::path& path, Bytes bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace relume
