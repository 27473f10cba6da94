#pragma once

#include "files/video/encoding.hpp"
#include "files/video/streams.hpp"

namespace relume::files {

// The part of a clip that is kept.
struct Trim {
  bool at_start = false;
  std::optional<Time> length;
};

// Writes new frames together with everything else that their clip has.
class VideoWriter {
 public:
  // Refuses, as Encoding does. `job_mark` is stored where the container has a place for it.
  VideoWriter(const Footage& footage, const std::filesystem::path& path, const EnhanceOptions& options,
              std::string job_mark = "", Trim trim = {});

  void write(VideoFrame frame);

  // Until then the file has a temporary name. Names what it leaves out, `more` included, in one line.
  void commit(const Words& more = {});

 private:
  void start(Time first);
  Time on_a_tick(Time time);
  void send(Bytes bytes);
  [[noreturn]] void fail_to_write();

  const Footage& footage_;
  std::filesystem::path path_;
  std::string job_mark_;
  Trim trim_;
  Encoding encoding_;
  OtherStreams others_;
  AtomicFile file_;
  std::optional<Process> ffmpeg_;  // ends before the file is removed
  Time origin_{};
  double lag_ = 0;
  std::int64_t last_tick_ = -1;
};

}  // namespace relume::files
