#pragma once

#include "backends/gpu/wave/hopper_matrix.hpp"

// Hopper's barriers in shared memory. They count arrivals, and the bytes of copies and of a partner's stores.
namespace relume::gpu::wave {

RELUME_DEVICE void make_barrier(std::uint64_t& barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(&barrier)), "r"(arrivals)
               : "memory");
}

RELUME_DEVICE void arrive(std::uint64_t& barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&barrier)) : "memory");
}

RELUME_DEVICE void wait_for(std::uint64_t& barrier, int parity) {
  asm volatile(
      "{ .reg .pred done;"
      "  again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "  @!done bra again; }" ::"r"(shared_address(&barrier)),
      "r"(parity)
      : "memory");
}

RELUME_DEVICE void start_copy(void* slot, const void* page, std::uint32_t bytes, std::uint64_t& filled) {
  asm volatile(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          shared_address(slot)),
      "l"(page), "r"(bytes), "r"(shared_address(&filled))
      : "memory");
}

// The same place in the other workgroup of a pair.
RELUME_DEVICE std::uint32_t at_partner(const void* place) {
  const int partner = 1 - group_y();
  std::uint32_t address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(place)), "r"(partner));
  return address;
}

// The partner's barrier counts the bytes as they land, so no fence is needed.
RELUME_DEVICE void send_to_partner(Words<4>* place, const Words<4>& value, std::uint64_t& received) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
      " [%0], {%2, %3, %4, %5}, [%1];" ::"r"(at_partner(place)),
      "r"(at_partner(&received)), "r"(value.at[0]), "r"(value.at[1]), "r"(value.at[2]), "r"(value.at[3])
      : "memory");
}

// One lane says how much its wave has sent.
RELUME_DEVICE void arrive_at_partner(std::uint64_t& received, std::uint32_t bytes) {
  asm volatile(
      "{ .reg .pred elected; elect.sync _|elected, -1;"
      "  @elected mbarrier.arrive.expect_tx.shared::cluster.b64 _, [%0], %1; }" ::"r"(at_partner(&received)),
      "r"(bytes)
      : "memory");
}

}  // namespace relume::gpu::wave
