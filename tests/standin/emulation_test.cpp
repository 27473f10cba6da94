// The emulation that the Radeon tests stand on: matrix instructions against AMD's tables, and the fibers.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>
#include <vector>

#include "base/sha256.hpp"
#include "standin/fibers/group.hpp"
#include "standin/fibers/lanes.hpp"
#include "support/environment.hpp"

namespace relume::emulation {
namespace {

using testing::HasSubstr;

template <class Body>
std::string run_group(int threads, Body body, WaveOrder order = WaveOrder::forward) {
  const auto call = [](const void* erased) { (*static_cast<const Body*>(erased))(); };
  return run_grid({call, &body, {1, 1}, threads, 64, order});
}

// A row of the tables of AMD's Matrix Instruction Calculator.
struct Slot {
  char matrix;
  int lane, vgpr, first_bit, bits, row, column;
};

// Such a table from the emulation's own rules.
std::vector<Slot> emulated_table(Wmma wmma) {
  std::vector<Slot> slots;
  for (const char matrix : {'A', 'B', 'D'}) {
    const int bits = matrix == 'D' ? 32 : element_bits(wmma);
    for (int lane = 0; lane < wave_size; ++lane) {
      for (int element = 0; element < (matrix == 'D' ? sums_in_a_lane : elements_in_a_lane(wmma));
           ++element) {
        const int along =
            matrix == 'D' ? sum_row(wmma, lane / 16, element) : operand_depth(wmma, lane / 16, element);
        slots.push_back({matrix, lane, element * bits / 32, element * bits % 32, bits,
                         matrix == 'A' ? lane % 16 : along, matrix == 'A' ? along : lane % 16});
      }
    }
  }
  return slots;
}

// Of the sorted rows.
std::string digest_of(const std::vector<Slot>& table) {
  std::multiset<std::string> rows;
  for (const auto& [matrix, lane, vgpr, first_bit, bits, row, column] : table) {
    rows.insert(fmt::format("{},{},{},{},{},{},{}", matrix, lane, vgpr, first_bit, bits, row, column));
  }
  const std::string text = fmt::format("{}", fmt::join(rows, "\n"));
  return sha256(std::as_bytes(std::span(text))).substr(0, 16);
}

// Small whole numbers, which every format holds and every order of summing gets right.
template <class Multiply>
void expect_product(const std::vector<Slot>& table, Multiply multiply_in_lane) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  float matrices[3][16][16];
  for (auto& matrix : matrices) {
    for (auto& row : matrix)
      std::ranges::generate(row, [&] { return static_cast<float>(random() % 31) - 15; });
  }
  const auto& [a, b, c] = matrices;
  std::uint32_t operands[2][wave_size][8] = {};
  float sums[wave_size][sums_in_a_lane];
  for (const Slot& slot : table) {
    const int which = slot.matrix == 'D' ? 2 : slot.matrix - 'A';
    const float value = matrices[which][slot.row][slot.column];
    if (which == 2) {
      sums[slot.lane][slot.vgpr] = value;
    } else {
      const std::uint32_t code = slot.bits == 8 ? to_e4m3(value).bits : to_half(value).bits;
      operands[which][slot.lane][slot.vgpr] |= code << slot.first_bit;
    }
  }
  const auto in_lane = [&] {
    const int lane = static_cast<int>(thread_index());
    multiply_in_lane(operands[0][lane], operands[1][lane], sums[lane], lane);
  };
  ASSERT_EQ(run_group(wave_size, in_lane), "");
  for (const Slot& slot : table) {
    if (slot.matrix != 'D') continue;
    float expected = c[slot.row][slot.column];
    for (int depth = 0; depth < 16; ++depth) expected += a[slot.row][depth] * b[depth][slot.column];
    ASSERT_EQ(sums[slot.lane][slot.vgpr], expected);
  }
}

template <Wmma wmma>
void check_against(const std::string& digest_of_amds_table) {
  const std::vector<Slot> table = emulated_table(wmma);
  ASSERT_EQ(digest_of(table), digest_of_amds_table);
  expect_product(table, [](auto* a, auto* b, float* sums, int /*lane*/) { multiply(wmma, a, b, sums); });
  expect_product(table, [](auto* a, auto* b, float* sums, int lane) {
    multiply_by_shuffles<wmma>(a, b, sums, lane, read_lane);
  });
}

TEST(EmulatedWmma, MatchesTheTableForRdna3) { check_against<Wmma::gfx11_f16>("21706dafb9aed663"); }
TEST(EmulatedWmma, MatchesTheHalfTableForRdna4) { check_against<Wmma::gfx12_f16>("9c4ca2ed974d52cb"); }
TEST(EmulatedWmma, MatchesTheFp8TableForRdna4) { check_against<Wmma::gfx12_fp8>("b28d74c0d91994f0"); }

TEST(EmulatedWmma, RefusesRdna3OperandsWhoseHalvesDiffer) {
  const auto body = [] {
    const std::uint32_t operand[8] = {thread_index()};
    float sums[sums_in_a_lane] = {};
    multiply(Wmma::gfx11_f16, operand, operand, sums);
  };
  EXPECT_THAT(run_group(wave_size, body), HasSubstr("halves"));
}

TEST(EmulatedFp8, OverflowsToNanAsTheHardwareDoes) {
  EXPECT_EQ(from_fp8(to_fp8(-464, false)), -448);
  EXPECT_TRUE(std::isnan(from_fp8(to_fp8(470, false))));
  EXPECT_EQ(from_fp8(to_fp8(1e30F, true)), 448);
  EXPECT_TRUE(std::isnan(from_fp8(to_fp8(INFINITY, true))));
  EXPECT_TRUE(std::isnan(from_fp8(to_fp8(NAN, true))));
}

TEST(Fibers, AMissingBarrierShowsInOneOrderOfWaves) {
  const auto handed_over = [](bool with_barrier, WaveOrder order) {
    std::uint32_t seen = 0;
    const auto body = [&] {
      auto* word = static_cast<std::uint32_t*>(shared_memory(4));
      if (thread_index() == 0) *word = 7;
      if (with_barrier) synchronize_group();
      if (thread_index() == 63) seen = *word;
    };
    EXPECT_EQ(run_group(64, body, order), "");
    return seen;
  };
  EXPECT_EQ(handed_over(true, WaveOrder::reverse), 7);
  EXPECT_EQ(handed_over(false, WaveOrder::forward), 7);
  EXPECT_EQ(handed_over(false, WaveOrder::reverse), 0xFFFFFFFF);
}

TEST(Fibers, ReportWhatAGpuDoesNotAllow) {
  const auto diverge = [] {
    if (thread_index() < 5) read_lane(0, 0);
  };
  EXPECT_THAT(run_group(wave_size, diverge), HasSubstr("only some lanes"));
  EXPECT_THAT(run_group(wave_size, [] { shared_memory(65); }), HasSubstr("more LDS"));
}

}  // namespace
}  // namespace relume::emulation
