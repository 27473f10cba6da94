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

// The deepest levels have too few tiles for a large chip, so on NVIDIA's several teams share a product's
// inputs.
int input_teams(Family family, const gpu::KernelForm& kernel) {
  if (!is_nvidia_through_vulkan(family)) return 1;
  if (kernel.source == "project") return family == Family::nvidia_plain ? 4 : 2;
  return kernel.source.starts_with("global") || kernel.source == "split_groups" ? 2 : 1;
}

// As the shaders lay it out: a grouped block's buffers, a head's keys and values, or each
// team's sums.
int shared_bytes(Family family, const gpu::KernelForm& kernel) {
  const int code_bytes = family == Family::rdna4 ? 1 : 2;
  if (kernel.source == "grouped") {
    if (is_nvidia_through_vulkan(family)) return gpu::tile_tokens * kernel.channels * code_bytes;
    return 2 * gpu::tile_tokens * kernel.channels * (kernel.channels == 256 ? 1 : code_bytes);
  }
  if (kernel.source == "dense" || kernel.source == "split_attention")
    return kernel.shape.tiles * 2 * gpu::tile_tokens * head_width * code_bytes;
  const int teams = input_teams(family, kernel);
  return teams > 1 ? teams * gpu::tile_tokens * gpu::chunk_channels * 2 : 4;
}

}  // namespace

std::vector<WaveLayer> wave_layers() {
  const std::span<const Shader> shaders = embedded_shaders();
  return {{"rdna4", Tier::e4m3, Family::rdna4, rdna4, shaders},
          {"nvidia", Tier::halves, Family::nvidia_halves, nvidia, shaders},
          {"rdna4_halves", Tier::halves, Family::rdna4_halves, rdna4, shaders},
          {"rdna3", Tier::halves, Family::rdna3, rdna3, shaders},
          {"lavapipe", Tier::halves, Family::plain, lavapipe, shaders},
          {"nvidia_plain", Tier::plain, Family::nvidia_plain, {.lanes = 32}, shaders},
          {"plain", Tier::plain, Family::plain, {}, shaders}};
}

PipelineForm pipeline_form(const WaveLayer& layer, const gpu::KernelForm& kernel, bool is_software) {
  const int words_at_a_time = is_software ? 1 : 8;  // lavapipe would take minutes to compile longer loops
  const int constants[] = {kernel.shape.tiles * kernel.threads_per_tile * input_teams(layer.family, kernel),
                           kernel.shape.teams,
                           kernel.shape.tiles,
                           shared_bytes(layer.family, kernel) / 4,
                           words_at_a_time,
                           kernel.channels,
                           static_cast<int>(kernel.entry),
                           static_cast<int>(kernel.exit),
                           input_teams(layer.family, kernel)};
  return {.shader = layer.shader(kernel.source),
          .constants = {std::begin(constants), std::end(constants)},
          .lanes = static_cast<std::uint32_t>(layer.layout.side == 0 ? 0 : layer.layout.lanes),
          .rounds_as_written = is_nvidia_through_vulkan(layer.family)};
}

}  // namespace relume::vulkan::compute
