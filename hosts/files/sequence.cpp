#include "files/sequence.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include "files/console.hpp"
#include "files/formats/exr.hpp"
#include "files/interrupt.hpp"
#include "files/picture_file.hpp"
#include "files/video/movie.hpp"

namespace relume::files {
namespace {

using Layers = std::vector<Frame>;

Layers read_layers(const Task& task, Enhancer& enhancer, const EnhanceOptions& options) {
  Layers layers;
  if (task.kind == Task::Kind::dump) {
    layers.push_back(read_dump(task.input.string()));
    return layers;
  }
  layers.push_back({.picture = read_picture(task.input, options.layers)});
  std::vector<Picture> others = std::exchange(layers[0].picture.other_layers, {});
  const Format* output = format_of_name(task.output);
  for (Picture& other : others) {
    if (task.output.empty() || (output != nullptr && output->holds(Holds::layers) && !options.side_by_side)) {
      layers.push_back({.picture = std::move(other)});
    } else {
      layers[0].picture.metadata.unread.push_back("the layer " + other.origin->name());
    }
  }

  for (Frame& frame : layers) {
    const auto guide = [&](Content content, const std::filesystem::path& file, const std::string& layer) {
      if (!file.empty()) return std::optional(read_guide(file, content, layer));
      if (!frame.picture.origin) return std::optional<Guide>();
      return about_file(task.input, [&] { return frame.picture.origin->read_guide(content, layer); });
    };
    frame.number = task.number;
    if (options.history != History::off)
      frame.motion = guide(Content::motion, task.motion, options.motion_layer);
    const bool has_history =
        frame.motion || options.history == History::on || options.history == History::still;
    if (has_history || !task.depth.empty() || !options.depth_layer.empty() ||
        (frame.picture.origin && enhancer.wants_depth())) {
      frame.depth = guide(Content::depth, task.depth, options.depth_layer);
    }
    // A renderer's own normals are in the world's space, and so of no use.
    if (!task.normals.empty()) frame.normals = read_guide(task.normals, Content::normals);
  }
  return layers;
}

// Codecs are far slower than a GPU, so several files are read, and written, at a time: as many as there are
// cores for, within a budget for their pixels.
std::size_t files_at_a_time(const Layers& layers) {
  constexpr std::size_t budget = std::size_t{512} << 20;
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  const Picture& first = layers[0].picture;
  const std::size_t bytes =
      layers.size() * first.pixels().size() + (first.origin ? first.origin->file_size() : 0);
  return std::clamp<std::size_t>(budget / bytes, 1, cores);
}

class Pipeline {
 public:
  Pipeline(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options,
           Movie* movie = nullptr)
      : tasks_(tasks), enhancer_(enhancer), options_(options), movie_(movie) {}

  std::size_t run() {
    Progress progress(tasks_.size(), options_.quiet);
    read_ahead();
    for (const Task& task : tasks_) {
      std::future<Layers> layers = std::move(reads_.front());
      reads_.pop_front();
      layers.wait();
      read_ahead();
      try {
        enhance(task, layers.get());
      } catch (const Failure& failure) {
        if (movie_ != nullptr && !task.output.empty()) throw;  // it would lack a frame
        with_history_.clear();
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
    std::future<std::string> left_out;
  };

  void read_ahead() {
    while (reads_.size() < width_ && next_read_ < tasks_.size()) {
      reads_.push_back(std::async(std::launch::async, read_layers, std::cref(tasks_[next_read_++]),
                                  std::ref(enhancer_), std::cref(options_)));
    }
  }

  void enhance(const Task& task, Layers layers) {
    width_ = files_at_a_time(layers);
    if (!task.output.empty() && movie_ == nullptr) check_writable(task.output);
    const auto before = std::exchange(with_history_, {});
    // Each track costs a pass, so layers share one unless there is a history to keep.
    const bool any_history =
        std::ranges::any_of(layers, [&](const Frame& frame) { return enhancer_.uses_history(frame); });
    std::vector<Picture> results;
    for (Frame& frame : layers) {
      const bool history = enhancer_.uses_history(frame);
      const std::string name = frame.picture.origin ? frame.picture.origin->name() : "";
      frame.track = any_history ? with_history_.size() : 0;
      frame.follows = history && task.follows && frame.track < before.size() && before[frame.track] == name;
      with_history_.push_back(history ? std::optional(name) : std::nullopt);
      if (task.output.empty() && !history) continue;
      results.push_back(about_file(task.input, [&] { return enhancer_.enhance(std::move(frame)).get(); }));
    }
    if (task.output.empty()) return;
    if (movie_ != nullptr) {
      stop_if_interrupted();
      return about_file(task.input, [&] { movie_->add(results.front()); });
    }
    Picture result = std::move(results.front());
    std::move(results.begin() + 1, results.end(), std::back_inserter(result.other_layers));
    result.metadata.job_mark = task.job_mark;
    writes_.push_back({&task, std::async(std::launch::async, write_picture, task.output, std::move(result),
                                         options_.view)});
  }

  void finish_write() {
    constexpr int most_failures_in_a_row = 3;
    Write write = std::move(writes_.front());
    writes_.pop_front();
    try {
      const std::string left_out = write.left_out.get();
      // Once for a sequence whose frames all lose the same.
      if (!left_out.empty() && !(write.task->follows && left_out == last_left_out_)) {
        say(fmt::format("{}: leaves out {}", printable_path(write.task->output), left_out));
      }
      last_left_out_ = left_out;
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
  Movie* movie_;
  std::deque<std::future<Layers>> reads_;
  std::deque<Write> writes_;
  std::size_t next_read_ = 0;
  std::size_t width_ = 1;
  std::vector<std::optional<std::string>> with_history_;  // the last frame's layers, by track
  std::string last_left_out_;
  int failed_writes_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace

std::size_t enhance_pictures(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options) {
  return Pipeline(tasks, enhancer, options).run();
}

void enhance_to_movie(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options) {
  const DelayInterrupts until_cleaned_up;
  Movie movie(tasks, options);
  Pipeline(tasks, enhancer, options, &movie).run();
  movie.commit();
  if (!options.quiet) announce(tasks.back().output);
}

}  // namespace relume::files
