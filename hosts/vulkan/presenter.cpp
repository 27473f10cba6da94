#include "vulkan/presenter.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/dlssnr_on_amd_lines.hpp"
#include "vulkan/damage.hpp"
#include "vulkan/proxy_word.hpp"
#include "vulkan/screen_overlay.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

void log_request(const Adapter& adapter, const VkSwapchainCreateInfoKHR& request) {
  hosts::Log& log = session().log();
  log.once(hosts::lines::adapter, 0, adapter.name, adapter.vendor, adapter.model,
           adapter.memory.memoryHeaps[0].size >> 20, fmt::format("driver {:#x}", adapter.driver));
  log.once(hosts::lines::swap_chain, request.imageExtent.width, request.imageExtent.height,
           static_cast<int>(request.imageFormat), request.minImageCount,
           fmt::format("present mode {}, colour space {}", static_cast<int>(request.presentMode),
                       static_cast<int>(request.imageColorSpace)));
}

// gamescope's layer keeps the colour space for itself, and tells the layers below that it is sRGB.
void warn_of_hidden_hdr(const Picture& picture) {
  const bool is_8_bit = picture.format == RELUME_FORMAT_RGBA8 || picture.format == RELUME_FORMAT_BGRA8;
  if (is_8_bit || picture.encoding != RELUME_ENCODING_DISPLAY ||
      std::getenv("GAMESCOPE_WAYLAND_DISPLAY") == nullptr ||
      session().settings()->encoding != hosts::ColourEncoding::automatic) {
    return;
  }
  session().log().once(
      "gamescope may hide that this swapchain is HDR; if the game's HDR is on, set Encoding={}",
      picture.format == RELUME_FORMAT_RGBA16F ? "scrgb" : "pq");
}

// Only NVIDIA's copies are known to be slow, and a storage image can cost the program its compression.
bool chooses_copy_shader(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request) {
  const auto settings = session().settings();
  const bool wanted = settings->copy_shader == hosts::Choice::automatic
                          ? gpu.adapter.vendor == nvidia
                          : settings->copy_shader == hosts::Choice::on;
  if (!wanted || !settings->enabled) return false;
  const char* obstacle = CopyShader::obstacle(gpu, request);
  if (obstacle != nullptr) session().log().once("interop: no copy shader: {}", obstacle);
  return obstacle == nullptr;
}

}  // namespace

void Presenter::note_queue(VkQueue queue, std::uint32_t family) noexcept {
  const std::scoped_lock lock(mutex_);
  attempt([&] { families_[queue] = family; });
}

VkResult Presenter::create_swapchain(const VkSwapchainCreateInfoKHR& request,
                                     const VkAllocationCallbacks* allocator,
                                     VkSwapchainKHR* handle) noexcept {
  Picture picture;
  bool by_shader = false;
  const bool usable = attempt([&] {
    log_request(gpu_.adapter, request);
    picture = picture_of(gpu_, request);
    warn_of_hidden_hdr(picture);
    by_shader = chooses_copy_shader(gpu_, request);
  });
  // Even while the pass is off, so that it can be turned on.
  VkSwapchainCreateInfoKHR widened = request;
  if (usable) widened.imageUsage |= swapchain_usage;
  if (by_shader) widened.imageUsage |= CopyShader::image_usage;
  const VkResult result = gpu_.device.CreateSwapchainKHR(gpu_.device.handle, &widened, allocator, handle);
  if (result != VK_SUCCESS || !usable) return result;

  const std::scoped_lock lock(mutex_);
  attempt([&] {
    Swapchain& swapchain =
        swapchains_.try_emplace(*handle, gpu_, *handle, request.surface, picture).first->second;
    search_for_depth(picture);  // some programs record their commands once, before the first present
    if (!by_shader) return;
    swapchain.copy_shader.emplace(gpu_, swapchain.images, request.imageFormat, picture.extent);
    session().log().once("interop: a shader copies the swapchain's images");
  });
  return result;
}

void Presenter::destroy_swapchain(VkSwapchainKHR handle, const VkAllocationCallbacks* allocator) noexcept {
  std::unique_lock lock(mutex_);
  // Its semaphores outlive the swap chain, whose presents wait on them.
  const auto ended = swapchains_.extract(handle);
  const auto painter = painters_.extract(handle);
  if (painter) painter.mapped().let_go_of_images();
  if (ended && device_) {
    if (transport_) transport_->finish_copies();
    if (commands_) commands_->finish();
    VkSurfaceKHR surface = ended.mapped().surface;
    const auto shows_there = [&](const auto& other) { return other.second.surface == surface; };
    if (std::ranges::none_of(swapchains_, shows_there)) {
      if (transport_) transport_->forget(surface);
      attempt([&] { device_->forget(surface); });
    }
  }
  lock.unlock();
  if (ended) ended.mapped().copy_shader.reset();  // its views go before their images
  gpu_.device.DestroySwapchainKHR(gpu_.device.handle, handle, allocator);
}

