#include "judge/runner.hpp"

namespace relume {

Runner::Runner(Device& device, const std::shared_ptr<const Model>& model, Size image)
    : queue_(device.make_queue()), network_(device.load(model)->make_network(image)) {}

Values Runner::run(Bytes features) {
  poison();
  network_->write(*queue_, plan().features(), features);
  network_->run(*queue_);
  return network_->read(*queue_, plan().head());
}

void Runner::run_steps(Bytes features, const TensorSink& sink) {
  poison();
  network_->write(*queue_, plan().features(), features);
  for (const Step& step : plan().steps) run_step(step, sink);
}

Trace Runner::trace(Bytes features) {
  Trace trace{{plan().features().name, Values(features.begin(), features.end())}};
  run_steps(features, [&](const Tensor& tensor, Values values) { trace[tensor.name] = std::move(values); });
  return trace;
}

void Runner::run_segment(const Step& step, const TensorSource& source, const TensorSink& sink) {
  poison();
  for (const Tensor& tensor : inputs_of(step)) network_->write(*queue_, tensor, source(tensor));
  run_step(step, sink);
}

// All ones are a NaN in every format.
void Runner::poison() { queue_->fill(network_->arena(), 0xFF, plan().arena_bytes); }

void Runner::run_step(const Step& step, const TensorSink& sink) {
  network_->run_step(*queue_, step);
  for (const Tensor& tensor : outputs_of(step)) sink(tensor, network_->read(*queue_, tensor));
}

}  // namespace relume
