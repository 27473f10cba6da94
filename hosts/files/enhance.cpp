#include "files/enhance.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "files/console.hpp"
#include "files/interrupt.hpp"
#include "files/sequence.hpp"
#include "files/system.hpp"
#include "files/video/jobs.hpp"

namespace relume::files {
namespace {

void check_streams(const EnhanceOptions& options) {
  const bool from_stdin = std::ranges::count(options.inputs, "-") > 0;
  const bool to_stdout = options.output == "-" || (from_stdin && options.output.empty());
  const bool trims = options.frames || options.from > 0 || options.to;
  if (options.raw_size.area() > 0 &&
      (!from_stdin || !to_stdout || options.inputs.size() > 1 || trims || options.resume)) {
    fail(Fault::invalid_argument,
         "raw frames go from stdin to stdout, all of them: relume enhance - --size WxH");
  }
  if ((from_stdin || to_stdout) && options.inputs.size() > 1)
    fail(Fault::invalid_argument, "- stands for one clip, with no other input");
  if (to_stdout && is_terminal(stdout))
    fail(Fault::invalid_argument, "will not write raw frames to a terminal");
}

}  // namespace

bool enhance(const EnhanceOptions& options) {
  handle_interrupts();
  Enhancer enhancer(options);
  check_streams(options);
  if (options.raw_size.area() > 0) {
    enhance_raw_frames(enhancer, options);
    return !enhancer.lost_a_dump();
  }

  Work work = plan_work(options);
  std::size_t failures = work.problems.size();
  for (const std::string& problem : work.problems) say(problem);
  for (const std::string& note : work.notes) say(note);
  if (work.already_done > 0 && !options.quiet) say(fmt::format("{} already done", work.already_done));

  if (work.makes_a_movie) {
    if (failures == 0) enhance_to_movie(work.tasks, enhancer, options);
    return failures == 0 && !enhancer.lost_a_dump();
  }

  std::vector<Task> videos;
  std::ranges::copy_if(work.tasks, std::back_inserter(videos), &Task::is_video);
  std::erase_if(work.tasks, std::mem_fn(&Task::is_video));
  failures += enhance_pictures(work.tasks, enhancer, options);
  for (const Task& video : videos) {
    try {
      enhance_video(video, enhancer, options);
    } catch (const Failure& failure) {
      if (failure.fault() == Fault::invalid_argument) throw;
      say(failure.what());
      ++failures;
    }
  }
  return failures == 0 && !enhancer.lost_a_dump();
}

}  // namespace relume::files
