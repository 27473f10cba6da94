#include "windows/proton/recorded_ring.hpp"

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::proton {

using namespace d3d12;

RecordedRing::RecordedRing(std::shared_ptr<const Interop> interop, std::shared_ptr<const Vkd3d> vkd3d,
                           hosts::Log& log)
    : Ring(std::move(interop)),
      vkd3d_(std::move(vkd3d)),
      log_(log),
      recorder_(interop_->device.Get(), interop_->shaders) {}

bool RecordedRing::has_room(const hosts::View& view, std::size_t most_running) {
  const auto is_free = [&] { return collect(), running_.size() <= most_running; };
  return is_free() || (view.mode() == RELUME_MODE_OFFLINE && poll_until(is_free, offline_wait));
}

void RecordedRing::prepare(const std::shared_ptr<hosts::View>& view, const Scene& scene,
                           const SlotLayout& largest) {
  prepared_view_.reset();
  if (!has_room(*view, 0))
    fail(Fault::device, "waiting for earlier frames to end, after a change of size or settings");
  if (!storage_ || storage_->largest != largest || storage_->place != scene.place) {
    ComPtr<ID3D12Resource> buffer = make_buffer(interop_->device.Get(), largest.bytes, Memory::device);
    auto [wrapped, offset] = vkd3d_->wrap(interop_->pass_device->device, buffer.Get());
    storage_ = std::make_shared<Storage>(interop_->device.Get(),
                                         std::make_shared<Slots>(buffer, std::move(wrapped), offset), largest,
                                         scene.place);
  }
  relume_frame frame = scene.frame;
  storage_->slots->place(frame, 0, largest);
  view->recorder().prepare(frame);
  prepared_view_ = view;
  log_.once(hosts::lines::shared, hosts::name_of(view->mode()),
            fmt::format("recorded into the game's list through vkd3d-proton, with {}",
                        interop_->pass_device->device.info().architecture));
  log_staging(log_, scene, largest);
}

Texture RecordedRing::enhance_in_list(CommandList* list, const std::shared_ptr<hosts::View>& view,
                                      Scene scene) {
  const SlotLayout layout = SlotLayout::of(scene);
  const SlotLayout largest = announce_largest(scene);
  const auto now = Clock::now();
  if (now - std::exchange(last_frame_at_, now) > longest_pause && view->mode() != RELUME_MODE_OFFLINE)
    scene.frame.flags |= RELUME_FRAME_RESET;
  view->complete(scene.frame);
  if (prepared_view_.lock() != view || storage_->largest != largest || storage_->place != scene.place)
    prepare(view, scene, largest);
  if (!has_room(*view, hosts::View::recorded_frames - 1)) fail(Fault::device, hosts::lines::too_many_frames);

  relume_frame frame = scene.frame;
  storage_->slots->place(frame, 0, layout);
  std::uint64_t job = 0;
  try {
    recorder_.stage(list, *storage_, scene, 0);
    vkd3d_->record(list, [&](VkCommandBuffer commands) {
      if (relume_recorder_record(view->recorder().get(), &frame, commands, &job) == RELUME_OK) return;
      prepare(view, scene, largest);  // for new settings
      job = view->recorder().record(frame, commands);
    });
  } catch (const std::exception&) {
    given_up_.emplace_back(nullptr, storage_, 0, now);  // the list points into it all the same
    throw;
  }
  running_.emplace_back(view, storage_, job, Clock::now());
  view->sent();
  recorder_.trust(list, *storage_->slots);
  recorder_.apply(list, *storage_, scene, {0, scene.colour.size}, view->settings());
  return storage_->substitute_for(scene);
}

void RecordedRing::enhance_at_present(ID3D12CommandQueue* queue, OwnLists& lists,
                                      const std::shared_ptr<hosts::View>& view, Scene scene) {
  enhance_in_list(lists.begin(), view, scene);
  lists.execute(queue);
}

// Frames run in order, so one that is behind a finished one was never submitted.
void RecordedRing::collect() {
  const auto now = Clock::now();
  // It is an error if the view has since recorded many frames for another ring.
  const auto has_run = [](const Frame& frame) {
    return relume_recorder_retire(frame.view->recorder().get(), frame.job, nullptr) == RELUME_OK;
  };
  while (!running_.empty()) {
    Frame& oldest = running_.front();
    const Milliseconds patience =
        oldest.view->mode() == RELUME_MODE_OFFLINE ? offline_wait / 2 : longest_unsubmitted;
    const bool is_done = has_run(oldest);
    if (!is_done && now - oldest.since < patience && std::ranges::none_of(running_, has_run)) break;
    oldest.since = now;
    if (is_done) {
      oldest.view->retire(oldest.job);
      latest_done_ = std::move(oldest);
    } else {
      log_.once(
          "a frame in the game's list wrote nothing: the game dropped the list, or the driver is at fault");
      given_up_.push_back(std::move(oldest));
    }
    running_.pop_front();
  }
  const auto is_over = [&](const Frame& frame) { return now - frame.since > longest_unsubmitted; };
  while (!given_up_.empty() && is_over(given_up_.front())) given_up_.pop_front();
  if (latest_done_ && is_over(*latest_done_)) latest_done_.reset();
}

}  // namespace relume::proton
