// A Direct3D 12 game that does what its arguments say, in order. NAME=VALUE sets one of options.hpp, or is
// one of the actions in Game::act or main.
#include <filesystem>
#include <list>
#include <optional>
#include <thread>

#include "upscaled_view.hpp"
#include "vkd3d_standin.hpp"

// After windows.h.
#include <mmsystem.h>

namespace relume::test {
namespace {

decltype(&CreateDXGIFactory1) saved_create_factory = nullptr;

class Game {
 public:
  Game() {
    window_ = CreateWindowA("STATIC", "game", WS_POPUP | WS_VISIBLE, 0, 0, 64, 48, nullptr, nullptr, nullptr,
                            nullptr);
    SetForegroundWindow(window_);
    FullerDxgi::window = window_;
    ComPtr<IDXGIFactory2> factory;
    must((option("factory") == "saved" ? saved_create_factory : CreateDXGIFactory1)(IID_PPV_ARGS(&factory)));
    must(factory->EnumAdapters(0, &adapter_));
    ID3D12CommandQueue* queue = gpu(0).queue.Get();
    const DXGI_SWAP_CHAIN_DESC1 description{.Width = 64,
                                            .Height = 48,
                                            .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                            .SampleDesc = {1, 0},
                                            .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                            .BufferCount = 2,
                                            .SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL};
    ComPtr<IDXGISwapChain1> chain;
    if (option("chain") == "core") {
      must(factory->CreateSwapChainForCoreWindow(queue, queue, &description, nullptr, &chain));
    } else if (option("chain") == "composition") {
      must(factory->CreateSwapChainForComposition(queue, &description, nullptr, &chain));
    } else {
      must(factory->CreateSwapChainForHwnd(queue, window_, &description, nullptr, nullptr, &chain));
    }
    must(chain.As(&chain_));
    follow_back_buffers();
    act("radeon", "0");
  }
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  ~Game() {
    chain_.Reset();
    DestroyWindow(window_);
  }

  void act(const std::string& name, const std::string& value) {
    if (act_as_any_game(name, value, window_, [&] { return draw(); })) return;
    if (name == "prompt") {  // resets until the frame after one is changed
      repeat_until("a change after a reset", [&] {
        resets_ = true;
        draw();
        Sleep(200);
        return draw();
      });
    } else if (name == "reset") {
      resets_ = true;
    } else if (name == "restart") {  // from the first frame, with new contexts
      made_with_.clear();
      frame_ = 0;
    } else {
      act_on_system(name, value);
    }
  }

  // With "present", Present tells the game; otherwise it finds out by itself. Returns a reference of its own.
  ID3D12Device* lose_device(const std::string& how) {
    ID3D12Device* device = gpu(0).device.Get();
    FullerDxgi::allow_removal(device);
    (how == "present" ? FullerDxgi::removed_by_next_present : FullerDxgi::removed) = device;
    if (how == "present" && SUCCEEDED(chain_->Present(0, 0))) fail(Fault::device, "Present hid the loss");
    views_.clear();
    device->AddRef();
    return device;
  }

 private:
  void act_on_system(const std::string& name, const std::string& value) {
    if (name == "share") {
      supply_shared_handles(gpu(0).device.Get());
    } else if (name == "radeon") {
      name_games_gpu(value, gpu(0).device->GetAdapterLuid());
    } else if (name == "hook") {
      (value == "1" ? OtherTool<1>::hook : OtherTool<2>::hook)(chain_.Get(), gpu(0).queue.Get());
    } else if (name == "reshade") {
      wrap_resources_device(back_buffer(0).Get());
    } else if (name == "wrap") {
      Wrapper::guard(gpu(0).queue.Get());
      gpu().outer_list = static_cast<ID3D12CommandList*>(Wrapper::of(gpu().list.Get(), Wrapper::list));
      gpu().outer_queue = static_cast<ID3D12CommandQueue*>(Wrapper::of(gpu().queue.Get(), Wrapper::queue));
    } else if (name == "patch") {
      patch_code_of_export("ffxDispatch");
    } else if (name == "proton") {
      Vkd3dStandin::install(gpu(), value == "1");
    } else if (name == "faults") {
      Vkd3dStandin::report();
    } else if (name == "deaf") {
      run_lists_at_once(gpu(0).queue.Get());
    } else if (name == "busy") {
      start_lists_late(gpu(0).queue.Get());
    } else if (name == "hdr10") {
      must(chain_->SetColorSpace1(DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020));
    } else {
      option(name) = value;
    }
  }

  Gpu& gpu(int index = number("devices") - 1) {
    return gpus_.try_emplace(index, adapter_.Get()).first->second;
  }
  static bool shows_back_buffer() { return option("fsr") == "none" || option("foreign") != "no"; }

  ComPtr<ID3D12Resource> back_buffer(UINT index) {
    ComPtr<ID3D12Resource> buffer;
    must(chain_->GetBuffer(index, IID_PPV_ARGS(&buffer)));
    return buffer;
  }

  void follow_back_buffers() {
    for (const UINT index : {0, 1}) Barriers::set(back_buffer(index).Get(), D3D12_RESOURCE_STATE_PRESENT);
  }

