// A Direct3D 12 game that does what its arguments say, in order. NAME=VALUE sets one of `options` below, or
// is one of the actions in Game::act. Its upscaler tiles the colour 2 x 2, so the output shows what FSR was
// given.
#include <dxgi1_4.h>

#include <array>
#include <chrono>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>

#include "fsr_abi.hpp"
#include "gpu.hpp"
#include "scene.hpp"

// After windows.h.
#include <mmsystem.h>

extern "C" {
__declspec(dllimport) void standin_set_upscaler(void (*callback)());
__declspec(dllimport) int ffxDispatch(void** context, void* description);
}

namespace relume::test {
namespace {

constexpr State readable = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr const char* imported_library = "amd_fidelityfx_dx12.dll";

std::map<std::string, std::string> options{
    {"fsr", "api"},                 // one of fsr::interfaces, or none: the scene then goes to the back buffer
    {"library", imported_library},  // another is loaded late, and passes its calls on as AMD's loader does
    {"width", "64"},
    {"height", "48"},
    {"margin", "0"},  // guides are so much wider, with NaN there
    {"colour", "10"},
    {"motion", "34"},
    {"depth", "39"},  // DXGI formats
    {"flags", "8"},
    {"dispatch_flags", "0"},
    {"creates", "1"},
    {"textures", "1"},
    {"presents", "1"},
    {"still", "0"},
    {"save", "1"},
    {"submit", "1"},
    {"threaded", "0"},
    {"devices", "1"}};

int number(const char* name) { return std::stoi(options.at(name)); }

template <class Function>
Function* find(HMODULE module, const char* name) {
  // GCC allows a cast between function types only by way of void().
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(module, name)));
}

template <class Pixel>
Pixels paint(const Texture& texture, Pixel pixel) {
  Pixels pixels(texture.size.area() * texture.pixel_bytes);
  for (std::size_t index = 0; index < texture.size.area(); ++index) {
    const frame::Texel texel = pixel(index % texture.size.width, index / texture.size.width);
    std::memcpy(&pixels[index * texture.pixel_bytes], &texel, texture.pixel_bytes);
  }
  return pixels;
}

// Counts its calls, as an overlay or a frame limiter would hook.
template <int instance>
struct OtherTool {
  static inline int calls = 0;
  static void hook(IDXGISwapChain* chain, ID3D12CommandQueue* queue) {
    using Execute = Hook<10, void(void*, UINT, void*), instance>;
    using Present = Hook<8, HRESULT(void*, UINT, UINT), instance>;
    Execute::install(
        queue, [](void* self, UINT count, void* lists) { ++calls, Execute::earlier(self, count, lists); });
    Present::install(chain, [](void* self, UINT interval, UINT flags) {
      return ++calls, Present::earlier(self, interval, flags);
    });
  }
};

class Game {
 public:
  static inline Game* instance = nullptr;

