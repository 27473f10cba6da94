// A Windows program that draws the cards through Direct3D 11, and after a clear a HUD: WIDTH HEIGHT FRAMES.
#include "../support/cards_d3d11.hpp"

#include <cstdlib>

#define CHECK(call) \
  if (FAILED(call)) return __LINE__

int main(int count, char** words) {
  using namespace relume::test;
  if (count != 4) return 1;
  const UINT width = std::strtol(words[1], nullptr, 10), height = std::strtol(words[2], nullptr, 10);
  HWND window = CreateWindowA("STATIC", "", WS_POPUP | WS_VISIBLE, 80, 100, width, height, {}, {}, {}, {});
  const DXGI_SWAP_CHAIN_DESC screen{
      {width, height, {}, DXGI_FORMAT_B8G8R8A8_UNORM}, {1}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 1, window, TRUE};
  IDXGISwapChain* chain;
  ID3D11Device* device;
  ID3D11DeviceContext* context;
  CHECK(D3D11CreateDeviceAndSwapChain({}, D3D_DRIVER_TYPE_HARDWARE, {}, 0, {}, 0, D3D11_SDK_VERSION, &screen,
                                      &chain, &device, {}, &context));

  ID3D11Texture2D *colour, *depth;
  ID3D11RenderTargetView* colour_view;
  ID3D11DepthStencilView* depth_view;
  const D3D11_TEXTURE2D_DESC depth_shape{
      width, height, 1, 1, DXGI_FORMAT_D24_UNORM_S8_UINT, {1}, {}, D3D11_BIND_DEPTH_STENCIL};
  CHECK(chain->GetBuffer(0, IID_PPV_ARGS(&colour)));
  CHECK(device->CreateTexture2D(&depth_shape, {}, &depth));
  CHECK(device->CreateRenderTargetView(colour, {}, &colour_view));
  CHECK(device->CreateDepthStencilView(depth, {}, &depth_view));

  const CardRenderer cards(device);
  for (long frames = std::strtol(words[3], nullptr, 10); frames > 0; --frames) {
    cards.draw(colour_view, depth_view, width, height);
    CHECK(chain->Present(0, 0));
  }
  // Wine 8 crashes if it has to end a thread that is waiting outside it.
  ID3D11Query* end;
  const D3D11_QUERY_DESC event{D3D11_QUERY_EVENT};
  CHECK(device->CreateQuery(&event, &end));
  context->End(end);
  while (context->GetData(end, {}, 0, 0) == S_FALSE) Sleep(10);
  return 0;
}
