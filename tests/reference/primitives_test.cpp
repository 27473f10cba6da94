#include <cmath>

#include "backends/reference/attention.hpp"
#include "base/sha256.hpp"
#include "model/packing.hpp"
#include "numerics/nonlinear.hpp"
#include "reference/vectors.hpp"

namespace relume::reference {
namespace {

using test::vector_lines;
using test::Words;

template <class Value>
std::vector<Value> primitive(const std::string& name) {
  return test::vector_values<Value>("primitives/" + name);
}

template <class Value>
Value parse(const std::string& hexadecimal) {
  return {static_cast<decltype(Value::bits)>(std::stoul(hexadecimal, nullptr, 16))};
}

template <std::size_t count>
std::array<ExactHalf, count> leading_halves(const Words& words) {
  std::array<ExactHalf, count> halves;
  for (std::size_t i = 0; i < count; ++i) halves[i] = ExactHalf(parse<Half>(words.at(i)));
  return halves;
}

// Which NaN it is does not matter.
bool same(ExactHalf actual, Half expected) {
  return std::isnan(to_float(expected)) ? std::isnan(to_float(actual)) : to_half(actual) == expected;
}

std::vector<Half> stored(const Halves& map) {
  return each(map, [](ExactHalf value) { return to_half(value); }).values;
}

Halves projection(const std::string& name) {
  const auto values = primitive<Half>(name);
  return to_halves(values.data(), static_cast<int>(values.size()) / (3 * head_width), 3 * head_width);
}

std::vector<Half> window_bias() {
  const auto packed = primitive<std::byte>("window-bias.f16");
  std::vector<Half> bias(window_tokens * window_tokens);
  unpack({Role::bias, ValueType::half, 1, window_tokens, window_tokens}, packed,
         std::as_writable_bytes(std::span(bias)));
  return bias;
}

template <class Function>
void expect_table(const std::string& name, Function function) {
  constexpr Half not_a_number{0x7E00};
  const auto table = primitive<Half>(name);
  ASSERT_EQ(table.size(), 65536U);
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    if (table[bits] == not_a_number) continue;
    const ExactHalf input(Half{static_cast<std::uint16_t>(bits)});
    ASSERT_EQ(to_half(function(input)).bits, table[bits].bits) << name << " at " << to_float(input);
  }
}

// The case stands in every column, so that each vector lane is checked.
template <class Input, class Weight>
void expect_steps(const std::string& name, int products) {
  constexpr int columns = 32;
  for (const Words& words : vector_lines("primitives/" + name)) {
    Map<Input> x(1, products);
    Map<Weight> matrix(products, columns);
    for (int i = 0; i < products; ++i) {
      x.values[i] = Input(parse<Weight>(words.at(i)));
      std::fill_n(matrix[i], columns, parse<Weight>(words.at(products + i)));
    }
    Halves start(1, columns);
    std::ranges::fill(start.values, ExactHalf(parse<Half>(words.at(2 * products))));
    for (const ExactHalf sum : dot(x, matrix[0], start).values) {
      ASSERT_TRUE(same(sum, parse<Half>(words.back()))) << to_float(sum) << testing::PrintToString(words);
    }
  }
}

TEST(Primitives, FilesAreIntact) {
  for (const Words& words : vector_lines("primitives/SHA256SUMS")) {
    EXPECT_EQ(sha256(primitive<std::byte>(words.at(1))), words.at(0)) << words.at(1);
  }
}

TEST(Primitives, RoundingToE4m3) {
  const auto table = primitive<E4m3>("table-q.e4");
  ASSERT_EQ(table.size(), 65536U);
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    ASSERT_EQ(to_e4m3(ExactHalf(Half{static_cast<std::uint16_t>(bits)})).bits, table[bits].bits) << bits;
  }
}

TEST(Primitives, Activation) {
  expect_table("table-act.f16", [](ExactHalf x) { return activation(x); });
}

