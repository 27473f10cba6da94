// A Windows program that draws the cards through Direct3D 11, and after a clear a HUD: WIDTH HEIGHT FRAMES.
#include <d3d11.h>
#include <d3dcompiler.h>

#include <cstdlib>

#include "cards.hpp"

#define CHECK(call) \
  if (FAILED(call)) return __LINE__

namespace {

constexpr char shaders[] = R"(
void vertex(float4 place : POSITION, float4 given : COLOR, out float4 position : SV_Position, out float4 colour : COLOR) {
  position = place;
  colour = given;
}
float4 pixel(float4 position : SV_Position, float4 colour : COLOR) : SV_Target { return colour; }
)";

struct Vertex {
  float place[4], colour[4];
};

void corners_of(const relume::test::Card& card, Vertex* corners) {
  for (int at = 0; at < 4; ++at) {
    const auto [red, green, blue, alpha] = card.colour;
    corners[at] = {{2 * (at % 2 == 0 ? card.left : card.right) - 1, 1 - 2 * (at < 2 ? card.top : card.bottom),
                    1 - (at < 2 ? card.top_nearness : card.bottom_nearness), 1},
                   {red, green, blue, alpha}};
  }
}

}  // namespace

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

  ID3DBlob *vertex_code, *pixel_code;
  ID3D11VertexShader* vertex;
  ID3D11PixelShader* pixel;
  ID3D11InputLayout* layout;
  const D3D11_INPUT_ELEMENT_DESC inputs[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT},
                                             {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 16}};
  CHECK(D3DCompile(shaders, sizeof shaders - 1, {}, {}, {}, "vertex", "vs_4_0", 0, 0, &vertex_code, {}));
  CHECK(D3DCompile(shaders, sizeof shaders - 1, {}, {}, {}, "pixel", "ps_4_0", 0, 0, &pixel_code, {}));
  CHECK(
      device->CreateVertexShader(vertex_code->GetBufferPointer(), vertex_code->GetBufferSize(), {}, &vertex));
  CHECK(device->CreatePixelShader(pixel_code->GetBufferPointer(), pixel_code->GetBufferSize(), {}, &pixel));
  CHECK(device->CreateInputLayout(inputs, 2, vertex_code->GetBufferPointer(), vertex_code->GetBufferSize(),
                                  &layout));

  constexpr UINT cards = scene_cards.size(), stride = sizeof(Vertex), offset = 0;
  Vertex corners[cards + 1][4];
  for (UINT at = 0; at <= cards; ++at) corners_of(at < cards ? scene_cards[at] : hud_card, corners[at]);
  ID3D11Buffer* vertices;
  const D3D11_BUFFER_DESC buffer{sizeof corners, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER};
  const D3D11_SUBRESOURCE_DATA content{corners};
  CHECK(device->CreateBuffer(&buffer, &content, &vertices));
  const D3D11_VIEWPORT viewport{0, 0, static_cast<float>(width), static_cast<float>(height), 0, 1};
  context->RSSetViewports(1, &viewport);
  context->IASetInputLayout(layout);
  context->IASetVertexBuffers(0, 1, &vertices, &stride, &offset);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  context->VSSetShader(vertex, {}, 0);
  context->PSSetShader(pixel, {}, 0);

  for (long frames = std::strtol(words[3], nullptr, 10); frames > 0; --frames) {
    constexpr float sky[] = {0.5F, 0.7F, 0.9F, 1};
    context->OMSetRenderTargets(1, &colour_view, depth_view);
    context->ClearRenderTargetView(colour_view, sky);
    for (UINT at = 0; at <= cards; ++at) {
      if (at % cards == 0) context->ClearDepthStencilView(depth_view, D3D11_CLEAR_DEPTH, 1, 0);
      context->Draw(4, 4 * at);
    }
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
