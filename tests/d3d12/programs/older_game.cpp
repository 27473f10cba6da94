// A Direct3D 11 game that does what its arguments say, in order, as game.cpp does.
#include "deferred_cards.hpp"
#include "older_view.hpp"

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
    count_proxys_textures(device_.Get());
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
      SharingWithDirect3D12::supply(upscaling_device(), adapter.Get());
    } else if (name == "radeon") {
      name_games_gpu(value, about.AdapterLuid);
    } else if (name == "reset") {
      resets_ = true;
    } else if (name == "restart") {
      made_with_.clear();
      frame_ = 0;
    } else if (name == "hook") {
      (value == "1" ? OtherTool<1>::hook : OtherTool<2>::hook)(chain_.Get(), nullptr);
    } else if (name == "workers") {
      deferred_cards_.emplace(device_.Get(), *cards_);
    } else {
      option(name) = value;
    }
  }

 private:
  ID3D11Device* upscaling_device() {
    if (number("devices") == 1) return device_.Get();
    if (!second_device_) {
      must(D3D11CreateDevice({}, D3D_DRIVER_TYPE_HARDWARE, {}, 0, {}, 0, D3D11_SDK_VERSION, &second_device_,
                             {}, {}));
    }
    return second_device_.Get();
  }

  void make_resources() {
    if (std::exchange(made_with_, shape_options) == shape_options) return;
    const Size size = full_size();
    context_->OMSetRenderTargets(0, nullptr, nullptr);
    view_.reset(), colour_.Reset(), colour_view_.Reset();
    if (deferred_cards_) deferred_cards_->forget_targets();
    if (option("fsr") != "none") {
      view_.emplace(upscaling_device());
      return;
    }
    SetWindowPos(window_, nullptr, 0, 0, size.width, size.height, 0);
    must(chain_->ResizeBuffers(1, size.width, size.height, static_cast<DXGI_FORMAT>(number("colour")), 0));
    must(chain_->GetBuffer(0, IID_PPV_ARGS(&colour_)));
    must(device_->CreateRenderTargetView(colour_.Get(), nullptr, &colour_view_));
    for (auto& view : depth_views_) {
      const Image depth = make_image(device_.Get(), DXGI_FORMAT_D24_UNORM_S8_UINT, size,
                                     D3D11_BIND_DEPTH_STENCIL, number("samples"));
      must(device_->CreateDepthStencilView(depth.Get(), nullptr, &view));
    }
  }

  void present() {
    for (int count = number("presents"); count > 0; --count) must(chain_->Present(0, 0));
  }

  Picture draw_view() {
    const auto render = [&] { view_->record(frame_, std::exchange(resets_, false)); };
    number("threaded") != 0 ? std::thread(render).join() : render();
    present();
    return view_->picture();
  }

  Picture draw_back_buffer() {
    const Size size = full_size();
    ID3D11DepthStencilView* depth = depth_views_.at(frame_ % number("textures")).Get();
    if (option("deferred") == "no") {
      cards_->draw(colour_view_.Get(), depth, size.width, size.height, number("hud") != 0);
    } else {
      deferred_cards_.value().draw({colour_view_.Get(), depth, size});
    }
    Picture picture{size, {}, read_texture(colour_.Get(), pixel_bytes(), size)};
    present();
    picture.shown = read_texture(colour_.Get(), pixel_bytes(), size);
    if (option("deferred") == "no") expect_bound(context_.Get(), colour_view_.Get(), depth);
    return picture;
  }

  bool draw() {
    make_resources();
    const auto started = Clock::now();
    const Picture picture = view_ ? draw_view() : draw_back_buffer();
    ++frame_;
    if (Barriers::fault != nullptr) fail(Fault::device, "{}", Barriers::fault.load());
    if (number("save") != 0) save(picture, Clock::now() - started);
    return picture.shown != picture.untouched;
  }

  HWND window_;
  ComPtr<IDXGISwapChain> chain_;
  ComPtr<ID3D11Device> device_, second_device_;
  ComPtr<ID3D11DeviceContext> context_;
  std::optional<CardRenderer> cards_;
  std::optional<DeferredCards> deferred_cards_;
  std::optional<OlderView> view_;
  std::map<std::string, std::string> made_with_;
  Image colour_;
  ComPtr<ID3D11RenderTargetView> colour_view_;
  std::array<ComPtr<ID3D11DepthStencilView>, 2> depth_views_;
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
  option("fsr") = "none", option("colour") = "28", option("back_end") = "11";
  std::optional<OlderGame> game;
  for (const std::string& word : std::vector<std::string>(arguments + 1, arguments + count)) {
    const std::string name = word.substr(0, word.find('=')), value = word.substr(word.find('=') + 1);
    if (name == "load") {
      load_library(value);
    } else if (name == "tables") {
      give_deferred_contexts_own_tables();
    } else if (name == "samples") {
      option(name) = value;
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
