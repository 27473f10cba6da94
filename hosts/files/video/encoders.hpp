#pragma once

#include "files/options.hpp"
#include "files/process.hpp"
#include "files/video/clip.hpp"

// What relume knows of containers and encoders beforehand. All else it finds out by trial.
namespace relume::files {

struct Container {
  std::string_view extensions;
  Words encoders;    // in order of preference; an empty name is ffmpeg's choice
  bool keeps_times;  // whatever they are; otherwise frames follow each other at one rate
};

// Fails for a container that is several files.
const Container& container_of(const std::filesystem::path& path);

class Encoder {
 public:
  // Nothing if ffmpeg lacks it. A codec's name stands for its first encoder.
  static std::optional<Encoder> find(const std::string& name);

  // For viewing rather than for editing. Players take only YUV from such encoders.
  static bool is_for_delivery(std::string_view name);

  // For output stream `index`: the quality, and then the user's own options. Adds those that will have no
  // effect to `ignored`.
  [[nodiscard]] Words options(const EnhanceOptions& given, const Clip& clip, int index, Words& ignored) const;

  std::string name;
  Words pixel_formats;  // none if it takes any
  std::string device;   // the kind that frames must be uploaded to, if any

 private:
  [[nodiscard]] bool has_option(std::string_view key) const;

  std::string help_;
};

// The value that the user gave an encoder option, or nothing.
std::string given_option(const EnhanceOptions& options, std::string_view key);

}  // namespace relume::files
