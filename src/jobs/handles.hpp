#pragma once

#include <relume/relume.h>

#include <memory>

#include "jobs/context.hpp"
#include "pass/step_list.hpp"

// What stands behind the C API's handles. Each shares ownership of whatever it needs.

struct relume_device {
  std::shared_ptr<relume::jobs::Context> context;
};

// Logs which device it is.
relume_device* device_handle(std::shared_ptr<relume::Device> device);

struct relume_model {
  relume::pass::Models models;
};

struct relume_buffer {
  std::shared_ptr<relume::jobs::Context> context;
  std::size_t bytes;
  relume::Memory memory;  // null if an import fell back to `host`
  std::byte* host = nullptr;
};

struct relume_semaphore {
  std::shared_ptr<relume::jobs::Context> context;
  std::shared_ptr<relume::Semaphore> semaphore;
};