  Game() {
    instance = this;
    window_ = CreateWindowA("STATIC", "game", WS_POPUP | WS_VISIBLE, 0, 0, 64, 48, nullptr, nullptr, nullptr,
                            nullptr);
    ComPtr<IDXGIFactory2> factory;
    must(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
    const DXGI_SWAP_CHAIN_DESC1 description{64,
                                            48,
                                            DXGI_FORMAT_R8G8B8A8_UNORM,
                                            FALSE,
                                            {1, 0},
                                            DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                            2,
                                            DXGI_SCALING_STRETCH,
                                            DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL};
    ComPtr<IDXGISwapChain1> chain;
    must(factory->CreateSwapChainForHwnd(gpus_[0].queue.Get(), window_, &description, nullptr, nullptr,
                                         &chain));
    must(chain.As(&chain_));
    act("radeon", "0");
  }

  void act(const std::string& name, const std::string& value) {
    if (name == "frames") {
      for (int count = std::stoi(value); count > 0; --count) draw();
    } else if (name == "until") {  // so many frames in a row are changed, however slow the machine
      for (int run = 0; run < std::stoi(value) && frame_ < 2000;) run = draw() ? run + 1 : 0;
    } else if (name == "share") {
      gpus_[0].supply_shared_handles();
    } else if (name == "radeon") {
      const auto luid = bits_as<long long>(gpus_[0].device->GetAdapterLuid());
      SetEnvironmentVariableA("HIP_STANDIN_LUID", fmt::format("{} {}", value, luid).c_str());
    } else if (name == "counters") {
      find<int()>(GetModuleHandleA("amdhip64_7.dll"), "hip_standin_print_counters")();
    } else if (name == "hook") {
      (value == "1" ? OtherTool<1>::hook : OtherTool<2>::hook)(chain_.Get(), gpus_[0].queue.Get());
    } else if (name == "hooked") {
      fmt::print("other tools saw {} and {}\n", std::exchange(OtherTool<1>::calls, 0),
                 std::exchange(OtherTool<2>::calls, 0));
    } else if (name == "set") {
      std::ofstream("relume.ini", std::ios::app) << value << "\n";
      Sleep(550);
    } else if (name == "key") {
      SendMessageA(window_, WM_KEYDOWN, std::stoi(value), 0);
    } else if (name == "mouse") {
      int x = 0, y = 0, held = 0;
      char comma = 0;
      std::istringstream(value) >> x >> comma >> y >> comma >> held;
      SendMessageA(window_, WM_MOUSEMOVE, held != 0 ? MK_LBUTTON : 0, MAKELPARAM(x, y));
    } else if (name == "reset") {
      resets_ = true;
    } else if (name == "run") {
      fmt::print("exit status {}\n", std::system(value.c_str()));  // NOLINT(bugprone-command-processor)
    } else {
      options.at(name) = value;
    }
  }

 private:
  Gpu& gpu() { return gpus_.at(number("devices") - 1); }
  static bool upscales() { return options["fsr"] != "none"; }
  static Size render_size() { return {number("width"), number("height")}; }
  static Size output_size() { return {2 * number("width"), 2 * number("height")}; }
  static int pixel_bytes() { return frame::bytes_of(format_of(number("colour"))); }
  static Size motion_size() { return (number("flags") & 2) != 0 ? output_size() : render_size(); }

  void make_resources() {
    std::string wanted;
    for (const char* name :
         {"fsr", "library", "width", "height", "margin", "colour", "motion", "depth", "flags", "devices"})
      wanted += options[name] + " ";
    if (std::exchange(made_with_, wanted) == wanted) return;
    texture_states.clear();
    if (!upscales()) {
      SetWindowPos(window_, nullptr, 0, 0, number("width"), number("height"), 0);
      must(chain_->ResizeBuffers(2, number("width"), number("height"),
                                 static_cast<DXGI_FORMAT>(number("colour")), 0));
      return;
    }
    for (Texture& colour : colours_)
      colour = gpu().make_texture(number("colour"), render_size(), pixel_bytes(), readable);
    output_ = gpu().make_texture(
        number("colour"), output_size(), pixel_bytes(), D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
        number("colour") == 10 ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS : D3D12_RESOURCE_FLAG_NONE);
    exposure_ = gpu().make_texture(DXGI_FORMAT_R32_FLOAT, {1, 1}, 4, readable);
    gpu().upload(exposure_,
                 paint(exposure_, [](int, int) { return frame::Texel{bits_as<unsigned>(scene_exposure)}; }));
    motion_ =
        gpu().make_texture(number("motion"), {motion_size().width + number("margin"), motion_size().height},
                           number("motion") == 34 ? 4 : 8, readable);
    gpu().upload(
        motion_, paint(motion_, [](int x, int) {
          const float moved = x >= motion_size().width ? NAN : number("still") != 0 ? 0 : motion_texel;
          return frame::Texel{number("motion") == 16 ? bits_as<unsigned>(moved) : to_half(moved).bits};
        }));
    make_depth();
    make_contexts();
  }

  void make_depth() {
    depth_ = gpu().make_texture(number("depth"), {number("width") + number("margin"), number("height")}, 0,
                                readable, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL);
    const D3D12_DESCRIPTOR_HEAP_DESC description{D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1};
    ComPtr<ID3D12DescriptorHeap> heap;
    must(gpu().device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&heap)));
    const std::map<int, int> views{{19, 20}, {39, 40}, {40, 40}, {44, 45}, {53, 55}};
    const D3D12_DEPTH_STENCIL_VIEW_DESC view{static_cast<DXGI_FORMAT>(views.at(number("depth"))),
                                             D3D12_DSV_DIMENSION_TEXTURE2D};
    const auto handle = heap->GetCPUDescriptorHandleForHeapStart();
    gpu().device->CreateDepthStencilView(depth_.resource.Get(), &view, handle);
    const D3D12_RECT in_use{0, 0, number("width"), number("height")};
    gpu().in_state(depth_, D3D12_RESOURCE_STATE_DEPTH_WRITE, [&] {
      gpu().list->ClearDepthStencilView(handle, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
      gpu().list->ClearDepthStencilView(handle, D3D12_CLEAR_FLAG_DEPTH, scene_depth, 0, 1, &in_use);
    });
    gpu().finish();
  }

  // The first context is the one in use. Those after it have the depth the other way round.
  void make_contexts() {
    library_ = LoadLibraryA(options["library"].c_str());
    standin_set_upscaler([] { instance->upscale(); });
    if (options["library"] != imported_library) {
      find<void(void (*)())>(library_, "standin_set_upscaler")(
          [] { ffxDispatch(instance->contexts_.data(), instance->description_.data()); });
    }
    for (int index = 0; index < number("creates"); ++index) {
      const fsr::Create older{static_cast<unsigned>(number("flags")) ^ (index > 0 ? 8 : 0), render_size(),
                              output_size()};
      const fsr::ApiCreate upscaler{0x10000, nullptr, older.flags, render_size(), output_size()};
      const fsr::ApiCreate back_end{2, &upscaler};
      find<int(void**, const void*, void*)>(library_, fsr::interfaces.at(options["fsr"]).create)(
          &contexts_.at(index), options["fsr"] == "api" ? static_cast<const void*>(&back_end) : &older,
          nullptr);
    }
  }

