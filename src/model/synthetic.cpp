#include "model/synthetic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "model/packing.hpp"
#include "model/records.hpp"

namespace relume {
namespace {

constexpr float single_half_value = 0.75F;  // of the records that hold one half

// A stretch of splitmix64's output, which can be read at any position.
class Stream {
 public:
  Stream(int seed, int major, int minor)
      : start_((std::uint64_t(seed) << 48) + (std::uint64_t(major) << 40) + (std::uint64_t(minor) << 32)) {}

  [[nodiscard]] std::uint64_t at(std::uint64_t position) const {
    std::uint64_t bits = (start_ + position + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
  }

 private:
  std::uint64_t start_;
};

void check_seed(int seed) {
  if (seed < 0 || seed > largest_seed) {
    fail(Fault::invalid_argument, "the seed is {}; it must be 0 to {}", seed, largest_seed);
  }
}

float ratio(int numerator, int denominator) {
  return static_cast<float>(numerator) / static_cast<float>(denominator);
}

// Four codes are half an octave, so weights shrink with the root of the number of inputs.
int largest_code(const WeightShape& shape) {
  const int base = [&] {
    switch (shape.role) {
      case Role::expand: return 58;
      case Role::contract: return 54;
      case Role::qkv: return 60;
      case Role::output: return shape.rows == 1024 ? 59 : 61;
      case Role::down: return 66;
      case Role::up: return 64;
      default: return 65;
    }
  }();
  return base - 4 * std::countr_zero(static_cast<unsigned>(shape.rows));
}

int least_gain(const WeightShape& shape) {
  if (shape.role == Role::skip_gain) return 384;
  if (shape.role == Role::up_gain) return 880;
  if (shape.columns == 1024) return 936;
  return shape.columns == 512 ? 912 : 896;
}

int lift_divisor(int lane) {
  if (lane <= 2) return 512;
  return lane >= 4 && lane <= 9 ? 8 : 1024;
}

float value_of(const WeightShape& shape, int row, int draw) {
  switch (shape.role) {
    case Role::lift: return ratio(draw % 2048 - 1024, lift_divisor(row));
    case Role::head: return ratio(draw % 3072 - 1536, 131072);
    case Role::bias: return ratio(draw % 2048 - 1888, 32);
    case Role::tau:
      return shape.columns == 1024 / head_width ? ratio(8192 + draw % 16384, 16384)
                                                : ratio(8192 + draw % 32768, 4096);
    default: return ratio(least_gain(shape) + draw % 128, (draw & 128) != 0 ? -1024 : 1024);
  }
}

template <class Value>
void store(std::byte* place, Value value) {
  std::memcpy(place, &value, sizeof value);
}

// A value is drawn at the position of its first byte in the record.
void fill_e4m3(const Field& field, const Stream stream, std::byte* record) {
  const int largest = largest_code(field.shape);
  std::array<std::byte, 256> codes{};
  for (int draw = 0; draw < 256; ++draw) {
    codes[draw] = static_cast<std::byte>((draw & 128) + std::max(0, largest - draw % 32));
  }
  const std::size_t end = field.offset + field.shape.bytes();
  for (std::size_t place = field.offset; place < end; ++place) record[place] = codes[stream.at(place) % 256];
}

void fill_floating(const Field& field, const Stream& stream, std::byte* record) {
  const WeightShape shape = stored_shape(field.shape);
  for (int row = 0; row < shape.groups * shape.rows; ++row) {
    for (int column = 0; column < shape.columns; ++column) {
      const std::size_t place =
          field.offset +
          packed_index(shape, row / shape.rows, row % shape.rows, column) * bytes_of(shape.type);
      const float value = value_of(shape, row, static_cast<int>(stream.at(place) % 65536));
      shape.type == ValueType::half ? store(record + place, to_half(value)) : store(record + place, value);
    }
  }
}

void fill_record(const RecordLayout& layout, int seed, std::byte* record) {
  if (layout.fields.empty()) store(record, to_half(single_half_value));
  const Stream stream(seed, layout.block, layout.layer);
  for (const Field& field : layout.fields) {
    field.shape.type == ValueType::e4m3 ? fill_e4m3(field, stream, record)
                                        : fill_floating(field, stream, record);
  }
}

std::uint64_t position_of(int x, int y) { return (std::uint64_t(y) << 16) + x; }

// Roughly normal: the sum of four bytes.
float noise(int seed, int channel, int x, int y) {
  const std::uint64_t bits = Stream(seed, 128 + channel, 0).at(position_of(x, y));
  int sum = 0;
  for (int byte = 0; byte < 4; ++byte) sum += static_cast<int>(bits >> 8 * byte & 255);
  return ratio(sum - 510, 128);
}

// Eight octaves of blocky noise.
float colour(int seed, int channel, int x, int y) {
  int sum = 0;
  for (int octave = 0; octave < 8; ++octave) {
    const Stream stream(seed, 131 + channel, octave);
    sum += static_cast<int>(stream.at(position_of(x >> octave, y >> octave)) & 255) - 128;
  }
  return ratio(std::clamp(sum, -512, 512), 8192);
}

}  // namespace

Model synthetic_model(const Topology& topology, int seed) {
  check_seed(seed);
  const std::vector<RecordLayout> layouts = record_layouts(topology);
  const auto make = [&](const Block& block) {
    BlockWeights weights;
    std::vector<std::byte> record;
    for (const RecordLayout& layout : layouts) {
      if (layout.block != block.number) continue;
      record.resize(layout.bytes);
      fill_record(layout, seed, record.data());
      unpack_record(layout, record, weights);
    }
    return weights;
  };
  return {topology, make_blocks(topology, make), to_half(single_half_value)};
}

std::vector<std::byte> synthetic_flat_model(const Topology& topology, int seed) {
  check_seed(seed);
  const std::vector<RecordLayout> layouts = record_layouts(topology);
  std::vector<std::size_t> starts{0};
  for (const RecordLayout& layout : layouts) starts.push_back(starts.back() + layout.bytes);
  std::vector<std::byte> flat(starts.back());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t record = 0; record < layouts.size(); ++record) {
    fill_record(layouts[record], seed, flat.data() + starts[record]);
  }
  return flat;
}

std::vector<float> synthetic_features(Size field, int seed) {
  check_seed(seed);
  constexpr std::array<float, 6> controls{1.0F / 64, 1, 0.75F, -1, 0.5F, 0};
  std::vector<float> features(field.area() * feature_lanes);
#pragma omp parallel for
  for (int y = 0; y < field.height; ++y) {
    for (int x = 0; x < field.width; ++x) {
      float* lanes = features.data() + (static_cast<std::size_t>(y) * field.width + x) * feature_lanes;
      for (int channel = 0; channel < 3; ++channel) {
        lanes[channel] = noise(seed, channel, x, y);
        lanes[4 + channel] = colour(seed, channel, x, y);
        lanes[7 + channel] = colour(seed, channel, x + 3, y + 2);
      }
      lanes[3] = 1;
      std::ranges::copy(controls, lanes + 10);
    }
  }
  return features;
}

}  // namespace relume
