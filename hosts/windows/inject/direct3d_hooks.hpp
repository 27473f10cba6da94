#pragma once

#include <d3d12.h>
#include <dxgi1_2.h>
#include <wrl/client.h>

namespace relume::windows {

// Called under the loader's lock for every module of the process.
void hook_direct3d_exports(HMODULE module);

// From then on the transport hears of every submission to the device's queues.
void hook_queues(ID3D12Device* device);

// All factories share one table. Returns one of them, or null.
Microsoft::WRL::ComPtr<IDXGIFactory2> hook_factories();

}  // namespace relume::windows
