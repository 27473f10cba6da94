#include "windows/session.hpp"

#include <algorithm>

#include "common/dlssnr_on_amd_lines.hpp"
#include "common/proxy_kind.hpp"
#include "windows/inject/direct3d_hooks.hpp"
#include "windows/inject/entry.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/modules.hpp"
#include "windows/overlay/window_input.hpp"
#include "windows/proton/linux_layer.hpp"
#include "windows/upscalers/fsr_hooks.hpp"

namespace relume::windows {
namespace {

using namespace std::chrono_literals;
using d3d12::ComPtr;

constexpr auto longest_silence = 1s;           // of an upscaler or a swap chain that is in use
constexpr std::uint64_t calls_until_gone = 8;  // to other contexts

// Neither is destroyed: at exit the GPU drivers may be gone before us.
auto& session_mutex = *new std::timed_mutex;
Session* the_session = nullptr;
thread_local int session_depth = 0;

void run(const std::function<void(Session&)>& action, bool starts) noexcept try {
  const Outermost outermost(session_depth);
  if (!outermost) return;
  const auto lock = starts ? std::unique_lock(session_mutex) : std::unique_lock(session_mutex, 1s);
  if (!lock || (the_session == nullptr && !starts)) return;
  if (the_session == nullptr) the_session = new Session;
  try {
    action(*the_session);
  } catch (const std::exception& error) {
    the_session->skip_frame(error.what());
  }
} catch (const std::exception&) {
  return;  // out of memory even for a message
}

// A plug-in's folder holds only plug-ins, unless the player has put its settings there.
std::filesystem::path own_folder(const std::filesystem::path& library) {
  const auto has_settings = [](const std::filesystem::path& folder) {
    std::error_code ignored;
    return exists(folder / "relume.ini", ignored) || exists(folder / "dlssnr_on_amd.ini", ignored);
  };
  const std::filesystem::path beside = library.parent_path(), games = program_file().parent_path();
  return !has_settings(beside) && has_settings(games) ? games : beside;
}

hosts::Host describe_host(std::function<std::string()> why_no_frames, std::atomic<bool>& has_failed) {
  const std::filesystem::path library = module_file(own_module());
  return {.program = program_file(),
          .library = library,
          .log_folder = own_folder(library),
          .settings_folder = own_folder(library),
          .sees_upscalers = true,
          .why_no_frames = std::move(why_no_frames),
          .on_setup_failure = [&has_failed](const std::string&) { has_failed = true; }};
}

void log_swap_chain(hosts::Log& log, IDXGISwapChain* chain) {
  DXGI_SWAP_CHAIN_DESC description{};
  if (FAILED(chain->GetDesc(&description))) return;
  const DXGI_MODE_DESC& mode = description.BufferDesc;
  log.once(hosts::lines::swap_chain, mode.Width, mode.Height, static_cast<int>(mode.Format),
           description.BufferCount,
           fmt::format("swap effect {}, {}", static_cast<int>(description.SwapEffect),
                       description.Windowed ? "windowed" : "fullscreen"));

  ComPtr<IDXGIFactory1> factory;
  if (FAILED(chain->GetParent(IID_PPV_ARGS(&factory)))) return;
  ComPtr<IDXGIAdapter1> adapter;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, adapter.ReleaseAndGetAddressOf())); ++index) {
    DXGI_ADAPTER_DESC1 about{};
    LARGE_INTEGER driver{};
    adapter->GetDesc1(&about);
    adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &driver);
    log.once(hosts::lines::adapter, index, to_utf8(about.Description), about.VendorId, about.DeviceId,
             about.DedicatedVideoMemory >> 20,
             fmt::format("luid {:08x}-{:08x}, driver {}.{}.{}.{}", about.AdapterLuid.HighPart,
                         about.AdapterLuid.LowPart, HIWORD(driver.HighPart), LOWORD(driver.HighPart),
                         HIWORD(driver.LowPart), LOWORD(driver.LowPart)));
  }
}

bool is_dlssnr_on_amd(const std::filesystem::path& file) try {
  return hosts::proxy_kind(MappedFile(file).bytes()) == hosts::ProxyKind::dlssnr_on_amd;
} catch (const Failure&) {
  return false;  // unloaded and deleted since
}

// It comes in under the name of a system library, or as a plug-in. No other file is read.
std::string find_dlssnr_on_amd() {
  for (const HMODULE module : loaded_modules()) {
    const std::filesystem::path file = module_file(module);
    const std::filesystem::path namesake = system_folder() / file.filename();
    std::error_code error;
    const bool stands_in = exists(namesake, error) && !equivalent(namesake, file, error);
    const std::string name = module_name(module);
    if (module != own_module() && (stands_in || name.ends_with(".asi")) && is_dlssnr_on_amd(file))
      return name;
  }
  return {};
}

