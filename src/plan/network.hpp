#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/files.hpp"
#include "plan/plan.hpp"
#include "plan/queue.hpp"

namespace relume {

// A model at one size, with its arena. Runs share the arena, so each must follow the one before it.
class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual const Plan& plan() const = 0;

  // The device address that a tensor's offset counts from. The features and the head lie there as
  // [y][x][channel]; the other tensors are in the back end's own order.
  [[nodiscard]] virtual std::byte* arena() const = 0;

  // To any size up to the `largest` that it was made with. Tensors stay where they are, no memory is
  // allocated, and runs that are recorded already keep their size.
  virtual void resize(Size image) = 0;

  virtual void run(Commands& commands) = 0;
  virtual void run_step(Commands& commands, const Step& step) = 0;

  // For checks. Both take [y][x][channel] and wait for the queue.
  virtual void write(Queue& queue, const Tensor& tensor, Bytes values) = 0;
  [[nodiscard]] virtual std::vector<std::byte> read(Queue& queue, const Tensor& tensor) = 0;
};

// A model's weights, repacked for one device. Networks keep them alive; any thread may make one.
class Weights : public std::enable_shared_from_this<Weights> {
 public:
  virtual ~Weights() = default;

  // Without `largest`, it cannot be resized.
  [[nodiscard]] virtual std::unique_ptr<Network> make_network(Size image, Size largest = {}) const = 0;
};

}  // namespace relume
