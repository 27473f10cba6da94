#include "vulkan/presenter.hpp"

#include <algorithm>
#include <utility>

#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

constexpr std::uint64_t presents_between_counters = 600;

template <class Action>
bool attempt(Action action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    try {
      session().log().once("{}", error.what());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to say it
    }
    return false;
  }
}

// Only NVIDIA's copies are known to be slow, and a storage image can cost the program its compression.
bool chooses_copy_shader(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request) {
  const hosts::Choice choice = session().settings()->copy_shader;
  if (choice == hosts::Choice::automatic ? !gpu.adapter.is_nvidia : choice == hosts::Choice::off)
    return false;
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
    hosts::Log& log = session().log();
    log.once("env: adapter 0: {}", gpu_.adapter.description);
    log.once("env: swapchain {}x{} format {}, {} buffers, present mode {}, colour space {}",
             request.imageExtent.width, request.imageExtent.height, static_cast<int>(request.imageFormat),
             request.minImageCount, static_cast<int>(request.presentMode),
             static_cast<int>(request.imageColorSpace));
    picture = picture_of(gpu_, request);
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
    Swapchain& swapchain = swapchains_.emplace(*handle, Served{{gpu_, *handle, request.surface, picture}})
                               .first->second.swapchain;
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
  if (ended && enhancer_) {
    enhancer_->finish_copies();
    VkSurfaceKHR surface = ended.mapped().swapchain.surface;
    const auto shows_there = [&](const auto& other) { return other.second.swapchain.surface == surface; };
    if (std::ranges::none_of(swapchains_, shows_there)) enhancer_->forget(surface);
  }
  lock.unlock();
  if (ended) ended.mapped().swapchain.copy_shader.reset();  // its views go before their images
  gpu_.device.DestroySwapchainKHR(gpu_.device.handle, handle, allocator);
}

VkResult Presenter::present(VkQueue queue, const VkPresentInfoKHR& request) noexcept {
  Waits waits(request.pWaitSemaphores, request.waitSemaphoreCount);
  VkSemaphore own = VK_NULL_HANDLE;
  attempt([&] { enhance(queue, request, waits, own); });

  VkPresentInfoKHR changed = request;
  changed.waitSemaphoreCount = waits.size();
  changed.pWaitSemaphores = waits.data();
  // Damage rectangles are hints about the program's picture; ours changes everywhere.
  const auto* first = static_cast<const VkBaseInStructure*>(request.pNext);
  if (own != VK_NULL_HANDLE && first != nullptr && first->sType == VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR) {
    changed.pNext = first->pNext;
  }
  return gpu_.device.QueuePresentKHR(queue, &changed);
}

void Presenter::enhance(VkQueue queue, const VkPresentInfoKHR& request, Waits& waits, VkSemaphore& own) {
  const std::scoped_lock lock(mutex_);
  Enhancer* enhancer = ready_enhancer();
  if (++presents_ % presents_between_counters == 0) {
    hosts::log_counters(session().log(), presents_, 0,
                        enhancer_ ? enhancer_->statistics() : relume_statistics_init(), "backbuffer");
  }
  if (enhancer == nullptr) return;

  const auto family = families_.find(queue);
  constexpr VkQueueFlags copies_any_region = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  if (family == families_.end() ||
      (gpu_.adapter.queue_families.at(family->second).queueFlags & copies_any_region) == 0) {
    fail(Fault::unsupported, "the program presents from a queue that cannot copy images");
  }
  for (std::uint32_t at = 0; at < request.swapchainCount; ++at) {
    const auto found = swapchains_.find(request.pSwapchains[at]);
    if (found == swapchains_.end() || found->second.failed) continue;
    found->second.failed = !attempt([&] {
      enhancer->enhance({queue, family->second}, found->second.swapchain, request.pImageIndices[at], waits,
                        own);
    });
  }
}

// Null while the pass is off, loading or broken. A start that failed is tried again when the settings change.
Enhancer* Presenter::ready_enhancer() {
  if (auto current = session().settings(); current != settings_) {
    settings_ = std::move(current);
    settings_are_new_ = true;
  }
  if (!settings_->enabled) return nullptr;

  if (!starting_.valid() && std::exchange(settings_are_new_, false)) {
    for (auto& [handle, served] : swapchains_) served.failed = false;
    if (enhancer_ && !hosts::needs_new_engine(enhancer_->settings(), *settings_)) {
      enhancer_->configure(*settings_);
    } else {
      enhancer_.reset();
      starting_ = std::async(std::launch::async, [this, settings = settings_] {
        return std::make_unique<Enhancer>(gpu_, *settings, session().log());
      });
    }
  }
  // The program keeps drawing while the model loads, unless every frame is to be processed.
  if (starting_.valid() && (settings_->mode == RELUME_MODE_OFFLINE ||
                            starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
    try {
      enhancer_ = starting_.get();
    } catch (const std::exception& error) {
      session().tell_terminal(error.what());
    }
  }
  return enhancer_.get();
}

}  // namespace relume::vulkan
