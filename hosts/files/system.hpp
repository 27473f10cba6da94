#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <vector>

// What the standard library leaves to the operating system.
namespace relume::files {

bool is_terminal(std::FILE* stream);
bool moves_cursor(std::FILE* terminal);      // on escape sequences, after asking it to
void prepare_for_frames(std::FILE* stream);  // which are binary, and large

// The same for every link to a file and every spelling of its path. Nothing if there is no such file.
using FileIdentity = std::optional<std::pair<std::uint64_t, std::uint64_t>>;
FileIdentity identity_of(const std::filesystem::path& path);

std::vector<std::filesystem::path> matches_of_glob(const std::string& pattern);

}  // namespace relume::files