  void make_resources() {
    if (std::exchange(made_with_, shape_options) == shape_options) return;
    views_.clear();
    for (const char letter : option("fsr") != "none" ? option("views") : "")
      views_.emplace_back(gpu(), letter);
    if (!shows_back_buffer()) return;
    SetWindowPos(window_, nullptr, 0, 0, number("width"), number("height"), 0);
    must(chain_->ResizeBuffers(2, number("width"), number("height"),
                               static_cast<DXGI_FORMAT>(number("colour")), 0));
    follow_back_buffers();
  }

  void present() {
    const DXGI_PRESENT_PARAMETERS whole{};
    for (int count = number("presents"); count > 0; --count) {
      must(frame_ % 2 == 0 ? chain_->Present(0, 0) : chain_->Present1(0, 0, &whole));
    }
  }

  std::vector<Picture> draw_views() {
    const auto render = [&, resets = std::exchange(resets_, false)] {
      for (UpscaledView& view : views_) {
        view.record(frame_, resets);
        if (number("lists") > 1 || &view == &views_.back()) gpu().finish(number("submit") != 0);
      }
    };
    number("threaded") != 0 ? std::thread(render).join() : render();
    present();
    std::vector<Picture> pictures;
    for (const UpscaledView& view : views_) {
      if (number("submit") != 0) pictures.push_back(view.picture());
    }
    return pictures;
  }

  std::vector<Picture> draw_back_buffer() {
    for (UpscaledView& view : views_) view.call_with_foreign_textures();
    const Texture buffer{back_buffer(chain_->GetCurrentBackBufferIndex()), full_size(), pixel_bytes(),
                         D3D12_RESOURCE_STATE_PRESENT};
    Picture picture{buffer.size, {}, paint_scene(buffer.size, frame_)};
    gpu().upload(buffer, picture.untouched);
    gpu().finish();
    present();
    gpu().download(buffer, picture.shown);
    gpu().finish();
    return {picture};
  }

  // Whether the frame was changed.
  bool draw() {
    make_resources();
    const auto started = Clock::now();
    const std::vector<Picture> pictures = shows_back_buffer() ? draw_back_buffer() : draw_views();
    const auto time = Clock::now() - started;
    if (Barriers::fault != nullptr) fail(Fault::device, "{}", Barriers::fault.load());
    ++frame_;
    for (const Picture& picture : pictures) {
      if (number("save") != 0) save(picture, time);
    }
    return std::ranges::all_of(pictures,
                               [](const Picture& picture) { return picture.shown != picture.untouched; });
  }

  ComPtr<IDXGIAdapter> adapter_;
  std::map<int, Gpu> gpus_;
  HWND window_;
  ComPtr<IDXGISwapChain3> chain_;
  std::map<std::string, std::string> made_with_;
  std::list<UpscaledView> views_;
  int frame_ = 0;
  bool resets_ = false;
};

// As a tool that loads plug-ins does, after it has saved the system's functions.
void load_plug_in(const std::string& file) {
  saved_create_factory =
      find<decltype(CreateDXGIFactory1)>(GetModuleHandleA("dxgi.dll"), "CreateDXGIFactory1");
  ComPtr<IDXGIFactory2> factory;
  must(saved_create_factory(IID_PPV_ARGS(&factory)));
  FullerDxgi::install(factory.Get());
  load_library(file);
}

// Windows makes no new device until the removed one has no holder left.
void recover(std::optional<Game>& game, const std::string& how) {
  ID3D12Device* removed = game->lose_device(how);
  game.reset();
  if (how != "present") game.emplace();
  fmt::print("the removed device has {} holders\n", removed->Release());
  FullerDxgi::removed = nullptr;
}

// A launcher or a crash reporter: it calls the forwarded libraries, and no Direct3D.
void call_forwards() {
  DWORD ignored = 0;
  const bool answered =
      GetFileVersionInfoSizeW(L"kernel32.dll", &ignored) > 0 && timeBeginPeriod(1) == 0 && timeGetTime() > 0;
  fmt::print("forwards {}\n", answered ? "answer" : "fail");
}

// Plays the person at Dear ImGui's example: "shrink", "close", or a key's number.
void steer_example(const std::string& action) {
  const HWND window = FindWindowA("ImGui Example", nullptr);
  if (action == "shrink") {
    MoveWindow(window, 100, 100, 640, 600, TRUE);
  } else {
    PostMessageA(window, action == "close" ? WM_CLOSE : WM_KEYDOWN, action == "close" ? 0 : std::stoi(action),
                 0);
  }
}

}  // namespace

HRESULT create_direct3d12_device(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID type, void** made) {
  return D3D12CreateDevice(adapter, level, type, made);
}

}  // namespace relume::test

int main(int count, char** arguments) try {
  using namespace relume::test;
  std::optional<Game> game;
  for (const std::string& word : std::vector<std::string>(arguments + 1, arguments + count)) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(word.find('=') + 1);
    if (name == "forwards") {
      call_forwards();
    } else if (name == "example") {
      steer_example(value);
    } else if (name == "load") {
      load_plug_in(value);
    } else if (name == "unload") {
      FreeLibrary(GetModuleHandleA(value.c_str()));
    } else if (name == "lose") {
      recover(game, value);
    } else if (name == "chain" || name == "factory") {
      option(name) = value;
      game.reset();
    } else {
      (game ? *game : game.emplace()).act(name, value);
    }
    std::fflush(stdout);
  }
  let_proxy_finish();
  return 0;
} catch (const std::exception& error) {
  std::printf("game: %s\n", error.what());
  return 1;
}
