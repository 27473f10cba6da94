// The C API: passes and dumps.
#include "api/boundary.hpp"
#include "jobs/dump.hpp"
#include "jobs/handles.hpp"
#include "jobs/job_queue.hpp"

using namespace relume;
using namespace relume::jobs;

static_assert(static_cast<int>(frame::Format::r32f) == RELUME_FORMAT_R32F);
static_assert(static_cast<int>(frame::Curve::shoulder_max) == RELUME_CURVE_SHOULDER_MAX);
static_assert(static_cast<int>(frame::DepthKind::linear) == RELUME_DEPTH_LINEAR);

namespace {

relume_frame read_frame(const relume_frame* frame) {
  return read_struct(frame, relume_frame_init(), "frame");
}

Status hand_over(Outcome outcome, relume_report* report) {
  if (report != nullptr) write_struct(report, outcome.report, "report");
  return std::move(outcome.status);
}

}  // namespace

size_t relume_format_bytes(relume_format format) {
  return format > 0 && format <= RELUME_FORMAT_R32F ? frame::bytes_of(static_cast<frame::Format>(format)) : 0;
}

relume_status relume_pass_create(relume_device* device, const relume_model* model,
                                 const relume_pass_options* options, relume_pass** pass) {
  return make_handle(pass, [&] {
    const relume_pass_options defaults = relume_pass_options_init();
    return new relume_pass(required(device, "device").context, required(model, "model").models,
                           options == nullptr ? defaults : read_struct(options, defaults, "options"));
  });
}

relume_status relume_pass_configure(relume_pass* pass, const relume_settings* settings) {
  return guarded(
      [&] { required(pass, "pass").configure(read_struct(settings, relume_settings_init(), "settings")); });
}

relume_status relume_pass_prepare(relume_pass* pass, const relume_frame* frame) {
  return guarded([&] { return required(pass, "pass").prepare(read_frame(frame)); });
}

relume_status relume_pass_submit(relume_pass* pass, const relume_frame* frame, uint64_t* job) {
  std::uint64_t number = 0;
  const relume_status status =
      guarded([&] { return required(pass, "pass").submit(read_frame(frame), number); });
  if (job != nullptr) *job = number;
  return status;
}

relume_status relume_pass_flush(relume_pass* pass, uint64_t job) {
  return guarded([&] { return required(pass, "pass").flush(job); });
}

relume_status relume_pass_wait(relume_pass* pass, uint64_t job, relume_report* report) {
  return guarded([&] { return hand_over(required(pass, "pass").wait(job), report); });
}

relume_status relume_pass_poll(relume_pass* pass, uint64_t job, relume_report* report) {
  return guarded([&] { return hand_over(required(pass, "pass").poll(job), report); });
}

relume_status relume_pass_run(relume_pass* pass, const relume_frame* frame, relume_report* report) {
  return guarded([&] {
    hand_over({}, report);  // a bad report is refused before the frame is touched
    std::uint64_t job = 0;
    const Status submitted = required(pass, "pass").submit(read_frame(frame), job);
    return submitted.code == RELUME_OK ? hand_over(pass->wait(job), report) : submitted;
  });
}

relume_status relume_pass_statistics(const relume_pass* pass, relume_statistics* statistics) {
  return guarded([&] { write_struct(statistics, required(pass, "pass").statistics(), "statistics"); });
}

void relume_pass_release(relume_pass* pass) { release(pass); }

relume_status relume_pass_dump(relume_pass* pass, const char* folder, uint32_t frames) {
  return guarded([&] { required(pass, "pass").dump(path_from(folder), frames); });
}

relume_status relume_dump_load(const char* path, relume_dump** dump) {
  return make_handle(dump, [&] { return new relume_dump(path_from(path)); });
}

relume_status relume_dump_describe(const relume_dump* dump, relume_frame* frame, relume_settings* settings) {
  return guarded([&] {
    write_struct(frame, required(dump, "dump").frame, "frame");
    write_struct(settings, dump->settings, "settings");
  });
}

void relume_dump_release(relume_dump* dump) { delete dump; }
