#include "files/sequence.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include "files/console.hpp"
#include "files/exr.hpp"
#include "files/picture_file.hpp"

namespace relume::files {
namespace {

Frame read_frame(const Task& task, const EnhanceOptions& options) {
  if (task.kind == Task::Kind::dump) return read_dump(task.input.string());
  Frame frame{.picture = read_picture(task.input, options.layer), .number = task.number};
  const auto guide = [&](Content content, const std::filesystem::path& file, const std::string& layer) {
    if (!file.empty()) return std::optional(read_guide(file, content, layer));
    if (!frame.picture.origin) return std::optional<Guide>();
    return about_file(task.input, [&] { return frame.picture.origin->read_guide(content, layer); });
  };
  if (options.history != History::off)
    frame.motion = guide(Content::motion, task.motion, options.motion_layer);
  if (frame.motion) frame.depth = guide(Content::depth, task.depth, options.depth_layer);
  return frame;
}

// Codecs are far slower than a GPU, so several files are read, and written, at a time: as many as there are
// cores for, within a budget for their pixels.
std::size_t files_at_a_time(const Picture& picture) {
  constexpr std::size_t budget = std::size_t{512} << 20;
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  return std::clamp<std::size_t>(budget / picture.pixels().size(), 1, cores);
}

class Pipeline {
 public:
  Pipeline(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options)
      : tasks_(tasks), enhancer_(enhancer), options_(options) {}

  std::size_t run() {
    Progress progress(tasks_.size(), options_.quiet);
    read_ahead();
    for (const Task& task : tasks_) {
      std::future<Frame> frame = std::move(reads_.front());
      reads_.pop_front();
      frame.wait();
      read_ahead();
      try {
        enhance(task, frame.get());
      } catch (const Failure& failure) {
        history_is_whole_ = false;
        if (!task.output.empty()) report(failure);  // a warm-up frame is another job's to report
      }
      while (writes_.size() > width_) finish_write();
      progress.advance();
    }
    while (!writes_.empty()) finish_write();
    return failures_;
  }

 private:
  struct Write {
    const Task* task;
    std::future<void> done;
  };

  void read_ahead() {
    while (reads_.size() < width_ && next_read_ < tasks_.size()) {
      reads_.push_back(
          std::async(std::launch::async, read_frame, std::cref(tasks_[next_read_++]), std::cref(options_)));
    }
  }

  void enhance(const Task& task, Frame frame) {
    width_ = files_at_a_time(frame.picture);
    frame.follows = task.follows && history_is_whole_;
    history_is_whole_ = enhancer_.uses_history(frame);
    if (task.output.empty() && !history_is_whole_) return;
    if (!task.output.empty()) check_writable(task.output);
    Picture result = about_file(task.input, [&] { return enhancer_.enhance(frame); });
    if (task.output.empty()) return;
    writes_.push_back({&task, std::async(std::launch::async, write_picture, task.output, std::move(result))});
  }

  void finish_write() {
    constexpr int most_failures_in_a_row = 3;
    Write write = std::move(writes_.front());
    writes_.pop_front();
    try {
      write.done.get();
      failed_writes_ = 0;
      if (!options_.quiet) announce(write.task->output);
    } catch (const Failure& failure) {
      report(failure);
      if (failure.fault() == Fault::file && ++failed_writes_ == most_failures_in_a_row) {
        throw JobFailure("stopped, because results cannot be written; --resume goes on from here");
      }
    }
  }

  void report(const Failure& failure) {
    say(failure.what());
    ++failures_;
  }

  std::span<const Task> tasks_;
  Enhancer& enhancer_;
  const EnhanceOptions& options_;
  std::deque<std::future<Frame>> reads_;
  std::deque<Write> writes_;
  std::size_t next_read_ = 0;
  std::size_t width_ = 1;
  bool history_is_whole_ = false;
  int failed_writes_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace

std::size_t enhance_pictures(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options) {
  return Pipeline(tasks, enhancer, options).run();
}

}  // namespace relume::files
