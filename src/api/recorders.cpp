// The C API: recorders.
#include "api/boundary.hpp"
#include "jobs/handles.hpp"
#include "jobs/recorder.hpp"

using namespace relume;
using namespace relume::jobs;

relume_status relume_recorder_create(relume_device* device, const relume_model* model,
                                     uint32_t frames_in_flight, relume_recorder** recorder) {
  return make_handle(recorder, [&] {
    return new relume_recorder(required(device, "device").context, required(model, "model").models,
                               frames_in_flight);
  });
}

relume_status relume_recorder_configure(relume_recorder* recorder, const relume_settings* settings) {
  return guarded([&] {
    required(recorder, "recorder").configure(read_struct(settings, relume_settings_init(), "settings"));
  });
}

relume_status relume_recorder_prepare(relume_recorder* recorder, const relume_frame* frame) {
  return guarded(
      [&] { required(recorder, "recorder").prepare(read_struct(frame, relume_frame_init(), "frame")); });
}

relume_status relume_recorder_record(relume_recorder* recorder, const relume_frame* frame, void* commands,
                                     uint64_t* job) {
  if (job != nullptr) *job = 0;
  return guarded([&] {
    const std::uint64_t number =
        required(recorder, "recorder").record(read_struct(frame, relume_frame_init(), "frame"), commands);
    if (job != nullptr) *job = number;
  });
}

relume_status relume_recorder_retire(const relume_recorder* recorder, uint64_t job, relume_report* report) {
  return guarded([&] {
    Outcome outcome = required(recorder, "recorder").retire(job);
    if (report != nullptr) write_struct(report, outcome.report, "report");
    return std::move(outcome.status);
  });
}

void relume_recorder_release(relume_recorder* recorder) { release(recorder); }
