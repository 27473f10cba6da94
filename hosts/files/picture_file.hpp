#pragma once

#include <filesystem>
#include <new>

#include "base/error.hpp"
#include "base/files.hpp"
#include "files/conversion.hpp"
#include "files/formats/exr_layers.hpp"
#include "files/formats/formats.hpp"

namespace relume::files {

// The reader is chosen by the file's content. `layers` name the colour in a multilayer OpenEXR file.
Picture read_picture(const std::filesystem::path& path, const std::vector<std::string>& layers = {});

// From an OpenEXR file that holds the guide and no colour of ours.
Guide read_guide(const std::filesystem::path& path, Content content, const std::string& layer = "");

// The writer is chosen by the extension, and the picture is converted to what it can hold. The result lists
// what was left out, in words.
std::string write_picture(const std::filesystem::path& path, const Picture& picture,
                          View view = View::standard);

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
