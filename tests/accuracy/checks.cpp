#include "accuracy/checks.hpp"

#include <algorithm>
#include <cstdio>

#include "backends/devices.hpp"
#include "base/error.hpp"
#include "base/sha256.hpp"
#include "model/synthetic.hpp"
#include "reference/vectors.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

bool matches_digests(const std::filesystem::path& folder, const Plan& plan, const std::string& case_name) {
  std::map<std::string, std::string> digests;
  for (const Words& line : vector_lines(case_name + ".txt")) digests[line.front()] = line.back();
  for (const Step& step : plan.steps) {
    for (const Tensor& tensor : outputs_of(step)) {
      const std::filesystem::path file = tensor_file(folder, tensor);
      if (!exists(file) || sha256(MappedFile(file).bytes()) != digests.at(tensor.name)) return false;
    }
  }
  return true;
}

void expect_all_pass(const std::vector<Verdict>& verdicts) {
  ASSERT_FALSE(verdicts.empty());
  std::string failures;
  for (const Verdict& verdict : verdicts) {
    if (!verdict.passed) failures += to_text(verdict) + "\n";
  }
  if (!failures.empty()) FAIL() << failures;
  const Verdict worst = std::ranges::max(verdicts, {}, [](const Verdict& verdict) {
    return std::max(verdict.score.relative, verdict.score.rim);
  });
  std::printf("worst of %zu: %s\n", verdicts.size(), to_text(worst).c_str());
}

}  // namespace

Device& reference_device() {
  static const std::shared_ptr<Device> device = open_device("reference");
  return *device;
}

Trial vector_trial(Size image) {
  const std::string case_name = fmt::format("case-{}x{}", image.width, image.height);
  const std::filesystem::path folder = build_folder() / "traces" / case_name;
  const Plan plan = make_plan(Topology::full(), image);
  if (!matches_digests(folder, plan, case_name)) {
    Trial trial = make_trial(reference_device(), Topology::full(), image);
    save_trace(folder, plan, trial.exact);
    EXPECT_TRUE(matches_digests(folder, plan, case_name)) << "the reference itself is wrong";
    return trial;
  }
  Trial trial{std::make_shared<const Model>(synthetic_model(Topology::full(), 1)), image,
              load_trace(folder, plan)};
  trial.exact[plan.features().name] = to_halves(synthetic_features(plan.geometry.field(), 1));
  return trial;
}

void expect_segments_pass(Device& device, const Trial& trial) {
  Runner runner(device, trial.model, trial.image);
  expect_all_pass(judge_segments(runner, trial));
}

void expect_end_to_end_passes(Device& device, const Trial& trial) {
  Runner runner(device, trial.model, trial.image);
  expect_all_pass({judge_end_to_end(runner, trial)});
}

void expect_repeatable(Device& device, const Trial& trial) {
  Runner runner(device, trial.model, trial.image);
  const Values head = runner.run(trial.features());
  EXPECT_TRUE(score(runner.plan().head(), head, head).finite);
  EXPECT_TRUE(runner.run(trial.features()) == head) << "a second run differs";
  EXPECT_TRUE(runner.trace(trial.features()).at("head") == head) << "a run step by step differs";
}

void expect_topology_passes(Device& device, const Topology& topology, Size image) {
  const Trial trial = make_trial(reference_device(), topology, image);
  expect_segments_pass(device, trial);
  expect_repeatable(device, trial);
}

void expect_probe_passes(Device& device, Probe probe) {
  std::vector<Verdict> verdicts;
  for (const ProbeVerdict& found : run_probe(probe, device, reference_device()))
    verdicts.push_back(found.verdict);
  expect_all_pass(verdicts);
}

}  // namespace relume::test
