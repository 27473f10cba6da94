#include "windows/d3d12/storage.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"
#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr std::size_t alignment = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
constexpr std::size_t most_pixels = std::size_t{5120} * 2880;  // four slots then stay within a buffer's 4 GiB

}  // namespace

SlotLayout SlotLayout::of(const Scene& scene) {
  SlotLayout layout{scene.colour.format, scene.colour.size, scene.motion.size, scene.depth.size,
                    scene.exposure.size};
  layout.pixel_bytes = relume_format_bytes(colour_format(layout.format).format);
  if (layout.pixel_bytes == 0) {
    fail(Fault::unsupported, hosts::lines::unsupported_format, static_cast<int>(layout.format));
  }
  for (const Size image : {layout.size, layout.motion_size, layout.depth_size}) {
    if (image.area() <= most_pixels) continue;
    fail(Fault::unsupported, "{}x{} is past the limit of {} pixels", image.width, image.height, most_pixels);
  }
  const auto append = [&](std::size_t more) {
    return std::exchange(layout.bytes, layout.bytes + round_up(more, alignment));
  };
  layout.colour_pitch = round_up(std::size_t{layout.pixel_bytes} * layout.size.width, alignment);
  append(8 * layout.size.area());
  layout.colour = append(std::size_t{layout.colour_pitch} * layout.size.height);
  layout.motion = append(8 * layout.motion_size.area());
  layout.depth = append(4 * layout.depth_size.area());
  return layout;
}

SlotLayout SlotLayout::largest_of(const Scene& scene) {
  Scene largest = scene;
  for (Texture* texture : {&largest.colour, &largest.motion, &largest.depth}) {
    if (texture->largest.area() <= most_pixels) texture->size = texture->largest;
  }
  return of(largest);
}

Slots::Slots(ID3D12Device* device, const api::Device* importer, std::size_t slot_bytes)
    : slot_bytes_(round_up(slot_bytes, alignment)),
      buffer_(make_buffer(device, slot_count * slot_bytes_,
                          importer != nullptr ? Memory::shared : Memory::host)) {
  if (importer == nullptr) {
    host_ = map(buffer());
  } else {
    handle_ = share(device, buffer());
    const D3D12_RESOURCE_DESC description = buffer_->GetDesc();
    relume_external_memory memory = relume_external_memory_init();
    memory.type = RELUME_MEMORY_D3D12_RESOURCE;
    memory.handle = reinterpret_cast<std::intptr_t>(handle_.get());
    memory.allocation_bytes = device->GetResourceAllocationInfo(0, 1, &description).SizeInBytes;
    memory.bytes = description.Width;
    memory.dedicated = 1;
    imported_ = api::Buffer(*importer, memory);
  }
  // Wine's Direct3D 12 leaves new memory as it was, and what lies there could pass for a token.
  constexpr std::array<std::byte, SlotLayout::residual> zeros{};
  for (int slot = 0; slot < slot_count; ++slot) {
    if (imported_) imported_.write(slot * slot_bytes_, zeros.data(), zeros.size());
    if (host_ != nullptr) std::ranges::copy(zeros, host_ + slot * slot_bytes_);
  }
}

void Slots::mark_done(int slot, std::uint32_t token) const {
  if (imported_) return;
  auto* flag = reinterpret_cast<std::uint32_t*>(host_ + slot * slot_bytes_ + SlotLayout::done_flag);
  std::atomic_ref(*flag).store(token);
}

void Slots::place(relume_frame& frame, int slot, const SlotLayout& layout) const {
  const auto image = [&](relume_format format, Size size, std::size_t place) {
    if (size.area() == 0) return relume_image{};
    place += first_byte_ + slot * slot_bytes_;
    return imported_ ? relume_buffer_image(format, size.width, size.height, imported_.get(), place)
                     : relume_host_image(format, size.width, size.height, host_ + place);
  };
  frame.colour = image(colour_format(layout.format).format, layout.size, layout.colour);
  frame.colour.row_pitch = layout.colour_pitch;
  frame.motion = image(RELUME_FORMAT_RG32F, layout.motion_size, layout.motion);
  frame.depth = image(RELUME_FORMAT_R32F, layout.depth_size, layout.depth);
  frame.exposure_image = image(RELUME_FORMAT_R32F, layout.exposure_size, SlotLayout::exposure);
  frame.residual = image(RELUME_FORMAT_RGBA16F, layout.size, SlotLayout::residual);
  frame.used_exposure = image(RELUME_FORMAT_R32F, {1, 1}, SlotLayout::used_exposure);
}

Storage::Storage(ID3D12Device* device, std::shared_ptr<Slots> slots, const SlotLayout& largest, Place place)
    : largest(largest), place(place), slots(std::move(slots)) {
  const std::size_t colour_bytes = std::size_t{largest.colour_pitch} * largest.size.height;
  original = make_buffer(device, colour_bytes, Memory::device);
  result = make_buffer(device, colour_bytes, Memory::device);
  if (place == Place::before_upscaler) substitute = make_texture(device, largest.size, largest.format);
}

Texture Storage::substitute_for(const Scene& scene) const {
  return {substitute.Get(), readable, scene.colour.size, largest.size, scene.colour.format};
}

SlotLayout announce_largest(Scene& scene) {
  const SlotLayout largest = SlotLayout::largest_of(scene);
  if (scene.place == Place::back_buffer) return largest;
  scene.frame.largest_width = largest.size.width;
  scene.frame.largest_height = largest.size.height;
  return largest;
}

void log_staging(hosts::Log& log, const Scene& scene, const SlotLayout& layout) {
  log.once(hosts::lines::staging, layout.size.width, layout.size.height, static_cast<int>(layout.format),
           layout.pixel_bytes, scene.frame.encoding != RELUME_ENCODING_DISPLAY, layout.motion_size.width,
           layout.motion_size.height, static_cast<int>(scene.motion.format), layout.depth_size.width,
           layout.depth_size.height, static_cast<int>(scene.depth.format),
           scene.frame.depth_kind == RELUME_DEPTH_INVERTED, scene.exposure ? "yes" : "no");
}

}  // namespace relume::d3d12
