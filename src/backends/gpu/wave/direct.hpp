#pragma once

#include "backends/gpu/wave/scatter.hpp"
#include "backends/gpu/wave/workgroup.hpp"
#if defined(RELUME_FAMILY_AMPERE)
#include "backends/gpu/wave/ampere.hpp"
#elif defined(RELUME_FAMILY_ADA)
#include "backends/gpu/wave/ada.hpp"
#elif defined(RELUME_FAMILY_RDNA3)
#include "backends/gpu/wave/rdna3.hpp"
#else
#include "backends/gpu/wave/rdna4.hpp"
#endif

// Families whose matrix instructions take both sides from registers. Weights come straight through the cache.
namespace relume::gpu::wave {

inline constexpr int inputs_at_a_time = 32;
inline constexpr int hidden_at_a_time = 32;

template <bool FromZero, int Inputs, int Outputs, class Matrix, class Meanwhile>
RELUME_DEVICE void multiply(Sums<Outputs>& sums, const Codes<Inputs>& left, const Matrix& right,
                            Meanwhile meanwhile) {
  meanwhile();
  RELUME_UNROLLED(int input = 0; input < left.chunks; ++input) {
    RELUME_UNROLLED(int output = 0; output < sums.chunks; ++output) {
      multiply_codes(sums.runs[output], left.runs[input], right.square(input, output));
    }
  }
#if defined(RELUME_FAMILY_RDNA3)
  keep_order();  // or the next product's weights are loaded too, and the registers run out
#endif
}

// Here a kernel starts only when its predecessor has ended.
RELUME_DEVICE void follow_previous_kernel() {}

// All teams of a workgroup pass the same barriers, so the workgroup's barrier serves for both kinds.
template <class Design>
class Team {
 public:
  int tile;
  int index;  // among the tile's teams
  int slice;

  RELUME_DEVICE explicit Team(const Work& work) {
    constexpr int teams = Design::shape.teams;
    const int number = teams * Design::shape.tiles == 1 ? 0 : uniform(thread_index() / team_threads);
    place_ = Design::shape.tiles == 1 ? 0 : number / teams;
    tile = group_x() * Design::shape.tiles + place_;
    index = number - place_ * teams;
    slice = group_y() * teams + index;
    next_page_ = work.streams + static_cast<std::uint64_t>(slice) * work.stream_bytes;
  }

  [[nodiscard]] RELUME_DEVICE typename Design::Shared& memory() const {
    return shared<WorkgroupMemory<Design>>().tiles[place_];
  }

  RELUME_DEVICE void wait_for_input() const {}
  RELUME_DEVICE constexpr bool go_to_next_tile() const { return false; }

  // The first of `count` that lie in a row.
  template <class Page>
  RELUME_DEVICE const Page& next_page(int count = 1) {
    const auto* page = reinterpret_cast<const Page*>(next_page_);
    next_page_ += count * sizeof(Page);
    return *page;
  }

  RELUME_DEVICE static void hand_over(Words<4>* place, const Words<4>& value) { *place = value; }

  RELUME_DEVICE void sync_tile() const {
    if (Design::shape.teams > 1) sync_workgroup();
  }

  RELUME_DEVICE void share(KeysAndValues<family>& into, const Codes<head_width>& keys,
                           const Codes<head_width>& values) const {
    sync_workgroup();
    scatter(into, keys, values);
    sync_workgroup();
  }

 private:
  int place_;
  const std::uint8_t* next_page_;
};

template <class Design, class Body>
RELUME_DEVICE void for_each_tile(const Work& work, Body body) {
#if defined(RELUME_FAMILY_RDNA4)
  make_conversions_saturate();
#endif
  Team<Design> team(work);
  body(team);
}

}  // namespace relume::gpu::wave
