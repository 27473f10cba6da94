#include "files/enhance.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "files/console.hpp"
#include "files/interrupt.hpp"
#include "files/sequence.hpp"
#include "files/system.hpp"
#include "files/video.hpp"

namespace relume::files {
namespace {

bool wants_raw_frames(const EnhanceOptions& options) {
  const bool from_stdin = std::ranges::count(options.inputs, "-") > 0;
  if (!from_stdin && options.output != "-" && options.raw_size.area() == 0) return false;
  if (!from_stdin || options.inputs.size() > 1 || (!options.output.empty() && options.output != "-") ||
      options.raw_size.area() == 0 || options.frames || options.resume) {
    fail(Fault::invalid_argument,
         "raw frames go from stdin to stdout, all of them: relume enhance - --size WxH");
  }
  if (is_terminal(stdout)) fail(Fault::invalid_argument, "will not write raw frames to a terminal");
  return true;
}

}  // namespace

bool enhance(const EnhanceOptions& options) {
  handle_interrupts();
  Enhancer enhancer(options);
  if (wants_raw_frames(options)) {
    enhance_raw_frames(enhancer, options);
    return !enhancer.lost_a_dump();
  }

  Work work = plan_work(options);
  std::size_t failures = work.problems.size();
  for (const std::string& problem : work.problems) say(problem);
  for (const std::string& note : work.notes) say(note);
  if (work.already_done > 0 && !options.quiet) say(fmt::format("{} already done", work.already_done));

  std::vector<Task> videos;
  const auto is_video = [](const Task& task) { return task.kind == Task::Kind::video; };
  std::ranges::copy_if(work.tasks, std::back_inserter(videos), is_video);
  std::erase_if(work.tasks, is_video);
  failures += enhance_pictures(work.tasks, enhancer, options);
  for (const Task& video : videos) {
    try {
      if (!video.output.empty()) enhance_video(video, enhancer, options);
    } catch (const Failure& failure) {
      say(failure.what());
      ++failures;
    }
  }
  return failures == 0 && !enhancer.lost_a_dump();
}

}  // namespace relume::files
