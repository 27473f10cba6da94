#include "python/frame.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "base/error.hpp"
#include "files/pass_picture.hpp"

namespace relume::python {
namespace {

template <class Value>
using Names = std::map<std::string_view, Value>;

const Names<relume_encoding> encodings{{"display", RELUME_ENCODING_DISPLAY},
                                       {"linear", RELUME_ENCODING_LINEAR},
                                       {"scrgb", RELUME_ENCODING_SCRGB},
                                       {"pq", RELUME_ENCODING_PQ}};
const Names<relume_depth_kind> depth_kinds{{"linear", RELUME_DEPTH_LINEAR},
                                           {"standard", RELUME_DEPTH_STANDARD},
                                           {"inverted", RELUME_DEPTH_INVERTED},
                                           {"detect", RELUME_DEPTH_DETECT}};
const Names<relume_image relume_frame::*> guide_fields{{"depth", &relume_frame::depth},
                                                       {"mask", &relume_frame::mask},
                                                       {"motion", &relume_frame::motion},
                                                       {"normals", &relume_frame::normals}};

template <class Value>
Value look_up(const char* what, const Names<Value>& names, std::string_view name) {
  const auto found = names.find(name);
  if (found != names.end()) return found->second;
  fail(Fault::invalid_argument, "{} takes {}, not {:?}", what, fmt::join(std::views::keys(names), ", "),
       name);
}

template <class ImageOf>
relume_frame describe(const Frame& frame, const ImageOf& image_of) {
  relume_frame job = relume_frame_init();
  for (const auto& [name, array] : frame.guides) job.*guide_fields.at(name) = image_of(array);
  job.encoding = look_up("encoding", encodings, frame.encoding);
  job.depth_kind = look_up("depth_kind", depth_kinds, frame.depth_kind);
  job.exposure = frame.exposure;
  job.field_of_view = frame.field_of_view;
  std::ranges::copy(frame.motion_scale, job.motion_scale);
  if (frame.reset) job.flags |= RELUME_FRAME_RESET;
  // With no history to average it, noise that changed from frame to frame would only flicker.
  if (!frame.history) job.number = 0;
  if (frame.history && !frame.guides.contains("motion"))
    job.flags |= frame.still ? RELUME_FRAME_STILL : RELUME_FRAME_ESTIMATE_MOTION;
  return job;
}

}  // namespace

void Frame::run(api::Pass& pass, const HostArray& result) const {
  relume_frame job = describe(*this, host_image);
  files::Picture picture = picture_of(colour);
  const files::Window canvas = history || guides.contains("depth") || guides.contains("mask")
                                   ? picture.window()
                                   : subject_of(picture, job.encoding != RELUME_ENCODING_DISPLAY);
  if (picture.has_alpha) job.flags |= RELUME_FRAME_PREMULTIPLIED;
  files::PassPicture in_pass(std::move(picture), canvas);
  job.colour = image_of(in_pass.given());
  job.result = in_pass.result_image();
  const relume_status status = pass.run(job).status;
  if (status != RELUME_OK) throw api::Error(status);
  store(in_pass.take_result(), result);
}

bool Frame::record(const api::Device& device, api::Recorder& recorder, const Array& result,
                   std::uintptr_t stream, bool prepare) const {
  std::vector<api::Buffer> buffers;
  const auto image_of = [&](const Array& array) {
    return device_image(array, device, buffers.emplace_back());
  };
  relume_frame job = describe(*this, image_of);
  job.colour = image_of(colour);
  job.result = image_of(result);
  if (job.colour.format == RELUME_FORMAT_RGBA16F || job.colour.format == RELUME_FORMAT_RGBA32F)
    job.flags |= RELUME_FRAME_PREMULTIPLIED;
  if (prepare) recorder.prepare(job);
  const relume_status status =
      relume_recorder_record(recorder.get(), &job, reinterpret_cast<void*>(stream), nullptr);
  if (status == RELUME_ERROR_ARGUMENT && !prepare) return false;
  api::check(status);
  return true;
}

}  // namespace relume::python
