#include "windows/d3d11/converter.hpp"

#include "windows/shader_code.hpp"

RELUME_EMBED_SHADER(cover_shader, "d3d11/shaders/cover.vs_4_1");
RELUME_EMBED_SHADER(convert_shader, "d3d11/shaders/convert.ps_4_1");

namespace relume::d3d11 {
namespace {

struct alignas(16) Constants {
  Size size, area;
  BOOL is_multisampled, is_upside_down;
  Converter::Shows shows;
};

}  // namespace

Converter::Converter(const Gpu& gpu) : gpu_(gpu) {
  ID3D11Device* device = gpu.device.Get();
  const auto load_cover = [&](std::string_view code) {
    return device->CreateVertexShader(code.data(), code.size(), nullptr, &cover_);
  };
  const auto load_convert = [&](std::string_view code) {
    return device->CreatePixelShader(code.data(), code.size(), nullptr, &convert_);
  };
  check(cover_shader.load("vs_4_1", load_cover), "CreateVertexShader");
  check(convert_shader.load("ps_4_1", load_convert), "CreatePixelShader");
  const D3D11_BUFFER_DESC buffer{sizeof(Constants), D3D11_USAGE_DEFAULT, D3D11_BIND_CONSTANT_BUFFER};
  check(device->CreateBuffer(&buffer, nullptr, &constants_), "CreateBuffer");
}

void Converter::draw(Texture* target, Size size, const Source& source, Shows shows) const {
  const bool is_multisampled = description_of(source.texture).SampleDesc.Count > 1;
  const D3D11_SHADER_RESOURCE_VIEW_DESC reading{
      .Format = source.view,
      .ViewDimension = is_multisampled ? D3D11_SRV_DIMENSION_TEXTURE2DMS : D3D11_SRV_DIMENSION_TEXTURE2D,
      .Texture2D = {.MipLevels = 1}};
  ComPtr<ID3D11ShaderResourceView> from;
  ComPtr<ID3D11RenderTargetView> to;
  check(gpu_.device->CreateShaderResourceView(source.texture, &reading, &from), "CreateShaderResourceView");
  check(gpu_.device->CreateRenderTargetView(target, nullptr, &to), "CreateRenderTargetView");

  ID3D11DeviceContext* context = gpu_.context.Get();
  const Constants constants{size, source.area, is_multisampled, source.is_upside_down, shows};
  const D3D11_VIEWPORT viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
  context->UpdateSubresource(constants_.Get(), 0, nullptr, &constants, 0, 0);
  context->OMSetRenderTargets(1, to.GetAddressOf(), nullptr);
  context->RSSetViewports(1, &viewport);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  context->VSSetShader(cover_.Get(), nullptr, 0);
  context->PSSetShader(convert_.Get(), nullptr, 0);
  context->PSSetConstantBuffers(0, 1, constants_.GetAddressOf());
  context->PSSetShaderResources(is_multisampled ? 1 : 0, 1, from.GetAddressOf());
  context->Draw(3, 0);
  context->ClearState();
}

}  // namespace relume::d3d11
