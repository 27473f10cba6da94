#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/size.hpp"

namespace relume {

// What surrounds a model's network. As it stands here, it is DLSS-NR's and that of format version 1.
struct Form {
  // What fills the sixteen lanes. Each has the head of the same number.
  enum class Lanes { colour, neighbours, surroundings };
  static constexpr std::array<std::string_view, 3> lanes_names{"colour", "neighbours", "surroundings"};
  static constexpr std::array<std::string_view, 3> head_names{"residual", "filter", "gain"};

  // The settings that reach the network only through its lanes, so that a model may have learned to ignore
  // them.
  static constexpr std::array<std::string_view, 5> all_controls{"tone", "structure", "skin", "auto-mask",
                                                                "tone-channels"};

  int version = 1;  // from 2 on, the noise is the same in every frame
  Lanes lanes = Lanes::colour;
  std::vector<std::string> controls{all_controls.begin(), all_controls.end()};
  Size size;  // whose area the network runs at; empty if it follows the frame

  [[nodiscard]] bool needs_depth() const { return lanes == Lanes::surroundings; }
  friend bool operator==(const Form&, const Form&) = default;
};

}  // namespace relume