// A swap chain for composition or for a core window has none of its own.
HWND window_of(IDXGISwapChain* chain) {
  ComPtr<IDXGISwapChain1> newer;
  HWND window = nullptr;
  if (SUCCEEDED(chain->QueryInterface(IID_PPV_ARGS(&newer))) && SUCCEEDED(newer->GetHwnd(&window)) &&
      window != nullptr)
    return window;
  const HWND in_front = GetForegroundWindow();
  DWORD process = 0;
  GetWindowThreadProcessId(in_front, &process);
  return process == GetCurrentProcessId() ? in_front : nullptr;
}

}  // namespace

void in_session(const std::function<void(Session&)>& action) noexcept { run(action, true); }
void in_running_session(const std::function<void(Session&)>& action) noexcept { run(action, false); }

Session::Session() : GameSession(describe_host([this] { return why_no_frames(); }, has_failed_)) {}

void Session::begin_frame() {
  for (const std::string& line : take_hook_lines()) log().once("{}", line);
  release_removed_devices();
  const d3d12::Transport* in_use = transports_.empty() ? nullptr : transports_.back().get();
  std::erase_if(transports_,
                [&](const auto& transport) { return transport->collect() && transport.get() != in_use; });
  if (const std::uint64_t changes = module_changes(); std::exchange(modules_seen_, changes) != changes) {
    other_pass_ = find_dlssnr_on_amd();
    if (!other_pass_.empty()) log().once("idle: {}", why_no_frames());
  }
}

void Session::release_removed_devices() {
  const auto is_removed = [&](auto* device) {
    const HRESULT cause = device->GetDeviceRemovedReason();
    if (FAILED(cause))
      skip_frame(fmt::format(hosts::lines::device_removed, static_cast<std::uint32_t>(cause)));
    return FAILED(cause);
  };
  const auto has_lost_device = [&](auto* painter) {
    return painter != nullptr && is_removed(painter->device());
  };
  if (has_lost_device(std::get_if<d3d11::OverlayPainter>(&painter_)) ||
      has_lost_device(std::get_if<d3d12::OverlayPainter>(&painter_)))
    painter_.emplace<std::monostate>();
  if (has_lost_device(older_transport_.get())) older_transport_.reset();
  std::erase_if(transports_, [&](const auto& transport) { return is_removed(transport->device()); });
}

d3d12::Transport& Session::transport_for(const ComPtr<ID3D12Device>& device) {
  if (transports_.empty() || transports_.back()->device() != device.Get()) {
    d3d12::check_alive(device.Get());
    hook_queues(device.Get());
    transports_.push_back(std::make_unique<d3d12::Transport>(device, *this));
  }
  return *transports_.back();
}

d3d11::Transport& Session::transport_for(const ComPtr<ID3D11Device>& device) {
  if (!older_transport_ || older_transport_->device() != device.Get()) {
    older_transport_.reset();
    d3d12::check(device->GetDeviceRemovedReason(), "the game's device");
    older_transport_ = std::make_unique<d3d11::Transport>(device, *this);
  }
  return *older_transport_;
}

// Under Wine the Linux layer may be loaded too. It keeps the frames if the proxy has no device or model.
void Session::claim_frame() {
  if (has_failed_ && status().idle_reason.empty()) has_failed_ = false;
  if (!has_failed_) proton::keep_layer_off_this_frame();
}

Session::Decision Session::before_upscale(const UpscaleCall& call) {
  if (call.colour.api == GraphicsApi::direct3d11 &&
      static_cast<ID3D11DeviceContext*>(call.commands)->GetType() != D3D11_DEVICE_CONTEXT_IMMEDIATE) {
    pass_on("the game calls FSR on a deferred context");
    return {};
  }
  begin_frame();
  dispatches_ = count_dispatch();
  dispatched_at_ = Clock::now();
  claim_frame();
  if (!settings()->enabled || !other_pass_.empty() || !gets_the_pass(call)) return {};
  if (settings()->placement == hosts::Placement::after_upscaler) return {.wants_output = true};
  return {enhance(call, d3d12::Place::before_upscaler)};
}

void Session::after_upscale(const UpscaleCall& call) { enhance(call, d3d12::Place::after_upscaler); }

std::optional<UpscaleCall::Texture> Session::enhance(const UpscaleCall& call, d3d12::Place place) {
  const bool is_before = place == d3d12::Place::before_upscaler;
  if (call.colour.api == GraphicsApi::direct3d11) {
    show_route(is_before ? "Direct3D 11, before FSR" : "Direct3D 11, after FSR");
    return transport_for(d3d11::device_of(static_cast<ID3D11DeviceContext*>(call.commands)))
        .enhance(call, place);
  }
  d3d12::Transport& transport =
      transport_for(d3d12::device_of(static_cast<d3d12::CommandList*>(call.commands)));
  show_route(fmt::format("{}, {} FSR", transport.is_on_proton() ? "vkd3d-proton" : "Direct3D 12",
                         is_before ? "before" : "after"));
  return transport.enhance(call, place);
}

