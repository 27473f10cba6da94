#include "files/tasks.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "files/guard.hpp"
#include "files/picture_file.hpp"
#include "files/resume.hpp"
#include "files/video/clip.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;

// Enough to tell what a file is. One that cannot be read is reported when its turn comes.
std::string start_of(const fs::path& input) try {
  return read_file(input, std::size_t{1} << 17);
} catch (const Failure&) {
  if (format_of_name(input) == nullptr) throw;
  return "";
}

// Whatever is neither a picture nor a dump is left to ffmpeg to judge.
Task::Kind kind_of(const fs::path& input) {
  if (input == "-") return Task::Kind::video;
  if (lower_extension(input) == ".json") return Task::Kind::dump;
  const std::string start = start_of(input);
  if (is_animation(start) || is_motion_jpeg(input, start)) return Task::Kind::video;
  return format_of_name(input) != nullptr || format_of_content(start) != nullptr ? Task::Kind::picture
                                                                                 : Task::Kind::video;
}

// A result keeps its input's format and name where that can be written, and otherwise its depth.
std::string usual_extension(const fs::path& input) {
  const std::string start = start_of(input);
  const Format* named = format_of_name(input);
  const Format* stored = format_of_content(start);
  const Format& format = stored != nullptr ? *stored : *named;
  if (format.encode == nullptr) return format.stores(Samples::f32) ? ".exr" : ".png";
  return named != nullptr && named->encode != nullptr ? input.extension().string()
                                                      : std::string(format.extensions[0]);
}

fs::path numbered_like(const std::string& name, const Input& input) {
  const auto pattern = FramePattern::of(utf8_path(name));
  if (!pattern) return utf8_path(name);
  if (!input.name.number) {
    fail(Fault::file, "{}: the name has no frame number to put into {}", printable_path(input.path),
         printable(name));
  }
  return pattern->with(*input.name.number);
}

class OutputNames {
 public:
  OutputNames(const EnhanceOptions& options, std::size_t inputs, bool all_are_pictures)
      : options_(options), output_(utf8_path(options.output)) {
    std::error_code ignored;
    if (output_.empty() || output_ == "-") return;
    if (fs::is_directory(output_, ignored) || !output_.has_extension()) {
      folder_ = output_;
    } else if (const auto pattern = FramePattern::of(output_)) {
      pattern_ = pattern;
      folder_ = output_.parent_path();
    } else if (inputs > 1 && !(all_are_pictures && has_video_name(output_))) {
      fail(Fault::invalid_argument,
           "{} inputs cannot go to the one file {}; name a folder/ or a pattern_####", inputs,
           printable_path(output_));
    }
    if (!options.format.empty() && folder_ != output_) {
      fail(Fault::invalid_argument, "--format needs a folder: the name {} chooses its own",
           printable_path(output_));
    }
  }

  [[nodiscard]] bool is_movie() const { return output_ != folder_ && !pattern_ && has_video_name(output_); }
  [[nodiscard]] bool are_numbered_pictures() const { return pattern_ && format_of_name(output_) != nullptr; }

  [[nodiscard]] fs::path of(const Input& input, Task::Kind kind) const {
    if (kind == Task::Kind::video && output_.empty() && input.path == "-") return "-";
    fs::path name = kind == Task::Kind::video_to_pictures ? output_ : unchecked(input, kind);
    const Format* format = format_of_name(name);
    if (kind == Task::Kind::video && format != nullptr &&
        lower_extension(name) != lower_extension(input.path)) {
      fail(Fault::format, "{}: a video would lose frames in {}; name a pattern_####{}",
           printable_path(input.path), printable_path(name), printable_path(name.extension()));
    }
    if (kind != Task::Kind::video && !is_movie()) about_file(name, [&] { format_to_write(name); });
    return name;
  }

  void make_folder() const {
    std::error_code error;
    if (!folder_.empty()) fs::create_directories(folder_, error);
    if (error) fail(Fault::file, "{}: cannot make the folder: {}", printable_path(folder_), error.message());
  }

 private:
  [[nodiscard]] fs::path unchecked(const Input& input, Task::Kind kind) const {
    if (pattern_) return numbered_like(options_.output, input);
    if (output_ != folder_) return output_;
    const std::string stem = input.path.stem().string();
    if (!folder_.empty()) return folder_ / utf8_path(stem + extension(input, kind));
    return input.path.parent_path() /
           utf8_path(fmt::format("{}{}{}", stem, result_mark, extension(input, kind)));
  }

  [[nodiscard]] std::string extension(const Input& input, Task::Kind kind) const {
    if (kind == Task::Kind::video)
      return input.path.has_extension() ? input.path.extension().string() : ".mkv";
    if (!options_.format.empty()) return fmt::format(".{}", options_.format);
    if (kind == Task::Kind::dump) return ".exr";
    return usual_extension(input.path);
  }

  const EnhanceOptions& options_;
  fs::path output_;
  fs::path folder_;
  std::optional<FramePattern> pattern_;
};

class Planner {
 public:
  explicit Planner(const EnhanceOptions& options) : options_(options) {}

