// The tracks of deferred contexts and of their command lists. Each rides on its object, and ends with it.
#pragma once

#include "windows/d3d11/depth_track.hpp"

namespace relume::d3d11 {

// On the thread that is using the context. Null for an immediate one.
DepthTrack* deferred_track_of(ID3D11DeviceContext* context);

// What the context has drawn goes to the list that it has made, if it has made one.
void finish_track(ID3D11DeviceContext* context, ID3D11CommandList* list, bool keeps_bindings);

// Null if no depth was seen as the list was recorded.
const DepthTrack* track_of(ID3D11CommandList* list);

}  // namespace relume::d3d11
