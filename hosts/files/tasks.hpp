#pragma once

#include "files/names.hpp"
#include "files/options.hpp"

namespace relume::files {

// One input file, and what is to become of it.
struct Task {
  enum class Kind { picture, dump, video, video_to_pictures };

  [[nodiscard]] bool is_video() const { return kind == Kind::video || kind == Kind::video_to_pictures; }

  Kind kind = Kind::picture;
  std::filesystem::path input;
  std::filesystem::path motion;  // separate guide files, if any
  std::filesystem::path depth;
  std::filesystem::path normals;
  std::filesystem::path output;  // empty for a frame that only warms the history up
  std::string job_mark;          // for the result to store
  std::int64_t number = 0;
  bool follows = false;  // the task before is the previous frame of the same sequence
};

struct Work {
  std::vector<Task> tasks;
  std::vector<std::string> problems;  // inputs that got no task, and why
  std::vector<std::string> notes;     // what is no input, and no problem either
  bool makes_a_movie = false;         // the pictures all have one output, a video
  std::size_t already_done = 0;       // left out by --resume
};

// Expands the inputs, puts them in order, names their results and makes the folder for those. No task writes
// over a file that the job reads, under any name, or over another task's result.
Work plan_work(const EnhanceOptions& options);

}  // namespace relume::files
