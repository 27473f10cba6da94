#pragma once

#include <relume/relume.hpp>

#include "files/options.hpp"

namespace relume::files {

struct Frame {
  Picture picture;
  std::optional<Guide> motion;
  std::optional<Guide> depth;
  std::optional<api::Dump> dump;  // a replay: the dump's inputs and settings stand in for all others
  std::int64_t number = 0;
  bool follows = false;  // the frame enhanced last was this one's predecessor
  bool of_video = false;
  bool pq = false;  // the integer samples are PQ-coded
};

Frame read_dump(const std::string& path);

// A fault that is no one file's, and ends the whole job: no model, no device, a driver that failed.
class JobFailure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// Puts frames through an offline pass. It opens the model and the device when the first frame comes, so that
// a job whose inputs are all bad says so at once.
class Enhancer {
 public:
  explicit Enhancer(const EnhanceOptions& options) : options_(options) {}

  [[nodiscard]] bool uses_history(const Frame& frame) const;
  Picture enhance(const Frame& frame);

 private:
  void open();
  [[nodiscard]] relume_frame describe(const Frame& frame) const;
  [[nodiscard]] Picture run(const Frame& frame);

  const EnhanceOptions& options_;
  std::optional<Picture> mask_;
  api::Pass pass_;
};

}  // namespace relume::files
