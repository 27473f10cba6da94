#pragma once

#include "windows/d3d11/direct3d.hpp"

namespace relume::d3d11 {

// What a copy cannot do: another format, size or number of samples. Only while the context is borrowed.
class Converter {
 public:
  enum class Shows : UINT { values, depth, reversed_depth };

  struct Source {
    Texture* texture = nullptr;
    DXGI_FORMAT view = DXGI_FORMAT_UNKNOWN;
    Size area;
    bool is_upside_down = false;
  };

  explicit Converter(const Gpu& gpu);

  // Fills `size` of the target, from its corner.
  void draw(Texture* target, Size size, const Source& source, Shows shows = Shows::values) const;

 private:
  const Gpu& gpu_;
  ComPtr<ID3D11VertexShader> cover_;
  ComPtr<ID3D11PixelShader> convert_;
  ComPtr<ID3D11Buffer> constants_;
};

}  // namespace relume::d3d11
