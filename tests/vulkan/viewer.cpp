// A Vulkan program that shows given pixels. Its arguments are steps, done in order:
//
// - device: later windows go to a new device
// - open W H FORMAT SPACE FILE: a window that shows the file's bytes, repeated
// - alternate FILE: the newest window shows this file on every second frame
// - resize W H: one frame at the newest window's old size, then a new swap chain
// - draw N: N frames, with one present for all windows of a device; prints the time a frame
// - await-change: draws until the newest window shows something else than it was given
// - save INDEX FILE: the pixels that this window of the newest device shows
// - shell COMMAND
// - set NAME VALUE: changes the environment
// - usage: prints the memory, files and threads in use
// - quit: exits, and destroys nothing
//
// It draws in X11 windows, unless VULKAN_STANDIN asks for "offscreen". VIEWER_VALIDATE turns on validation.
// Each word in VIEWER_QUIRKS makes it do as some program does:
//
// - gamescope, dxvk: it goes by that name
// - mutable: its swap chains have several formats
// - extended-flags: it gives their usage in a VkImageUsageFlags2CreateInfoKHR
// - features-1.4: it asks for Vulkan 1.4's features, all off
// - constant-features: it asks for those, and then Vulkan 1.2's, in memory that cannot be written
// - damage: it presents damage rectangles between two other structs
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <optional>
#include <vector>

#include "screen.hpp"

#define VK_USE_PLATFORM_XCB_KHR
#include "program.hpp"

namespace {

using namespace relume::test;

std::optional<Screen> screen;

bool has_quirk(const char* quirk) {
  const char* quirks = std::getenv("VIEWER_QUIRKS");
  return quirks != nullptr && std::strstr(quirks, quirk) != nullptr;
}

// A struct that is newer than our headers.
struct Newer {
  int type;
  const void* next = nullptr;
  std::uint32_t words[21]{};
};

std::string read_pixels(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string pixels(std::istreambuf_iterator<char>(stream), {});
  if (pixels.empty()) throw std::runtime_error(file + " is empty");
  return pixels;
}

struct Window {
  VkExtent2D extent;
  VkSurfaceFormatKHR format;
  std::vector<std::string> pictures;  // shown in turn
  xcb_window_t id = 0;
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  VkSwapchainKHR swapchain = VK_NULL_HANDLE;
  std::vector<VkImage> images;
  std::vector<VkSemaphore> drawn;  // one for each image
  VkSemaphore acquired[2]{};
  std::optional<Buffer> source;
  std::uint32_t index = 0;
  std::size_t frames = 0;

