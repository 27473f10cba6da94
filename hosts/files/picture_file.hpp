#pragma once

#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "files/exr_layers.hpp"
#include "files/picture.hpp"

namespace relume::files {

enum class Format { png, jpeg, exr };

std::string lower_extension(const std::filesystem::path& path);
std::optional<Format> format_of_content(Bytes file);
std::optional<Format> format_of_name(const std::filesystem::path& path);
std::string_view extension_of(Format format);

// The reader is chosen by the file's content. `layer` names the colour in a multilayer OpenEXR file.
Picture read_picture(const std::filesystem::path& path, const std::string& layer = "");

// From an OpenEXR file that holds the guide and no colour of ours.
Guide read_guide(const std::filesystem::path& path, Content content, const std::string& layer = "");

// The writer is chosen by the extension, and the samples are converted to what it can hold.
void write_picture(const std::filesystem::path& path, const Picture& picture);

// Fails as writing would, before any time is spent on the content.
void check_writable(const std::filesystem::path& path);

// Puts the file's name in front of any failure of `action`.
template <class Action>
auto about_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Failure& failure) {
    fail(failure.fault(), "{}: {}", printable_path(path), failure.what());
  } catch (const std::bad_alloc&) {
    fail(Fault::out_of_memory, "{}: out of memory", printable_path(path));
  }
}

}  // namespace relume::files