VkResult Presenter::present(VkQueue queue, const VkPresentInfoKHR& request) noexcept {
  VkPresentInfoKHR changed = request;
  Waits waits{{request.pWaitSemaphores, request.waitSemaphoreCount}};
  std::optional<ChainWithoutDamage> chain;
  attempt([&] {
    if (proxy_has_the_frames()) return leave_to_proxy();
    session().count_present("backbuffer");
    // Also while the pass is off, or the first untouched frame would leave parts of the last enhanced one.
    changed.pNext = chain.emplace(request.pNext).first();
    enhance(queue, request, waits);
  });
  changed.waitSemaphoreCount = waits.semaphores.size();
  changed.pWaitSemaphores = waits.semaphores.data();
  return gpu_.device.QueuePresentKHR(queue, &changed);
}

void Presenter::leave_to_proxy() {
  count_present_beside_proxy();
  session().skip_frame("relume's Windows proxy has this game's frames");
  session().close_overlay();
  if (depth_ != nullptr) depth_->search_for(std::nullopt);
}

void Presenter::enhance(VkQueue queue, const VkPresentInfoKHR& request, Waits& waits) {
  const std::scoped_lock lock(mutex_);
  const auto family = families_.find(queue);
  if (family == families_.end() ||
      (gpu_.adapter.queue_families.at(family->second).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
    fail(Fault::unsupported, "the program presents from a queue that cannot run compute shaders");
  }
  if (!device_) start({queue, family->second});
  if (commands_) commands_->collect();
  if (transport_) transport_->collect();
  for (std::uint32_t at = 0; at < request.swapchainCount; ++at) {
    const auto found = swapchains_.find(request.pSwapchains[at]);
    if (found == swapchains_.end()) continue;
    std::optional<SceneDepth> depth;
    if (at == 0) attempt([&] { depth = find_depth(queue, found->second.picture); });
    Presented image{
        {queue, family->second}, &found->second, request.pImageIndices[at], depth ? &*depth : nullptr};
    attempt([&] { enhance(image, waits); });
    if (!session().settings()->show_depth) image.depth = nullptr;
    attempt([&] { add_overlay(found->first, image, waits); });
  }
}

bool Presenter::search_for_depth(const Picture& picture) {
  const auto settings = session().settings();
  const bool is_wanted =
      settings->enabled && (settings->show_depth || hosts::names_light(*settings) || model_wants_depth_);
  if (depth_ != nullptr) depth_->search_for(is_wanted ? std::optional(picture.size()) : std::nullopt);
  return is_wanted;
}

std::optional<SceneDepth> Presenter::find_depth(VkQueue queue, const Picture& picture) {
  DepthFinder::Found found;
  if (search_for_depth(picture)) {
    found = depth_ != nullptr
                ? depth_->end_frame(queue, *session().settings())
                : DepthFinder::Found{.description = "finding it needs a driver with Vulkan 1.3"};
  }
  session().show_depth(found.description);
  return found.depth;
}

void Presenter::add_overlay(VkSwapchainKHR handle, const Presented& image, Waits& waits) {
  if ((gpu_.adapter.queue_families.at(image.queue.family).queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0)
    return session().log().once("no overlay: the program presents from a queue that cannot draw");
  show_overlay(image.swapchain->picture, image.depth != nullptr, [&](const ImDrawData& shapes) {
    painters_.try_emplace(handle, gpu_, *image.swapchain, image.queue.family)
        .first->second.paint(shapes, image, waits);
  });
}

void Presenter::start(Queue queue) {
  queue_ = queue;
  shared_queue_.share(queue.handle);
  // CUDA has FP8 and wgmma, which NVIDIA's Vulkan lacks. That gains more than handing a frame over costs.
  device_.emplace(session(), hosts::GameGpu{gpu_.adapter.identity, gpu_.adapter.vendor,
                                            [this] { return gpu_.adopt(queue_.handle, queue_.family); },
                                            gpu_.adapter.vendor == nvidia});
}

void Presenter::enhance(Presented image, Waits& waits) {
  const std::shared_ptr<hosts::View> view = device_->begin_frame(image.swapchain->surface);
  if (!view) return;
  model_wants_depth_ = view->asks_for_light();
  if (!model_wants_depth_) image.depth = nullptr;
  if (view->records()) {
    if (!commands_) commands_.emplace(gpu_, queue_);
    return commands_->enhance(view, image, waits);
  }
  if (!transport_ || !transport_->serves(*view)) transport_.emplace(gpu_, *view);
  transport_->enhance(view, image, waits);
}

}  // namespace relume::vulkan
