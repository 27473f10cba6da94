// An engine draws a scene, has relume light it in the same command buffer, and then draws its interface.
// It saves the frame without the pass above the frame with it.
//
// Usage: example_vulkan_engine OUTPUT.ppm [MODEL]
#include <relume/relume_vulkan.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <relume/relume.hpp>

#include "engine.hpp"

namespace {

namespace api = relume::api;
using example::Engine;

constexpr VkExtent2D size{640, 360};
constexpr float field_of_view = 50;
constexpr VkRect2D panel{{16, 330}, {160, 14}};

relume_vulkan_gpu gpu_of(const Engine& engine) {
  return {vkGetInstanceProcAddr, engine.instance, engine.gpu};
}

relume_vulkan_image image_of(const example::Target& target) {
  return {target.image, target.layout, target.format, size.width, size.height};
}

void save(const char* path, const std::vector<std::uint32_t>& pixels) {
  std::ofstream file(path, std::ios::binary);
  file << "P6 " << size.width << ' ' << pixels.size() / size.width << " 255\n";
  for (const std::uint32_t& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + path);
}

void run(const char* output, const char* model) {
  // 1. Before the device is made, add what the pass needs.
  api::Handle<relume_vulkan_request, relume_vulkan_request_release> request;
  Engine engine(size,
                [&](const Engine& starting, const VkDeviceCreateInfo& info) -> const VkDeviceCreateInfo& {
                  const relume_vulkan_gpu gpu = gpu_of(starting);
                  relume_vulkan_request* made = nullptr;
                  api::check(relume_vulkan_request_create(&gpu, &info, &made));
                  request.reset(made);
                  return *relume_vulkan_request_info(made);
                });

  // 2. Lend it the device. A game does this and loads the model on a thread of its own, with `lock_queue`.
  relume_vulkan_device lent = relume_vulkan_device_init();
  lent.gpu = gpu_of(engine);
  lent.device = engine.device;
  lent.request = request.get();
  lent.queue_family = engine.family;
  lent.queue = engine.queue;
  relume_device* adopted = nullptr;
  api::check(relume_vulkan_adopt(&lent, &adopted));
  api::Device device;
  device.reset(adopted);
  const api::Recorder recorder(device, api::Model::load(model), 1);

  // 3. Say what a frame is, and allocate for it.
  relume_frame frame = relume_frame_init();
  frame.depth_kind = RELUME_DEPTH_INVERTED;
  frame.field_of_view = field_of_view;
  relume_vulkan_images images = relume_vulkan_images_init();
  images.colour = image_of(engine.colour);
  images.depth = image_of(engine.depth);
  api::check(relume_vulkan_prepare(recorder.get(), &frame, &images));

  // 4. Record it between the scene and the interface.
  const float slope = std::tan(field_of_view * 3.14159265F / 360);
  std::vector<std::uint32_t> pixels;
  std::uint64_t job = 0;
  for (const bool with_pass : {false, true}) {
    VkCommandBuffer commands = engine.begin_frame();
    engine.draw_scene({{slope * size.width / size.height, slope}, 0.1F, 0});
    if (with_pass) api::check(relume_vulkan_record(recorder.get(), &frame, &images, commands, &job));
    engine.draw_interface(panel);
    const std::vector<std::uint32_t> shown = engine.end_frame();
    pixels.insert(pixels.end(), shown.begin(), shown.end());
  }

  // 5. Once the commands have run, there is a report.
  const std::size_t area = pixels.size() / 2;
  std::size_t changed = 0;
  for (std::size_t index = 0; index < area; ++index) changed += pixels[index] != pixels[area + index] ? 1 : 0;
  std::printf("%s (%s): the pass took %.2f ms and changed %zu %% of the pixels\n", device.info().name,
              device.info().architecture, recorder.retire(job).report.device_ms, 100 * changed / area);
  save(output, pixels);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2 && count != 3) throw std::runtime_error("usage: example_vulkan_engine OUTPUT.ppm [MODEL]");
  run(arguments[1], count == 3 ? arguments[2] : "light");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
