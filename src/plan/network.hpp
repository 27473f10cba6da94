#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/files.hpp"
#include "plan/plan.hpp"
#include "plan/queue.hpp"

namespace relume {

// A model at one size, with its arena, bound to one queue.
class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual const Plan& plan() const = 0;

  // The device address that a tensor's offset counts from. The features and the head lie there as
  // [y][x][channel]; the other tensors are in the back end's own order.
  [[nodiscard]] virtual std::byte* arena() const = 0;

  // These two enqueue work and allocate nothing.
  virtual void run() = 0;
  virtual void run_step(const Step& step) = 0;

  // For checks. Both take [y][x][channel] and wait for the queue.
  virtual void write(const Tensor& tensor, Bytes values) = 0;
  [[nodiscard]] virtual std::vector<std::byte> read(const Tensor& tensor) = 0;
};

// A model's weights, repacked for one device. Networks keep them alive; any thread may make one.
class Weights : public std::enable_shared_from_this<Weights> {
 public:
  virtual ~Weights() = default;

  // The queue must be of the same device and outlive the network.
  [[nodiscard]] virtual std::unique_ptr<Network> make_network(Size image, Queue& queue) const = 0;
};

}  // namespace relume
