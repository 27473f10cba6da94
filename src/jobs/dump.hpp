#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "jobs/job.hpp"

// Raw dumps: a frame's images as plain floats, with a JSON file that says the rest. See docs/frame.md.
namespace relume::jobs {

// Numbers the dumps in a folder. A dump takes its job's number, unless that or a higher one is there already.
class DumpFolder {
 public:
  explicit DumpFolder(const std::filesystem::path& path);  // fails unless it exists

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Calls write(number) with a number that no other pass or program has, or gets meanwhile.
  void add(std::uint64_t job, const std::function<void(std::uint64_t)>& write);

 private:
  std::filesystem::path path_;
  std::uint64_t last_ = 0;
};

class DumpWriter {
 public:
  DumpWriter(const Frame& frame, std::shared_ptr<DumpFolder> folder);

  void enqueue_inputs(Queue& queue);
  void enqueue_outputs(Queue& queue);
  // Once the queue has finished.
  void write(const relume_report& report) const;

 private:
  void enqueue_download(Queue& queue, Role role);
  void write_files(const relume_report& report, std::uint64_t number) const;

  Frame frame_;  // an image's address is the host's once its download is enqueued
  std::shared_ptr<DumpFolder> folder_;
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

}  // namespace relume::jobs

struct relume_dump : relume::jobs::Dump {
  using Dump::Dump;
};