  void upscale() {
    const D3D12_TEXTURE_COPY_LOCATION from{colour().resource.Get()};
    const D3D12_TEXTURE_COPY_LOCATION to{output_.resource.Get()};
    gpu().in_state(colour(), D3D12_RESOURCE_STATE_COPY_SOURCE, [&] {
      gpu().in_state(output_, D3D12_RESOURCE_STATE_COPY_DEST, [&] {
        for (int tile = 0; tile < 4; ++tile)
          gpu().list->CopyTextureRegion(&to, tile % 2 * number("width"), tile / 2 * number("height"), 0,
                                        &from, nullptr);
      });
    });
  }

  Texture& colour() { return colours_.at(frame_ % number("textures")); }

  [[nodiscard]] Pixels paint_scene(const Texture& texture) const {
    return paint(texture, [size = render_size(), format = format_of(number("colour")),
                           time = number("still") != 0 ? 0 : frame_](int x, int y) {
      return frame::encode_colour(format, scene_colour(x % size.width, y % size.height, time),
                                  {0x80000000, 0x38000000, 0, 0x3F000000});
    });
  }

  void call_fsr() {
    const auto given = [](const Texture& texture) {
      return fsr::Call::Texture{texture.resource.Get(), texture.size};
    };
    const float scale = pan / motion_texel * motion_size().width / number("width");
    fsr::Call call{gpu().list.Get(),
                   given(colour()),
                   given(depth_),
                   given(motion_),
                   given(exposure_),
                   given(output_),
                   {{frame_ % 2 != 0 ? 0.25F : -0.25F, 0.125F}, {scale, scale}, render_size()},
                   output_size()};
    call.end.reset = std::exchange(resets_, false);
    call.end.flags = number("dispatch_flags");
    const fsr::Interface& chosen = fsr::interfaces.at(options["fsr"]);
    description_ = chosen.lay_out(call);
    if (options["fsr"] == "api" && options["library"] == imported_library) {
      ffxDispatch(contexts_.data(), description_.data());
    } else {
      find<int(void**, void*)>(library_, chosen.dispatch)(contexts_.data(), description_.data());
    }
  }

  // Whether the frame was changed.
  bool draw() {
    make_resources();
    Texture shown = output_;
    Pixels came_out;
    Pixels colour_afterwards;
    const auto started = std::chrono::steady_clock::now();
    if (upscales()) {
      const auto render = [&] {
        gpu().upload(colour(), paint_scene(colour()));
        call_fsr();
        gpu().download(output_, came_out);
        gpu().download(colour(), colour_afterwards);
        gpu().finish(number("submit") != 0);
      };
      number("threaded") != 0 ? std::thread(render).join() : render();
      if (number("submit") != 0 && colour_afterwards != paint_scene(colour()))
        fail(Fault::device, "the game's colour was changed");
    } else {
      shown = {nullptr, render_size(), pixel_bytes(), D3D12_RESOURCE_STATE_PRESENT};
      must(chain_->GetBuffer(chain_->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&shown.resource)));
      gpu().upload(shown, paint_scene(shown));
      gpu().finish();
    }
    const DXGI_PRESENT_PARAMETERS whole{};
    for (int count = number("presents"); count > 0; --count)
      must(frame_ % 2 == 0 ? chain_->Present(0, 0) : chain_->Present1(0, 0, &whole));
    if (!upscales()) {
      gpu().download(shown, came_out);
      gpu().finish();
    }
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - started;
    if (wrong_barriers > 0) fail(Fault::device, "a texture was not in the state that a barrier said");
    if (number("save") != 0)
      save({shown.size, number("colour"), static_cast<int>(time.count())}, came_out, paint_scene(shown));
    const bool changed = came_out != paint_scene(shown);
    ++frame_;
    return changed;
  }

  void save(const SavedFrame& header, const Pixels& came_out, const Pixels& untouched) {
    std::ofstream file(fmt::format("frame{}.bin", saved_++), std::ios::binary);
    file.write(reinterpret_cast<const char*>(&header), sizeof header);
    for (const Pixels* pixels : {&came_out, &untouched})
      file.write(reinterpret_cast<const char*>(pixels->data()), std::ssize(*pixels));
  }

  std::array<Gpu, 2> gpus_;
  HWND window_;
  ComPtr<IDXGISwapChain3> chain_;
  std::string made_with_;
  std::array<Texture, 2> colours_;
  Texture motion_, depth_, exposure_, output_;
  HMODULE library_ = nullptr;
  std::array<void*, 16> contexts_{};
  std::vector<std::byte> description_;
  int frame_ = 0;
  int saved_ = 0;
  bool resets_ = false;
};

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
    } else {
      (game ? *game : game.emplace()).act(name, value);
    }
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::printf("game: %s\n", error.what());
  return 1;
}
