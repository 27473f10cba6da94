// For bench/radeon/radv.py: has a driver compile every shader of its best wave layer, and lists a frame's
// launches. Nothing runs, so the GPU need not be there. The driver's own listing follows each "shader" line
// on stderr.
//
// Usage: bench_radv WIDTH HEIGHT
#include <fmt/ranges.h>

#include <cstdio>
#include <map>

#include "backends/gpu/launch/launches.hpp"
#include "backends/vulkan/device.hpp"
#include "backends/vulkan/system.hpp"
#include "backends/vulkan/trials.hpp"
#include "model/synthetic.hpp"

namespace {

using namespace relume;
using namespace relume::vulkan::compute;

WaveLayer best_layer(const Context& context) {
  const std::vector<WaveLayer> layers = wave_layers();
  const bool is_rdna4 = offered_by(context.gpu()).lacks.empty();
  return *std::ranges::find_if(layers, [&](const WaveLayer& layer) {
    const bool fits =
        !is_nvidia_through_vulkan(layer.family) && (is_rdna4 || layer.family != gpu::Family::rdna4_halves);
    return fits && layer.tier <= context.tier() && can_run(context.gpu(), layer);
  });
}

void list_launches(const Topology& topology, Size image, VulkanGpu& device, const WaveLayer& layer,
                   bool prints) {
  static std::map<PipelineForm, std::string> names;
  const Model model = synthetic_model(topology, 1);
  for (const Step& step : make_plan(topology, image).steps) {
    gpu::LoadedBlock block{pack_block(layer.family, step.block, model.blocks[step.block.number]).kernels};
    for (const gpu::PackedKernel& kernel : block.kernels) {
      const auto [entry, is_new] = names.emplace(pipeline_form(layer, kernel.form, false), kernel.form.name);
      if (is_new) fmt::print(stderr, "shader {}\n", entry->second);
      device.find_kernels({&kernel.form, 1});
      block.functions[kernel.part] = {.name = entry->second.c_str()};
    }
    std::byte arena{};  // so that a map which is there has an address
    for (const auto& [launch, arguments, weight_bytes] : prepare_launches(device, step, block, &arena)) {
      if (!prints) break;
      fmt::print("{} {} {} {:02x}\n", launch.kernel.name, launch.groups.area(), launch.threads,
                 fmt::join(push_constants_of(arguments), ""));
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::runtime_error("usage: bench_radv WIDTH HEIGHT");
  const PhysicalDevice gpu = physical_devices().front();
  const Resources resources(make_device(gpu));
  const WaveLayer layer = best_layer(*resources.context);
  VulkanGpu device(resources, describe(gpu), layer);
  fmt::print(stderr, "layer {}\n", layer.name);
  list_launches(Topology::full(), {std::stoi(arguments[1]), std::stoi(arguments[2])}, device, layer, true);
  for (const Topology& other : {Topology{{2}, 2, {2}}, Topology{{1}, 1, {1}}})
    list_launches(other, {64, 64}, device, layer, false);
  for (const Shader& shader : embedded_shaders()) {
    if (!shader.name.starts_with("frame_")) continue;
    fmt::print(stderr, "shader {}\n", shader.name);
    static_cast<void>(resources.pipelines->stage(shader.name));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
