// The C API: devices, buffers and semaphores.
#include <algorithm>

#include "api/boundary.hpp"
#include "backends/devices.hpp"
#include "backends/gpu/runtime/libraries.hpp"
#include "base/files.hpp"
#include "jobs/handles.hpp"
#include "pass/settings.hpp"

using namespace relume;
using namespace relume::jobs;

namespace {

template <std::size_t capacity>
void set_text(char (&field)[capacity], std::string_view text) {
  copy_text(field, capacity, text);
}

relume_device_info describe(const DeviceInfo& device) {
  relume_device_info info = relume_device_info_init();
  info.is_gpu = device.is_gpu && !device.is_software;
  info.is_integrated = device.integrated;
  info.compute_units = device.compute_units;
  info.driver_version = device.driver_version;
  info.runtime_version = device.runtime_version;
  info.memory_bytes = device.memory_bytes;
  if (device.luid) std::ranges::copy(*device.luid, info.identity.luid);
  if (device.uuid) std::ranges::copy(*device.uuid, info.identity.uuid);
  set_text(info.identity.pci_address, device.pci_address);
  set_text(info.id, device.id);
  set_text(info.name, device.name);
  set_text(info.architecture, device.architecture);
  set_text(info.unusable, device.unusable);
  return info;
}

template <std::size_t count>
std::optional<std::array<std::uint8_t, count>> unless_zero(const std::uint8_t (&bytes)[count]) {
  if (std::ranges::count(bytes, 0) == count) return std::nullopt;
  return std::to_array(bytes);
}

DeviceIdentity identity_from(const relume_device_identity& given) {
  return {unless_zero(given.luid), unless_zero(given.uuid),
          std::string(std::begin(given.pci_address), std::ranges::find(given.pci_address, '\0'))};
}

Memory borrowed(void* address) {
  return {static_cast<std::byte*>(address), [](std::byte*) {}};
}

std::size_t checked_bytes(std::size_t bytes) {
  if (bytes == 0) fail(Fault::invalid_argument, "a buffer cannot be empty");
  if (bytes > PTRDIFF_MAX) fail(Fault::out_of_memory, "no buffer can have {} bytes", bytes);
  return bytes;
}

ExternalMemory checked_memory(const relume_external_memory& given) {
  constexpr std::array types{MemoryHandleType::opaque_fd, MemoryHandleType::opaque_win32,
                             MemoryHandleType::d3d12_heap, MemoryHandleType::d3d12_resource};
  if (static_cast<std::size_t>(given.type) >= types.size())
    fail(Fault::invalid_argument, "{} is no memory type", given.type);
  if (given.offset > given.allocation_bytes || given.bytes > given.allocation_bytes - given.offset) {
    fail(Fault::invalid_argument, "{} bytes at offset {} do not fit in an allocation of {}", given.bytes,
         given.offset, given.allocation_bytes);
  }
  return {types[given.type],          given.handle,        given.allocation_bytes, given.offset,
          checked_bytes(given.bytes), given.dedicated != 0};
}

// The address of a range that the caller wants to copy `data` to or from.
std::byte* checked_range(const relume_buffer* buffer, std::size_t offset, const void* data,
                         std::size_t bytes) {
  required(static_cast<const char*>(data), "data");
  if (offset > required(buffer, "buffer").bytes || bytes > buffer->bytes - offset) {
    fail(Fault::invalid_argument, "{} bytes at offset {} do not fit in a buffer of {}", bytes, offset,
         buffer->bytes);
  }
  return (buffer->memory ? buffer->memory.get() : buffer->host) + offset;
}

}  // namespace

relume_device* device_handle(std::shared_ptr<Device> device) {
  const DeviceInfo& info = device->info();
  log(RELUME_LOG_INFO, fmt::format("device {}: {} ({})", info.id, info.name, info.architecture));
  if (!info.shortfall.empty())
    log(RELUME_LOG_WARNING, fmt::format("{} goes without {}", info.id, info.shortfall));
  return new relume_device{std::make_shared<Context>(std::move(device))};
}

const char* relume_version() { return RELUME_VERSION_TEXT; }

const char* relume_last_message() { return last_message; }

void relume_set_log(relume_log_callback callback, void* user) { set_log(callback, user); }

relume_status relume_device_enumerate(uint32_t index, relume_device_info* info) {
  return guarded([&] {
    const std::vector<DeviceInfo> devices = list_devices();
    if (index >= devices.size()) fail(Fault::no_device, "there are only {} devices", devices.size());
    write_struct(info, describe(devices[index]), "info");
  });
}

uint32_t relume_backend_count() { return all_backends().size(); }

relume_status relume_backend_describe(uint32_t index, relume_backend_info* info) {
  return guarded([&] {
    pass::check_range("index", index, 0, relume_backend_count() - 1);
    const Backend& backend = all_backends()[index];
    relume_backend_info description = relume_backend_info_init();
    description.pci_vendor = backend.pci_vendor;
    description.name = backend.name;
    description.title = backend.title;
    description.is_gpu = backend.is_gpu;
    write_struct(info, description, "info");
  });
}

