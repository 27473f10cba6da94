#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <relume/relume.hpp>

#include "files/options.hpp"
#include "files/stillness.hpp"

namespace relume::files {

struct Frame {
  Picture picture;
  std::optional<Guide> motion;
  std::optional<Guide> depth;
  std::optional<Guide> normals;
  std::optional<api::Dump> dump;  // a replay: the dump's inputs and settings stand in for all others
  std::int64_t number = 0;
  std::size_t track = 0;  // each has its own history: a layer, an eye, a field
  bool follows = false;   // the track's last frame was this one's predecessor
  bool of_video = false;
};

Frame read_dump(const std::string& path);

// A dump holds floats whatever its encoding, but a Picture's floats mean linear light.
Picture as_recorded(Picture floats, relume_encoding encoding);

// A fault that is no one file's, and ends the whole job: no model, no device, a driver that failed.
class JobFailure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// Puts frames through offline passes. It opens the model and the device when the first frame comes, so that
// a job whose inputs are all bad says so at once.
class Enhancer {
 public:
  explicit Enhancer(const EnhanceOptions& options) : options_(options) {}

  [[nodiscard]] bool uses_history(const Frame& frame) const;

  // Any thread may ask. It opens the model.
  [[nodiscard]] bool wants_depth();

  // Returns once the pass has the frame, so that the next can be made ready while the device works. Any
  // thread may wait for the result, which has the picture's description and alpha.
  std::future<Picture> enhance(Frame frame);

  [[nodiscard]] bool lost_a_dump() const { return lost_a_dump_; }

 private:
  struct Track {
    api::Pass pass;
    Window frame;
    Window canvas;  // what the pass was last given of it
    StillnessCheck stillness;
  };

  struct Job;

  const api::Model& model();
  void open();
  Track& track_of(const Frame& frame);
  [[nodiscard]] Window canvas_for(const Frame& frame, const Track& track) const;
  [[nodiscard]] relume_frame describe(const Picture& picture, const Frame& frame, bool history) const;
  static std::unique_ptr<Job> submit_dump(Frame& frame, Track& track);
  std::unique_ptr<Job> submit_picture(Frame& frame, Track& track);
  Picture finish(Job& job);

  const EnhanceOptions& options_;
  std::optional<Picture> mask_;
  std::mutex model_mutex_;
  api::Model model_;
  api::Device device_;
  std::deque<Track> tracks_;  // jobs refer to their passes
  std::atomic<bool> lost_a_dump_ = false;
  std::atomic<bool> lacked_depth_ = false;
};

}  // namespace relume::files
