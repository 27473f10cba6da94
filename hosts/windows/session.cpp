#include "windows/session.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "windows/d3d12/formats.hpp"
#include "windows/inject/hooks.hpp"
#include "windows/inject/patch.hpp"

namespace relume::d3d12 {
namespace {

constexpr std::uint64_t presents_between_counters = 600;
constexpr Milliseconds longest_silence{1000};  // of an upscaler or a swap chain that is in use
constexpr std::size_t most_contexts = 1024;

void log_swap_chain(hosts::Log& log, IDXGISwapChain* chain) {
  DXGI_SWAP_CHAIN_DESC description{};
  if (FAILED(chain->GetDesc(&description))) return;
  const DXGI_MODE_DESC& mode = description.BufferDesc;
  log.once("env: swapchain {}x{} format {}, {} buffers, swap effect {}, {}", mode.Width, mode.Height,
           static_cast<int>(mode.Format), description.BufferCount, static_cast<int>(description.SwapEffect),
           description.Windowed ? "windowed" : "fullscreen");

  ComPtr<IDXGIFactory1> factory;
  if (FAILED(chain->GetParent(IID_PPV_ARGS(&factory)))) return;
  ComPtr<IDXGIAdapter1> adapter;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, adapter.ReleaseAndGetAddressOf())); ++index) {
    DXGI_ADAPTER_DESC1 about{};
    LARGE_INTEGER driver{};
    adapter->GetDesc1(&about);
    adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &driver);
    log.once(
        "env: adapter {}: {} (vendor {:#x}, device {:#x}, {} MB, luid {:08x}-{:08x}, driver {}.{}.{}.{})",
        index, to_utf8(about.Description), about.VendorId, about.DeviceId, about.DedicatedVideoMemory >> 20,
        about.AdapterLuid.HighPart, about.AdapterLuid.LowPart, HIWORD(driver.HighPart),
        LOWORD(driver.HighPart), HIWORD(driver.LowPart), LOWORD(driver.LowPart));
  }
}

// A compute list cannot move a texture out of such a state.
void check_states(CommandList* list, const Scene& scene) {
  const State graphics_only = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE |
                              D3D12_RESOURCE_STATE_RENDER_TARGET | D3D12_RESOURCE_STATE_DEPTH_WRITE;
  if (list->GetType() != D3D12_COMMAND_LIST_TYPE_DIRECT && (scene.colour.state & graphics_only) != 0) {
    fail(Fault::unsupported,
         "the game upscales on a compute queue, with its colour in a graphics state; try Placement=after");
  }
}

}  // namespace

void in_session(const std::function<void(Session&)>& action) noexcept try {
  // Neither is destroyed: at exit the GPU drivers may be gone before us.
  static auto& mutex = *new std::mutex;
  static Session& session = *new Session;
  const std::scoped_lock lock(mutex);
  try {
    action(session);
  } catch (const std::exception& error) {
    session.go_idle(error.what());
  }
} catch (const std::exception&) {
  return;  // out of memory even for a message
}

Session::Session()
    : folder_(module_file(own_module()).parent_path()),
      log_(folder_),
      store_(folder_, log_),
      in_force_(settings()) {
  log_.banner(program_file(), module_file(own_module()), store_.file());
  log_.capture_library_messages();
}

void Session::go_idle(const std::string& reason) {
  if (reason != std::exchange(idle_reason_, reason)) log_.once("{}", reason);
  if (bridge_) bridge_->forget();
}

void Session::follow_settings() {
  for (const std::string& line : take_hook_lines()) log_.once("{}", line);
  std::erase_if(draining_, [](const auto& bridge) { return bridge->is_idle(); });
  if (store_.refresh()) adopt_settings();
}

void Session::adopt_settings() {
  const hosts::Settings before = std::exchange(in_force_, settings());
  if (hosts::needs_new_engine(before, settings())) {
    tried_device_ = nullptr;
  } else if (bridge_) {
    bridge_->engine().configure(settings());
    if (before.enabled != settings().enabled) bridge_->forget();
  }
}

