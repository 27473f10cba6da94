#include "windows/d3d12/transport.hpp"

#include <cstring>

#include "windows/d3d12/frame_ring.hpp"
#include "windows/proton/recorded_ring.hpp"

namespace relume::d3d12 {
namespace {

// Without a vendor, which other mods falsify.
hosts::GameGpu gpu_of(ID3D12Device* device, const proton::Vkd3d* vkd3d) {
  const LUID luid = device->GetAdapterLuid();
  hosts::GameGpu gpu{.adopted_can_dump = false};
  if (vkd3d != nullptr) gpu.adopt = [vkd3d] { return vkd3d->adopt(); };
  std::memcpy(gpu.identity.luid, &luid, sizeof luid);
  return gpu;
}

}  // namespace

Transport::Transport(ComPtr<ID3D12Device> device, hosts::GameSession& session)
    : device_(std::move(device)),
      vkd3d_(proton::Vkd3d::behind(device_.Get())),
      session_(session),
      passes_(session, gpu_of(device_.Get(), vkd3d_.get())),
      lists_(device_.Get()) {}

std::optional<windows::UpscaleCall::Texture> Transport::enhance(const windows::UpscaleCall& call,
                                                                Place place) {
  const std::shared_ptr<hosts::View> view = passes_.begin_frame(call.context);
  Ring* ring = view ? ring_for(call.context, *view) : nullptr;
  if (ring == nullptr) return std::nullopt;
  auto* list = static_cast<CommandList*>(call.commands);
  const Scene scene = scene_of(call, place, view->settings(), session_.log());
  const Texture substitute = ring->enhance_in_list(list, view, scene);
  if (!substitute) return std::nullopt;
  // The game counts on the state that the upscaler would have left its colour in.
  if (!call.restores_states && (scene.colour.state & readable) == 0) {
    transition(list, scene.colour.resource, scene.colour.state, readable);
  }
  return {{substitute.resource, windows::DeclaredState::compute_read, substitute.size, substitute.largest}};
}

void Transport::enhance(const Screen& screen, const void* key) {
  if (const auto view = passes_.begin_frame(key)) enhance(key, view, screen.queue.Get(), scene_of(screen));
}

void Transport::enhance(const void* key, const std::shared_ptr<hosts::View>& view, ID3D12CommandQueue* queue,
                        const Scene& scene) {
  if (Ring* ring = ring_for(key, *view)) ring->enhance_at_present(queue, lists_, view, scene);
}

// Null while the trials run. Rings and their imports last through changes of model and mode.
Ring* Transport::ring_for(const void* key, const hosts::View& view) {
  if (pass_device_ != view.device()) {
    pass_device_ = view.device();
    interop_ =
        std::async(std::launch::async, [device = device_, pass_device = pass_device_, &log = session_.log()] {
          return std::make_shared<const Interop>(device, pass_device, log);
        });
  }
  const bool is_ready = interop_.wait_for(Milliseconds(0)) == std::future_status::ready;
  if (!is_ready && view.mode() != RELUME_MODE_OFFLINE) return nullptr;
  const std::shared_ptr<const Interop>& interop = interop_.get();
  for (const void* wanted : {key, static_cast<const void*>(nullptr)}) {
    for (KeyedRing& entry : rings_) {
      if (entry.key != wanted || entry.records != view.records() || &entry.ring->interop() != interop.get())
        continue;
      entry.key = key;
      return entry.ring.get();
    }
  }
  std::unique_ptr<Ring> ring;
  if (view.records()) {
    ring = std::make_unique<proton::RecordedRing>(interop, vkd3d_, session_.log());
  } else {
    ring = std::make_unique<FrameRing>(interop, session_.log());
  }
  return rings_.emplace_back(key, view.records(), std::move(ring)).ring.get();
}

void Transport::forget(const void* key) {
  passes_.forget(key);
  for (KeyedRing& entry : rings_) {
    if (entry.key == key) entry.key = nullptr;
  }
}

bool Transport::collect() {
  for (const KeyedRing& entry : rings_) entry.ring->collect();
  std::erase_if(rings_, [&](const KeyedRing& entry) {
    return entry.ring->interop().pass_device != pass_device_ && entry.ring->is_idle();
  });
  return std::ranges::all_of(rings_, [](const KeyedRing& entry) { return entry.ring->is_idle(); });
}

}  // namespace relume::d3d12
