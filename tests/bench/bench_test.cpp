#include <nlohmann/json.hpp>

#include "bench/cost.hpp"
#include "files/command_line.hpp"

namespace relume::test {
namespace {

TEST(Cost, OfTheFullNetworkIsAboutATeraflopAt1080p) {
  bench::Cost total;
  for (const Step& step : make_plan(Topology::full(), {1920, 1080}).steps) {
    total.multiply_adds += bench::cost_of(step).multiply_adds;
  }
  EXPECT_NEAR(total.multiply_adds / 1e9, 510.3, 0.3);
  EXPECT_NEAR(bench::peak_of("AMD Radeon RX 9070 XT").value().floor_ms(total), 2.62, 0.01);
  EXPECT_NEAR(bench::peak_of("AMD Radeon RX 9070 XT").value().floor_ms({1, 640e6}), 1, 1e-9);
  EXPECT_FALSE(bench::peak_of("AMD EPYC"));
}

class Bench : public CommandLine {
 protected:
  Outcome bench(const Words& arguments) {
    run({program(), "model", "synth", "--seed", "1", "--topology", "tiny", "-o", "tiny.flat"});
    return run(Words{program(), "bench", "--model", "tiny.flat", "--device", "cpu"} + arguments);
  }
};

TEST_F(Bench, ReportsTheWholePassAndEachStep) {
  const Outcome outcome =
      bench({"--size", "96x64", "--model-resolution", "0.5", "--frames", "4", "--steps", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result["frames"], 4);
  EXPECT_EQ(result["model_size"], "48x32");
  EXPECT_GT(result["network_ms"], 0);
  EXPECT_GT(result["median_ms"], result["network_ms"]);
  EXPECT_GE(result["p99_ms"], result["median_ms"]);
  EXPECT_GT(result["device_mib"], 0);
  Words names;
  for (const auto& step : result["steps"]) names.push_back(step["name"]);
  EXPECT_EQ(names, (Words{"meter", "features", "block0", "block1", "block2", "block3", "block4", "compose"}));
  EXPECT_THAT(bench({"--size", "32x32", "--steps"}).out, testing::ContainsRegex("median_ms +[0-9].*block4"));
}

TEST_F(Bench, RefusesWhatItCannotTime) {
  expect_refusal(bench({"--size", "20000x10"}), 1, "limit of 16384");
  expect_refusal(bench({"--frames", "0"}), 2, "--frames");
}

}  // namespace
}  // namespace relume::test
