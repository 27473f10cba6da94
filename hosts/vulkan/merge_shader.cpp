#include "vulkan/merge_shader.hpp"

namespace relume::vulkan {
namespace {

constexpr std::uint32_t merge_code[] = {
#include "merge.comp.inc"
};

struct MergeArguments {
  VkExtent2D size;
  relume_format format;
  std::uint32_t complete_mark;
};

}  // namespace

MergeShader::MergeShader(const Gpu& gpu)
    : shader_(gpu.device, merge_code, std::vector(4, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
              sizeof(MergeArguments)) {}

void MergeShader::record(Recording recording, const Buffers& buffers, const Picture& picture,
                         std::uint32_t complete_mark) const {
  const auto pixels = [&](VkBuffer buffer) {
    return Shader::Binding{.buffer = {buffer, 0, picture.bytes()}};
  };
  const Shader::Binding marks{.buffer = {buffers.frame, buffers.marks_at, 2 * sizeof complete_mark}};
  const MergeArguments arguments{picture.extent, picture.format, complete_mark};
  shader_.record(recording, {pixels(buffers.frame), pixels(buffers.before), pixels(buffers.after), marks},
                 &arguments, picture.extent);
}

}  // namespace relume::vulkan
