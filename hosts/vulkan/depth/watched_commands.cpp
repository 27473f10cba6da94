#include "vulkan/depth/watched_commands.hpp"

#include <cmath>
#include <utility>

namespace relume::vulkan {
namespace {

using hosts::direction_of;

bool is_read_only(VkImageLayout layout) {
  return layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
}

// Empty unless it starts in the corner and lies within the image.
Size area_of(const VkViewport& viewport, Size image) {
  const Size size{static_cast<int>(std::lround(viewport.width)),
                  static_cast<int>(std::lround(std::abs(viewport.height)))};
  const float top = std::min(viewport.y, viewport.y + viewport.height);
  const bool fits = std::abs(viewport.x) < 1 && std::abs(top) < 1 && size.width <= image.width &&
                    size.height <= image.height;
  return fits ? size : Size{};
}

}  // namespace

void WatchedCommands::begin() {
  search_ = finder_.search();
  pass_.reset();
  passes_.clear();
  known_work_.clear();
  viewport_ = {};
  work_ = work_before_viewport_ = busiest_work_ = 0;
}

WatchedCommands::OpenPass& WatchedCommands::open(std::shared_ptr<const DepthView> view, VkImageLayout layout,
                                                 VkAttachmentLoadOp load, float cleared_to, bool has_colour) {
  const DepthImage& image = *view->image;
  const hosts::DepthPass facts{
      .image = &image,
      .shape = image.shape,
      .starts_anew = load == VK_ATTACHMENT_LOAD_OP_CLEAR || load == VK_ATTACHMENT_LOAD_OP_DONT_CARE,
      .direction = load == VK_ATTACHMENT_LOAD_OP_CLEAR ? direction_of(cleared_to) : RELUME_DEPTH_DETECT,
      .has_colour = has_colour,
      .writes = !is_read_only(layout)};
  work_ = work_before_viewport_ = busiest_work_ = 0;
  open_scopes_ = 0;
  return pass_.emplace(std::move(view), layout, facts,
                       facts.writes && search_ && finder_.is_worth_copying(image, search_->picture));
}

void WatchedCommands::begin_pass(VkRenderPassBeginInfo& request) {
  auto pass = finder_.targets.passes.find(request.renderPass);
  if (!pass) return;
  const auto* given = find_in_chain<VkRenderPassAttachmentBeginInfo>(
      request.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  const auto framebuffer = finder_.targets.framebuffers.find(request.framebuffer);
  if (!framebuffer && given == nullptr) return;
  auto view = finder_.targets.views.find(framebuffer ? framebuffer->at(pass->depth)
                                                     : given->pAttachments[pass->depth]);
  if (!view) return;
  const bool clears = pass->load == VK_ATTACHMENT_LOAD_OP_CLEAR && pass->depth < request.clearValueCount;
  OpenPass& opened =
      open(std::move(view), pass->layout, pass->load,
           clears ? request.pClearValues[pass->depth].depthStencil.depth : 1, pass->has_colour);
  opened.final_layout = pass->final_layout;
  if (opened.may_copy) render_pass_.emplace(request, std::move(pass));
}

void WatchedCommands::begin_pass(VkRenderingInfo& request) {
  if (request.pDepthAttachment == nullptr) return;
  const VkRenderingAttachmentInfo& depth = *request.pDepthAttachment;
  auto view = finder_.targets.views.find(depth.imageView);
  if (!view) return;
  const bool resumes = (request.flags & VK_RENDERING_RESUMING_BIT) != 0;
  OpenPass& opened =
      open(std::move(view), depth.imageLayout, resumes ? VK_ATTACHMENT_LOAD_OP_LOAD : depth.loadOp,
           depth.clearValue.depthStencil.depth, request.colorAttachmentCount > 0);
  opened.facts.writes &= depth.storeOp != VK_ATTACHMENT_STORE_OP_NONE;
  // The parts of a suspended pass must all be alike, and nothing may come between them.
  opened.may_copy &= opened.facts.writes && (request.flags & VK_RENDERING_SUSPENDING_BIT) == 0 &&
                     (!resumes || depth.storeOp == VK_ATTACHMENT_STORE_OP_STORE);
  if (opened.may_copy && !resumes) rendering_.emplace(request);
}

void WatchedCommands::weigh_viewport(const VkViewport& viewport, std::uint64_t work) {
  if (work <= busiest_work_) return;
  busiest_work_ = work;
  busiest_viewport_ = viewport;
}

void WatchedCommands::set_viewport(const VkViewport& viewport) {
  weigh_viewport(viewport_, work_ - std::exchange(work_before_viewport_, work_));
  viewport_ = viewport;
}

void WatchedCommands::execute(const WatchedCommands& secondary) {
  weigh_viewport(secondary.viewport_, secondary.work_);
  work_ += secondary.work_;
  work_before_viewport_ += secondary.work_;
  passes_.insert(passes_.end(), secondary.passes_.begin(), secondary.passes_.end());
}

hosts::KnownWork& WatchedCommands::known_of(const DepthImage& image) {
  for (auto& [each, known] : known_work_) {
    if (each == &image) return known;
  }
  return known_work_.emplace_back(&image, hosts::KnownWork{}).second;
}

hosts::KnownWork WatchedCommands::known_after(const OpenPass& pass) {
  hosts::KnownWork known = known_of(*pass.view->image);
  if (pass.facts.starts_anew) known.clear();
  known.in_all += work_;
  return known;
}

std::shared_ptr<const DepthCopy> WatchedCommands::copy_if_wanted(const OpenPass& pass) {
  const bool is_wanted = pass.may_copy && search_ && search_->rule.wants(work_, known_after(pass));
  return is_wanted ? finder_.copy_for(pass.facts.shape) : nullptr;
}

void WatchedCommands::close(const OpenPass& pass, std::shared_ptr<const DepthCopy> copy) {
  set_viewport(viewport_);
  hosts::DepthPass facts = pass.facts;
  facts.work = work_;
  facts.viewport = area_of(busiest_viewport_, facts.shape.size);
  // OpenGL's rows go upward. Zink turns only the window's, with a negative height.
  facts.is_upside_down = finder_.is_zink && busiest_viewport_.height > 0;
  facts.copy = copy.get();
  known_of(*pass.view->image) = known_after(pass);
  passes_.emplace_back(facts, pass.view->image, std::move(copy));
  work_ = work_before_viewport_ = busiest_work_ = 0;
}

void WatchedCommands::end_pass() {
  render_pass_.reset();
  rendering_.reset();
  const std::optional<OpenPass> pass = std::exchange(pass_, std::nullopt);
  if (!pass) return;
  const auto copy = copy_if_wanted(*pass);
  close(*pass, copy);
  if (copy) copy->take(handle_, *pass->view, pass->final_layout);
}

// Nothing can be copied within a pass, so it is ended and begun again.
void WatchedCommands::clear_in_pass(float depth, const VkRect2D& area) {
  if (!pass_ || 8 * std::size_t{area.extent.width} * area.extent.height < pass_->facts.shape.size.area())
    return;
  const auto copy_between = [&](auto& start) {
    const auto copy = start && start->can_pause() && open_scopes_ == 0 ? copy_if_wanted(*pass_) : nullptr;
    if (!copy) return false;
    close(*pass_, copy);
    start->pause(next(), handle_);
    copy->take(handle_, *pass_->view, pass_->final_layout);
    start->resume(next(), handle_);
    return true;
  };
  if (!copy_between(render_pass_) && !copy_between(rendering_)) close(*pass_, nullptr);
  pass_->facts.starts_anew = true;
  pass_->facts.direction = direction_of(depth);
}

void WatchedCommands::clear(VkImage handle, float depth) {
  auto image = finder_.targets.images.find(handle);
  if (!image) return;
  known_of(*image).clear();
  const hosts::DepthPass facts{image.get(), image->shape, true, direction_of(depth)};
  passes_.emplace_back(facts, std::move(image));
}

}  // namespace relume::vulkan
