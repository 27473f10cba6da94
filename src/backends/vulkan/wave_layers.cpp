#include "backends/vulkan/wave_layers.hpp"

namespace relume::vulkan::compute {
namespace {

using gpu::Family;

constexpr LaneLayout nvidia{.side = 16,
                            .lanes = 32,
                            .sums =
                                [](int lane, int index) {
                                  return Element{lane / 4 + index / 4 * 8,
                                                 lane % 4 * 2 + index % 2 + index / 2 % 2 * 8};
                                },
                            .row_of_a = [](int lane, int index) { return lane / 4 + index / 4 * 8; },
                            .column_of_b = [](int lane, int index) { return lane / 4 + index / 4 * 8; },
                            .run = [](int lane, int index) { return lane % 4 * 4 + index % 4; }};

constexpr auto by_lane = [](int lane, int /*index*/) { return lane % 16; };
constexpr auto by_element = [](int /*lane*/, int index) { return index; };

constexpr LaneLayout rdna3{
    .side = 16,
    .lanes = 32,
    .has_wide_sums = true,
    .operand_elements = 16,
    .sums = [](int lane, int index) { return Element{2 * index + lane / 16, lane % 16}; },
    .row_of_a = by_lane,
    .column_of_b = by_lane,
    .run = by_element};

constexpr LaneLayout rdna4{
    .side = 16,
    .lanes = 32,
    .has_wide_sums = true,
    .sums = [](int lane, int index) { return Element{lane / 16 * 8 + index, lane % 16}; },
    .row_of_a = by_lane,
    .column_of_b = by_lane,
    .run = [](int lane, int index) { return lane / 16 * 8 + index; }};

constexpr LaneLayout lavapipe{.side = 8,
                              .lanes = 8,
                              .sums = [](int lane, int index) { return Element{index, lane}; },
                              .row_of_a = by_element,
                              .column_of_b = by_element,
                              .run = by_lane};

// As the shaders lay it out: a head's keys and values for each tile, or a grouped block's two buffers.
int shared_bytes(const gpu::KernelForm& kernel, int code_bytes) {
  if (kernel.source == "grouped")
    return 2 * gpu::tile_tokens * kernel.channels * (kernel.channels == 256 ? 1 : code_bytes);
  const bool attends = kernel.source == "dense" || kernel.source == "split_attention";
  return attends ? kernel.shape.tiles * 2 * gpu::tile_tokens * head_width * code_bytes : 4;
}

}  // namespace

std::vector<WaveLayer> wave_layers() {
  const std::span<const Shader> shaders = embedded_shaders();
  return {{"rdna4", Tier::e4m3, Family::rdna4, rdna4, shaders},
          {"nvidia", Tier::halves, Family::ampere, nvidia, shaders},
          {"rdna4_halves", Tier::halves, Family::rdna4_halves, rdna4, shaders},
          {"rdna3", Tier::halves, Family::rdna3, rdna3, shaders},
          {"lavapipe", Tier::halves, Family::plain, lavapipe, shaders},
          {"plain", Tier::plain, Family::plain, {}, shaders}};
}

PipelineForm pipeline_form(const WaveLayer& layer, const gpu::KernelForm& kernel, bool is_software) {
  const int words_at_a_time = is_software ? 1 : 8;  // lavapipe would take minutes to compile longer loops
  const int constants[] = {kernel.shape.tiles * kernel.threads_per_tile,
                           kernel.shape.teams,
                           kernel.shape.tiles,
                           shared_bytes(kernel, layer.family == Family::rdna4 ? 1 : 2) / 4,
                           words_at_a_time,
                           kernel.channels,
                           static_cast<int>(kernel.entry),
                           static_cast<int>(kernel.exit)};
  return {layer.shader(kernel.source),
          {std::begin(constants), std::end(constants)},
          static_cast<std::uint32_t>(layer.layout.lanes)};
}

}  // namespace relume::vulkan::compute