relume_status relume_backend_enumerate(const char* name, uint32_t index, relume_device_info* info) {
  return guarded([&] {
    const DeviceList list = backend_named(&required(name, "name")).list();
    if (list.devices.empty()) fail(Fault::no_device, "{}: {}", name, list.why_empty);
    if (index >= list.devices.size())
      fail(Fault::no_device, "{}: there are only {} devices", name, list.devices.size());
    write_struct(info, describe(list.devices[index]), "info");
  });
}

relume_status relume_set_hip_runtime(const char* path) {
  return guarded([&] { gpu::choose_hip_library(path == nullptr ? "" : path); });
}

relume_status relume_device_open(const char* id, relume_device** device) {
  return make_handle(device, [&] { return device_handle(open_device(id == nullptr ? "auto" : id)); });
}

relume_status relume_device_open_matching(const relume_device_identity* identity, relume_device** device) {
  return make_handle(device, [&] {
    return device_handle(open_matching_device(identity_from(required(identity, "identity"))));
  });
}

relume_status relume_device_describe(const relume_device* device, relume_device_info* info) {
  return guarded([&] {
    const Device& open = required(device, "device").context->device();
    relume_device_info description = describe(open.info());
    description.allocated_bytes = open.allocated_bytes();
    write_struct(info, description, "info");
  });
}

void relume_device_release(relume_device* device) { release(device); }

relume_status relume_buffer_create(relume_device* device, size_t bytes, relume_buffer** buffer) {
  return make_handle(buffer, [&] {
    Memory memory = required(device, "device").context->device().allocate(checked_bytes(bytes));
    device->context->transfer([&](Queue& queue) { queue.fill(memory.get(), 0, bytes); });
    return new relume_buffer{device->context, bytes, std::move(memory)};
  });
}

relume_status relume_buffer_wrap(relume_device* device, void* address, size_t bytes, relume_buffer** buffer) {
  return make_handle(buffer, [&] {
    if (address == nullptr) fail(Fault::invalid_argument, "address is NULL");
    return new relume_buffer{required(device, "device").context, checked_bytes(bytes), borrowed(address)};
  });
}

relume_status relume_buffer_import(relume_device* device, const relume_external_memory* memory,
                                   relume_buffer** buffer) {
  return make_handle(buffer, [&] {
    const relume_external_memory given = read_struct(memory, relume_external_memory_init(), "memory");
    const ExternalMemory external = checked_memory(given);
    Device& importer = required(device, "device").context->device();
    try {
      return new relume_buffer{device->context, external.bytes, importer.import_memory(external)};
    } catch (const Failure& failure) {
      if (given.host_fallback == nullptr) throw;
      log(RELUME_LOG_WARNING, fmt::format("{}; copying through host memory instead", failure.what()));
      return new relume_buffer{device->context, external.bytes, nullptr,
                               static_cast<std::byte*>(given.host_fallback)};
    }
  });
}

void* relume_buffer_address(const relume_buffer* buffer) {
  return buffer == nullptr ? nullptr : buffer->memory.get();
}

relume_status relume_buffer_write(relume_buffer* buffer, size_t offset, const void* data, size_t bytes) {
  return guarded([&] {
    std::byte* address = checked_range(buffer, offset, data, bytes);
    if (buffer->memory) {
      buffer->context->transfer([&](Queue& queue) { queue.upload(address, data, bytes); });
    } else {
      std::memcpy(address, data, bytes);
    }
  });
}

relume_status relume_buffer_read(const relume_buffer* buffer, size_t offset, void* data, size_t bytes) {
  return guarded([&] {
    const std::byte* address = checked_range(buffer, offset, data, bytes);
    if (buffer->memory) {
      buffer->context->transfer([&](Queue& queue) { queue.download(data, address, bytes); });
    } else {
      std::memcpy(data, address, bytes);
    }
  });
}

void relume_buffer_release(relume_buffer* buffer) { release(buffer); }

relume_status relume_semaphore_import(relume_device* device, relume_semaphore_type type, intptr_t handle,
                                      relume_semaphore** semaphore) {
  return make_handle(semaphore, [&] {
    constexpr std::array types{SemaphoreHandleType::timeline_fd, SemaphoreHandleType::timeline_win32,
                               SemaphoreHandleType::d3d12_fence};
    if (static_cast<std::size_t>(type) >= types.size())
      fail(Fault::invalid_argument, "{} is no semaphore type", type);
    Device& importer = required(device, "device").context->device();
    return new relume_semaphore{device->context, importer.import_semaphore(types[type], handle)};
  });
}

void relume_semaphore_release(relume_semaphore* semaphore) { release(semaphore); }
