#pragma once

#include "backends/gpu/wave/hopper_barriers.hpp"
#include "backends/gpu/wave/hopper_matrix.hpp"
#include "backends/gpu/wave/scatter.hpp"
#include "backends/gpu/wave/workgroup.hpp"

// Hopper's workgroups. The copy engine brings pages into shared memory, and every wait is for a copy or for
// a warp of the same workgroup or of its partner. A kernel starts while its predecessor still runs, and
// fetches weights meanwhile.
namespace relume::gpu::wave {

RELUME_DEVICE void wait_for_previous_kernel() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
RELUME_DEVICE void let_next_kernel_start() { asm volatile("griddepcontrol.launch_dependents;" ::: "memory"); }

// All kernels before the predecessor have ended, but the L1 cache may hold what they overwrote.
RELUME_DEVICE void see_finished_kernels() { asm volatile("fence.acquire.gpu;" ::: "memory"); }

// Opens a kernel that has nothing to do ahead of its predecessor's end. Its launch is hidden all the same.
RELUME_DEVICE void follow_previous_kernel() {
  let_next_kernel_start();
  wait_for_previous_kernel();
}

// A place in a ring of slots. The parity tells one lap from the next.
template <int Slots>
struct RingPosition {
  int slot = 0;
  int parity = 0;

  RELUME_DEVICE void advance() {
    if (++slot < Slots) return;
    slot = 0;
    parity ^= 1;
  }
};

template <class Design>
class Team {
 public:
  int tile;
  int index;  // among the tile's teams
  int slice;

  RELUME_DEVICE Team(unsigned warp, int tiles, int tiles_at_a_time)
      : warp_(warp),
        stream_(warp / Layout<family>::team_waves % teams),
        place_(warp / Layout<family>::team_waves / teams),
        stride_(tiles_at_a_time),
        end_(tiles) {
    slice = group_y() * teams + stream_;
    index = paired ? slice : stream_;
    tile = group_x() + place_ * static_cast<int>(gridDim.x);
  }

  [[nodiscard]] RELUME_DEVICE bool has_tile() const { return tile < end_; }

  // Until this, a kernel may read only weights and maps that are older than its predecessor's output.
  RELUME_DEVICE void wait_for_input() const {
    wait_for_previous_kernel();
    let_next_kernel_start();
  }

  RELUME_DEVICE bool go_to_next_tile() {
    tile += stride_;
    first_tile_ = false;
    if (resident) ring_ = {};
    return has_tile();
  }

  [[nodiscard]] RELUME_DEVICE typename Design::Shared& memory() const { return all().tiles[place_]; }

  // Gives up the page before it.
  template <class Page>
  RELUME_DEVICE const Page& next_page() {
    static_assert(sizeof(Page) <= Design::page_bytes);
    if (!resident && held_ >= 0) arrive(all().emptied[stream_][held_]);
    held_ = ring_.slot;
    if (!resident || first_tile_) wait_for(all().filled[stream_][held_], ring_.parity);
    ring_.advance();
    return *reinterpret_cast<const Page*>(all().pages[stream_][held_]);
  }

  // A slot is refilled when all teams have given it up, so one without a tile for the last lap still goes
  // round.
  RELUME_DEVICE void sit_out_last_lap(std::uint32_t stream_bytes) {
    if (tile - place_ * static_cast<int>(gridDim.x) >= end_) return;
    RELUME_ROLLED(std::uint32_t offset = 0; offset < stream_bytes; offset += Design::page_bytes)
    next_page<std::uint8_t>();
  }

  // A store to memory() that the thread's counterparts see after sync_tile().
  RELUME_DEVICE void hand_over(Words<4>* place, const Words<4>& value) {
    *place = value;
    if constexpr (paired) {
      send_to_partner(place, value, all().received[warp_][handover_.slot]);
      bytes_sent_ += wave_lanes * sizeof value;
    }
  }

  // In a pair, a wave waits only for its counterpart. Two barriers alternate, as that may be a step ahead.
  RELUME_DEVICE void sync_tile() {
    if constexpr (paired) {
      std::uint64_t& received = all().received[warp_][handover_.slot];
      arrive_at_partner(received, bytes_sent_);
      wait_for(received, handover_.parity);
      handover_.advance();
      bytes_sent_ = 0;
    } else if constexpr (teams > 1) {
      sync(1 + Design::shape.tiles * teams + place_, teams * team_threads);
    }
  }

  RELUME_DEVICE void share(KeysAndValues<family>& into, const Codes<head_width>& keys,
                           const Codes<head_width>& values) const {
    sync(1 + place_ * teams + stream_, team_threads);
    store_matrices(into, keys, values);
    sync(1 + place_ * teams + stream_, team_threads);
  }

