#include "vulkan/depth/finder.hpp"

#include <set>
#include <utility>

namespace relume::vulkan {
namespace {

// Games take turns with two or three images, so one frame's choice rules out none.
constexpr int frames_before_giving_up = 8;
constexpr std::size_t most_passes = 4096;  // for a program that draws on and presents nothing

}  // namespace

void DepthFinder::search_for(std::optional<Size> picture) {
  if (!picture && !is_searching()) return;
  const std::scoped_lock lock(mutex_);
  is_searching_ = picture.has_value();
  if (picture == search_.picture) return;
  search_ = {picture.value_or(Size{})};
  frame_.clear();
  frames_searched_ = 0;
  choice_ = {};
  chosen_copy_ = nullptr;
}

std::optional<DepthFinder::Search> DepthFinder::search() const {
  if (!is_searching()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  return search_;
}

// With dynamic resolution or an atlas, the part that is drawn to may fit where the image does not.
bool DepthFinder::is_worth_copying(const DepthImage& image, Size picture) const {
  const int passed_over = image.frames_passed_over;
  return image.is_readable && passed_over < frames_before_giving_up &&
         (passed_over < 0 || hosts::could_cover(image.shape.size, picture));
}

std::shared_ptr<const DepthCopy> DepthFinder::copy_for(const hosts::DepthShape& shape) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(copies_, [](const auto& copy) { return copy.expired(); });
  for (const auto& each : copies_) {
    if (auto copy = each.lock(); copy && copy->shape() == shape) return copy;
  }
  auto copy = std::make_shared<const DepthCopy>(vk, adapter_, shape);
  copies_.emplace_back(copy);
  return copy;
}

void DepthFinder::submitted(VkQueue queue, std::span<const RecordedPass> passes) {
  const std::scoped_lock lock(mutex_);
  if (frame_.size() > most_passes) frame_.clear();
  frame_.insert(frame_.end(), passes.begin(), passes.end());
  if (std::ranges::any_of(passes, [](const RecordedPass& pass) { return pass.copy != nullptr; }))
    copying_queue_ = queue;
}

DepthFinder::Found DepthFinder::end_frame(VkQueue queue, const hosts::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  const std::vector<RecordedPass> frame = std::exchange(frame_, {});
  std::vector<hosts::DepthPass> facts(frame.size());
  std::ranges::transform(frame, facts.begin(), &RecordedPass::facts);
  auto chosen = choice_.choose(facts, search_.picture, settings.depth_buffer);
  // The first frames were recorded before the search began.
  if (++frames_searched_ < 3 && chosen.image == nullptr) return {};
  if (chosen.image == nullptr) return {std::nullopt, std::move(chosen.description)};
  search_.rule = chosen.rule;

  std::set<const DepthImage*> images;
  for (const RecordedPass& pass : frame) {
    if (pass.copy && pass.copy.get() == chosen.copy) chosen_copy_ = pass.copy;
    if (!images.insert(pass.image.get()).second) continue;
    std::atomic<int>& frames = pass.image->frames_passed_over;
    frames = pass.image.get() == chosen.image ? -1 : std::min(frames + 1, frames_before_giving_up);
  }
  if (chosen.copy == nullptr) return {std::nullopt, std::move(chosen.description)};
  if (queue != copying_queue_)
    return {std::nullopt, "the game draws it on another queue than the one that presents"};

  if (!shader_) shader_.emplace(make_depth_shader(vk));
  const bool is_upside_down = settings.depth_upside_down == hosts::Choice::automatic
                                  ? chosen.is_upside_down
                                  : settings.depth_upside_down == hosts::Choice::on;
  return {SceneDepth{chosen_copy_, &*shader_, chosen.area, chosen.direction, is_upside_down},
          std::move(chosen.description)};
}

}  // namespace relume::vulkan
