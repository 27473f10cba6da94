// A headless Vulkan program that shares a buffer and a timeline semaphore with the pass. Where either cannot
// be shared, it goes through the CPU instead. It checks every frame against a second pass on plain host
// memory.
//
// Usage: example_vulkan [WIDTH HEIGHT FRAMES [TOPOLOGY]]
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <relume/relume.hpp>

#include "gpu.hpp"

namespace {

namespace api = relume::api;
using example::Gpu;

struct Options {
  std::uint32_t width = 1920;
  std::uint32_t height = 1080;
  int frames = 1000;
  std::string topology;  // of synthetic weights; empty for the built-in model
};

// The scene is a backdrop that scrolls up by one row in each frame, and starts again after `period` rows.
constexpr std::uint32_t period = 64;
constexpr std::uint32_t scroll_vector = 0x3C000000;  // (0, 1) as two halves

std::vector<std::uint32_t> paint_backdrop(const Options& options) {
  std::vector<std::uint32_t> pixels;
  for (std::uint32_t y = 0; y < options.height + period; ++y) {
    for (std::uint32_t x = 0; x < options.width; ++x) {
      pixels.push_back(0xFF000000 | (x * 3 & 255) | (y % period * 4) << 8 | ((x ^ y) & 16) << 19);
    }
  }
  return pixels;
}

struct Descriptor {
  int value;
  ~Descriptor() { close(value); }
};

// The pass must run on the GPU that Vulkan draws on.
std::pair<example::Adapter, api::Device> choose_devices(const example::Instance& instance) {
  const std::vector<example::Adapter> adapters = instance.adapters();
  for (const example::Adapter& adapter : adapters) {
    relume_device_identity identity{};
    std::ranges::copy(adapter.uuid, identity.uuid);
    try {
      return {adapter, api::Device(identity)};
    } catch (const api::Error& error) {
      std::printf("%s: %s\n", adapter.name.c_str(), error.what());
    }
  }
  return {adapters.front(), api::Device("cpu")};
}

// One buffer, as each side knows it. If the pass has none, its images point into Vulkan's mapping.
struct SharedBuffer {
  example::Buffer vulkan;
  api::Buffer imported;

  SharedBuffer(Gpu& gpu, const api::Device& device, std::size_t bytes) {
    try {
      vulkan = gpu.make_exportable_buffer(bytes);
      const Descriptor descriptor{gpu.export_memory(vulkan)};
      relume_external_memory memory = relume_external_memory_init();
      memory.type = RELUME_MEMORY_OPAQUE_FD;
      memory.handle = descriptor.value;
      memory.allocation_bytes = vulkan.allocation_bytes;
      memory.bytes = bytes;
      memory.dedicated = 1;
      imported = api::Buffer(device, memory);
    } catch (const std::runtime_error& error) {
      std::printf("%s: copying through host memory\n", error.what());
      vulkan = gpu.make_mapped_buffer(bytes);
    }
  }

  [[nodiscard]] relume_image image(relume_format format, const Options& options, std::size_t offset) const {
    return imported ? relume_buffer_image(format, options.width, options.height, imported.get(), offset)
                    : relume_host_image(format, options.width, options.height, vulkan.mapped + offset);
  }
};

api::Semaphore share_timeline(const Gpu& gpu, const api::Device& device) {
  try {
    const Descriptor descriptor{gpu.export_timeline()};
    return {device, RELUME_SEMAPHORE_TIMELINE_FD, descriptor.value};
  } catch (const std::runtime_error& error) {
    std::printf("%s: handing over on the CPU\n", error.what());
    return {};
  }
}

// The same frames without Vulkan.
class HostRoute {
 public:
  HostRoute(const api::Device& device, const api::Model& model, const Options& options)
      : options_(options),
        pass_(device, model),
        motion_(std::size_t{options.width} * options.height, scroll_vector),
        result_(motion_.size()) {}

  const void* enhance(const std::uint32_t* colour) {
    relume_frame frame = relume_frame_init();
    frame.colour = relume_host_image(RELUME_FORMAT_RGBA8, options_.width, options_.height, colour);
    frame.motion = relume_host_image(RELUME_FORMAT_RG16F, options_.width, options_.height, motion_.data());
    frame.result = relume_host_image(RELUME_FORMAT_RGBA8, options_.width, options_.height, result_.data());
    pass_.run(frame);
    return result_.data();
  }

