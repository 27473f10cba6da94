#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "pass/pipeline.hpp"

namespace relume::pass {

// Gives every frame the newest finished residual at once. The network runs beside that, on a thread and a
// queue of its own, and takes a copy of a frame whenever it is free.
class AsyncProcessor final : public Processor {
 public:
  AsyncProcessor(Device& device, Queue& queue, std::shared_ptr<const Weights> weights, float blend_scale);
  AsyncProcessor(const AsyncProcessor&) = delete;
  AsyncProcessor& operator=(const AsyncProcessor&) = delete;
  ~AsyncProcessor() override;

  void reserve(const Frame& frame) override;
  void enqueue(const Frame& frame, const frame::Outputs& outputs) override;
  relume_report conclude(bool inputs_arrived) override;
  void warm_up(const Frame& frame) override;

 private:
  struct Residual {
    Reservation pixels;
    Reservation readings;
    Size size;
    std::uint64_t epoch = 0;
    relume_report report{};

    void reserve(Device& device, Size new_size);
    [[nodiscard]] frame::Map<frame::Half4> map() const { return {pixels.as<frame::Half4>(), size}; }
  };

  // Only while `working` do the captured frame, `making_` and the pipeline belong to the network's thread.
  enum class Lane { idle, working, done, closing };

  void collect();
  void capture(const Frame& frame);
  void run_network_lane();

  Device& device_;
  Queue& queue_;
  std::unique_ptr<Queue> network_queue_;
  Pipeline pipeline_;
  ByRole<Reservation> copies_;
  Frame captured_;
  Residual making_;
  std::exception_ptr failure_;

  Residual newest_;
  std::optional<Frame> previous_;
  std::uint64_t epoch_ = 1;                   // counts resets
  Continuity missed_ = Continuity::unbroken;  // what has happened since the last capture
  bool lane_is_free_ = true;                  // as of this frame
  bool resets_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  Lane lane_ = Lane::idle;
  std::thread thread_;
};

}  // namespace relume::pass
