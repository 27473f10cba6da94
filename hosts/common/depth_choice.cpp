#include "common/depth_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace relume::hosts {
namespace {

constexpr int frames_before_a_change = 15;
constexpr std::size_t most_copies = 4;  // a frame; a few more if they are alike, since the work varies

}  // namespace

// What is drawn to one image between two clears.
struct DepthChoice::Candidate {
  std::vector<const DepthPass*> passes;
  std::uint64_t work = 0;
  Size area;
  double score = 0;

  [[nodiscard]] const DepthPass& first() const { return *passes.front(); }
  [[nodiscard]] const DepthPass& heaviest() const {
    return **std::ranges::max_element(passes, {}, &DepthPass::work);
  }

  // A shadow map has no colour, and a reflection is mostly smaller than the picture.
  void judge(Size picture) {
    area = could_cover(heaviest().viewport, picture) ? heaviest().viewport : first().shape.size;
    const bool has_colour = std::ranges::any_of(passes, &DepthPass::has_colour);
    score = static_cast<double>(work) * (has_colour ? 16 : 1) * (area == picture ? 2 : 1);
  }

  static std::vector<Candidate> in(std::span<const DepthPass> passes, Size picture) {
    std::vector<Candidate> all;
    std::map<const void*, std::size_t> latest;
    for (const DepthPass& pass : passes) {
      if (pass.starts_anew || !latest.contains(pass.image)) {
        latest[pass.image] = all.size();
        all.emplace_back();
      }
      all[latest[pass.image]].passes.push_back(&pass);
      all[latest[pass.image]].work += pass.work;
    }
    for (Candidate& candidate : all) candidate.judge(picture);
    std::erase_if(all,
                  [&](const Candidate& each) { return each.work == 0 || !could_cover(each.area, picture); });
    return all;
  }

  // The rule must pass this one's heaviest passes, and none that would overwrite them.
  [[nodiscard]] CopyRule rule(const std::vector<Candidate>& all) const {
    std::uint64_t later = 0;
    for (const Candidate& other : all) {
      if (&other > this && other.first().image == first().image) later = std::max(later, other.work);
    }
    std::vector<std::uint64_t> works;
    for (const DepthPass* pass : passes) {
      if (pass->writes) works.push_back(pass->work);
    }
    std::ranges::sort(works, std::greater());
    const std::uint64_t least = std::min(2 * later, work * 3 / 4);
    return {works.size() > most_copies ? works[most_copies - 1] * 7 / 8 : 1, least,
            std::max(least, work / 8)};
  }

  [[nodiscard]] const void* surviving_copy(std::span<const DepthPass> frame) const {
    const void* copy = nullptr;
    for (const DepthPass& pass : frame) {
      if (pass.copy == nullptr) continue;
      if (std::ranges::count(passes, &pass) > 0) {
        copy = pass.copy;
      } else if (pass.copy == copy) {
        copy = nullptr;
      }
    }
    return copy;
  }

  // Some games clear at the end of a frame, for the next.
  [[nodiscard]] relume_depth_kind direction(std::span<const DepthPass> frame) const {
    relume_depth_kind found = first().direction;
    for (const DepthPass& pass : frame) {
      if (!first().starts_anew && pass.image == first().image && pass.starts_anew) found = pass.direction;
    }
    return found;
  }
};

bool could_cover(Size depth, Size picture) {
  const double across = static_cast<double>(depth.width) / picture.width;
  const double down = static_cast<double>(depth.height) / picture.height;
  return across >= 0.25 && across <= 4 && std::abs(down / across - 1) < 0.06;
}

// Of two with like work the later wins: a mirror shows the same things as the scene, and is drawn before it.
const DepthChoice::Candidate* DepthChoice::best_of(const std::vector<Candidate>& candidates,
                                                   bool same_shape) const {
  const auto score = [&](const Candidate& each) {
    return each.score * (each.first().image == image_ ? 1.25 : 1);
  };
  const Candidate* best = nullptr;
  double highest = 0;
  for (const Candidate& candidate : candidates) {
    if (same_shape && candidate.first().shape != shape_) continue;
    highest = std::max(highest, score(candidate));
    if (1.5 * score(candidate) >= highest) best = &candidate;
  }
  return best;
}

const DepthChoice::Candidate* DepthChoice::steady_choice(const std::vector<Candidate>& candidates) {
  const Candidate* best = best_of(candidates, false);
  const Candidate* held = best_of(candidates, true);
  if (held != nullptr && held != best && ++frames_outdone_ < frames_before_a_change) return held;
  frames_outdone_ = 0;
  return best;
}

DepthChoice::Outcome DepthChoice::choose(std::span<const DepthPass> passes, Size picture,
                                         int players_choice) {
  const std::vector<Candidate> candidates = Candidate::in(passes, picture);
  if (candidates.empty()) return {.description = "the game draws none that fits the picture"};
  if (players_choice > std::ssize(candidates))
    return {.description =
                fmt::format("DepthBuffer is {}, but the game draws {}", players_choice, candidates.size())};
  const Candidate& chosen = players_choice > 0 ? candidates[players_choice - 1] : *steady_choice(candidates);
  image_ = chosen.first().image;
  shape_ = chosen.first().shape;

  Outcome outcome{image_,
                  chosen.surviving_copy(passes),
                  chosen.area,
                  chosen.direction(passes),
                  chosen.heaviest().is_upside_down,
                  chosen.rule(candidates)};
  outcome.description = fmt::format(
      "{} of {}, {}x{}{}{}{}{}", &chosen - candidates.data() + 1, candidates.size(), chosen.area.width,
      chosen.area.height, shape_->samples > 1 ? ", multisampled" : "",
      outcome.direction == RELUME_DEPTH_INVERTED ? ", reversed" : "",
      outcome.is_upside_down ? ", upside down" : "", outcome.copy == nullptr ? "; no copy of it" : "");
  return outcome;
}

}  // namespace relume::hosts