TEST(Primitives, Exponentials) {
  expect_table("table-expw.f16", [](ExactHalf x) { return exponential<WindowExponential>(x); });
  expect_table("table-expg.f16", [](ExactHalf x) { return exponential<GlobalExponential>(x); });
}

TEST(Primitives, StepOfE4m3Products) { expect_steps<E4m3, E4m3>("step13.txt", 16); }

TEST(Primitives, StepOfHalfProducts) { expect_steps<ExactHalf, Half>("step24.txt", 8); }

TEST(Primitives, AnInfiniteOperandSpoilsOnlyItsOwnSums) {
  Halves x(1, 8);
  std::ranges::fill(x.values, ExactHalf(1.0F));
  std::vector<Half> matrix(16, to_half(0.5F));
  matrix[7] = to_half(-INFINITY);
  EXPECT_EQ(stored(dot(x, matrix.data(), {1, 2})), (std::vector{to_half(4.0F), to_half(-INFINITY)}));
}

TEST(Primitives, InverseLength) {
  for (const Words& words : vector_lines("primitives/invlen.txt")) {
    const auto vector = leading_halves<head_width>(words);
    EXPECT_TRUE(same(inverse_length(vector, LengthForm::window), parse<Half>(words.at(32)))) << words[0];
    EXPECT_TRUE(same(inverse_length(vector, LengthForm::global), parse<Half>(words.at(33)))) << words[0];
  }
}

TEST(Primitives, SumOf64) {
  for (const Words& words : vector_lines("primitives/sum64.txt")) {
    EXPECT_TRUE(same(sum_of_64(leading_halves<window_tokens>(words)), parse<Half>(words.at(64)))) << words[0];
  }
}

TEST(Primitives, InsideAWindow) {
  const Halves by_position = projection("window-z.f16");
  Halves by_slot = by_position;
  for (int token = 0; token < window_tokens; ++token) {
    std::copy_n(by_position[token], by_slot.channels, by_slot[window_slot(token % 8, token / 8)]);
  }
  const Head head = make_head(by_slot, 7.3F, LengthForm::window);
  EXPECT_EQ(head.queries.values, primitive<E4m3>("window-Q.e4"));
  EXPECT_EQ(head.keys.values, primitive<E4m3>("window-K.e4"));
  EXPECT_EQ(head.values.values, primitive<E4m3>("window-V.e4"));

  const auto inside = attend_in_window(head, to_halves(window_bias().data(), window_tokens, window_tokens));
  EXPECT_EQ(stored(inside.scores), primitive<Half>("window-S.f16"));
  EXPECT_EQ(stored(inside.denominators), primitive<Half>("window-D.f16"));
  EXPECT_EQ(inside.weights.values, primitive<E4m3>("window-P.e4"));
}

TEST(Primitives, WholeAndShiftedWindows) {
  const auto attend = [](Shift shift) {
    return window_attention(projection("window-z.f16"), 8, shift, 7.3F, window_bias().data()).values;
  };
  EXPECT_EQ(attend({0, 0}), primitive<E4m3>("window-out-phase0.e4"));
  EXPECT_EQ(attend({4, 4}), primitive<E4m3>("window-out-phase1.e4"));
}

TEST(Primitives, GlobalAttention) {
  EXPECT_EQ(global_attention(projection("global-z.f16"), 1.3F).values, primitive<E4m3>("global-out.e4"));
}

TEST(ExactHalf, RoundsADoubleOnce) {
  constexpr double tie = 1 + 0x1p-11;
  EXPECT_EQ(to_float(ExactHalf(tie)), 1);
  EXPECT_EQ(to_float(ExactHalf(tie + 0x1p-40)), 1 + 0x1p-10F);
  EXPECT_EQ(to_float(ExactHalf(65520 - 0x1p-30)), 65504);
  EXPECT_EQ(to_float(ExactHalf(-1e300)), -INFINITY);
  EXPECT_EQ(to_half(ExactHalf(-0x1p-25)).bits, 0x8000);
}

}  // namespace
}  // namespace relume::reference