void Session::context_created(FsrInterface from, const void* key, const void* description) {
  follow_settings();
  const std::optional<FsrContext> context = read_context(from, description);
  if (!context) return;
  if (contexts_.size() >= most_contexts) contexts_.clear();
  contexts_[key] = *context;
  if (key == followed_.key) followed_ = {};
  log_.once("ffxCreateContext: flags {:#x} -> depth inverted {:d}, display-res MVs {:d}", context->flags,
            (context->flags & FsrContext::inverted_depth) != 0,
            (context->flags & FsrContext::display_size_motion) != 0);
}

// A game may also upscale a scope or a mirror. There is one history, and it is the largest view's.
bool Session::follows_context(const void* key, Size size) {
  constexpr int calls_until_gone = 4;
  if (key != followed_.key) {
    if (size.area() < followed_.size.area() && dispatches_ - followed_.dispatch <= calls_until_gone)
      return false;
    if (bridge_) bridge_->forget();
  }
  followed_ = {key, size, dispatches_};
  return true;
}

Session::Step Session::dispatch(FsrInterface from, const void* key, const void* description) {
  follow_settings();
  if (!settings().use_fsr || !is_upscale(from, description)) return {};
  dispatched_at_ = Clock::now();
  if (++dispatches_ == 1 && from == FsrInterface::ffx_api)
    log_.line("first ffxDispatch type {:#x}", dispatch_type(description));
  if (!settings().enabled) return {};

  const auto context = contexts_.find(key);
  const Upscale upscale =
      read_upscale(from, description, context == contexts_.end() ? nullptr : &context->second);
  if (!follows_context(key, upscale.output.size)) return {};
  const Scene scene = place(upscale, settings());
  check_states(upscale.list, scene);
  if (settings().placement == hosts::Placement::after_upscaler) {
    return [this, list = upscale.list, scene](bool upscaled) {
      if (upscaled) enhance_in_list(list, scene);
    };
  }
  // The game may read its colour again, or upscale it again, so it gets its own back.
  const Bridge::Restore restore = enhance_in_list(upscale.list, scene);
  if (!restore) return {};
  return [restore, after = upscale.input_afterwards(scene.colour), before = scene.colour](bool upscaled) {
    restore(upscaled ? after : before);
  };
}

Bridge::Restore Session::enhance_in_list(CommandList* list, const Scene& scene) {
  Bridge* bridge = bridge_for(list);
  if (bridge == nullptr) return {};
  Bridge::Restore restore = bridge->enhance_in_list(list, scene, settings());
  idle_reason_.clear();
  return restore;
}

Bridge* Session::bridge_for(ID3D12DeviceChild* child) {
  const ComPtr<ID3D12Device> device = device_of(child);
  if (device.Get() == tried_device_) return bridge_.get();
  tried_device_ = device.Get();
  if (bridge_) draining_.push_back(std::move(bridge_));
  setup_failure_.clear();
  try {
    hook_queues(device.Get());
    bridge_ = std::make_unique<Bridge>(device.Get(), settings(), log_);
  } catch (const Failure& failure) {
    log_.line("{}", setup_failure_ = failure.what());
    log_.line("setup failed; idle");
  } catch (const std::exception& error) {
    setup_failure_ = error.what();  // logged where it was found
  }
  return bridge_.get();
}

bool Session::is_main(const Screen& screen) {
  const auto now = Clock::now();
  if (screen.chain.Get() != main_chain_) {
    if (main_chain_ != nullptr && now - presented_at_ < longest_silence) return false;
    main_chain_ = screen.chain.Get();
    log_swap_chain(log_, screen.chain.Get());
  }
  presented_at_ = now;
  return true;
}

void Session::present(const Screen& screen) {
  if (!is_main(screen)) return;
  follow_settings();
  // A lost device cannot be made anew while anything of ours holds it.
  if (const HRESULT cause = device_of(screen.queue.Get())->GetDeviceRemovedReason(); FAILED(cause)) {
    overlay_.reset();
    bridge_.reset();
    draining_.clear();
    fail(Fault::device, "DEVICE REMOVED {:#010x}", static_cast<std::uint32_t>(cause));
  }
  const bool uses_fsr = settings().use_fsr && dispatches_ > 0;
  try {
    if (settings().enabled && settings().back_buffer && !uses_fsr) enhance_back_buffer(screen);
  } catch (const std::exception& error) {
    go_idle(error.what());
  }
  if (++presents_ % presents_between_counters == 0) {
    hosts::log_counters(log_, presents_, dispatches_,
                        bridge_ ? bridge_->engine().pass().statistics() : relume_statistics_init(),
                        uses_fsr ? "fsr" : "backbuffer");
    if (const std::string reason = status().idle_reason; !reason.empty()) log_.once("idle: {}", reason);
  }
  try {
    serve_player(screen);
  } catch (const std::exception& error) {
    overlay_open_ = false;
    log_.once("overlay: {}", error.what());
  }
}

