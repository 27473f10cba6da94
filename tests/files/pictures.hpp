#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "files/picture_file.hpp"
#include "support/environment.hpp"

// Pictures and files for tests.
namespace relume::test {

// Smooth colours with some texture; opaque unless `alpha`.
files::Picture scene(Size size, files::Samples samples = files::Samples::u8, bool alpha = false,
                     int seed = 0);

std::vector<float> values_of(const files::Picture& picture);  // integer codes as 0 to 1

// One part of an OpenEXR file, written and read by the library alone.
struct ExrSpec {
  std::string name;
  Size size;
  std::map<std::string, std::vector<float>> channels;
  std::array<int, 2> origin{};
  bool half = false;
  bool tiled = false;
  bool lossy = false;
  std::string comment;
  Size frame;  // by default, that of the first part
  std::vector<std::string> views;

  friend bool operator==(const ExrSpec&, const ExrSpec&) = default;
};

// Channels in which no two values are alike, all exact as half floats.
ExrSpec exr_part(const std::string& name, Size size, const std::vector<std::string>& channels);
void save_exr(const std::filesystem::path& path, const std::vector<ExrSpec>& parts);
std::vector<ExrSpec> load_exr(const std::filesystem::path& path);

}  // namespace relume::test
