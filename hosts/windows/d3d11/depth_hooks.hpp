// Feeds a DepthWatch from the game's calls to one immediate context at a time.
#pragma once

#include "windows/d3d11/depth_watch.hpp"

namespace relume::d3d11 {

// At each present. The first call makes the hooks, so a game that never wants depth has none.
DepthWatch::Found find_depth(const Gpu& gpu, Size picture, const hosts::Settings& settings);
void stop_finding_depth();
// At the end of a present.
void forget_own_draws();

}  // namespace relume::d3d11
