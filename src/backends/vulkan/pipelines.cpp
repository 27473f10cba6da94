#include "backends/vulkan/pipelines.hpp"

#include "base/parallel.hpp"

namespace relume::vulkan::compute {
namespace {

PipelineForm form_of_stage(std::string_view kernel) {
  const Shader* shader = find_shader(embedded_shaders(), kernel);
  if (shader == nullptr) fail(Fault::unsupported, "Vulkan has no shader for the stage {}", kernel);
  return {.shader = shader, .rounds_as_written = true};
}

}  // namespace

Pipelines::Pipelines(std::shared_ptr<Context> context)
    : context_(std::move(context)),
      float_controls_(context_->gpu().properties<VkPhysicalDeviceFloatControlsProperties>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES)),
      cache_(*context_) {
  const DeviceCalls& vk = context_->vk();
  const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
  layout_ = make(vk.handle, vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
                 {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                  .pushConstantRangeCount = 1,
                  .pPushConstantRanges = &arguments},
                 "make a pipeline layout");
}

Owned<VkPipeline> Pipelines::make_pipeline(const PipelineForm& form) const {
  const DeviceCalls& vk = context_->vk();
  const std::string action = fmt::format("compile {}", form.shader->name);
  std::vector<std::uint32_t> code(form.shader->code.begin(), form.shader->code.end());
  fit_float_controls(code, float_controls_);
  if (form.rounds_as_written) forbid_contraction(code);
  const auto module = make(vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule,
                           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                            .codeSize = 4 * code.size(),
                            .pCode = code.data()},
                           action.c_str());

  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(form.constants.size());
  for (std::uint32_t id = 0; id < form.constants.size(); ++id) entries.push_back({id, 4 * id, 4});
  const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                       4 * entries.size(), form.constants.data()};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = module.get(),
                                             .pName = "main",
                                             .pSpecializationInfo = entries.empty() ? nullptr : &constants},
                                   .layout = layout()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, form.lanes};
  if (form.lanes != 0) {
    info.stage.pNext = &lanes;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vk.CreateComputePipelines(vk.handle, cache_.handle(), 1, &info, nullptr, &pipeline), action.c_str());
  return {pipeline, {vk.handle, vk.DestroyPipeline}};
}

VkPipeline Pipelines::find(const PipelineForm& form) {
  const std::scoped_lock lock(mutex_);
  const auto found = pipelines_.find(form);
  return found == pipelines_.end() ? VK_NULL_HANDLE : found->second.get();
}

std::vector<VkPipeline> Pipelines::compile(std::span<const PipelineForm> forms) {
  std::vector<PipelineForm> missing;
  for (const PipelineForm& form : forms) {
    if (find(form) == VK_NULL_HANDLE && std::ranges::count(missing, form) == 0) missing.push_back(form);
  }
  in_parallel(missing.size(), [&](std::size_t index) {
    Owned<VkPipeline> pipeline = make_pipeline(missing[index]);
    const std::scoped_lock lock(mutex_);
    pipelines_.try_emplace(missing[index], std::move(pipeline));
  });
  if (!missing.empty()) cache_.save();
  std::vector<VkPipeline> pipelines;
  for (const PipelineForm& form : forms) pipelines.push_back(find(form));
  return pipelines;
}

void Pipelines::compile_stages(std::span<const char* const> kernels) {
  std::vector<PipelineForm> forms;
  for (const char* kernel : kernels) forms.push_back(form_of_stage(kernel));
  compile(forms);
}

VkPipeline Pipelines::stage(std::string_view kernel) {
  const PipelineForm form = form_of_stage(kernel);
  VkPipeline known = find(form);
  return known != VK_NULL_HANDLE ? known : compile({&form, 1}).front();
}

}  // namespace relume::vulkan::compute
