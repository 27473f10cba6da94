#pragma once

#include <filesystem>

// Between files.cpp and each system's half of it.
namespace relume {

void remove_unless_being_written(const std::filesystem::path& temporary);

}  // namespace relume
