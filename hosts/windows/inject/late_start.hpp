#pragma once

#include "windows/d3d12/direct3d.hpp"

namespace relume::windows {

// For a proxy that was loaded as a plug-in, when the game may have its factory and its swap chain already. It
// makes some of its own, whose tables they share. In a process without Direct3D it does nothing.
void catch_up_with_game();

// A Direct3D 12 chain does not tell its queue. For one that is older than the hooks, call this at each
// present: it gives the queue that has drawn the frame since the last call, or null if that is not certain.
d3d12::ComPtr<ID3D12CommandQueue> guess_presenting_queue(ID3D12Device* device);
void note_busy_queue(ID3D12CommandQueue* queue);

}  // namespace relume::windows
