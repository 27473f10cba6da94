// A Direct3D 11 game that does what its arguments say, in order, as game.cpp does.
#include "actions.hpp"
#include "fsr_abi.hpp"
#include "older_fakes.hpp"
#include "support/cards_d3d11.hpp"

extern "C" void standin_set_upscaler(void (*callback)(const void* description));

namespace relume::test {
namespace {

class OlderGame {
 public:
  OlderGame() {
    DWORD ignored = 0;
    GetFileVersionInfoSizeW(L"kernel32.dll", &ignored);  // so that it imports the proxy
    window_ = CreateWindowA("STATIC", "game", WS_POPUP | WS_VISIBLE, 0, 0, 64, 48, {}, {}, {}, {});
    const DXGI_SWAP_CHAIN_DESC screen{
        {64, 48, {}, DXGI_FORMAT_R8G8B8A8_UNORM},
        {static_cast<UINT>(number("samples"))},
        DXGI_USAGE_RENDER_TARGET_OUTPUT,
        1,
        window_,
        TRUE,
        DXGI_SWAP_EFFECT_SEQUENTIAL /* so that a frame can be read after it is shown */};
    must(D3D11CreateDeviceAndSwapChain({}, D3D_DRIVER_TYPE_HARDWARE, {}, 0, {}, 0, D3D11_SDK_VERSION, &screen,
                                       &chain_, &device_, {}, &context_));
    cards_.emplace(device_.Get());
    act("radeon", "0");
  }

  void act(const std::string& name, const std::string& value) {
    if (act_as_any_game(name, value, window_, [&] { return draw(); })) return;
    ComPtr<IDXGIDevice> device;
    ComPtr<IDXGIAdapter> adapter;
    DXGI_ADAPTER_DESC about;
    must(device_.As(&device)), must(device->GetAdapter(&adapter)), must(adapter->GetDesc(&about));
    if (name == "share") {
      SharingWithDirect3D12::supply(device_.Get(), context_.Get(), adapter.Get());
    } else if (name == "radeon") {
      SetEnvironmentVariableA("HIP_STANDIN_LUID",
                              fmt::format("{} {}", value, bits_as<long long>(about.AdapterLuid)).c_str());
    } else if (name == "reset") {
      resets_ = true;
    } else if (name == "deferred") {
      must(device_->CreateDeferredContext(0, &deferred_));
    } else {
      option(name) = value;
    }
  }

 private:
  using Image = ComPtr<ID3D11Texture2D>;

  static bool uses_fsr() { return option("fsr") != "none"; }

  Image make(int format, Size size, UINT bindings, UINT samples = 1, const void* texel = nullptr) {
    const D3D11_TEXTURE2D_DESC shape{static_cast<UINT>(size.width),
                                     static_cast<UINT>(size.height),
                                     1,
                                     1,
                                     static_cast<DXGI_FORMAT>(format),
                                     {samples},
                                     {},
                                     bindings};
    std::vector<std::uint32_t> words(size.area(),
                                     texel != nullptr ? *static_cast<const std::uint32_t*>(texel) : 0);
    const D3D11_SUBRESOURCE_DATA content{words.data(), 4 * shape.Width};
    Image image;
    must(device_->CreateTexture2D(&shape, texel != nullptr ? &content : nullptr, &image));
    return image;
  }

  void make_resources() {
    if (std::exchange(made_with_, shape_options) == shape_options) return;
    const Size size = full_size();
    context_->OMSetRenderTargets(0, nullptr, nullptr);
    colour_.Reset(), colour_view_.Reset();
    if (uses_fsr()) {
      make_upscaler();
    } else {
      SetWindowPos(window_, nullptr, 0, 0, size.width, size.height, 0);
      must(chain_->ResizeBuffers(1, size.width, size.height, static_cast<DXGI_FORMAT>(number("colour")), 0));
      must(chain_->GetBuffer(0, IID_PPV_ARGS(&colour_)));
      depth_ = make(DXGI_FORMAT_D24_UNORM_S8_UINT, size, D3D11_BIND_DEPTH_STENCIL, number("samples"));
    }
    const D3D11_DEPTH_STENCIL_VIEW_DESC view{DXGI_FORMAT_D24_UNORM_S8_UINT, D3D11_DSV_DIMENSION_TEXTURE2D};
    must(device_->CreateRenderTargetView(colour_.Get(), nullptr, &colour_view_));
    must(device_->CreateDepthStencilView(depth_.Get(), uses_fsr() ? &view : nullptr, &depth_view_));
  }

