#include "backends/vulkan/buffers.hpp"

#include <span>

#include "backends/vulkan/imports.hpp"

namespace relume::vulkan::compute {
namespace {

constexpr VkBufferUsageFlags for_copies = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
constexpr VkBufferUsageFlags for_shaders =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

// Drivers list the better types first.
std::uint32_t choose_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                          std::initializer_list<VkMemoryPropertyFlags> choices) {
  for (const VkMemoryPropertyFlags wanted : choices) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
    }
  }
  fail(Fault::unsupported, "Vulkan has no suitable kind of memory");
}

}  // namespace

Buffers::Buffers(std::shared_ptr<Context> context) : context_(std::move(context)) {
  context_->gpu().instance.GetPhysicalDeviceMemoryProperties(context_->gpu().handle, &memory_);
}

std::shared_ptr<Allocation> Buffers::make_allocation(std::size_t bytes, bool is_staging) const {
  const DeviceCalls& vk = context_->vk();
  const std::string action = fmt::format("allocate {} MiB", divide_up(bytes, std::size_t{1} << 20));
  const auto limits = context_->gpu().properties<VkPhysicalDeviceMaintenance3Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
  if (bytes > limits.maxMemoryAllocationSize)
    fail(Fault::out_of_memory, "Vulkan cannot {}: the driver's limit is {} MiB", action,
         limits.maxMemoryAllocationSize >> 20);

  auto allocation = std::make_shared<Allocation>();
  allocation->buffer = make(vk.handle, vk.CreateBuffer, vk.DestroyBuffer,
                            {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = round_up<std::size_t>(std::max<std::size_t>(bytes, 1), 16),
                             .usage = is_staging ? for_copies : for_copies | for_shaders},
                            action.c_str());
  VkMemoryRequirements needs{};
  vk.GetBufferMemoryRequirements(vk.handle, allocation->buffer.get(), &needs);
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const std::uint32_t type =
      is_staging ? choose_type(memory_, needs.memoryTypeBits,
                               {mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable})
                 : choose_type(memory_, needs.memoryTypeBits, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
  allocation->memory =
      make(vk.handle, vk.AllocateMemory, vk.FreeMemory,
           {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, is_staging ? nullptr : &addressed, needs.size, type},
           action.c_str());
  check(vk.BindBufferMemory(vk.handle, allocation->buffer.get(), allocation->memory.get(), 0),
        action.c_str());
  return allocation;
}

void* Buffers::address_of(VkBuffer buffer) const {
  const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
  return reinterpret_cast<void*>(context_->vk().GetBufferDeviceAddress(context_->vk().handle, &which));
}

Memory Buffers::enter(Ranges& ranges, void* address, Range range, std::shared_ptr<Allocation> allocation) {
  const std::size_t counted = allocation && &ranges == &on_device_ && !range.is_imported ? range.bytes : 0;
  std::unique_lock lock(mutex_);
  const auto entry = ranges.emplace(reinterpret_cast<std::uintptr_t>(address), range);
  lock.unlock();
  allocated_ += counted;
  return {static_cast<std::byte*>(address), [self = shared_from_this(), &ranges, entry, counted,
                                             allocation = std::move(allocation)](std::byte*) mutable {
            {
              const std::scoped_lock erasing(self->mutex_);
              ranges.erase(entry);
            }
            self->allocated_ -= counted;
            self->context_->discard(std::move(allocation));
          }};
}

Memory Buffers::allocate(std::size_t bytes) {
  const auto allocation = make_allocation(bytes, false);
  return enter(on_device_, address_of(allocation->buffer.get()), {allocation->buffer.get(), bytes},
               allocation);
}

Memory Buffers::allocate_staging(std::size_t bytes) {
  const auto allocation = make_allocation(bytes, true);
  const DeviceCalls& vk = context_->vk();
  void* mapped = nullptr;
  check(vk.MapMemory(vk.handle, allocation->memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  return enter(staging_, mapped, {allocation->buffer.get(), bytes}, allocation);
}

Memory Buffers::borrow(VkBuffer buffer, std::size_t bytes) {
  return enter(on_device_, address_of(buffer), {buffer, bytes}, nullptr);
}

Memory Buffers::import(const ExternalMemory& memory) {
  const auto allocation =
      std::make_shared<Allocation>(import_buffer(*context_, memory, for_copies | for_shaders));
  return enter(on_device_, address_of(allocation->buffer.get()),
               {allocation->buffer.get(), memory.bytes, true}, allocation);
}

std::vector<VkBuffer> Buffers::imported() const {
  std::vector<VkBuffer> found;
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, range] : on_device_) {
    if (range.is_imported) found.push_back(range.buffer);
  }
  return found;
}

std::optional<BufferPart> Buffers::find(const Ranges& ranges, const void* address) const {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(mutex_);
  for (auto entry = ranges.upper_bound(number); entry != ranges.begin();) {
    const auto& [start, range] = *--entry;
    if (number - start < range.bytes) return BufferPart{range.buffer, number - start};
  }
  return std::nullopt;
}

BufferPart Buffers::on_device(const void* address) const {
  if (const auto part = find(on_device_, address)) return *part;
  fail(Fault::invalid_argument, "Vulkan cannot copy at a bare address; use relume_vulkan_buffer_wrap");
}

std::optional<BufferPart> Buffers::in_staging(const void* address) const { return find(staging_, address); }

}  // namespace relume::vulkan::compute
