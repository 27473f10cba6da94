#include "vulkan/shader.hpp"

#include <array>

#include "base/size.hpp"

namespace relume::vulkan {
namespace {

constexpr VkExtent2D group{32, 8};

Owned<VkDescriptorSetLayout> make_bindings(const DeviceCalls& vk, std::span<const VkDescriptorType> types) {
  const std::uint32_t count = types.size();
  std::vector<VkDescriptorSetLayoutBinding> bindings(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    bindings[index] = {index, types[index], 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  return make(vk.handle, vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
              {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count, bindings.data()},
              "lay out a shader's bindings");
}

Owned<VkPipelineLayout> make_layout(const DeviceCalls& vk, VkDescriptorSetLayout bindings,
                                    std::uint32_t argument_bytes) {
  const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, argument_bytes};
  return make(vk.handle, vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
              {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &bindings, 1, &arguments},
              "lay out a shader's arguments");
}

Owned<VkPipeline> make_pipeline(const DeviceCalls& vk, VkPipelineLayout layout,
                                std::span<const std::uint32_t> code) {
  const auto shader =
      make(vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule,
           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()},
           "load a shader");
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                shader.get(), "main"},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vk.CreateComputePipelines(vk.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "compile a shader");
  return {pipeline, {vk.handle, vk.DestroyPipeline}};
}

}  // namespace

Owned<VkDescriptorPool> make_descriptor_pool(const DeviceCalls& vk) {
  constexpr auto sizes = std::to_array<VkDescriptorPoolSize>({{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 2},
                                                              {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 2},
                                                              {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 2},
                                                              {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 2},
                                                              {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 4}});
  return make(vk.handle, vk.CreateDescriptorPool, vk.DestroyDescriptorPool,
              {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 3, sizes.size(), sizes.data()},
              "make a descriptor pool");
}

void full_barrier(const DeviceCalls& vk, VkCommandBuffer commands,
                  std::span<const VkImageMemoryBarrier> images) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                        1, &memory, 0, nullptr, images.size(), images.data());
}

Shader::Shader(const DeviceCalls& vk, std::span<const std::uint32_t> code,
               std::vector<VkDescriptorType> types, std::uint32_t argument_bytes)
    : vk_(vk),
      types_(std::move(types)),
      argument_bytes_(argument_bytes),
      bindings_(make_bindings(vk, types_)),
      layout_(make_layout(vk, bindings_.get(), argument_bytes)),
      pipeline_(make_pipeline(vk, layout_.get(), code)) {}

void Shader::record(Recording recording, std::initializer_list<Binding> bindings, const void* arguments,
                    VkExtent2D pixels) const {
  VkDescriptorSetLayout set_layout = bindings_.get();
  const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        recording.descriptors, 1, &set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vk_.AllocateDescriptorSets(vk_.handle, &one, &set), "make a descriptor set");
  for (std::uint32_t index = 0; const Binding& binding : bindings) {
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     nullptr,
                                     set,
                                     index,
                                     0,
                                     1,
                                     types_.at(index),
                                     &binding.image,
                                     &binding.buffer,
                                     &binding.texels};
    vk_.UpdateDescriptorSets(vk_.handle, 1, &write, 0, nullptr);
    ++index;
  }
  VkCommandBuffer commands = recording.commands;
  constexpr VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
  vk_.CmdBindPipeline(commands, compute, pipeline_.get());
  vk_.CmdBindDescriptorSets(commands, compute, layout_.get(), 0, 1, &set, 0, nullptr);
  vk_.CmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, argument_bytes_, arguments);
  vk_.CmdDispatch(commands, divide_up(pixels.width, group.width), divide_up(pixels.height, group.height), 1);
}

}  // namespace relume::vulkan
