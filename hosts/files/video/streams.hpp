#pragma once

#include <list>

#include "base/files.hpp"
#include "files/process.hpp"
#include "files/video/clip.hpp"

namespace relume::files {

// All that a clip has beside the picture, on its way from ffmpeg's second input to the result. Each stream is
// copied if the container takes it, else encoded anew, else named.
struct OtherStreams {
  // `sample` is a short video in the result's container.
  OtherStreams(const Clip& clip, const std::filesystem::path& result, const std::filesystem::path& sample,
               bool trimmed);

  Words words;
  int video_index = 0;
  Words left_out;

 private:
  void attach(const Clip& clip, const ClipStream& cover, const std::filesystem::path& result, int index);
  void copy_tags(const Clip& clip, const std::filesystem::path& result, bool trimmed);

  std::list<AtomicFile> covers_;
};

// What else `result` lacks of `clip`, in words.
Words differences(const Clip& clip, const Clip& result);

}  // namespace relume::files