 private:
  Options options_;
  api::Pass pass_;
  std::vector<std::uint32_t> motion_, result_;
};

bool run(const Options& options) {
  const example::Instance instance;
  const auto [adapter, device] = choose_devices(instance);
  std::printf("Vulkan on %s, the pass on %s\n", adapter.name.c_str(), device.info().id);
  Gpu gpu(adapter);

  const std::size_t row_bytes = std::size_t{options.width} * 4;
  const std::size_t image_bytes = row_bytes * options.height;
  const std::vector<std::uint32_t> backdrop = paint_backdrop(options);
  const example::Buffer texture = gpu.make_mapped_buffer(backdrop.size() * 4);
  std::memcpy(texture.mapped, backdrop.data(), backdrop.size() * 4);
  const example::Buffer screen = gpu.make_mapped_buffer(image_bytes);

  const SharedBuffer shared(gpu, device, 2 * image_bytes);
  const api::Semaphore timeline = shared.imported ? share_timeline(gpu, device) : api::Semaphore();
  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = shared.image(RELUME_FORMAT_RGBA8, options, 0);
  frame.motion = shared.image(RELUME_FORMAT_RG16F, options, image_bytes);

  // Offline, so that the two routes can be compared. A game asks for RELUME_MODE_INLINE.
  const api::Model model =
      options.topology.empty() ? api::Model::load_default() : api::Model::synthesize(options.topology, 1);
  api::Pass pass(device, model);
  pass.prepare(frame);
  HostRoute host_route(device, model, options);

  int equal = 0, enhanced = 0;
  std::uint64_t first_bytes = 0;
  for (int index = 0; index < options.frames; ++index) {
    // The timeline takes three steps a frame.
    const std::uint64_t start = 3ULL * index, rendered = start + 1, finished = start + 2, shown = start + 3;
    const std::size_t scroll = index % period;
    gpu.submit(start, [&](VkCommandBuffer commands) {
      const VkBufferCopy visible{scroll * row_bytes, 0, image_bytes};
      vkCmdCopyBuffer(commands, texture.handle, shared.vulkan.handle, 1, &visible);
      vkCmdFillBuffer(commands, shared.vulkan.handle, image_bytes, image_bytes, scroll_vector);
      gpu.release(commands, shared.vulkan);
    });

    if (timeline) {
      frame.wait = {.semaphore = timeline.get(), .value = rendered};
      frame.signal = {.semaphore = timeline.get(), .value = finished};
      pass.submit(frame);
    } else {
      gpu.wait(rendered);
      pass.run(frame);
      gpu.signal(finished);
    }

    gpu.submit(finished, [&](VkCommandBuffer commands) {
      gpu.acquire(commands, shared.vulkan);
      const VkBufferCopy whole{0, 0, image_bytes};
      vkCmdCopyBuffer(commands, shared.vulkan.handle, screen.handle, 1, &whole);
    });
    gpu.wait(shown);

    const std::uint32_t* original = &backdrop[scroll * options.width];
    equal += std::memcmp(screen.mapped, host_route.enhance(original), image_bytes) == 0;
    enhanced += std::memcmp(screen.mapped, original, image_bytes) != 0;
    if (index == 0) first_bytes = device.info().allocated_bytes;
  }

  const relume_report last = pass.wait().report;
  const relume_statistics statistics = pass.statistics();
  const std::uint64_t last_bytes = device.info().allocated_bytes;
  std::printf("%d frames of %ux%u, ordered by %s: %d enhanced, %d equal to the host-memory route\n",
              options.frames, options.width, options.height, timeline ? "a timeline semaphore" : "the CPU",
              enhanced, equal);
  std::printf("host copies: %s\n", std::to_string(statistics.host_copies).c_str());
  std::printf("device memory of both passes: %.1f MiB after the first frame, %.1f MiB after the last\n",
              first_bytes / 0x1p20, last_bytes / 0x1p20);
  std::printf("last frame: %.3f ms, %.3f ms of it outside the network\n", last.device_ms,
              last.device_ms - last.network_ms);
  return equal == options.frames && enhanced == options.frames && first_bytes == last_bytes &&
         (!shared.imported || statistics.host_copies == 0);
}

Options parse(int count, char** arguments) {
  Options options;
  if (count == 1) return options;
  const auto number = [&](int index, long most) {
    char* end = nullptr;
    const long value = count == 4 || count == 5 ? std::strtol(arguments[index], &end, 10) : 0;
    if (value < 1 || value > most || *end != '\0')
      throw std::runtime_error("usage: example_vulkan [WIDTH HEIGHT FRAMES [TOPOLOGY]], up to 8192 a side");
    return static_cast<int>(value);
  };
  options.width = number(1, 8192);
  options.height = number(2, 8192);
  options.frames = number(3, 100'000'000);
  if (count == 5) options.topology = arguments[4];
  return options;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    const bool passed = run(parse(count, arguments));
    std::puts(passed ? "PASSED" : "FAILED");
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
