#pragma once

#include <dxgiformat.h>
#include <relume/relume.h>

namespace relume::d3d12 {

struct ColourFormat {
  relume_format format = RELUME_FORMAT_NONE;
  DXGI_FORMAT view = DXGI_FORMAT_UNKNOWN;  // as FSR chooses it
  enum Kind { unorm, srgb, floating } kind = unorm;
};

ColourFormat colour_format(DXGI_FORMAT format);

// The view through which a shader reads a guide's first channels as floats; DXGI_FORMAT_UNKNOWN if there is
// none.
DXGI_FORMAT float_view(DXGI_FORMAT format);
DXGI_FORMAT depth_view(DXGI_FORMAT format);

}  // namespace relume::d3d12
