#pragma once

#include <memory>

#include "jobs/context.hpp"
#include "pass/frame.hpp"

// A caller's frame, checked, with the memory and the ordering that go with it.
namespace relume::jobs {

using pass::ByRole;
using pass::Frame;
using pass::Role;
using enum pass::Role;

// Where an image's pixels come from or go to.
struct Attachment {
  Memory on_device;
  std::byte* host = nullptr;  // the caller's pixels, if they are not on the device
  std::size_t host_pitch = 0;
  std::byte* staging = nullptr;
};

struct Sync {
  std::shared_ptr<Semaphore> semaphore;
  Memory flag;
  std::uint64_t value = 0;
};

class DumpFolder;

struct Job {
  Frame frame;  // images in host memory have no address until Transfers gives them one
  ByRole<Attachment> attachments;
  Sync wait;
  Sync signal;
  std::shared_ptr<DumpFolder> dump_folder;
};

// These fail with a message that names the field.
Job make_job(const Context& context, const relume_frame& given, const relume_settings& settings);
void check_conventions(const relume_frame& given);
void check_size(const char* name, std::uint64_t width, std::uint64_t height);

}  // namespace relume::jobs
