#include "vapoursynth/clip_pass.hpp"

#include <VSConstants4.h>

#include <utility>

#include "base/error.hpp"

namespace relume::vapoursynth {
namespace {

// Floats too are coded unless the frame says otherwise, as is usual in VapourSynth.
relume_encoding encoding_of(std::int64_t transfer) {
  if (transfer == VSC_TRANSFER_LINEAR) return RELUME_ENCODING_LINEAR;
  return transfer == VSC_TRANSFER_ST2084 ? RELUME_ENCODING_PQ : RELUME_ENCODING_DISPLAY;
}

}  // namespace

Frame ClipPass::enhance(int number, const Sources& sources, VSCore* core) {
  const VSFrame* const source = sources.colour.get();
  const auto property = [&](const char* name) {
    int is_missing = 0;  // it then reads as 0
    return vs_.mapGetInt(vs_.getFramePropertiesRO(source), name, 0, &is_missing);
  };
  if (property("_FieldBased") != VSC_FIELD_PROGRESSIVE) {
    fail(Fault::unsupported,
         "frame {} is marked as interlaced; deinterlace it, or if it is not, call "
         "std.SetFieldBased(clip, 0)",
         number);
  }

  relume_frame job = like_;
  job.colour = job.result = colour_.take(vs_, source, 3);
  job.encoding = encoding_of(property("_Transfer"));
  if (sources.depth) job.depth = depth_.take(vs_, sources.depth.get(), 1);
  if (sources.motion) job.motion = motion_.take(vs_, sources.motion.get(), 2);
  if (has_history_ && !sources.motion) job.flags |= RELUME_FRAME_ESTIMATE_MOTION;
  job.number = has_history_ ? number : 0;  // without history, changing noise would only flicker
  if (std::exchange(next_, -1) != number || scene_has_ended_ || property("_SceneChangePrev") != 0)
    job.flags |= RELUME_FRAME_RESET;

  const relume_status status = pass_.run(job).status;
  if (status != RELUME_OK) throw api::Error(status);
  next_ = number + 1;
  scene_has_ended_ = property("_SceneChangeNext") != 0;

  VSFrame* const result = vs_.newVideoFrame(vs_.getVideoFrameFormat(source), vs_.getFrameWidth(source, 0),
                                            vs_.getFrameHeight(source, 0), source, core);
  colour_.store(vs_, result);
  return {result, {&vs_}};
}

}  // namespace relume::vapoursynth