void Session::enhance_back_buffer(const Screen& screen) {
  Bridge* bridge = bridge_for(screen.queue.Get());
  if (bridge == nullptr) return;
  const ComPtr<ID3D12Resource> buffer = screen.back_buffer();
  const D3D12_RESOURCE_DESC description = buffer->GetDesc();
  Scene scene{.colour = {buffer.Get(),
                         D3D12_RESOURCE_STATE_PRESENT,
                         {static_cast<int>(description.Width), static_cast<int>(description.Height)},
                         description.Format}};
  scene.frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
  if (screen.colour_space == DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020)
    scene.frame.encoding = RELUME_ENCODING_PQ;
  if (colour_format(description.Format).is_float) scene.frame.encoding = RELUME_ENCODING_SCRGB;
  bridge->enhance_at_present(screen.queue.Get(), scene, settings());
  idle_reason_.clear();
}

void Session::leave_back_buffers() {
  if (overlay_) overlay_->finish();
  if (bridge_) bridge_->finish_own_lists();
  for (const auto& bridge : draining_) bridge->finish_own_lists();
}

void Session::serve_player(const Screen& screen) {
  HWND window = nullptr;
  screen.chain->GetHwnd(&window);
  const Input input = take_input(window, overlay_open_);
  if (input.presses.empty() && !overlay_open_) return;

  hosts::Settings changed = settings();
  for (const auto [key, repeated] : input.presses) {
    if (repeated) continue;
    overlay_open_ ^= key == changed.overlay_key.virtual_key;
    changed.enabled ^= key == changed.toggle_key.virtual_key;
    changed.split_view ^= key == changed.split_key.virtual_key;
  }
  if (overlay_open_) {
    const ComPtr<ID3D12Resource> buffer = screen.back_buffer();
    if (!overlay_ || !overlay_->suits(buffer.Get())) overlay_.emplace(buffer.Get(), folder_);
    overlay_->draw(screen, input, status(), changed);
  }
  if (hosts::differences(settings(), changed).empty()) return;
  store_.save(changed);
  store_.reload();  // which makes a model's path absolute
  adopt_settings();
}

Status Session::status() {
  if (!settings().enabled) return {"the pass is switched off"};
  if (!setup_failure_.empty()) return {hosts::without_user_name(setup_failure_)};
  const bool uses_fsr = settings().use_fsr && dispatches_ > 0;
  if (!uses_fsr && !settings().back_buffer) {
    if (!settings().use_fsr) return {"UseFsr and BackBuffer are both off"};
    return {
        fmt::format("no FSR call has been seen. Turn FSR on in the game, or run without FSR (BackBuffer=on). "
                    "Upscaler libraries loaded: {}",
                    upscaler_modules())};
  }
  if (uses_fsr && Clock::now() - dispatched_at_ > longest_silence)
    return {"the game is not calling FSR just now, as in most menus"};
  if (!idle_reason_.empty() || !bridge_) return {idle_reason_.empty() ? "starting" : idle_reason_};
  if (const relume_statistics statistics = bridge_->engine().pass().statistics(); statistics.reason[0] != 0)
    return {statistics.reason};

  const relume_report& report = bridge_->latest_report();
  const Abilities& abilities = bridge_->abilities();
  constexpr const char* modes[] = {"offline", "inline", "async"};
  return {"", fmt::format("{:.1f} ms a frame at {}x{} on {}; {}, {}", report.device_ms, report.model_width,
                          report.model_height, bridge_->engine().device().info().name, modes[abilities.mode],
                          abilities.shares_memory ? "zero-copy" : "copied")};
}

}  // namespace relume::d3d12
