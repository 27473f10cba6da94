#pragma once

#include <functional>
#include <memory>

#include "judge/trace.hpp"
#include "plan/device.hpp"

namespace relume {

using TensorSource = std::function<Values(const Tensor&)>;
using TensorSink = std::function<void(const Tensor&, Values)>;

// The bare network on any device, with tensors on the host. The arena is filled with NaN before each run,
// so that a value which is never written, or one read from where it should not be, shows.
class Runner {
 public:
  Runner(Device& device, const std::shared_ptr<const Model>& model, Size image);

  [[nodiscard]] const Plan& plan() const { return network_->plan(); }

  // As a frame runs. Returns the head.
  Values run(Bytes features);

  // Step by step, each from the results of those before it.
  void run_steps(Bytes features, const TensorSink& sink);
  Trace trace(Bytes features);  // with the features

  // One step of this plan by itself, from the source's tensors.
  void run_segment(const Step& step, const TensorSource& source, const TensorSink& sink);

 private:
  void poison();
  void run_step(const Step& step, const TensorSink& sink);

  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Network> network_;
};

}  // namespace relume
