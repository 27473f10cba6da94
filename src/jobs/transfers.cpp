#include "jobs/transfers.hpp"

#include <cstring>

namespace relume::jobs {
namespace {

using pass::input_roles;
using pass::output_roles;
using pass::span_bytes;

void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
               const frame::Image& packed) {
  for (int y = 0; y < packed.size.height; ++y)
    std::memcpy(to + y * to_pitch, from + y * from_pitch, packed.row_bytes);
}

template <class Roles, class Action>
void for_host_images(const Job& job, const Roles& roles, Action action) {
  for (const Role role : roles) {
    if (job.attachments[role].host != nullptr) action(job.attachments[role], job.frame.images[role]);
  }
}

}  // namespace

void reserve_transfers(Device& device, Job& job, ImageMemory& staging, ImageMemory& on_device) {
  for (std::size_t role = 0; role < job.attachments.size(); ++role) {
    Attachment& attachment = job.attachments[role];
    if (attachment.host == nullptr) continue;
    // Our copy of the colour can be finished in place.
    const std::size_t owner =
        role == result && job.attachments[colour].host != nullptr ? std::size_t{colour} : role;
    const std::size_t bytes = job.frame.largest_bytes(static_cast<Role>(role));
    staging[owner].reserve(device, bytes, pass::Reservation::Kind::staging);
    if (device.info().is_gpu) on_device[owner].reserve(device, bytes);
    attachment.staging = staging[owner].as<std::byte>();
    attachment.on_device = (device.info().is_gpu ? on_device : staging)[owner].memory();
    job.frame.images[role].pixels = attachment.on_device.get();
  }
}

void stage_inputs(const Job& job) {
  for_host_images(job, input_roles, [](const Attachment& attachment, const frame::Image& image) {
    copy_rows(attachment.staging, image.row_bytes, attachment.host, attachment.host_pitch, image);
  });
}

void enqueue_uploads(Queue& queue, const Job& job) {
  for_host_images(job, input_roles, [&](const Attachment& attachment, const frame::Image& image) {
    if (image.pixels != attachment.staging) queue.upload(image.pixels, attachment.staging, span_bytes(image));
  });
}

void enqueue_downloads(Queue& queue, const Job& job) {
  for_host_images(job, output_roles, [&](const Attachment& attachment, const frame::Image& image) {
    if (image.pixels != attachment.staging)
      queue.download(attachment.staging, image.pixels, span_bytes(image));
  });
}

void deliver_outputs(const Job& job) {
  for_host_images(job, output_roles, [](const Attachment& attachment, const frame::Image& image) {
    copy_rows(attachment.host, attachment.host_pitch, attachment.staging, image.row_bytes, image);
  });
}

}  // namespace relume::jobs
