#include "vapoursynth/filter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace relume::vapoursynth {

void Filter::publish(std::unique_ptr<Filter> filter, VSMap* out, VSCore* core) {
  const Clips& clips = filter->clips_;
  std::vector<VSFilterDependency> sources;
  for (VSNode* node : {clips.colour.get(), clips.depth.get(), clips.motion.get()}) {
    if (node != nullptr) sources.push_back({node, rpGeneral});
  }
  const auto get = [](int number, int reason, void* self, void** state, VSFrameContext* context,
                      VSCore* its_core, const VSAPI*) {
    auto first_requested = reinterpret_cast<std::intptr_t>(*state);
    const VSFrame* frame =
        static_cast<Filter*>(self)->answer(number, reason, first_requested, context, its_core);
    *state = reinterpret_cast<void*>(first_requested);
    return frame;
  };
  const auto end = [](void* self, VSCore*, const VSAPI*) { delete static_cast<Filter*>(self); };
  const VSAPI& vs = filter->vs_;
  // In this mode, only one thread at a time is told that its frames are ready.
  vs.createVideoFilter(out, "Enhance", vs.getVideoInfo(clips.colour.get()), get, end, fmParallelRequests,
                       sources.data(), static_cast<int>(sources.size()), filter.release(), core);
}

const VSFrame* Filter::answer(int number, int reason, std::intptr_t& first_requested, VSFrameContext* context,
                              VSCore* core) noexcept {
  if (reason == arInitial) {
    ++open_requests_;
    first_requested = number;
    request(number, number + 1, context);
    return nullptr;
  }
  Frame result;
  try {
    if (reason == arAllFramesReady) result = finish(number, first_requested, context, core);
    if (reason == arAllFramesReady && !result) return nullptr;
  } catch (const std::exception& error) {
    vs_.setFilterError(fmt::format("relume: {}", error.what()).c_str(), context);
  }
  --open_requests_;
  return result.release();
}

void Filter::request(int first, int end, VSFrameContext* context) const {
  for (int number = first; number < end; ++number) {
    for (VSNode* node : {clips_.colour.get(), clips_.depth.get(), clips_.motion.get()}) {
      if (node != nullptr) vs_.requestFrameFilter(number, node, context);
    }
  }
}

// Null if it has asked for more frames, and must be called again.
Frame Filter::finish(int number, std::intptr_t& first_requested, VSFrameContext* context, VSCore* core) {
  if (auto kept = early_.extract(number)) return std::move(kept.mapped());

  const int reach = warmup_ + threads_ + open_requests_, next = pass_.next();
  const bool goes_on = next >= 0 && next <= number && number - next <= reach;
  const int first = !pass_.has_history() ? number : goes_on ? next : std::max(number - warmup_, 0);
  if (first < first_requested) {
    request(first, static_cast<int>(first_requested), context);
    first_requested = first;
    return {};
  }

  std::erase_if(early_, [&](const auto& kept) { return std::abs(kept.first - number) > 2 * reach; });
  for (int at = first;; ++at) {
    const auto frame_of = [&](const Node& node) {
      return Frame(node ? vs_.getFrameFilter(at, node.get(), context) : nullptr, {&vs_});
    };
    Frame result =
        pass_.enhance(at, {frame_of(clips_.colour), frame_of(clips_.depth), frame_of(clips_.motion)}, core);
    if (at == number) return result;
    if (goes_on || first == 0) early_[at] = std::move(result);
  }
}

}  // namespace relume::vapoursynth
