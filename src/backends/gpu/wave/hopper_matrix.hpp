#pragma once

#include <type_traits>

#include "backends/gpu/wave/nvidia_fp16.hpp"
#include "backends/gpu/wave/nvidia_fp8.hpp"

// Hopper's wgmma: four warps multiply a whole tile, from their registers, by a matrix in shared memory.
namespace relume::gpu::wave {

inline constexpr int inputs_at_a_time = 256;
inline constexpr int hidden_at_a_time = 128;

RELUME_DEVICE std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

#define RELUME_PAIR(chunk, pair) \
  "+r"(sums.runs[chunk][0].pairs[pair].bits), "+r"(sums.runs[chunk][1].pairs[pair].bits)
#define RELUME_CHUNK(chunk) \
  RELUME_PAIR(chunk, 0), RELUME_PAIR(chunk, 1), RELUME_PAIR(chunk, 2), RELUME_PAIR(chunk, 3)
#define RELUME_WGMMA(outputs, operands, ...)                                                        \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #outputs "k32.f16.e4m3.e4m3 " operands ", 1, 1;" \
               : __VA_ARGS__                                                                        \
               : "r"(left[0].at[0]), "r"(left[1].at[0]), "r"(left[0].at[1]), "r"(left[1].at[1]),    \
                 "l"(matrix), "n"(Accumulate ? 1 : 0))
#define RELUME_FIRST_32 "%0, %1, %2, %3, %4, %5, %6, %7"
#define RELUME_FIRST_64 RELUME_FIRST_32 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define RELUME_FIRST_96 RELUME_FIRST_64 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define RELUME_FIRST_128 RELUME_FIRST_96 ", %24, %25, %26, %27, %28, %29, %30, %31"

template <bool Accumulate, int Outputs>
RELUME_DEVICE void start_product(Sums<Outputs>& sums, const Operand (&left)[rows], std::uint64_t matrix) {
  if constexpr (Outputs == 32) {
    RELUME_WGMMA(32, "{" RELUME_FIRST_32 "}, {%8, %9, %10, %11}, %12, %13", RELUME_CHUNK(0));
  } else if constexpr (Outputs == 64) {
    RELUME_WGMMA(64, "{" RELUME_FIRST_64 "}, {%16, %17, %18, %19}, %20, %21", RELUME_CHUNK(0),
                 RELUME_CHUNK(1));
  } else if constexpr (Outputs == 96) {
    RELUME_WGMMA(96, "{" RELUME_FIRST_96 "}, {%24, %25, %26, %27}, %28, %29", RELUME_CHUNK(0),
                 RELUME_CHUNK(1), RELUME_CHUNK(2));
  } else {
    static_assert(Outputs == 128);
    RELUME_WGMMA(128, "{" RELUME_FIRST_128 "}, {%32, %33, %34, %35}, %36, %37", RELUME_CHUNK(0),
                 RELUME_CHUNK(1), RELUME_CHUNK(2), RELUME_CHUNK(3));
  }
}

#undef RELUME_PAIR
#undef RELUME_CHUNK
#undef RELUME_WGMMA
#undef RELUME_FIRST_32
#undef RELUME_FIRST_64
#undef RELUME_FIRST_96
#undef RELUME_FIRST_128

// The compiler does not know that wgmma is asynchronous. These keep it from moving work across a fence or a
// wait.
template <int Channels>
RELUME_DEVICE void pin(Sums<Channels>& sums) {
  for_each_run<Channels>([&](int chunk, int row) {
    RELUME_UNROLLED(Pair & pair : sums.runs[chunk][row].pairs) asm volatile("" : "+r"(pair.bits));
  });
}

template <int Channels>
RELUME_DEVICE void pin(Codes<Channels>& codes) {
  for_each_run<Channels>([&](int chunk, int row) {
    RELUME_UNROLLED(std::uint32_t& word : codes.runs[chunk][row].at) asm volatile("" : "+r"(word));
  });
}

// In units of 16 bytes: the step to the next 8 outputs, the step to the next 16 inputs, and the address.
// Counted from the start of shared memory, a page's place is often a constant, and a descriptor then takes
// one addition.
RELUME_DEVICE std::uint64_t descriptor_of(const Code* square) {
  const std::uint32_t origin = shared_address(&shared<Code>());
  const std::uint64_t of_origin = (std::uint64_t{256 / 16} << 32 | 128 / 16 << 16) + origin % (1 << 18) / 16;
  return of_origin + (shared_address(square) - origin) / 16;
}

// Waits for its own result. The matrix unit is kept busy by the other teams on the multiprocessor.
// Loads are counted together, so one started before the product would be waited for with its operands.
template <bool FromZero, int Inputs, int Outputs, class Matrix, class Meanwhile>
RELUME_DEVICE void multiply(Sums<Outputs>& sums, Codes<Inputs> left, const Matrix& right,
                            Meanwhile meanwhile) {
  const std::uint64_t first = descriptor_of(right.square(0, 0));
  const auto descriptor = [&](int chunk) {
    return first + static_cast<std::uint32_t>(right.square(chunk, 0) - right.square(0, 0)) / 16;
  };
  pin(sums);
  pin(left);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  start_product<!FromZero>(sums, left.runs[0], descriptor(0));
  if constexpr (!std::is_same_v<Meanwhile, NothingElse>) {
    meanwhile();
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  }
  RELUME_UNROLLED(int chunk = 1; chunk < left.chunks; ++chunk)
  start_product<true>(sums, left.runs[chunk], descriptor(chunk));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);
}

// scatter(), for shared memory, in two instructions. Each lane names one 16-byte row of the matrix.
RELUME_DEVICE void store_matrices(KeysAndValues<family>& into, const Codes<head_width>& keys,
                                  const Codes<head_width>& values) {
  const int first_token = team_thread() / wave_lanes * 16;
  const int key = Layout<family>::key_of(first_token + 2 * (lane() % 8) + lane() / 8 % 2);
  const auto& [even_keys, odd_keys] = keys.runs[0];
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                   shared_address(into.keys.values + into.keys.offset(lane() / 16 * 4, key))),
               "r"(even_keys.at[0]), "r"(odd_keys.at[0]), "r"(even_keys.at[1]), "r"(odd_keys.at[1])
               : "memory");

  // stmatrix transposes 16-bit elements, so each element is one channel of the lane's two tokens.
  const auto& [even, odd] = values.runs[0];
  const int row =
      into.values.offset(Layout<family>::key_of(first_token), 0) + 256 * (lane() / 8) + 16 * (lane() % 8);
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                   shared_address(into.values.values + row)),
               "r"(pick_bytes(even.at[0], odd.at[0], 0x5140)), "r"(pick_bytes(even.at[0], odd.at[0], 0x7362)),
               "r"(pick_bytes(even.at[1], odd.at[1], 0x5140)), "r"(pick_bytes(even.at[1], odd.at[1], 0x7362))
               : "memory");
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

}  // namespace relume::gpu::wave
