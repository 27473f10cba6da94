// What the proxy records into a command list. Every step leaves the game's textures in their declared states.
#pragma once

#include <atomic>

#include "windows/d3d12/shaders.hpp"
#include "windows/d3d12/storage.hpp"

namespace relume::d3d12 {

// One slot's words in the CPU's memory, as shaders/flags.hlsl numbers them. All but `polls` hold a token.
struct FlagWords {
  std::atomic<std::uint32_t> captured;
  std::atomic<std::uint32_t> polls;
  std::atomic<std::uint32_t> applied;
  alignas(
      64) std::atomic<std::uint32_t> refused;  // the CPU's: the wait is over, and the frame stays untouched
  alignas(128) std::byte padding[128];
};

// A frame's claim on a slot. Tokens count from 1.
struct Turn {
  int slot = 0;
  std::uint32_t token = 0;
};

// A spinning shader cannot be pre-empted, and a long one has reset GPUs. So a wait is many short ones, and
// predication skips those that are left once the answer has come.
struct Wait {
  int slices = 0;
  std::uint32_t polls_per_slice = 0;
};

class Recorder {
 public:
  explicit Recorder(ID3D12Device* device);

  [[nodiscard]] FlagWords& words(int slot) const { return words_[slot]; }

  // The steps of a frame, in order.
  static void keep_colour(CommandList* list, const Storage& storage, const SlotLayout& layout,
                          const Texture& colour);
  void stage(CommandList* list, const Storage& storage, const SlotLayout& layout, const Scene& scene,
             int slot);
  void announce(CommandList* list, const Storage& storage, Turn turn) const;
  void await(CommandList* list, const Storage& storage, Turn turn, Wait wait) const;
  void trust(CommandList* list, const Storage& storage) const;  // instead of await, for a finished residual
  void apply(CommandList* list, const Storage& storage, const SlotLayout& layout, const Scene& scene,
             int slot) const;
  static void restore_colour(CommandList* list, const Storage& storage, const SlotLayout& layout,
                             const Texture& colour);

 private:
  enum class Step : std::uint32_t { announce, wait, judge, trust };

  template <class Steps>
  void with_flags(CommandList* list, const Storage& storage, int slot, Steps steps) const;
  static void take_step(CommandList* list, Step step, std::uint32_t token, std::uint32_t most_polls = 0);

  Shaders shaders_;
  ComPtr<ID3D12Resource> state_;
  ComPtr<ID3D12Resource> host_words_;
  FlagWords* words_;
};

}  // namespace relume::d3d12
