#pragma once

#include <functional>

#include "jobs/job.hpp"
#include "jobs/outcomes.hpp"
#include "pass/frame_recorder.hpp"

namespace relume::jobs {

// Puts frames into a caller's commands, of which some may never run. One thread at a time may call.
class Recorder {
 public:
  using Extra = std::function<void(Commands&)>;

  Recorder(std::shared_ptr<Context> context, const pass::Models& models, std::uint32_t frames_in_flight);

  // As relume.h has them. `before` and `after` may record copies of images.
  void configure(const relume_settings& settings);
  void prepare(const relume_frame& given);
  std::uint64_t record(const relume_frame& given, void* list, const Extra& before = {},
                       const Extra& after = {});
  [[nodiscard]] Outcome retire(std::uint64_t job) const;

  const std::shared_ptr<Context> context;

 private:
  // Each frame clears the word of the next and sets all others. So a frame finds its own word set unless the
  // one before it has run, or exactly a multiple of this many in a row have not.
  static constexpr std::size_t missed_words = 4096;

  struct Marks {
    std::uint32_t stamp;
    std::uint32_t missed[missed_words];
  };

  [[nodiscard]] Frame frame_of(const relume_frame& given) const;
  [[nodiscard]] Marks* marks() const { return reinterpret_cast<Marks*>(marks_.get()); }

  std::unique_ptr<CallersCommands> lists_;
  std::vector<pass::Readback<std::uint32_t>> stamps_;  // by job, going round
  pass::FrameRecorder frames_;
  Memory marks_;
  relume_settings settings_ = relume_settings_init();
};

}  // namespace relume::jobs

struct relume_recorder : relume::jobs::Recorder {
  using Recorder::Recorder;
  std::shared_ptr<void> image_buffers;  // relume_vulkan.h's
};
