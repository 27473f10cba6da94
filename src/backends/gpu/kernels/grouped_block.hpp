#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A block of 64 to 256 channels. Each team computes a slice of every layer in its registers, and the teams of
// a window hand each other their slices through two buffers in shared memory.
namespace relume::gpu {

template <int Channels>
class GroupedBlock {
 public:
  using Design = GroupedDesign<family, Channels>;

  RELUME_DEVICE GroupedBlock(Team<Design>& team, const NetworkArguments& maps)
      : team_(team),
        maps_(maps),
        tokens_(tokens_of_window(maps.tiling, team.tile)),
        stream_(team.memory().stream),
        branch_(team.memory().branch),
        first_(team.index * slice) {}

  RELUME_DEVICE void run() {
    team_.wait_for_input();
    const bool merges = maps_.skip.bytes != nullptr;
    stream_.write(team_, first_, merges ? merge() : MapTile(maps_.input, tokens_).read<slice>(first_));
    team_.sync_tile();
    run_groups();
    team_.sync_tile();
    stream_.write(team_, first_, to_e4m3(join_branch()));
    team_.sync_tile();
    run_heads();
    team_.sync_tile();
    const auto raw = join_branch();
    MapTile(maps_.output, tokens_).write(first_, to_e4m3(raw));
    if (maps_.pooled.bytes != nullptr) go_down(raw);
  }

 private:
  static constexpr int slice = Design::slice;

  RELUME_DEVICE const auto& next_slice() { return team_.template next_page<typename Design::SlicePage>(); }

  RELUME_DEVICE Codes<slice> merge() {
    const auto half = product(CoarseTile::to_read(maps_.input, tokens_), next_slice().matrix);
    const auto& page = next_slice();
    const auto whole = multiply_add(CoarseTile::to_read(maps_.input, tokens_, Channels), page.matrix, half);
    return to_e4m3(scale_add(MapTile(maps_.skip, tokens_).read<slice>(first_), page.gain, whole));
  }

  RELUME_DEVICE void run_groups() {
    // RDNA3 pays for each reading of the input, so the wider it is, the more each reading must yield.
    constexpr int part = family != Family::rdna3 ? hidden_at_a_time : Channels / 2;
    const auto x = hold<Channels>(stream_);
    RELUME_ROLLED(int channel = 0; channel < slice; channel += 32) {
      const auto& page = team_.template next_page<typename Design::GroupPage>();
      const auto group = feed_forward<part>(x, page, Sums<32>{}, maps_.hidden_is_finite);
      branch_.write(team_, first_ + channel, to_e4m3(group));
    }
  }

  RELUME_DEVICE void run_heads() {
    const auto y = hold<Channels>(stream_);
    auto& window = team_.memory().heads[Design::shape.paired ? 0 : team_.index];
    RELUME_ROLLED(int channel = 0; channel < slice; channel += head_width) {
      const auto& page = team_.template next_page<typename Design::HeadPage>();
      const auto attended = window_attention(team_, product(y, page.qkv), page.attention, window);
      branch_.write(team_, first_ + channel, attended);
    }
  }

  RELUME_DEVICE Sums<slice> join_branch() {
    const auto& page = next_slice();
    return multiply_add(branch_, page.matrix, scale(stream_.template read<slice>(first_), page.gain));
  }

  RELUME_DEVICE void go_down(const Sums<slice>& raw) {
    stream_.write(team_, first_, pool(raw, tokens_));
    team_.sync_tile();
    const auto next_level = CoarseTile::to_write(maps_.pooled, tokens_);
    RELUME_ROLLED(int channel = 0; channel < 2 * slice; channel += slice) {
      next_level.write(2 * first_ + channel, to_e4m3(product(stream_, next_slice().matrix)));
    }
    team_.sync_tile();  // the next window overwrites the buffer
  }

  Team<Design>& team_;
  const NetworkArguments& maps_;
  Tokens tokens_;
  Exchange<Channels> stream_;
  Exchange<Channels> branch_;
  int first_;  // of the team's channels
};

template <int Channels>
RELUME_DEVICE void grouped_block(Team<GroupedDesign<family, Channels>>& team, const NetworkArguments& maps) {
  GroupedBlock<Channels>(team, maps).run();
}

RELUME_NETWORK_KERNEL(grouped_64, grouped_block, GroupedDesign<family, 64>)
RELUME_NETWORK_KERNEL(grouped_128, grouped_block, GroupedDesign<family, 128>)
RELUME_NETWORK_KERNEL(grouped_256, grouped_block, GroupedDesign<family, 256>)

}  // namespace relume::gpu
