#include "jobs/recorder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "pass/settings.hpp"

namespace relume::jobs {
namespace {

std::unique_ptr<CallersCommands> lists_of(Device& device) {
  auto lists = device.make_callers_commands();
  if (!lists) fail(Fault::unsupported, "{} has no commands to record into; use a pass", device.info().id);
  return lists;
}

int checked_count(std::uint32_t frames_in_flight) {
  pass::check_range("frames_in_flight", frames_in_flight, 1, 16);
  return static_cast<int>(frames_in_flight);
}

}  // namespace

Recorder::Recorder(std::shared_ptr<Context> its_context, const pass::Models& models,
                   std::uint32_t frames_in_flight)
    : context(std::move(its_context)),
      lists_(lists_of(context->device())),
      frames_(context->device(), models, std::bind_front(&Context::weights_of, context.get()),
              checked_count(frames_in_flight)),
      marks_(context->device().allocate(sizeof(Marks))) {
  while (stamps_.size() < frames_in_flight) stamps_.emplace_back(context->device());
  context->transfer([&](Queue& queue) {
    pass::load_stages(queue);
    frames_.record_start(queue);
    queue.fill(marks(), 0, sizeof(Marks));
    for (auto& stamp : stamps_) stamp.record(queue, &marks()->stamp);
    queue.fill(marks()->missed, 1, sizeof(Marks::missed));
  });
}

void Recorder::configure(const relume_settings& settings) { settings_ = pass::checked(settings); }

Frame Recorder::frame_of(const relume_frame& given) const {
  const Job job = make_job(*context, given, settings_);
  if (std::ranges::any_of(job.attachments, &Attachment::host))
    fail(Fault::invalid_argument, "a recorded frame's images must be on the device, not in host memory");
  if (job.wait.semaphore || job.wait.flag || job.signal.semaphore || job.signal.flag)
    fail(Fault::invalid_argument, "a recorded frame has no wait or signal: its commands give the order");
  return job.frame;
}

void Recorder::prepare(const relume_frame& given) { frames_.prepare(frame_of(given)); }

std::uint64_t Recorder::record(const relume_frame& given, void* list, const Extra& before,
                               const Extra& after) {
  Frame frame = frame_of(given);
  frames_.check_prepared(frame);
  frame.job = frames_.recorded() + 1;
  frame.receipt = &marks()->stamp;
  frame.stamp = static_cast<std::uint32_t>(frame.job);
  frame.follows_gap = &marks()->missed[frame.job % missed_words];
  if (settings_.history == 0) frame.given.flags |= RELUME_FRAME_RESET;

  Commands& commands = lists_->begin(list);
  const auto end = [](CallersCommands* lists) { lists->end(); };
  const std::unique_ptr<CallersCommands, decltype(end)> ending(lists_.get());
  if (before) before(commands);
  frames_.record(commands, frame);
  if (after) after(commands);
  commands.fill(marks()->missed, 1, sizeof(Marks::missed));
  commands.fill(&marks()->missed[(frame.job + 1) % missed_words], 0, sizeof(std::uint32_t));
  stamps_[frame.job % stamps_.size()].record(commands, &marks()->stamp);
  return frame.job;
}

Outcome Recorder::retire(std::uint64_t job) const {
  frames_.check_in_flight(job);
  const volatile std::uint32_t& stamp = stamps_[job % stamps_.size()].value();
  if (stamp != static_cast<std::uint32_t>(job))
    return {{RELUME_PENDING, "the frame's commands have not run"}};
  Outcome outcome;
  outcome.report = frames_.retire(job);
  outcome.report.flags |= RELUME_REPORT_ZERO_COPY;
  return outcome;
}

}  // namespace relume::jobs
