#pragma once

#include "frame/readings.hpp"
#include "pass/job.hpp"

namespace relume::pass {

// Turns a frame on the device into outputs on the device, through the queue that it was made with. For each
// frame the calls are: reserve, enqueue, fetch_readings, and, once that queue has finished, conclude.
class Processor {
 public:
  virtual ~Processor() = default;

  // Allocates what is missing. If it fails, nothing has been enqueued.
  virtual void reserve(const Frame& frame) = 0;
  virtual void enqueue(const Frame& frame, const frame::Outputs& outputs) = 0;
  virtual void fetch_readings() {}  // apart from enqueue, so that the frame's signal need not wait for it
  virtual relume_report conclude(bool inputs_arrived) = 0;

  // Between frames: does ahead of time whatever would make such a frame slow.
  virtual void warm_up(const Frame& frame) = 0;
};

// Runs every stage on no pixels.
void load_stages(Queue& queue);

// A kept residual, and the readings of the frame that it was made from. Without them, the frame is untouched.
void enqueue_export(Queue& queue, const Frame& frame, const frame::Outputs& outputs,
                    frame::Map<frame::Half4> kept = {}, const frame::Readings* made_with = nullptr);

}  // namespace relume::pass
