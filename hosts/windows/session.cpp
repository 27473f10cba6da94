#include "windows/session.hpp"

#include <algorithm>

#include "common/dlssnr_on_amd_lines.hpp"
#include "common/proxy_kind.hpp"
#include "windows/inject/direct3d_hooks.hpp"
#include "windows/inject/entry.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/modules.hpp"
#include "windows/overlay/window_input.hpp"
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

hosts::Host describe_host(std::function<std::string()> why_no_frames) {
  const std::filesystem::path library = module_file(own_module());
  return {.program = program_file(),
          .library = library,
          .log_folder = library.parent_path(),
          .settings_folder = library.parent_path(),
          .sees_upscalers = true,
          .why_no_frames = std::move(why_no_frames)};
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
HWND window_of(IDXGISwapChain1* chain) {
  if (HWND window = nullptr; SUCCEEDED(chain->GetHwnd(&window)) && window != nullptr) return window;
  const HWND in_front = GetForegroundWindow();
  DWORD process = 0;
  GetWindowThreadProcessId(in_front, &process);
  return process == GetCurrentProcessId() ? in_front : nullptr;
}

}  // namespace

void in_session(const std::function<void(Session&)>& action) noexcept { run(action, true); }
void in_running_session(const std::function<void(Session&)>& action) noexcept { run(action, false); }

Session::Session() : GameSession(describe_host([this] { return why_no_frames(); })) {}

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
  const auto is_removed = [&](ID3D12Device* device) {
    const HRESULT cause = device->GetDeviceRemovedReason();
    if (FAILED(cause))
      skip_frame(fmt::format(hosts::lines::device_removed, static_cast<std::uint32_t>(cause)));
    return FAILED(cause);
  };
  if (painter_ && is_removed(painter_->device())) painter_.reset();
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

Session::Decision Session::before_upscale(const UpscaleCall& call) {
  begin_frame();
  dispatches_ = count_dispatch();
  dispatched_at_ = Clock::now();
  if (!settings()->enabled || !other_pass_.empty() || !gets_the_pass(call)) return {};
  if (settings()->placement == hosts::Placement::after_upscaler) return {.wants_output = true};
  auto* list = static_cast<d3d12::CommandList*>(call.commands);
  return {transport_for(d3d12::device_of(list)).enhance(call, d3d12::Place::before_upscaler)};
}

void Session::after_upscale(const UpscaleCall& call) {
  auto* list = static_cast<d3d12::CommandList*>(call.commands);
  transport_for(d3d12::device_of(list)).enhance(call, d3d12::Place::after_upscaler);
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
  if (!transports_.empty()) transports_.back()->forget(this);
  return 2 * call.output.size.area() >= largest;
}

void Session::end_context(const void* context) {
  contexts_.erase(context);
  if (!transports_.empty()) transports_.back()->forget(context);
}

void Session::pass_on(const std::string& reason) {
  log().once("{}", reason);
  why_passed_on_ = reason;
}

bool Session::is_main(const d3d12::Screen& screen) {
  const auto now = Clock::now();
  if (screen.chain.Get() != main_chain_) {
    if (main_chain_ != nullptr && now - presented_at_ < longest_silence) return false;
    main_chain_ = screen.chain.Get();
    log_swap_chain(log(), screen.chain.Get());
  }
  presented_at_ = now;
  return true;
}

void Session::present(const d3d12::Screen& screen) {
  if (!is_main(screen)) return;
  begin_frame();
  const ComPtr<ID3D12Device> device = d3d12::device_of(screen.queue.Get());
  d3d12::check_alive(device.Get());
  try {
    const bool wanted = settings()->enabled && settings()->back_buffer && other_pass_.empty();
    if (wanted && !uses_fsr()) transport_for(device).enhance(screen, this);
  } catch (const std::exception& error) {
    skip_frame(error.what());
  }
  count_present(uses_fsr() ? "fsr" : "backbuffer");
  try {
    serve_player(screen);
  } catch (const std::exception& error) {
    close_overlay();
    log().once("overlay: {}", error.what());
  }
}

void Session::leave_back_buffers() {
  if (painter_) painter_->finish();
  for (const auto& transport : transports_) transport->leave_back_buffers();
}

void Session::serve_player(const d3d12::Screen& screen) {
  const overlay::Input input = overlay::take_input(window_of(screen.chain.Get()), overlay_open());
  for (const overlay::Input::Press& pressed : input.presses) {
    if (!pressed.repeated) press(pressed.key);
  }
  if (!overlay_open()) return;
  if (!painter_ || !painter_->suits(screen)) painter_.emplace(screen, host());
  painter_->draw(screen, input, *this);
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