  // The upscaler only copies, so the output shows what it was given.
  void make_upscaler() {
    constexpr UINT read = D3D11_BIND_SHADER_RESOURCE;
    const Size size = full_size();
    const std::uint32_t moved = to_half(motion_texel).bits;
    colour_ = make(number("colour"), size, read | D3D11_BIND_RENDER_TARGET);
    output_ = make(number("colour"), size, read);
    depth_ = make(DXGI_FORMAT_R24G8_TYPELESS, size, read | D3D11_BIND_DEPTH_STENCIL);
    motion_ = make(DXGI_FORMAT_R16G16_FLOAT, size, read, 1, &moved);
    exposure_ = make(DXGI_FORMAT_R32_FLOAT, {1, 1}, read, 1, &scene_exposure);
    static OlderGame* game = this;
    standin_set_upscaler([](const void* description) {
      void* given = fsr::interfaces.at(option("fsr")).colour_in(description).resource;
      game->context_->CopyResource(game->output_.Get(), static_cast<ID3D11Texture2D*>(given));
    });
    const fsr::Create older{0, size, size};
    const fsr::ApiCreate upscaler{0x10000, nullptr, 0, size, size}, back_end{11, &upscaler};
    find<int(void**, const void*, void*)>(LoadLibraryA(imported_library),
                                          fsr::interfaces.at(option("fsr")).exports.create)(
        &fsr_context_, option("fsr") == "api" ? static_cast<const void*>(&back_end) : &older, nullptr);
  }

  // With states that mean nothing.
  void upscale(Size size) {
    const auto given = [&](const Image& image, Size whole = full_size()) {
      return fsr::Call::Texture{image.Get(), whole, 0x7777};
    };
    fsr::Call call{deferred_ ? deferred_.Get() : context_.Get(),
                   given(colour_),
                   given(depth_),
                   given(motion_),
                   given(exposure_, {1, 1}),
                   given(output_),
                   {{0.25F, 0.125F}, {4, 4}, size},
                   full_size()};
    call.end.reset = std::exchange(resets_, false);
    const fsr::Interface& chosen = fsr::interfaces.at(option("fsr"));
    find<int(void**, const void*)>(LoadLibraryA(imported_library), chosen.exports.dispatch)(
        &fsr_context_, chosen.lay_out(call).data());
  }

  bool draw() {
    make_resources();
    const int eighths = number("dynamic") != 0 ? 8 - frame_++ % 3 * 2 : 8;
    const Size size{full_size().width * eighths / 8, full_size().height * eighths / 8};
    cards_->draw(colour_view_.Get(), depth_view_.Get(), size.width, size.height,
                 number("hud") != 0 && !uses_fsr());
    Picture picture{size, {}, read_texture(colour_.Get(), pixel_bytes(), size)};
    const auto started = Clock::now();
    if (uses_fsr()) upscale(size);
    for (int count = number("presents"); count > 0; --count) must(chain_->Present(0, 0));
    picture.shown = read_texture(uses_fsr() ? output_.Get() : colour_.Get(), pixel_bytes(), size);

    ComPtr<ID3D11RenderTargetView> colour;
    ComPtr<ID3D11DepthStencilView> depth;
    context_->OMGetRenderTargets(1, &colour, &depth);
    if (colour.Get() != colour_view_.Get() || depth.Get() != depth_view_.Get())
      fail(Fault::device, "the bindings were changed");
    if (Barriers::fault != nullptr) fail(Fault::device, "{}", Barriers::fault.load());
    if (number("save") != 0) save(picture, Clock::now() - started);
    return picture.shown != picture.untouched;
  }

  HWND window_;
  ComPtr<IDXGISwapChain> chain_;
  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_, deferred_;
  std::optional<CardRenderer> cards_;
  std::map<std::string, std::string> made_with_;
  Image colour_, depth_, motion_, exposure_, output_;
  ComPtr<ID3D11RenderTargetView> colour_view_;
  ComPtr<ID3D11DepthStencilView> depth_view_;
  void* fsr_context_ = nullptr;
  int frame_ = 0;
  bool resets_ = false;
};

}  // namespace

HRESULT create_direct3d12_device(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID type, void** made) {
  return find<decltype(D3D12CreateDevice)>(LoadLibraryA("d3d12.dll"), "D3D12CreateDevice")(adapter, level,
                                                                                           type, made);
}

}  // namespace relume::test

int main(int count, char** arguments) try {
  using namespace relume::test;
  option("fsr") = "none", option("colour") = "28";
  std::optional<OlderGame> game;
  for (const std::string& word : std::vector<std::string>(arguments + 1, arguments + count)) {
    const std::string name = word.substr(0, word.find('=')), value = word.substr(word.find('=') + 1);
    if (name == "load") {
      load_library(value);
    } else if (name == "samples") {
      option(name) = value;
    } else {
      (game ? *game : game.emplace()).act(name, value);
    }
  }
  let_proxy_finish();
  return 0;
} catch (const std::exception& error) {
  std::printf("game: %s\n", error.what());
  return 1;
}
