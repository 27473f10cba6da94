#pragma once

#include <string>

#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d12 {

// Both are called under the loader's lock for every module of the process.
void hook_dxgi_exports(HMODULE module);
void hook_fsr_exports(HMODULE module);

// From then on the session hears of every submission to the device's queues.
void hook_queues(ID3D12Device* device);

HMODULE own_module();

// The loaded libraries that are an upscaler by their name, for a player who wonders why nothing happens.
std::string upscaler_modules();

// True in the outermost of the nested hooks of one kind: wrappers and loaders pass a call through several.
class Outermost {
 public:
  explicit Outermost(int& depth) : depth_(++depth) {}
  Outermost(const Outermost&) = delete;
  Outermost& operator=(const Outermost&) = delete;
  ~Outermost() { --depth_; }
  explicit operator bool() const { return depth_ == 1; }

 private:
  int& depth_;
};

}  // namespace relume::d3d12
