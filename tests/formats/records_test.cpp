#include "model/records.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "base/sha256.hpp"
#include "formats/fixtures.hpp"
#include "model/formats/blob.hpp"
#include "model/formats/safetensors.hpp"
#include "model/packing.hpp"
#include "model/synthetic.hpp"
#include "reference/vectors.hpp"

namespace relume::test {
namespace {

TEST(Synthetic, EveryRecordHasItsDigest) {
  const std::vector<std::byte> flat = synthetic_flat_model(Topology::full(), 1);
  const Records records = split_flat(Topology::full(), flat);
  const std::vector<RecordLayout> layouts = record_layouts(Topology::full());
  const std::vector<Words> lines = vector_lines("weights-seed1.txt");
  ASSERT_EQ(lines.size(), layouts.size() + 1);
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    const Bytes content = records.contents[index];
    EXPECT_EQ(lines[index], (Words{layouts[index].name, std::to_string(content.size()), sha256(content)}));
  }
  EXPECT_EQ(lines.back(), (Words{"all", std::to_string(flat.size()), sha256(flat)}));
  EXPECT_TRUE(unpack_model(records) == synthetic_model(Topology::full(), 1));
}

TEST(Synthetic, FeaturesHaveTheirDigest) {
  const std::vector<float> features = synthetic_features({336, 512}, 1);
  EXPECT_EQ(sha256(std::as_bytes(std::span(features))), vector_lines("case-61x387.txt").front().back());
}

TEST(Synthetic, SeedsDifferAndHaveALimit) {
  EXPECT_FALSE(synthetic_model(Topology::tiny(), largest_seed) == tiny_model());
  EXPECT_EQ(failure_of([] { synthetic_model(Topology::tiny(), 65536); }),
            "the seed is 65536; it must be 0 to 65535");
}

TEST(Records, HaveThePublishedSizes) {
  EXPECT_EQ(formats::blob_bytes(Topology::full()), 147'695'410U);
  EXPECT_EQ(record_layouts(Topology::small()).size(), 77U);
  EXPECT_EQ(flat_bytes(Topology::small()), 113'887'490U);
  EXPECT_EQ(formats::blob_bytes(Topology::small()), 113'893'343U);
}

// Byte j of the i-th record by name is (i + j) mod 251. The digest was worked out independently.
TEST(Records, AreFramedAsInTheDll) {
  const std::vector<RecordLayout> layouts = record_layouts(Topology::full());
  std::vector<std::byte> ramp(5'000'000);
  for (std::size_t index = 0; index < ramp.size(); ++index) ramp[index] = static_cast<std::byte>(index % 251);
  Records records{Topology::full()};
  for (const RecordLayout& layout : layouts) {
    const auto rank =
        std::ranges::count_if(layouts, [&](const auto& other) { return other.name < layout.name; });
    records.contents.push_back(Bytes(ramp).subspan(rank, layout.bytes));
  }
  Sha256 hash;
  formats::write_blob(records, [&](Bytes bytes) { hash.add(bytes); });
  EXPECT_EQ(hash.finish(), "ce50261c0ceec4e1e92901993488936ea1df0d873897b59f478936741682b383");
}

TEST(Packing, PutsValuesWhereDlssNrHasThem) {
  EXPECT_EQ(packed_index({Role::qkv, ValueType::e4m3, 1, 64, 192}, 0, 45, 27), 6891U);
  EXPECT_EQ(packed_index({Role::lift, ValueType::half, 1, 16, 32}, 0, 13, 22), 467U);
  EXPECT_EQ(packed_index({Role::bias, ValueType::half, 2, 64, 64}, 1, 43, 22), 6522U);
}

// With a fixed seed, so that a failure repeats. RC_PARAMS overrides it.
template <class Property>
void check_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=30", 0);
  EXPECT_TRUE(rc::check(property));
}

int draw(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

std::vector<std::byte> draw_bytes(std::size_t count) {
  std::minstd_rand random(draw(1, 1 << 30));
  std::vector<std::byte> bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() >> 8);
  return bytes;
}

TEST(Packing, AgreesWithItsIndexAndIsUndoneByUnpacking) {
  check_property([] {
    const std::array<WeightShape, 4> shapes{
        {{Role::expand, ValueType::e4m3, draw(1, 3), 32 * draw(1, 4), 16 * draw(1, 6)},
         {Role::bias, ValueType::half, draw(1, 3), 64, 64},
         {Role::lift, ValueType::half, 1, 16, 32},
         {Role::head, ValueType::half, 1, 32, 4}}};
    const WeightShape shape = shapes[draw(0, 3)];
    const std::vector<std::byte> plain = draw_bytes(shape.bytes());
    std::vector<std::byte> packed(stored_shape(shape).bytes());
    pack(shape, plain, packed);

    const int group = draw(0, shape.groups - 1);
    const int row = draw(0, shape.rows - 1);
    const int column = draw(0, shape.columns - 1);
    const std::size_t size = bytes_of(shape.type);
    const bool in_place = packed[packed_index(shape, group, row, column) * size] ==
                          plain[((group * shape.rows + row) * shape.columns + column) * size];
    std::vector<std::byte> unpacked(plain.size());
    unpack(shape, packed, unpacked);
    return in_place && unpacked == plain;
  });
}

TEST(Records, AnyBytesOfAnyTopologySurviveSafetensors) {
  check_property([] {
    Topology topology{.bottom = draw(1, 2)};
    for (int levels = draw(1, global_level); levels > 0; --levels) {
      topology.down.push_back(draw(1, 3));
      topology.up.push_back(draw(1, 3));
    }
    const std::vector<std::byte> flat = draw_bytes(flat_bytes(topology));
    std::vector<std::byte> file;
    formats::write_safetensors(unpack_stored(Container::flat, split_flat(topology, flat)),
                               [&](Bytes bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); });
    const StoredModel stored = formats::read_safetensors(file);
    return stored.model.topology == topology && pack_model(stored.model, stored.unused) == flat;
  });
}

}  // namespace
}  // namespace relume::test
