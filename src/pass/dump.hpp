#pragma once

#include <filesystem>
#include <vector>

#include "pass/job.hpp"

// Raw dumps: a frame's images as plain floats, with a JSON file that says the rest. See docs/frame.md.
namespace relume::pass {

class DumpWriter {
 public:
  DumpWriter(const Frame& frame, std::filesystem::path folder);

  void enqueue_inputs(Queue& queue);
  void enqueue_outputs(Queue& queue);
  // Once the queue has finished.
  void write(const relume_report& report) const;

 private:
  void enqueue_download(Queue& queue, Role role);

  Frame frame_;  // an image's address is the host's once its download is enqueued
  std::filesystem::path folder_;
  ByRole<std::vector<frame::Texel>> pixels_;
};

class Dump {
 public:
  explicit Dump(const std::filesystem::path& meta_file);
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;

  relume_frame frame = relume_frame_init();
  relume_settings settings = relume_settings_init();

 private:
  ByRole<std::vector<float>> pixels_;
};

}  // namespace relume::pass

struct relume_dump : relume::pass::Dump {
  using Dump::Dump;
};
