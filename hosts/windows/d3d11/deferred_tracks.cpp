#include "windows/d3d11/deferred_tracks.hpp"

#include <atomic>
#include <mutex>

namespace relume::d3d11 {
namespace {

constexpr GUID track_key{0x6b1f3c52, 0x8d07, 0x4a9e, {0x91, 0x3c, 0x52, 0xe4, 0x0b, 0x77, 0xa1, 0x03}};

// A track as private data. Games make lists anew for each frame, so a released one waits to serve again.
class Rider final : public IUnknown {
 public:
  // The object owns the result.
  static Rider* on(ID3D11DeviceChild* object) {
    ComPtr<Rider> rider;
    UINT bytes = sizeof(void*);
    object->GetPrivateData(track_key, &bytes, static_cast<void*>(rider.GetAddressOf()));
    return rider.Get();
  }

  static Rider* put_on(ID3D11DeviceChild* object) {
    const ComPtr<Rider> rider = take_spare();
    return SUCCEEDED(object->SetPrivateDataInterface(track_key, rider.Get())) ? rider.Get() : nullptr;
  }

  HRESULT QueryInterface(REFIID type, void** found) override {
    *found = type == __uuidof(IUnknown) ? this : nullptr;
    return *found != nullptr ? (AddRef(), S_OK) : E_NOINTERFACE;
  }
  ULONG AddRef() override { return ++holders_; }
  ULONG Release() override {
    if (const ULONG left = --holders_; left > 0) return left;
    ++endings;
    track.restart(false);
    const std::scoped_lock lock(mutex);
    next_spare_ = std::exchange(first_spare, this);
    return 0;
  }

  static inline std::atomic<std::uint64_t> endings = 0;
  DepthTrack track;

 private:
  static Rider* take_spare() {
    const std::scoped_lock lock(mutex);
    return first_spare != nullptr ? std::exchange(first_spare, first_spare->next_spare_) : new Rider;
  }

  static inline std::mutex& mutex = *new std::mutex;  // never destroyed: lists end until the process does
  static inline Rider* first_spare = nullptr;

  std::atomic<ULONG> holders_ = 0;
  Rider* next_spare_ = nullptr;
};

}  // namespace

// Each draw asks, and private data is behind a lock.
DepthTrack* deferred_track_of(ID3D11DeviceContext* context) {
  thread_local struct {
    const ID3D11DeviceContext* context;
    DepthTrack* track;
    std::uint64_t endings;  // after another, a new context may lie at the same address
  } latest{};
  const std::uint64_t endings = Rider::endings;
  if (latest.context == context && latest.endings == endings) return latest.track;
  if (context->GetType() != D3D11_DEVICE_CONTEXT_DEFERRED) return nullptr;
  Rider* rider = Rider::on(context);
  if (rider == nullptr) rider = Rider::put_on(context);
  if (rider == nullptr) return nullptr;
  latest = {context, &rider->track, endings};
  return latest.track;
}

void finish_track(ID3D11DeviceContext* context, ID3D11CommandList* list, bool keeps_bindings) {
  Rider* recording = Rider::on(context);
  if (recording == nullptr) return;
  DepthTrack& drawn = recording->track;
  drawn.end_pass();
  if (Rider* finished = list != nullptr && !drawn.passes().empty() ? Rider::put_on(list) : nullptr)
    finished->track.append(drawn);
  drawn.restart(keeps_bindings);
}

const DepthTrack* track_of(ID3D11CommandList* list) {
  const Rider* rider = list != nullptr ? Rider::on(list) : nullptr;
  return rider != nullptr ? &rider->track : nullptr;
}

}  // namespace relume::d3d11
