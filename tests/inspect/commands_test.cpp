// relume model, network, devices and selftest, through the real program.

#include <nlohmann/json.hpp>

#include "accuracy/faulty_device.hpp"
#include "backends/devices.hpp"
#include "base/sha256.hpp"
#include "files/command_line.hpp"
#include "formats/fixtures.hpp"
#include "inspect/report.hpp"
#include "inspect/selftest.hpp"
#include "judge/trial.hpp"
#include "model/synthetic.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

class Inspect : public CommandLine {
 protected:
  Outcome relume(const Words& arguments) { return run(Words{program()} + arguments); }

  std::string succeed(const Words& arguments) {
    const Outcome outcome = relume(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.out;
  }

  void synth(const std::string& name) {
    succeed({"model", "synth", "--seed", "1", "--topology", "tiny", "-o", name});
  }
  nlohmann::json info(const std::string& name) {
    return nlohmann::json::parse(succeed({"model", "info", name, "--json"}));
  }
  std::string digest(const std::string& name) { return sha256(MappedFile(folder / name).bytes()); }
};

TEST_F(Inspect, InfoGivesOneDigestForEveryContainer) {
  synth("a b.flat");
  synth("a.dll");
  save(folder / "open/manifest.json", write_stages(tiny_records(), folder / "open/model"));
  succeed({"model", "convert", "a.dll", "-o", "a.safetensors"});
  for (const char* name : {"a b.flat", "a.dll", "open", "a.safetensors"}) {
    const nlohmann::json report = info(name);
    EXPECT_EQ(report["sha256"], digest("a b.flat")) << name;
    EXPECT_EQ(report["topology"], "tiny");
    EXPECT_EQ(report["parameters"], 124'007);
    EXPECT_EQ(report["recognised"], false);
  }
  EXPECT_EQ(info("a.dll")["file_sha256"], digest("a.dll"));
}

TEST_F(Inspect, TheDefaultTopologyIsTheFullOne) {
  SKIP_UNLESS_FULL_RUN();
  succeed({"model", "synth", "--seed", "1", "-o", "full.dll"});
  const nlohmann::json report = info("full.dll");
  EXPECT_EQ(report["sha256"], "7319c715ab4c5701196c645f5e11c6c071ea7ccbadb2def6293832d4c5ef8419");
  EXPECT_EQ(report["resource_sha256"], sha256(MappedFile(folder / "full.dll").bytes().subspan(0x270)));
  EXPECT_EQ(report["recognised"], false);

  succeed({"model", "synth", "--seed", "1", "--topology", "small", "-o", "small.dll"});
  EXPECT_THAT(succeed({"model", "info", "small.dll", "--network", "small"}), HasSubstr("unverified"));
}

TEST_F(Inspect, AModelsOwnTextStaysText) {
  save_model(folder / "a.safetensors", {Container::flat, tiny_model(), {}, {{"name", "two\nlines\x1b[2J"}}});
  succeed({"model", "convert", "a.safetensors", "-o", "b.safetensors"});
  EXPECT_THAT(succeed({"model", "info", "b.safetensors"}), HasSubstr(" two\\x0alines\\x1b[2J\n"));
  EXPECT_EQ(info("b.safetensors")["name"], "two\nlines\x1b[2J");
}

TEST_F(Inspect, ModelCommandsRefuseBadInputAndLoseNothing) {
  synth("a.dll");
  const std::string good = content_of(folder / "a.dll");
  save(folder / "cut.dll", good.substr(0, 5000));
  std::filesystem::create_symlink("a.dll", folder / "link.dll");
  expect_refusal(relume({"model", "info", "gone.dll"}), 1, "gone.dll: cannot read");
  expect_refusal(relume({"model", "info", "a.dll", "--network", "small"}), 1, "a.dll: ");
  expect_refusal(relume({"model", "convert", "cut.dll", "-o", "a.dll"}), 1, "cut.dll: cut off");
  expect_refusal(relume({"model", "convert", "a.dll", "-o", "link.dll"}), 1, "its own input");
  expect_refusal(relume({"model", "convert", "a.dll", "-o", "no/b.flat"}), 1, "no/b.flat: cannot write");
  expect_refusal(relume({"model", "convert", "a.dll", "-o", "b.bin"}), 2, "must end in");
  expect_refusal(relume({"model", "synth", "--seed", "65536", "-o", "b.flat"}), 2, "--seed");
  expect_refusal(relume({"model", "synth", "--seed", "1", "--topology", "huge", "-o", "b.flat"}), 2, "huge");
  expect_refusal(relume({"model"}), 2, "subcommand");
  EXPECT_TRUE(content_of(folder / "a.dll") == good);
  EXPECT_EQ(listing(), (std::set<std::string>{"a.dll", "cut.dll", "link.dll"}));
}

TEST_F(Inspect, InfoNoticesADamagedStageFile) {
  save(folder / "manifest.json", write_stages(tiny_records(), folder / "model"));
  save(folder / "model/part1.bin", patched<std::uint32_t>(content_of(folder / "model/part1.bin"), 0, 0));
  expect_refusal(relume({"model", "info", "."}), 1, "\"part1.bin\" is damaged");
}

class NetworkCommand : public Inspect {
 protected:
  void SetUp() override {
    synth("m.flat");
    write_file(folder / "features", std::as_bytes(std::span(features_)));
  }
  Outcome network(const Words& arguments, const std::string& size = "40x20") {
    return relume(Words{"network", "--model", "m.flat", "--features", "features", "--size", size} +
                  arguments);
  }

  const Plan plan_ = make_plan(Topology::tiny(), {40, 20});
  std::vector<float> features_ = synthetic_features({48, 32}, 1);
};

TEST_F(NetworkCommand, WritesEveryTensor) {
  ASSERT_EQ(network({"--device", "reference", "--out", "new/exact"}).status, 0);
  EXPECT_EQ(listing("new/exact"), (std::set<std::string>{"block0.e4", "pool0.e4", "block1.e4", "down1.e4",
                                                         "block2.e4", "block3.e4", "head.f32"}));
  Trial trial = make_trial(*open_device("reference"), Topology::tiny(), {40, 20});
  trial.exact.erase("features");
  EXPECT_TRUE(load_trace(folder / "new/exact", plan_) == trial.exact);
}

TEST_F(NetworkCommand, WithFromEachSegmentStartsFromThatFolder) {
  ASSERT_EQ(network({"--device", "reference", "--out", "exact"}).status, 0);
  const Trace exact = load_trace(folder / "exact", plan_);
  save(folder / "exact/down1.e4", std::string(exact.at("down1").size(), '\0'));
  ASSERT_EQ(network({"--device", "reference", "--out", "again", "--from", "exact"}).status, 0);
  for (const auto& [name, values] : load_trace(folder / "again", plan_)) {
    EXPECT_EQ(values == exact.at(name), name != "block2") << name;
  }
}

TEST_F(NetworkCommand, RefusesBadInputBeforeItWrites) {
  const Outcome automatic = network({"--out", "first"});
  EXPECT_THAT(automatic.errors, HasSubstr("7 tensors from " + open_device("auto")->info().id));
  expect_refusal(network({"--out", "first/", "--from", "first"}), 1, "would overwrite");
  save(folder / "first/block3.e4", "short");
  expect_refusal(network({"--out", "out", "--from", "first"}), 1, "block3.e4: it has 5 bytes");
  expect_refusal(network({"--out", "out", "--from", "gone"}), 1, "gone/pool0.e4: cannot read");
  expect_refusal(network({"--out", "out"}, "8000x8000"), 1, "features: it has 98304 bytes");
  expect_refusal(network({"--out", "out"}, "16385x1"), 1, "past the limit");
  expect_refusal(network({"--out", "out", "--device", "cuda:99"}), 1, "cuda:99");
  expect_refusal(network({"--out", "features"}), 1, "cannot make the folder");
  features_[3] = 1e6;
  write_file(folder / "features", std::as_bytes(std::span(features_)));
  expect_refusal(network({"--out", "out"}), 1, "features: the value at byte 12");
  EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(Inspect, DevicesListsWhatCanBeNamed) {
  const nlohmann::json devices = nlohmann::json::parse(succeed({"devices", "--json"}));
  ASSERT_EQ(devices.size(), list_devices().size());
  EXPECT_EQ(devices.back()["id"], "reference");
  EXPECT_EQ(devices.back()["usable"], true);
  const std::string text = succeed({"devices"});
  EXPECT_THAT(text, HasSubstr("cpu  "));
  EXPECT_EQ(text.find("no GPU (hip: ") != std::string::npos, devices.front()["id"] == "cpu");

  const DeviceInfo old{.is_gpu = true, .id = "hip:1", .name = "RX 580", .unusable = "no matrix units"};
  EXPECT_THAT(report_devices({old}, Style::text), HasSubstr("unusable: no matrix units"));
  EXPECT_EQ(nlohmann::json::parse(report_devices({old}, Style::json))[0]["usable"], false);
}

TEST_F(Inspect, SelftestNeedsItsDevice) {
  expect_refusal(relume({"selftest", "--device", "hip:99"}), 1, "hip:99");
}

TEST_F(Inspect, SelftestPasses) {
  SKIP_UNLESS_FULL_RUN();
  const std::string report = succeed({"selftest"});
  EXPECT_THAT(report, HasSubstr("\nblock69     ok"));
  EXPECT_THAT(report, HasSubstr("\nPASSED"));
}

TEST(Selftest, NamesTheOneBlockAtFault) {
  SKIP_UNLESS_FULL_RUN();
  const std::shared_ptr<Device> cpu = open_device("cpu");
  FaultyDevice device(*cpu, [](const Block& block, BlockWeights& weights) {
    if (block.number == 34) std::swap(weights.ffn_gain, weights.attention_gain);
  });
  std::string report;
  EXPECT_FALSE(
      selftest(device, *open_device("reference"), [&](const std::string& line) { report += line + "\n"; }));
  EXPECT_THAT(report, HasSubstr("\nblock34     FAILED"));
  EXPECT_THAT(report, HasSubstr("\nblock35     ok"));
  EXPECT_THAT(report, HasSubstr("\nFAILED: "));
}

}  // namespace
}  // namespace relume::test
