#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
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

// A whole regular file, mapped for reading.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] Bytes bytes() const { return {static_cast<const std::byte*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

// A file that appears under its name whole or not at all: it is written beside it, and commit() renames it.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(Bytes bytes);
  void commit();

 private:
  void move_into_place() const;
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

void write_file(const std::filesystem::path& path, Bytes bytes);

}  // namespace relume