  [[nodiscard]] std::size_t bytes() const {
    const bool wide =
        format.format >= VK_FORMAT_R16G16B16A16_UNORM && format.format <= VK_FORMAT_R16G16B16A16_SFLOAT;
    return std::size_t{wide ? 8U : 4U} * extent.width * extent.height;
  }
  [[nodiscard]] VkBufferImageCopy whole() const {
    return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
            .imageExtent = {extent.width, extent.height, 1}};
  }
  void transition(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
    constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkImageMemoryBarrier barrier{
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, any, any, from, to, 0, 0, images[index],
        {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, everything, everything, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  }
};

class Device {
 public:
  Device() {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const char* extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const Newer features{55};
    static constexpr VkPhysicalDeviceVulkan12Features constant_twelve{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    static constexpr Newer constant_features{55, &constant_twelve};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  has_quirk("features-1.4")        ? &features
                                  : has_quirk("constant-features") ? &constant_features
                                                                   : nullptr,
                                  0,
                                  1,
                                  &queue,
                                  0,
                                  nullptr,
                                  1,
                                  &extension};
    check(vkCreateDevice(gpu, &info, nullptr, &device_));
    vkGetDeviceQueue(device_, 0, 0, &queue_);
    pool_ = make(vkCreateCommandPool, device_,
                 {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
    const VkCommandBufferAllocateInfo two{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2};
    check(vkAllocateCommandBuffers(device_, &two, commands_));
    for (VkFence& fence : fences_) {
      fence = make(vkCreateFence, device_,
                   {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, VK_FENCE_CREATE_SIGNALED_BIT});
    }
  }
  Device(const Device&) = delete;
  ~Device() {
    vkDeviceWaitIdle(device_);
    for (Window& window : windows_) {
      vkDestroySwapchainKHR(device_, window.swapchain, nullptr);
      if (screen) vkDestroySurfaceKHR(instance, window.surface, nullptr);
      for (VkSemaphore semaphore : window.drawn) vkDestroySemaphore(device_, semaphore, nullptr);
      for (VkSemaphore semaphore : window.acquired) vkDestroySemaphore(device_, semaphore, nullptr);
    }
    windows_.clear();
    for (VkFence fence : fences_) vkDestroyFence(device_, fence, nullptr);
    vkDestroyCommandPool(device_, pool_, nullptr);
    vkDestroyDevice(device_, nullptr);
  }

  void open(VkExtent2D extent, VkSurfaceFormatKHR format, const std::string& file) {
    static int left = 0;
    Window& window = windows_.emplace_back(extent, format, std::vector{read_pixels(file)});
    window.surface = reinterpret_cast<VkSurfaceKHR>(&window);
    if (screen) {
      window.id = screen->open_window(left, extent.width, extent.height);
      left += extent.width;
      const VkXcbSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                           screen->connection(), window.id};
      check(vkCreateXcbSurfaceKHR(instance, &info, nullptr, &window.surface));
    }
    for (VkSemaphore& semaphore : window.acquired) semaphore = new_semaphore();
    recreate(window);
  }

  void alternate(const std::string& file) {
    windows_.back().pictures.push_back(read_pixels(file));
    recreate(windows_.back());
  }

  void resize(VkExtent2D extent) {
    Window& window = windows_.back();
    if (screen) screen->resize(window.id, extent.width, extent.height);
    const VkResult result = try_to_draw();
    if (result != VK_ERROR_OUT_OF_DATE_KHR) check(result);
    window.extent = extent;
    recreate(window);
  }

  void draw() {
    const VkResult result = try_to_draw();
    if (result != VK_ERROR_OUT_OF_DATE_KHR) return check(result);
    fmt::print("out of date\n");
    for (Window& window : windows_) recreate(window);
    check(try_to_draw());
  }

  void await_change() {
    const Window& window = windows_.back();
    for (int frame = 0; frame < 3000; ++frame, usleep(10000)) {
      draw();
      if (shown(windows_.size() - 1) != window.pictures[(window.frames - 1) % window.pictures.size()]) return;
    }
    throw std::runtime_error("no frame was changed");
  }

  void finish() { check(vkQueueWaitIdle(queue_)); }

  std::string shown(int index) {
    const Window& window = *std::next(windows_.begin(), index);
    finish();
    if (screen) return screen->pixels(window.id, window.extent.width, window.extent.height);
    const Buffer copy(device_, window.bytes(), true);
    VkCommandBuffer commands = begin();
    const VkBufferImageCopy region = window.whole();
    window.transition(commands, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(commands, window.images[window.index], VK_IMAGE_LAYOUT_GENERAL, copy.handle, 1,
                           &region);
    window.transition(commands, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    submit({}, {});
    finish();
    return {copy.bytes, window.bytes()};
  }

 private:
  VkSemaphore new_semaphore() {
    return make(vkCreateSemaphore, device_, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  }

  VkCommandBuffer begin() {
    turn_ ^= 1;
    check(vkWaitForFences(device_, 1, &fences_[turn_], VK_TRUE, UINT64_MAX));
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_[turn_], &info));
    return commands_[turn_];
  }

  void submit(const std::vector<VkSemaphore>& waits, const std::vector<VkSemaphore>& signals) {
    check(vkEndCommandBuffer(commands_[turn_]));
    const std::vector<VkPipelineStageFlags> stages(waits.size(), everything);
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            static_cast<std::uint32_t>(waits.size()),
                            waits.data(),
                            stages.data(),
                            1,
                            &commands_[turn_],
                            static_cast<std::uint32_t>(signals.size()),
                            signals.data()};
    check(vkResetFences(device_, 1, &fences_[turn_]));
    check(vkQueueSubmit(queue_, 1, &info, fences_[turn_]));
  }

  void recreate(Window& window) {
    finish();
    VkSwapchainKHR old = window.swapchain;
    VkSurfaceCapabilitiesKHR capabilities;
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu, window.surface, &capabilities));
    const Newer usage{1000668002, nullptr, {copyable}};
    window.swapchain =
        make(vkCreateSwapchainKHR, device_,
             {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
              .pNext = has_quirk("extended-flags") ? &usage : nullptr,
              .flags = has_quirk("mutable") ? VkFlags{VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR} : 0,
              .surface = window.surface,
              .minImageCount = capabilities.minImageCount,
              .imageFormat = window.format.format,
              .imageColorSpace = window.format.colorSpace,
              .imageExtent = window.extent,
              .imageArrayLayers = 1,
              .imageUsage = screen ? VkImageUsageFlags{VK_IMAGE_USAGE_TRANSFER_DST_BIT} : copyable,
              .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
              .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
              .presentMode = VK_PRESENT_MODE_IMMEDIATE_KHR,
              .oldSwapchain = old});
    vkDestroySwapchainKHR(device_, old, nullptr);
    std::uint32_t count = 0;
    check(vkGetSwapchainImagesKHR(device_, window.swapchain, &count, nullptr));
    window.images.resize(count);
    check(vkGetSwapchainImagesKHR(device_, window.swapchain, &count, window.images.data()));
    while (window.drawn.size() < count) window.drawn.push_back(new_semaphore());

    const VkBufferCopy all{0, 0, window.pictures.size() * window.bytes()};
    const Buffer staging(device_, all.size, true);
    for (char* next = staging.bytes; const std::string& pixels : window.pictures) {
      for (std::size_t at = 0; at < window.bytes(); ++at) *next++ = pixels[at % pixels.size()];
    }
    window.source.emplace(device_, all.size, false);
    vkCmdCopyBuffer(begin(), staging.handle, window.source->handle, 1, &all);
    submit({}, {});
    finish();
  }

  VkResult try_to_draw() {
    VkCommandBuffer commands = begin();
    std::vector<VkSemaphore> acquired, drawn;
    std::vector<VkSwapchainKHR> swapchains;
    std::vector<std::uint32_t> indices;
    for (Window& window : windows_) {
      check(vkAcquireNextImageKHR(device_, window.swapchain, UINT64_MAX, window.acquired[turn_],
                                  VK_NULL_HANDLE, &window.index));
      VkBufferImageCopy region = window.whole();
      region.bufferOffset = window.frames++ % window.pictures.size() * window.bytes();
      window.transition(commands, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
      vkCmdCopyBufferToImage(commands, window.source->handle, window.images[window.index],
                             VK_IMAGE_LAYOUT_GENERAL, 1, &region);
      window.transition(commands, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
      acquired.push_back(window.acquired[turn_]);
      drawn.push_back(window.drawn[window.index]);
      swapchains.push_back(window.swapchain);
      indices.push_back(window.index);
    }
    submit(acquired, drawn);
    const auto count = static_cast<std::uint32_t>(windows_.size());
    const VkPresentTimesInfoGOOGLE times{VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE, nullptr, count};
    const VkPresentRegionsKHR damage{VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, &times, count};
    const VkPresentIdKHR ids{VK_STRUCTURE_TYPE_PRESENT_ID_KHR, &damage, count};
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                has_quirk("damage") ? &ids : nullptr,
                                count,
                                drawn.data(),
                                count,
                                swapchains.data(),
                                indices.data()};
    return vkQueuePresentKHR(queue_, &info);
  }

  VkDevice device_;
  VkQueue queue_;
  VkCommandPool pool_;
  VkCommandBuffer commands_[2];
  VkFence fences_[2];
  int turn_ = 0;
  std::list<Window> windows_;
};

void start_vulkan() {
  const char* standin = std::getenv("VULKAN_STANDIN");
  std::vector<const char*> layers, extensions{VK_KHR_SURFACE_EXTENSION_NAME};
  if (standin != nullptr) layers.push_back("VK_LAYER_RELUME_standin");
  if (std::getenv("VIEWER_VALIDATE") != nullptr) layers.push_back("VK_LAYER_KHRONOS_validation");
  if (standin == nullptr || std::strstr(standin, "offscreen") == nullptr) {
    screen.emplace(nullptr);
    extensions.push_back(VK_KHR_XCB_SURFACE_EXTENSION_NAME);
  }
  const VkApplicationInfo names{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pApplicationName = has_quirk("gamescope") ? "gamescope" : nullptr,
                                .pEngineName = has_quirk("dxvk") ? "DXVK" : nullptr};
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  nullptr,
                                  0,
                                  std::getenv("VIEWER_QUIRKS") != nullptr ? &names : nullptr,
                                  static_cast<std::uint32_t>(layers.size()),
                                  layers.data(),
                                  static_cast<std::uint32_t>(extensions.size()),
                                  extensions.data()};
  check(vkCreateInstance(&info, nullptr, &instance));
  std::uint32_t one = 1;
  check(vkEnumeratePhysicalDevices(instance, &one, &gpu));
}

void print_usage() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  fmt::print("usage {} KiB {} files {} threads\n", resident * getpagesize() / 1024, entries("/proc/self/fd"),
             entries("/proc/self/task"));
}

