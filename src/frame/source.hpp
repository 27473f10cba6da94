#pragma once

#include "frame/curves.hpp"
#include "frame/image.hpp"

// The caller's colour on its way in, and the residual on its way out.
namespace relume::frame {

enum class Encoding { display, linear, pq };

// A pixel of the caller's, at each step toward the network.
struct SourcePixel {
  Texel texel;
  bool changeable;  // finite, and not of alpha 0 if premultiplied
  float coverage;   // what its colour was multiplied by
  Rgb straight;     // display-coded or linear
  Rgb exposed;
  Rgb proxy;
};

RELUME_PORTABLE bool is_light(float value) { return value >= 0 && value <= largest_half; }
RELUME_PORTABLE float light_or_zero(float value) { return is_light(value) ? value : 0; }
RELUME_PORTABLE Rgb expose(Rgb straight, float exposure) { return exposure * each<light_or_zero>(straight); }

// A channel that the network saw as 0, such as scRGB outside the sRGB gamut, keeps its value.
RELUME_PORTABLE float replace_light(float old, float fresh) { return is_light(old) ? fresh : old; }

struct Source {
  Image image;
  Encoding encoding = Encoding::display;
  Curve curve = Curve::reinhard;
  bool premultiplied = false;
  float colour_strength = 1;

  // As far as `straight`.
  [[nodiscard]] RELUME_PORTABLE SourcePixel read_light(int x, int y) const {
    const Texel texel = image.load(x, y);
    const Rgba stored = decode_colour(image.format, texel);
    SourcePixel pixel{texel, is_finite(stored.rgb), 1, stored.rgb, {}, {}};
    if (premultiplied) {
      const bool covered = stored.a >= 0x1p-24F && stored.a <= largest_half;
      pixel.changeable = pixel.changeable && covered;
      pixel.coverage = covered ? stored.a : 1;
      pixel.straight = math::reciprocal(pixel.coverage) * stored.rgb;
    }
    if (encoding == Encoding::pq) pixel.straight = each<pq::decode>(pixel.straight);
    return pixel;
  }

  [[nodiscard]] RELUME_PORTABLE SourcePixel read(int x, int y, float exposure) const {
    SourcePixel pixel = read_light(x, y);
    if (encoding == Encoding::display) {
      pixel.proxy = saturate(pixel.straight);
      return pixel;
    }
    pixel.exposed = expose(pixel.straight, exposure);
    pixel.proxy = tone_map(curve, pixel.exposed);
    return pixel;
  }

  // The pixel after `residual` is added to its proxy.
  [[nodiscard]] RELUME_PORTABLE Texel apply(const SourcePixel& pixel, Rgb residual, float exposure) const {
    if (encoding != Encoding::display) residual = held_share(curve, pixel.exposed) * residual;
    if (!pixel.changeable || is_zero(residual)) return pixel.texel;
    Rgb colour;
    if (encoding == Encoding::display) {
      colour = pixel.coverage * saturate(pixel.straight + residual);
      if (image.format == Format::rgba16f) colour = to_halves_toward_zero(colour).rgb();
    } else {
      const Rgb exposed =
          undo_tone_map(curve, pixel.exposed, pixel.proxy, pixel.proxy + residual, colour_strength);
      colour = each<replace_light>(pixel.straight, math::reciprocal(exposure) * exposed);
      if (encoding == Encoding::pq) colour = each<pq::encode>(colour);
      colour = pixel.coverage * colour;
    }
    return encode_colour(image.format, colour, pixel.texel);
  }
};

// What the caller asked for. Each image may be absent.
struct Outputs {
  Image result;
  Image residual;
  Image used_exposure;
  const std::uint32_t* input_late = nullptr;  // set if a flag wait ran out: the inputs are not this frame's
  std::uint32_t* receipt = nullptr;           // takes `stamp`, to prove that the kernel ran
  std::uint32_t stamp = 0;

  RELUME_PORTABLE void write(int x, int y, const Source& source, const SourcePixel& pixel, Rgb change,
                             float exposure) const {
    if (!pixel.changeable || (input_late != nullptr && *input_late != 0)) change = {};
    if (result) result.store(x, y, source.apply(pixel, change, exposure));
    if (residual.format == Format::rgba16f) residual.at<Half4>(x, y) = to_halves(change);
    if (residual.format == Format::rgba32f)
      residual.at<Texel>(x, y) = encode_colour(Format::rgba32f, change, {});
    if (x == 0 && y == 0) {
      if (used_exposure) used_exposure.at<float>(0, 0) = exposure;
      if (receipt != nullptr) *receipt = stamp;
    }
  }
};

}  // namespace relume::frame
