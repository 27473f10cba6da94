#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace relume {

using Bytes = std::span<const std::byte>;

// Text from outside, fit for a one-line message: control characters become \xNN.
std::string printable(std::string_view text);
std::string printable_path(const std::filesystem::path& path);

// The running program.
std::filesystem::path program_file();

// relume's, for what can be made again. It need not exist.
std::filesystem::path cache_folder();

// Not on Windows: relume's folder under the one that the variable names, or else under one in the home
// folder.
std::filesystem::path xdg_folder(const char* variable, const char* in_home);

// A whole regular file, mapped for reading. The program dies if another one shortens the file meanwhile, so
// what is kept for long, or may be rewritten, goes through read_file().
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  std::shared_ptr<const void> mapping_;
  Bytes bytes_;
};

// One version of a regular file, or of its first `most` bytes. Fails if the file changes meanwhile.
std::string read_file(const std::filesystem::path& path, std::size_t most = std::string::npos);

// A file that appears under its name whole or not at all, even after a power cut: it is written beside it,
// and commit() renames it. It goes through links, and takes the owner and permissions of the file that it
// replaces.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  // For another program to write in place of write(). The file exists, and has the extension that was asked
  // for.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void write(Bytes bytes);
  void commit();

 private:
  void open_temporary();
  void move_into_place();
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

// Removes the temporary files that killed programs left in a folder. Those still being written stay.
void remove_abandoned_files(const std::filesystem::path& folder);

void write_file(const std::filesystem::path& path, Bytes bytes);

}  // namespace relume
