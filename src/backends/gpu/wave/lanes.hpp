#pragma once

#include <cstdint>

#include "backends/gpu/wave/layout.hpp"
#if defined(RELUME_FAMILY_RDNA3) || defined(RELUME_FAMILY_RDNA4)
#include "backends/gpu/wave/amd_language.hpp"
#else
#include "backends/gpu/wave/nvidia_language.hpp"
#endif

// A loop over registers, which only constants can index.
#define RELUME_UNROLLED _Pragma("unroll") for
// Unrolling these would let the compiler hoist loads until the registers run out.
#define RELUME_ROLLED _Pragma("unroll 1") for

// What a lane holds, on the family being compiled for.
namespace relume::gpu::wave {

inline constexpr Family family = Family::RELUME_FAMILY;
using Code = Layout<family>::Code;
using Real = Layout<family>::Real;

inline constexpr int team_threads = Layout<family>::team_waves * wave_lanes;
inline constexpr int run_channels = chunk_channels / Layout<family>::lanes_per_token;
inline constexpr int run_pairs = run_channels / 2;
inline constexpr int row_tokens = wave_lanes / Layout<family>::lanes_per_token;  // side by side in a wave
inline constexpr int rows = tile_tokens / (Layout<family>::team_waves * row_tokens);  // tokens in a lane
inline constexpr int cell_tokens = Layout<family>::cell_tokens;
inline constexpr int cells = rows / cell_tokens;
// The features fill half a chunk. Spread over all of a token's lanes, they take one of NVIDIA's products, not
// two.
inline constexpr int feature_run = is_radeon(family) ? run_channels : run_channels / 2;

template <int Count>
struct alignas(Count >= 4 ? 16 : 4 * Count) __attribute__((may_alias)) Words {
  std::uint32_t at[Count];
};

using ByteRun = Words<run_channels / 4>;
using HalfRun = Words<run_channels / 2>;
using Operand = Words<run_channels * sizeof(Code) / 4>;  // a run as the matrix instruction takes it

// The runs of one cell as they lie in memory.
template <int Count>
RELUME_DEVICE Words<Count * cell_tokens> join_cell(const Words<Count>* runs) {
  Words<Count * cell_tokens> cell;
  RELUME_UNROLLED(int word = 0; word < Count * cell_tokens; ++word)
  cell.at[word] = runs[word % cell_tokens].at[word / cell_tokens];
  return cell;
}

template <int Count>
RELUME_DEVICE Words<Count / cell_tokens> run_of_cell(const Words<Count>& cell, int token) {
  Words<Count / cell_tokens> run;
  RELUME_UNROLLED(int word = 0; word < Count / cell_tokens; ++word)
  run.at[word] = cell.at[word * cell_tokens + token];
  return run;
}

template <class Value>
RELUME_DEVICE Value load(const void* address) {
  return *static_cast<const Value*>(address);
}

template <class Value>
RELUME_DEVICE void store(void* address, const Value& value) {
  *static_cast<Value*>(address) = value;
}

}  // namespace relume::gpu::wave
