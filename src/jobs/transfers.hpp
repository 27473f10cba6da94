#pragma once

#include "jobs/job.hpp"
#include "pass/memory.hpp"

// The route for images in host memory: caller, staging, device, and back. On the CPU, staging is the device.
namespace relume::jobs {

// Each unfinished job has its own staging. Jobs run one at a time, so they share the memory on the device.
using ImageMemory = ByRole<pass::Reservation>;

// Gives each of the job's host images an address in staging and on the device.
void reserve_transfers(Device& device, Job& job, ImageMemory& staging, ImageMemory& on_device);

void stage_inputs(const Job& job);
void enqueue_uploads(Queue& queue, const Job& job);
void enqueue_downloads(Queue& queue, const Job& job);
void deliver_outputs(const Job& job);

}  // namespace relume::jobs
