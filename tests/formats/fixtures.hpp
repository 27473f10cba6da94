#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "model/model.hpp"

// Containers built from their descriptions, without the product's writers. Files are strings of bytes.
namespace relume::test {

struct NamedBytes {
  std::string name;
  std::string content;
};
using Parts = std::vector<NamedBytes>;

// The tiny network with seed 1, and its records in flat order.
const Model& tiny_model();
Parts tiny_records();

std::string blob_of(const Parts& records);
std::string indexed_of(const Parts& records);
// With a section of code before the resources, and version 310.9.16.2.
std::string dll_of(const Parts& resources);
// Writes two stage files under `stages`, and returns the manifest that describes them.
std::string write_stages(const Parts& records, const std::filesystem::path& stages);

template <class Integer>
std::string little_endian(std::type_identity_t<Integer> value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Integer>
std::string patched(std::string file, std::size_t offset, std::type_identity_t<Integer> value) {
  return file.replace(offset, sizeof value, little_endian<Integer>(value));
}

// Replaces the first occurrence, which must exist.
std::string replaced(std::string text, const std::string& from, const std::string& to);

Model load_bytes(const std::string& file);
// Checks that loading fails with one line that names the file and holds `cause`.
void expect_refused(const std::string& file, const std::string& cause);
void expect_one_line(const std::string& message, const std::string& name, const std::string& cause);

}  // namespace relume::test
