#include "judge/trial.hpp"

#include "model/synthetic.hpp"

namespace relume {

Trial make_trial(Device& reference, const Topology& topology, Size image, int seed) {
  const auto model = std::make_shared<const Model>(synthetic_model(topology, seed));
  Runner runner(reference, model, image);
  return {model, image, runner.trace(to_halves(synthetic_features(runner.plan().geometry.field(), seed)))};
}

std::vector<Verdict> judge_segments(Runner& runner, const Trial& trial) {
  std::vector<Verdict> verdicts;
  const auto exact = [&](const Tensor& tensor) -> const Values& { return trial.exact.at(tensor.name); };
  for (const Step& step : runner.plan().steps) {
    runner.run_segment(step, exact, [&](const Tensor& tensor, const Values& values) {
      verdicts.push_back(judge_segment(tensor, values, exact(tensor)));
    });
  }
  return verdicts;
}

Verdict judge_end_to_end(Runner& runner, const Trial& trial) {
  const Tensor& head = runner.plan().head();
  return judge_whole(head, runner.run(trial.features()), trial.exact.at(head.name));
}

}  // namespace relume
