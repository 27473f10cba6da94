// A scene for the tests of depth: a floor that runs into the distance, a wall, and boxes that stand before
// it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace relume::test {

struct Card {
  float left, top, right, bottom;  // as shares of the picture
  float colour[4];
  float top_nearness, bottom_nearness;  // the near plane's distance over the card's
};

inline constexpr std::array<Card, 6> scene_cards{
    {{0, 0.5F, 1, 1, {0.6F, 0.55F, 0.5F, 1}, 0.1F, 0.6F},
     {0, 0.125F, 1, 0.5F, {0.7F, 0.3F, 0.2F, 1}, 0.1F, 0.1F},
     {0.125F, 0.25F, 0.25F, 0.625F, {0.2F, 0.6F, 0.3F, 1}, 0.225F, 0.225F},
     {0.375F, 0.375F, 0.5F, 0.75F, {0.8F, 0.8F, 0.8F, 1}, 0.35F, 0.35F},
     {0.625F, 0.25F, 0.75F, 0.5625F, {0.3F, 0.3F, 0.8F, 1}, 0.1625F, 0.1625F},
     {0.75F, 0.5F, 0.875F, 0.6875F, {0.8F, 0.7F, 0.2F, 1}, 0.2875F, 0.2875F}}};

inline constexpr Card hud_card{0.0625F, 0.875F, 0.25F, 0.9375F, {1, 1, 1, 1}, 0.9F, 0.9F};

inline float nearness_of_cards(float across, float down) {
  float nearest = 0;
  for (const Card& card : scene_cards) {
    if (across < card.left || across > card.right || down < card.top || down > card.bottom) continue;
    nearest = std::max(nearest, std::lerp(card.top_nearness, card.bottom_nearness,
                                          (down - card.top) / (card.bottom - card.top)));
  }
  return nearest;
}

}  // namespace relume::test
