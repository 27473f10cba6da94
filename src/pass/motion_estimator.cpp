#include "pass/motion_estimator.hpp"

#include <algorithm>

#include "frame/resample.hpp"
#include "pass/frame.hpp"

namespace relume::pass {
namespace {

constexpr int longest_top_side = 32;         // there the search reaches a tenth of the picture
constexpr std::size_t least_levels = 2;      // the forward search stops one short of the finest
constexpr int longest_searched_side = 1280;  // a larger picture is searched at half its size
constexpr int longest_judged_side = 256;     // grain and aliasing are gone by then, but not the scene

int longer_side(Size size) { return std::max(size.width, size.height); }

std::size_t finest_searched(Size picture) { return longer_side(picture) > longest_searched_side ? 1 : 0; }

}  // namespace

template <class Value>
frame::Map<Value> MotionEstimator::allocate(Device& device, Size size) {
  Reservation& memory = memory_.emplace_back();
  memory.reserve(device, size.area() * sizeof(Value));
  return {memory.as<Value>(), size};
}

MotionEstimator::MotionEstimator(Device& device, Size picture, bool resamples)
    : motion_(allocate<std::uint32_t>(device, picture)) {
  if (resamples) resampled_ = allocate<frame::Half4>(device, picture);
  const std::size_t finest = finest_searched(picture);
  for (Size size = picture;; size = {divide_up(size.width, 2), divide_up(size.height, 2)}) {
    const Size cells = frame::cells_over(size);
    Level level{{allocate<float>(device, size)}, {allocate<float>(device, size)}};
    if (levels_.size() >= finest) level.backward = {allocate<frame::Match>(device, cells)};
    if (levels_.size() > finest) level.forward = {allocate<frame::Match>(device, cells)};
    levels_.push_back(level);
    if (levels_.size() >= least_levels && longer_side(size) <= longest_top_side) break;
  }
  const auto trials_for = [&](const frame::Matches& matches) {
    return allocate<frame::Trial>(device, {matches.size.width, matches.size.height * frame::Search::guesses});
  };
  backward_trials_ = trials_for(levels_[finest].backward);
  forward_trials_ = trials_for(levels_[finest + 1].forward);
}

void MotionEstimator::advance() {
  for (Level& level : levels_) std::swap(level.current, level.previous);
}

void MotionEstimator::record_pyramid(Commands& commands, const frame::Source& source,
                                     const frame::Readings* readings) {
  if (resampled_) {
    commands.run(frame::ShrinkStage{source, ratio(source.image.size, motion_.size), readings, resampled_},
                 motion_.size);
  }
  commands.run(frame::BrightnessStage{source, resampled_, readings, levels_[0].current}, motion_.size);
  for (std::size_t index = 1; index < levels_.size(); ++index) {
    const frame::Brightness& coarse = levels_[index].current;
    commands.run(frame::HalveStage{levels_[index - 1].current, coarse}, coarse.size);
  }
}

void MotionEstimator::record_search(Commands& commands, frame::Survey survey, frame::Readings* readings) {
  Level coarser{};
  for (auto level = levels_.rbegin(); level != levels_.rend() && level->backward; coarser = *level++) {
    const frame::Searches searches{
        {level->current, level->previous, coarser.backward, level->backward, backward_trials_},
        {level->previous, level->current, coarser.forward, level->forward, forward_trials_}};
    const Size cells = searches.cells();
    commands.run(frame::GuessStage{searches}, {cells.width, cells.height * frame::Search::guesses});
    commands.run(frame::MatchStage{searches}, cells);
  }

  const Level& judged = *std::ranges::find_if(levels_, [](const Level& level) {
    return level.forward && longer_side(level.current.size) <= longest_judged_side;
  });
  commands.run(frame::CountMatchesStage{judged.backward, judged.forward, survey}, frame::Survey::threads);
  commands.run(frame::SumRowsStage{survey}, {frame::Survey::rows, 1});
  commands.run(frame::JudgeCutStage{survey, readings}, {1, 1});

  const std::size_t finest = finest_searched(motion_.size);
  commands.run(
      frame::MotionStage{levels_[0].current, levels_[0].previous, levels_[finest].backward,
                         levels_[finest + 1].forward, static_cast<float>(1 << finest), readings, motion_},
      motion_.size);
}

frame::Image MotionEstimator::motion() const {
  return packed_image(frame::Format::rg16f, motion_.size, motion_.values);
}

}  // namespace relume::pass