  Work plan() {
    gather_inputs();
    const OutputNames names(
        options_, std::ranges::count_if(inputs_, [&](const Input& input) { return in_range(input); }),
        std::ranges::none_of(inputs_, &Planner::is_video));
    work_.makes_a_movie = names.is_movie() && std::ranges::none_of(inputs_, &Planner::is_video);
    std::vector<Task> tasks;
    for (const Input* previous = nullptr; const Input& input : inputs_) {
      noting_problems([&] {
        tasks.push_back(task_for(input, names));
        tasks.back().follows = previous != nullptr && input.name.follows(previous->name);
        previous = &input;
      });
    }
    if (!tasks.empty()) names.make_folder();  // first, or a way through it ("new/../") would not resolve
    protect_files(tasks);
    keep_wanted(std::move(tasks));
    return std::move(work_);
  }

 private:
  // A problem with one input leaves the others to be done; wrong usage stops everything.
  template <class Action>
  void noting_problems(const Action& action) {
    try {
      action();
    } catch (const Failure& failure) {
      if (failure.fault() == Fault::invalid_argument) throw;
      work_.problems.emplace_back(failure.what());
    }
  }

  static bool is_video(const Input& input) try {
    return kind_of(input.path) == Task::Kind::video;
  } catch (const Failure&) {
    return false;  // reported when it gets its task
  }

  // A clip has its frames inside it.
  [[nodiscard]] bool in_range(const Input& input) const {
    const auto& range = options_.frames;
    return !range || is_video(input) ||
           (input.name.number >= range->first && input.name.number <= range->last);
  }

  void gather_inputs() {
    for (const std::string& argument : options_.inputs) {
      noting_problems([&] { std::ranges::move(expand(argument, work_.notes), std::back_inserter(inputs_)); });
    }
    std::ranges::sort(inputs_, {}, [](const Input& input) { return std::tie(input.name, input.path); });
    inputs_.erase(std::ranges::unique(inputs_, {}, &Input::path).begin(), inputs_.end());
    if (!inputs_.empty() &&
        std::ranges::none_of(inputs_, [&](const Input& input) { return in_range(input); })) {
      fail(Fault::file, "no input has a frame number from {} to {}", options_.frames->first,
           options_.frames->last);
    }
  }

  [[nodiscard]] Task task_for(const Input& input, const OutputNames& names) const {
    Task task{.kind = kind_of(input.path), .input = input.path, .number = input.name.number.value_or(0)};
    if (task.kind == Task::Kind::video && names.are_numbered_pictures())
      task.kind = Task::Kind::video_to_pictures;
    if (!task.is_video() && (options_.from > 0 || options_.to)) {
      fail(Fault::unsupported, "{}: --from and --to are for video; pictures have --frames",
           printable_path(input.path));
    }
    if (task.kind == Task::Kind::video_to_pictures && inputs_.size() > 1) {
      fail(Fault::unsupported, "{}: a video needs the pattern {} for itself", printable_path(input.path),
           printable(options_.output));
    }
    if (task.kind == Task::Kind::picture) {
      task.motion = numbered_like(options_.motion_files, input);
      task.depth = numbered_like(options_.depth_files, input);
      task.normals = numbered_like(options_.normal_files, input);
    }
    if (in_range(input)) task.output = names.of(input, task.kind);
    return task;
  }

  void protect_files(std::vector<Task>& tasks) {
    Guard guard;
    for (const std::string& model : options_.models) guard.reads_model(utf8_path(model));
    guard.reads(utf8_path(options_.mask));
    for (const Input& input : inputs_) guard.reads(input.path);
    for (const Task& task : tasks) {
      guard.reads(task.motion);
      guard.reads(task.depth);
      guard.reads(task.normals);
      if (task.kind == Task::Kind::dump) guard.reads_dumps_beside(task.input);
      if (!task.is_video() || task.input == "-") continue;
      for (const fs::path& file : files_named_by(task.input)) guard.reads(file);
    }

    if (work_.makes_a_movie) return guard.writes(utf8_path(options_.output), {});
    const std::array marks{job_mark(options_, false), job_mark(options_, true)};
    for (Task& task : tasks) {
      if (task.output.empty() || task.output == "-") continue;
      task.job_mark = marks.at(task.is_video() ? 1 : 0);
      const fs::path output = std::exchange(task.output, {});
      noting_problems([&] {
        guard.writes(output, task.input);
        if (options_.resume && is_done(task, output)) {
          ++work_.already_done;
        } else {
          task.output = output;
        }
      });
    }
  }

  // The tasks that have an output, and up to `warmup` frames before each run of them.
  void keep_wanted(std::vector<Task> tasks) {
    int warmup_left = 0;
    for (auto task = tasks.rbegin(); task != tasks.rend(); ++task) {
      if (task->output.empty() && (warmup_left == 0 || task->is_video())) continue;
      warmup_left = task->output.empty() ? warmup_left - 1 : options_.warmup;
      if (!task->follows || task->is_video()) warmup_left = 0;
      const auto before = std::next(task);
      if (warmup_left == 0 && task->follows && before->output.empty()) task->follows = false;
      work_.tasks.push_back(std::move(*task));
    }
    std::ranges::reverse(work_.tasks);
  }

  const EnhanceOptions& options_;
  std::vector<Input> inputs_;
  Work work_;
};

}  // namespace

Work plan_work(const EnhanceOptions& options) { return Planner(options).plan(); }

}  // namespace relume::files
