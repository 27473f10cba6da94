// What the proxy records into a command list. Every step leaves the game's textures in their declared states.
#pragma once

#include <atomic>

#include "windows/d3d12/shaders.hpp"
#include "windows/d3d12/storage.hpp"

namespace relume::d3d12 {

// One slot's words in the CPU's memory, as shaders/flags.hlsl numbers them. All but `polls` hold a token,
// which is a frame's number, from 1.
struct alignas(256) FlagWords {
  std::atomic<std::uint32_t> captured;
  std::atomic<std::uint32_t> polls;
  std::atomic<std::uint32_t> applied;
  // The CPU's: the wait is over, and the frame stays untouched.
  alignas(64) std::atomic<std::uint32_t> refused;
};

// A spinning shader cannot be pre-empted, and a long one has reset GPUs. So a wait is many short ones, and
// predication skips those that are left once the answer has come.
struct Wait {
  int slices = 0;
  std::uint32_t polls_per_slice = 0;
};

// The slot that holds a residual, and the size of the frame that it was made for.
struct Residual {
  int slot = 0;
  Size size;
};

class Recorder {
 public:
  static constexpr std::size_t most_frames = 16;  // in flight

  Recorder(ID3D12Device* device, const Shaders& shaders);

  [[nodiscard]] FlagWords& words(int slot) const { return words_[slot]; }

  // The steps of a frame, in order. Without a slot, only what apply() needs is staged.
  void stage(CommandList* list, const Storage& storage, const Scene& scene, std::optional<int> slot);
  void announce(CommandList* list, const Slots& slots, int slot, std::uint32_t token) const;
  void await(CommandList* list, const Slots& slots, int slot, std::uint32_t token, Wait wait) const;
  void trust(CommandList* list, const Slots& slots) const;  // instead of await, for a finished residual
  void apply(CommandList* list, const Storage& storage, const Scene& scene, Residual residual,
             const hosts::Settings& settings) const;

 private:
  enum class Step : std::uint32_t { announce, wait, judge, trust };

  void make_views(const Scene& scene);
  template <class Steps>
  void with_flags(CommandList* list, const Slots& slots, int slot, Steps steps) const;
  static void take_step(CommandList* list, Step step, std::uint32_t token, std::uint32_t most_polls = 0);

  ID3D12Device* device_;
  const Shaders& shaders_;
  ComPtr<ID3D12Resource> state_;
  ComPtr<ID3D12Resource> host_words_;
  FlagWords* words_;
  ComPtr<ID3D12DescriptorHeap> heap_;  // a table of views for each frame in flight
  std::size_t tables_made_ = 0;
  D3D12_GPU_DESCRIPTOR_HANDLE table_{};
};

}  // namespace relume::d3d12