void follow(char** steps) {
  const auto word = [&] {
    return *steps != nullptr ? std::string(*steps++) : throw std::runtime_error("too few words");
  };
  const auto number = [&] { return static_cast<std::uint32_t>(std::stoul(word())); };
  std::list<Device> devices(1);
  while (*steps != nullptr) {
    const std::string step = word();
    if (step == "device") {
      devices.emplace_back();
    } else if (step == "open") {
      const VkExtent2D extent{number(), number()};
      const VkSurfaceFormatKHR format{static_cast<VkFormat>(number()),
                                      static_cast<VkColorSpaceKHR>(number())};
      devices.back().open(extent, format, word());
    } else if (step == "alternate") {
      devices.back().alternate(word());
    } else if (step == "resize") {
      devices.back().resize({number(), number()});
    } else if (step == "draw") {
      const std::uint32_t frames = number();
      const auto start = std::chrono::steady_clock::now();
      for (std::uint32_t frame = 0; frame < frames; ++frame) {
        for (Device& device : devices) device.draw();
      }
      for (Device& device : devices) device.finish();
      const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
      fmt::print("drew {} frames, {:.3f} ms each\n", frames, time.count() / frames);
    } else if (step == "await-change") {
      devices.back().await_change();
    } else if (step == "save") {
      const std::string pixels = devices.back().shown(number());
      std::ofstream(word(), std::ios::binary) << pixels;
    } else if (step == "shell") {
      // NOLINTNEXTLINE(bugprone-command-processor): the test's own command
      if (std::system(word().c_str()) != 0) throw std::runtime_error("the command failed");
    } else if (step == "set") {
      const std::string name = word();
      setenv(name.c_str(), word().c_str(), 1);
    } else if (step == "quit") {
      std::exit(0);
    } else if (step == "usage") {
      print_usage();
    } else {
      throw std::runtime_error("no such step: " + step);
    }
  }
}

}  // namespace

int main(int /*count*/, char** arguments) try {
  start_vulkan();
  follow(arguments + 1);
  vkDestroyInstance(instance, nullptr);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "viewer: %s\n", error.what());
  return 1;
}
