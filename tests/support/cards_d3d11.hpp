// Draws the cards through Direct3D 11, and after a clear of the depth a HUD.
#pragma once

#include <d3d11.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

#include "cards.hpp"

namespace relume::test {

inline constexpr char shaders[] = R"(
void vertex(float4 place : POSITION, float4 given : COLOR, out float4 position : SV_Position, out float4 colour : COLOR) {
  position = place;
  colour = given;
}
float4 pixel(float4 position : SV_Position, float4 colour : COLOR) : SV_Target { return colour; }
)";

struct Vertex {
  float place[4], colour[4];
};

inline void corners_of(const Card& card, Vertex* corners) {
  for (int at = 0; at < 4; ++at) {
    const auto [red, green, blue, alpha] = card.colour;
    corners[at] = {{2 * (at % 2 == 0 ? card.left : card.right) - 1, 1 - 2 * (at < 2 ? card.top : card.bottom),
                    1 - (at < 2 ? card.top_nearness : card.bottom_nearness), 1},
                   {red, green, blue, alpha}};
  }
}

class CardRenderer {
 public:
  // A failure shows as an empty picture.
  explicit CardRenderer(ID3D11Device* device) {
    Microsoft::WRL::ComPtr<ID3DBlob> vertex, pixel;
    D3DCompile(shaders, sizeof shaders - 1, {}, {}, {}, "vertex", "vs_4_0", 0, 0, &vertex, {});
    D3DCompile(shaders, sizeof shaders - 1, {}, {}, {}, "pixel", "ps_4_0", 0, 0, &pixel, {});
    device->CreateVertexShader(vertex->GetBufferPointer(), vertex->GetBufferSize(), {}, &vertex_);
    device->CreatePixelShader(pixel->GetBufferPointer(), pixel->GetBufferSize(), {}, &pixel_);
    const D3D11_INPUT_ELEMENT_DESC inputs[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT},
                                               {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 16}};
    device->CreateInputLayout(inputs, 2, vertex->GetBufferPointer(), vertex->GetBufferSize(), &layout_);

    Vertex corners[cards + 1][4];
    for (UINT at = 0; at <= cards; ++at) corners_of(at < cards ? scene_cards[at] : hud_card, corners[at]);
    const D3D11_BUFFER_DESC buffer{sizeof corners, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER};
    const D3D11_SUBRESOURCE_DATA content{corners};
    device->CreateBuffer(&buffer, &content, &vertices_);

    // Bound once, so that whoever disturbs these spoils the next frame.
    device->GetImmediateContext(&context_);
    bind(context_.Get());
  }

  void draw(ID3D11RenderTargetView* colour, ID3D11DepthStencilView* depth, float width, float height,
            bool has_hud = true) const {
    aim(context_.Get(), colour, depth, width, height);
    draw(context_.Get(), colour, depth, 0, cards + (has_hud ? 1 : 0));
  }

  // The same in steps, for any context. The HUD is the card after the last.
  static constexpr UINT cards = scene_cards.size();

  void bind(ID3D11DeviceContext* context) const {
    constexpr UINT stride = sizeof(Vertex), offset = 0;
    context->IASetInputLayout(layout_.Get());
    context->IASetVertexBuffers(0, 1, vertices_.GetAddressOf(), &stride, &offset);
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    context->VSSetShader(vertex_.Get(), {}, 0);
    context->PSSetShader(pixel_.Get(), {}, 0);
  }

  static void aim(ID3D11DeviceContext* context, ID3D11RenderTargetView* colour, ID3D11DepthStencilView* depth,
                  float width, float height) {
    const D3D11_VIEWPORT viewport{0, 0, width, height, 0, 1};
    context->RSSetViewports(1, &viewport);
    context->OMSetRenderTargets(1, &colour, depth);
  }

  static void draw(ID3D11DeviceContext* context, ID3D11RenderTargetView* colour,
                   ID3D11DepthStencilView* depth, UINT from, UINT to) {
    constexpr float sky[] = {0.5F, 0.7F, 0.9F, 1};
    if (from == 0) context->ClearRenderTargetView(colour, sky);
    for (UINT at = from; at < to; ++at) {
      if (at % cards == 0) context->ClearDepthStencilView(depth, D3D11_CLEAR_DEPTH, 1, 0);
      context->Draw(4, 4 * at);
    }
  }

 private:
  Microsoft::WRL::ComPtr<ID3D11DeviceContext> context_;
  Microsoft::WRL::ComPtr<ID3D11VertexShader> vertex_;
  Microsoft::WRL::ComPtr<ID3D11PixelShader> pixel_;
  Microsoft::WRL::ComPtr<ID3D11InputLayout> layout_;
  Microsoft::WRL::ComPtr<ID3D11Buffer> vertices_;
};

}  // namespace relume::test