 private:
  static constexpr int teams = WorkgroupMemory<Design>::teams;
  static constexpr bool paired = Design::shape.paired;
  static constexpr bool resident = Design::shape.resident;

  RELUME_DEVICE static WorkgroupMemory<Design>& all() { return shared<WorkgroupMemory<Design>>(); }
  RELUME_DEVICE static void sync(int barrier, int threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
  }

  int warp_;
  int stream_;  // among the workgroup's
  int place_;
  int stride_;
  int end_;
  RingPosition<Design::shape.slots> ring_;
  int held_ = -1;
  RingPosition<2> handover_;
  std::uint32_t bytes_sent_ = 0;
  bool first_tile_ = true;
};

template <class Design>
RELUME_DEVICE void copy_page(const Work& work, int team, std::uint32_t offset, int slot) {
  auto& memory = shared<WorkgroupMemory<Design>>();
  const std::uint64_t slice = group_y() * memory.teams + team;
  start_copy(memory.pages[team][slot], work.streams + slice * work.stream_bytes + offset,
             min(work.stream_bytes - offset, std::uint32_t{Design::page_bytes}), memory.filled[team][slot]);
}

// Making a barrier or starting a copy holds a warp up for about a hundred cycles, so the warps share out the
// slots. A resident stream is copied here, once and for all.
template <class Design>
RELUME_DEVICE void open_slots(const Work& work, int warp, int places) {
  auto& memory = shared<WorkgroupMemory<Design>>();
  constexpr int teams = WorkgroupMemory<Design>::teams;
  RELUME_ROLLED(int number = warp; number < teams * Design::shape.slots; number += blockDim.x / wave_lanes) {
    const int team = number % teams;
    const int slot = number / teams;
    make_barrier(memory.filled[team][slot], 1);
    if (!Design::shape.resident) make_barrier(memory.emptied[team][slot], places * team_threads);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    const std::uint32_t offset = slot * Design::page_bytes;
    if (Design::shape.resident && offset < work.stream_bytes) copy_page<Design>(work, team, offset, slot);
  }
}

template <class Design>
RELUME_DEVICE void open_to_partner(int warp) {
  for (std::uint64_t& received : shared<WorkgroupMemory<Design>>().received[warp]) make_barrier(received, 1);
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

// One thread copies the streams of all teams, once for each lap of tiles.
template <class Design>
RELUME_DEVICE void feed_rings(const Work& work, int tiles_at_a_time) {
  RingPosition<Design::shape.slots> ring;
  RELUME_ROLLED(int first = group_x(); first < work.tiles; first += tiles_at_a_time) {
    RELUME_ROLLED(std::uint32_t offset = 0; offset < work.stream_bytes; offset += Design::page_bytes) {
      RELUME_UNROLLED(int team = 0; team < WorkgroupMemory<Design>::teams; ++team) {
        wait_for(shared<WorkgroupMemory<Design>>().emptied[team][ring.slot], ring.parity ^ 1);
        copy_page<Design>(work, team, offset, ring.slot);
      }
      ring.advance();
    }
  }
}

// A frame's weights do not fit the L2 cache. Each workgroup brings a share of the next kernel's into it.
RELUME_DEVICE void prefetch_next_weights(const Work& work) {
  const std::uint32_t first = (blockIdx.y * gridDim.x + blockIdx.x) * work.next_share;
  if (first >= work.next_bytes) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(work.next_streams + first),
               "r"(min(work.next_share, work.next_bytes - first)));
}

template <class Design, class Body>
RELUME_DEVICE void for_each_tile(const Work& work, Body body) {
  const int places = static_cast<int>(blockDim.x) / threads_per_tile<Design>;
  const int tiles_at_a_time = places * static_cast<int>(gridDim.x);
  const int warp = uniform(thread_index() / wave_lanes);
  const int team_warps = places * threads_per_tile<Design> / wave_lanes;
  constexpr bool paired = Design::shape.paired;
  if (lane() == 0) {
    if (paired && warp < team_warps) open_to_partner<Design>(warp);
    open_slots<Design>(work, warp, places);
    if (warp == team_warps - 1) prefetch_next_weights(work);
  }
  if (paired) asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  see_finished_kernels();
  sync_workgroup();

  if (!Design::shape.resident && warp == team_warps) {
    if constexpr (requires { Design::streams_are_results; }) wait_for_previous_kernel();
    if (lane() == 0) feed_rings<Design>(work, tiles_at_a_time);
    return;
  }
  if (paired) asm volatile("barrier.cluster.wait;" ::: "memory");  // until the partner has its barriers
  Team<Design> team(warp, work.tiles, tiles_at_a_time);
  RELUME_ROLLED(; team.has_tile(); team.go_to_next_tile()) body(team);
  if constexpr (!Design::shape.resident) team.sit_out_last_lap(work.stream_bytes);
}

}  // namespace relume::gpu::wave
