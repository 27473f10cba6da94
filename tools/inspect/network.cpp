#include "inspect/network.hpp"

#include "base/error.hpp"
#include "judge/runner.hpp"

namespace relume {

int run_network(const NetworkJob& job, const std::shared_ptr<const Model>& model, Device& device) {
  const Plan plan = make_plan(model->topology, job.image);
  const Values features = load_tensor(job.features, plan.features());
  const auto is_features = [&](const Tensor& tensor) { return tensor.name == plan.features().name; };
  if (job.from) {
    std::error_code missing;
    if (std::filesystem::equivalent(*job.from, job.out, missing)) {
      fail(Fault::file, "{}: --out would overwrite the tensors of --from", printable_path(job.out));
    }
    for (const Step& step : plan.steps) {
      for (const Tensor& tensor : inputs_of(step)) {
        if (!is_features(tensor)) check_tensor_file(tensor_file(*job.from, tensor), tensor);
      }
    }
  }

  Runner runner(device, model, job.image);
  make_folder(job.out);
  int files = 0;
  const TensorSink save = [&](const Tensor& tensor, const Values& values) {
    save_tensor(tensor_file(job.out, tensor), tensor, values);
    ++files;
  };
  if (!job.from) {
    runner.run_steps(features, save);
    return files;
  }
  const TensorSource load = [&](const Tensor& tensor) {
    return is_features(tensor) ? features : load_tensor(tensor_file(*job.from, tensor), tensor);
  };
  for (const Step& step : runner.plan().steps) runner.run_segment(step, load, save);
  return files;
}

}  // namespace relume