void Session::forget(const void* key) {
  if (!transports_.empty()) transports_.back()->forget(key);
  if (older_transport_) older_transport_->forget(key);
}

// Each view of a split screen does. A scope or a mirror, which is much smaller, does not.
bool Session::gets_the_pass(const UpscaleCall& call) {
  contexts_[call.context] = {call.output.size, dispatches_};
  std::size_t largest = 0;
  for (const auto& [key, context] : std::map(contexts_)) {
    if (dispatches_ - context.dispatch > calls_until_gone) {
      end_context(key);
    } else {
      largest = std::max(largest, context.output_size.area());
    }
  }
  // The back buffer's pass can serve a context from now on.
  forget(this);
  d3d11::stop_finding_depth();
  return 2 * call.output.size.area() >= largest;
}

void Session::end_context(const void* context) {
  contexts_.erase(context);
  forget(context);
}

void Session::pass_on(const std::string& reason) {
  log().once("{}", reason);
  why_passed_on_ = reason;
}

bool Session::is_main(IDXGISwapChain* chain) {
  const auto now = Clock::now();
  if (chain != main_chain_) {
    if (main_chain_ != nullptr && now - presented_at_ < longest_silence) return false;
    main_chain_ = chain;
    log_swap_chain(log(), chain);
  }
  presented_at_ = now;
  return true;
}

template <class Painter, class Screen, class Device>
void Session::present(const Screen& screen, const Device& device, const char* api) {
  const bool takes_back_buffer = settings()->back_buffer && other_pass_.empty() && !uses_fsr();
  if (!uses_fsr())
    show_route(fmt::format("{}, {}", api, takes_back_buffer ? "at Present" : "waiting for FSR"));
  if (takes_back_buffer) claim_frame();
  try {
    if (takes_back_buffer && settings()->enabled) {
      transport_for(device).enhance(screen, this);
    } else {
      d3d11::stop_finding_depth();
    }
  } catch (const std::exception& error) {
    skip_frame(error.what());
  }
  count_present(uses_fsr() ? "fsr" : "backbuffer");
  try {
    serve_player<Painter>(screen);
  } catch (const std::exception& error) {
    close_overlay();
    log().once("overlay: {}", error.what());
  }
}

void Session::present(const d3d11::Screen& screen) {
  if (!is_main(screen.chain.Get())) return;
  begin_frame();
  present<d3d11::OverlayPainter>(screen, screen.device, "Direct3D 11");
  d3d11::forget_own_draws();
}

void Session::present(const d3d12::Screen& screen) {
  if (!is_main(screen.chain.Get())) return;
  begin_frame();
  const ComPtr<ID3D12Device> device = d3d12::device_of(screen.queue.Get());
  d3d12::check_alive(device.Get());
  present<d3d12::OverlayPainter>(screen, device, "Direct3D 12");
}

void Session::leave_back_buffers() {
  if (auto* painter = std::get_if<d3d12::OverlayPainter>(&painter_)) painter->finish();
  for (const auto& transport : transports_) transport->leave_back_buffers();
}

template <class Painter, class Screen>
void Session::serve_player(const Screen& screen) {
  const overlay::Input input = overlay::take_input(window_of(screen.chain.Get()), overlay_open());
  for (const overlay::Input::Press& pressed : input.presses) {
    if (!pressed.repeated) press(pressed.key);
  }
  if (!overlay_open()) return;
  Painter* painter = std::get_if<Painter>(&painter_);
  if (painter == nullptr || !painter->suits(screen)) painter = &painter_.emplace<Painter>(screen, host());
  painter->draw(screen, input, *this);
}

std::string Session::why_no_frames() const {
  if (!other_pass_.empty()) {
    return fmt::format(
        "DLSS-NR-on-AMD is loaded as {}, and frames would be processed twice. Remove one of the two",
        other_pass_);
  }
  if (uses_fsr()) {
    const bool is_silent = Clock::now() - dispatched_at_ > longest_silence;
    return is_silent ? "the game is not calling FSR just now, as in most menus" : "";
  }
  if (settings()->back_buffer) return "";
  if (!settings()->use_fsr) return "UseFsr and BackBuffer are both off";
  return why_passed_on_.empty() ? why_no_fsr_calls() : why_passed_on_ + ". Run without FSR (BackBuffer=on)";
}

}  // namespace relume::windows
