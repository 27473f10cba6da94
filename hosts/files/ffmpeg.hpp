#pragma once

#include <filesystem>

#include "files/process.hpp"

// The user's ffmpeg and ffprobe, version 5.1 or later.
namespace relume::files {

// The prefix keeps any name from being taken for an option or a protocol.
inline std::string url_of(const std::filesystem::path& path) { return "file:" + path.string(); }

// The first of ffmpeg's messages, less its "[mov @ 0x55e0] " or "file:NAME: ".
std::string complaint_in(std::string_view messages, const std::filesystem::path& file = {});

struct Finished {
  bool succeeded;
  std::string output;
  std::string messages;
};

Finished run_to_end(const Words& command, std::string_view input = {});

}  // namespace relume::files
