// Feeds a DepthWatch from the game's calls to one immediate context at a time, and to deferred ones.
#pragma once

#include "windows/d3d11/depth_watch.hpp"

namespace relume::d3d11 {

// When a device is made. A context can have a table of methods to itself, which nothing leads to later.
void follow_deferred_contexts(ID3D11Device* device);

// At each present. The first call hooks the draws, so a game that never wants depth pays nothing for them.
DepthWatch::Found find_depth(const Gpu& gpu, Size picture, const hosts::Settings& settings);
void stop_finding_depth();
// At the end of a present.
void forget_own_draws();

}  // namespace relume::d3d11
