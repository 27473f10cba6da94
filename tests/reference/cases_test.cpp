#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "backends/reference/reference.hpp"
#include "base/sha256.hpp"
#include "model/records.hpp"
#include "model/synthetic.hpp"
#include "reference/vectors.hpp"

namespace relume {
namespace {

using test::vector_lines;
using test::Words;

constexpr int seed = 1;

template <class Value>
std::string digest_of(const std::vector<Value>& values) {
  return sha256(std::as_bytes(std::span(values)));
}

void write_features(Queue& queue, Network& network) {
  std::vector<Half> halves;
  for (const float value : synthetic_features(network.plan().geometry.field(), seed)) {
    halves.push_back(to_half(value));
  }
  network.write(queue, network.plan().features(), std::as_bytes(std::span(halves)));
}

std::vector<float> read_head(Queue& queue, Network& network) {
  std::vector<float> head;
  for (const Half value : test::values_in<Half>(network.read(queue, network.plan().head()))) {
    head.push_back(to_float(value));
  }
  return head;
}

// Puts together the maps that a case file lists, and gives each a line like the file's.
class Recorder {
 public:
  explicit Recorder(const std::vector<Words>& expected) {
    for (const Words& words : expected) lines_[words.at(0)] = {};
  }

  void add(const Tensor& tensor, std::size_t offset, Bytes rows) {
    if (!lines_.contains(tensor.name)) return;
    const std::lock_guard lock(mutex_);
    auto& [shape, bytes] = open_[tensor.name];
    shape = tensor;
    bytes.resize(tensor.bytes());
    std::ranges::copy(rows, bytes.data() + offset);
  }

  void close_maps() {
    for (const auto& [name, map] : open_) {
      note(map.first, map.first.format == TensorFormat::half ? "f16" : "e4", sha256(map.second));
    }
    open_.clear();
  }

  void note(const Tensor& tensor, const std::string& format, const std::string& digest) {
    lines_[tensor.name] = {tensor.name,
                           format,
                           std::to_string(tensor.grid.width),
                           std::to_string(tensor.grid.height),
                           std::to_string(tensor.channels),
                           digest};
  }

  [[nodiscard]] const Words& line(const std::string& name) const { return lines_.at(name); }

 private:
  std::mutex mutex_;
  std::map<std::string, std::pair<Tensor, std::vector<std::byte>>> open_;
  std::map<std::string, Words> lines_;
};

// Returns the head.
std::vector<float> expect_every_digest(Size image) {
  const auto expected =
      vector_lines("case-" + std::to_string(image.width) + "x" + std::to_string(image.height) + ".txt");
  Recorder recorder(expected);
  const auto device = make_reference_device(
      [&](const Tensor& tensor, Bytes rows) { recorder.add(tensor, tensor.offset, rows); });
  const auto queue = device->make_queue();
  const auto network =
      device->load(std::make_shared<Model>(synthetic_model(Topology::full(), seed)))->make_network(image);
  const Plan& plan = network->plan();

  write_features(*queue, *network);
  for (const Step& step : plan.steps) {
    network->run_step(*queue, step);
    recorder.add(step.output, 0, network->read(*queue, step.output));
    if (step.pooled) recorder.add(*step.pooled, 0, network->read(*queue, *step.pooled));
    recorder.close_maps();
  }
  std::vector<float> head = read_head(*queue, *network);
  recorder.note(plan.features(), "f32", digest_of(synthetic_features(plan.geometry.field(), seed)));
  recorder.note(plan.head(), "f32", digest_of(head));

  // Only the first difference says anything.
  const auto wrong =
      std::ranges::find_if(expected, [&](const Words& line) { return recorder.line(line[0]) != line; });
  if (wrong != expected.end()) {
    EXPECT_EQ(recorder.line(wrong->front()), *wrong);
  }
  return head;
}

TEST(ReferenceCase, SmallestField) {
  EXPECT_TRUE(expect_every_digest({320, 320}) == test::vector_values<float>("case-320x320-head.f32"));
}

TEST(ReferenceCase, SurplusTokens) { expect_every_digest({61, 387}); }

TEST(ReferenceCase, AppendedKeys) { expect_every_digest({640, 360}); }

// Every other block only flips signs, and no skip goes round the block, so it alone shapes the head.
Model solo_model(int number) {
  Model model = synthetic_model(Topology::full(), seed);
  const std::vector<Block> blocks = model.topology.blocks();
  for (const Block& block : blocks) {
    BlockWeights& weights = model.blocks[block.number];
    if (block.level < blocks[number].level) std::ranges::fill(weights.skip_gain, Half{});
    if (block.number == number) continue;
    std::ranges::fill(weights.contract.values, E4m3{});
    std::ranges::fill(weights.output.values, E4m3{});
    for (auto* gains : {&weights.ffn_gain, &weights.attention_gain}) {
      for (Half& gain : *gains) gain = to_half(std::copysign(1.0F, to_float(gain)));
    }
  }
  return model;
}

class ReferenceSolo : public testing::TestWithParam<int> {};

TEST_P(ReferenceSolo, MatchesItsDigests) {
  constexpr int global_block_line = 5;
  if (GetParam() != global_block_line) {
    SKIP_UNLESS_FULL_RUN();
  }
  const Words line = vector_lines("solo-320x320.txt").at(GetParam());
  const auto model = std::make_shared<Model>(solo_model(std::stoi(line.at(0))));
  const auto unused = unused_bytes(split_flat(model->topology, synthetic_flat_model(model->topology, seed)));
  ASSERT_EQ(sha256(pack_model(*model, unused)), line.at(1));

  const auto device = make_reference_device();
  const auto queue = device->make_queue();
  const auto network = device->load(model)->make_network({320, 320});
  write_features(*queue, *network);
  network->run(*queue);
  EXPECT_EQ(digest_of(read_head(*queue, *network)), line.at(2));
}

INSTANTIATE_TEST_SUITE_P(Line, ReferenceSolo, testing::Range(0, 11));

}  // namespace
}  // namespace relume
