#pragma once

#include <relume/relume.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/conversion.hpp"
#include "files/video/planes.hpp"

namespace relume::files {

enum class History {
  automatic,  // for frames that have motion, and for video
  on,         // for all frames; motion that they lack is estimated
  still,      // for all frames; those without motion did not move
  off,
};

struct FrameRange {
  std::int64_t first;
  std::int64_t last;
};

// What `relume enhance` was asked to do. docs/commands.md describes each field under its flag's name.
struct EnhanceOptions {
  std::vector<std::string> inputs;
  std::string output;
  std::string format;
  View view = View::standard;
  bool side_by_side = false;
  bool quiet = false;

  std::string device = "auto";
  std::vector<std::string> models;
  std::string network;
  relume_settings settings = relume_settings_init();
  float exposure = 0;  // 0 has the pass meter it
  std::string mask;
  std::string dump_folder;

  History history = History::automatic;
  std::vector<std::string> layers;
  std::string motion_layer;
  std::string depth_layer;
  std::string motion_files;
  std::string depth_files;
  std::string normal_files;
  float field_of_view = 0;
  std::array<float, 2> motion_scale{1, -1};  // renderers have Y up
  std::optional<FrameRange> frames;
  int warmup = 8;
  bool resume = false;

  std::string codec;
  std::optional<int> crf;
  std::map<std::string, std::string> encoder_options;
  double from = 0;  // seconds
  std::optional<double> to;
  Ratio rate{24, 1};  // of a video made of pictures
  Size raw_size;
  Samples raw_samples = Samples::u8;
};

}  // namespace relume::files
