#include "windows/d3d12/storage.hpp"

#include <atomic>
#include <utility>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr std::size_t alignment = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
constexpr std::size_t most_pixels = std::size_t{5120} * 2880;  // four slots then stay within a buffer's 4 GiB

}  // namespace

SlotLayout::SlotLayout(const Scene& scene)
    : format(colour_format(scene.colour.format).format),
      size(scene.colour.size),
      motion_size(scene.motion.size),
      depth_size(scene.depth.size),
      pixel_bytes(relume_format_bytes(format)),
      colour_pitch(round_up(std::size_t{pixel_bytes} * size.width, alignment)) {
  if (format == RELUME_FORMAT_NONE)
    fail(Fault::unsupported, "unsupported colour format {}", static_cast<int>(scene.colour.format));
  for (const Size image : {size, motion_size, depth_size}) {
    if (image.area() <= most_pixels) continue;
    fail(Fault::unsupported, "{}x{} is past the limit of {} pixels", image.width, image.height, most_pixels);
  }
  const auto append = [&](std::size_t more) {
    return std::exchange(bytes, bytes + round_up(more, alignment));
  };
  append(8 * size.area());
  colour = append(colour_bytes());
  motion = append(8 * motion_size.area());
  depth = append(4 * depth_size.area());
}

Storage::Storage(ID3D12Device* device, const api::Device* importer, std::size_t slot_bytes,
                 std::size_t colour_bytes)
    : slot_bytes(round_up(slot_bytes, alignment)),
      colour_bytes(round_up(colour_bytes, alignment)),
      slots(make_buffer(device, slot_count * this->slot_bytes,
                        importer != nullptr ? Memory::shared : Memory::host)),
      original(make_buffer(device, this->colour_bytes, Memory::device)),
      result(make_buffer(device, this->colour_bytes, Memory::device)) {
  if (importer == nullptr) {
    host_ = map(slots.Get());
    return;
  }
  handle_ = share(device, slots.Get());
  const D3D12_RESOURCE_DESC description = slots->GetDesc();
  relume_external_memory memory = relume_external_memory_init();
  memory.type = RELUME_MEMORY_D3D12_RESOURCE;
  memory.handle = reinterpret_cast<std::intptr_t>(handle_.get());
  memory.allocation_bytes = device->GetResourceAllocationInfo(0, 1, &description).SizeInBytes;
  memory.bytes = description.Width;
  memory.dedicated = 1;
  try {
    imported = api::Buffer(*importer, memory);
  } catch (const api::Error& error) {
    const bool mapping = std::string_view(error.what()).find("cannot map") != std::string_view::npos;
    fail(Fault::device, "{}: {}", mapping ? "hipExternalMemoryGetMappedBuffer" : "hipImportExternalMemory",
         error.what());
  }
}

void Storage::mark_done(int slot, std::uint32_t token) const {
  if (imported) return;
  std::atomic_ref(*reinterpret_cast<std::uint32_t*>(host_ + slot * slot_bytes + SlotLayout::done_flag)) =
      token;
}

relume_frame Storage::frame_in(int slot, const SlotLayout& layout, const Scene& scene) const {
  const auto image = [&](relume_format format, Size size, std::size_t place) {
    if (size.area() == 0) return relume_image{};
    place += slot * slot_bytes;
    return imported ? relume_buffer_image(format, size.width, size.height, imported.get(), place)
                    : relume_host_image(format, size.width, size.height, host_ + place);
  };
  relume_frame frame = scene.frame;
  frame.colour = image(layout.format, layout.size, layout.colour);
  frame.colour.row_pitch = layout.colour_pitch;
  frame.motion = image(RELUME_FORMAT_RG32F, layout.motion_size, layout.motion);
  frame.depth = image(RELUME_FORMAT_R32F, layout.depth_size, layout.depth);
  frame.exposure_image = image(RELUME_FORMAT_R32F, scene.exposure.size, SlotLayout::exposure);
  frame.residual = image(RELUME_FORMAT_RGBA16F, layout.size, SlotLayout::residual);
  frame.used_exposure = image(RELUME_FORMAT_R32F, {1, 1}, SlotLayout::used_exposure);
  return frame;
}

}  // namespace relume::d3d12
