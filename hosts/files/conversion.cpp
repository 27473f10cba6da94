#include "files/conversion.hpp"

#include <lcms2.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "frame/curves.hpp"

namespace relume::files {
namespace {

using Profile = std::unique_ptr<void, decltype([](cmsHPROFILE profile) { cmsCloseProfile(profile); })>;
using Transform =
    std::unique_ptr<void, decltype([](cmsHTRANSFORM transform) { cmsDeleteTransform(transform); })>;

Profile opened(std::string_view icc_profile) {
  return Profile(icc_profile.empty() ? nullptr
                                     : cmsOpenProfileFromMem(icc_profile.data(), icc_profile.size()));
}

Profile linear_profile(const Primaries& xy) {
  const cmsCIExyYTRIPLE primaries{{xy[0], xy[1], 1}, {xy[2], xy[3], 1}, {xy[4], xy[5], 1}};
  const cmsCIExyY white{xy[6], xy[7], 1};
  cmsToneCurve* line = cmsBuildGamma(nullptr, 1);
  const std::array curves{line, line, line};
  Profile profile(cmsCreateRGBProfile(&white, &primaries, curves.data()));
  cmsFreeToneCurve(line);
  return profile;
}

// None if the profile is missing or of no use. Floats pass unclipped, so colours outside the gamut go
// negative.
Transform transform(const Profile& from, cmsUInt32Number from_layout, const Profile& to,
                    cmsUInt32Number flags) {
  if (!from) return nullptr;
  return Transform(cmsCreateTransform(from.get(), from_layout, to.get(), TYPE_RGBA_FLT,
                                      INTENT_RELATIVE_COLORIMETRIC, flags));
}

template <class Change>
void each_colour(std::span<float> rgba, const Change& change) {
  for (std::size_t at = 0; at < rgba.size(); at += 4) {
    for (float& value : rgba.subspan(at, 3)) value = change(value, rgba[at + 3]);
  }
}

// ITU-R BT.2100 on a display of 1000 cd/m^2, with 203 cd/m^2 as 1.
void decode_hlg(std::span<float> rgba) {
  each_colour(rgba, [](float code, float) {
    return code <= 0.5F ? code * code / 3 : (std::exp((code - 0.55991073F) / 0.17883277F) + 0.28466892F) / 12;
  });
  for (std::size_t at = 0; at < rgba.size(); at += 4) {
    const float scene = 0.2627F * rgba[at] + 0.678F * rgba[at + 1] + 0.0593F * rgba[at + 2];
    for (float& value : rgba.subspan(at, 3)) value *= 1000.0F / 203 * std::pow(scene, 0.2F);
  }
}

// From straight samples to linear light with the primaries of BT.709.
class ToLight {
 public:
  ToLight(const ColourSpace& space, Samples samples) : transfer_(space.transfer), gamma_(space.gamma) {
    const auto from = [&](const Profile& profile) {
      return transform(profile, TYPE_RGBA_FLT, linear_profile(bt709_primaries), 0);
    };
    if (transfer_ == Transfer::profile) {
      transform_ = from(opened(space.icc_profile));
      if (!transform_) transfer_ = Transfer::srgb;
    } else if (!are_close(space.primaries, bt709_primaries)) {
      transform_ = from(linear_profile(space.primaries));
      if (!transform_) fail(Fault::format, "its chromaticities describe no colour space");
    }
    if (samples == Samples::f32) transfer_ = Transfer::linear;
  }

  void operator()(std::span<float> rgba) const {
    switch (transfer_) {
      case Transfer::bt709:
      case Transfer::srgb:
        each_colour(rgba, [](float code, float) { return frame::decode_srgb(code); });
        break;
      case Transfer::gamma:
        each_colour(rgba, [&](float code, float) { return std::pow(code, gamma_); });
        break;
      case Transfer::pq: each_colour(rgba, [](float code, float) { return frame::pq::decode(code); }); break;
      case Transfer::hlg: decode_hlg(rgba); break;
      default: break;
    }
    if (transform_) cmsDoTransform(transform_.get(), rgba.data(), rgba.data(), rgba.size() / 4);
  }

 private:
  Transfer transfer_;
  float gamma_;
  Transform transform_;
};

// Its slope is 1 at the knee, and it never reaches white.
float roll_off(float light) {
  constexpr float knee = 0.5F;
  return light <= knee ? light : 1 - (1 - knee) * (1 - knee) / (light + 1 - 2 * knee);
}

}  // namespace

void premultiply(std::span<float> rgba) {
  each_colour(rgba, [](float value, float alpha) { return value * alpha; });
}

void unpremultiply(std::span<float> rgba) {
  each_colour(rgba, [](float value, float alpha) { return alpha > 0 ? value / alpha : value; });
}

Picture in_standard_colours(const Picture& picture, Samples samples, View view) {
  const bool from_floats = picture.samples() == Samples::f32, to_floats = samples == Samples::f32;
  const bool rolls_off = view == View::filmic && (from_floats || picture.colour.is_hdr());
  const ToLight to_light(picture.colour, picture.samples());
  Picture result = picture.blank(picture.size(), samples);
  result.colour = {.transfer = to_floats ? Transfer::linear : Transfer::srgb};
  result.bits = 0;
  result.origin.reset();
  change_rows(picture, result, [&](std::span<float> rgba) {
    if (from_floats && !to_floats) unpremultiply(rgba);
    to_light(rgba);
    if (!from_floats && to_floats) premultiply(rgba);
    if (to_floats) return;
    each_colour(rgba,
                [&](float light, float) { return frame::encode_srgb(rolls_off ? roll_off(light) : light); });
  });
  return result;
}

Picture converted(const Picture& picture, Samples samples, View view) {
  if (picture.samples() == Samples::f32 || samples == Samples::f32)
    return in_standard_colours(picture, samples, view);
  Picture result = picture.blank(picture.size(), samples);
  change_rows(picture, result, [](std::span<float>) {});
  return result;
}

void grey_to_srgb(Picture& samples, std::string_view icc_profile) {
  // Red is the grey, and the other three samples are passed over.
  const Transform to_srgb =
      transform(opened(icc_profile), TYPE_GRAY_FLT | EXTRA_SH(3), Profile(cmsCreate_sRGBProfile()), 0);
  if (!to_srgb || samples.samples() == Samples::f32) return;
  change_rows(samples, samples, [&](std::span<float> rgba) {
    cmsDoTransform(to_srgb.get(), rgba.data(), rgba.data(), rgba.size() / 4);
  });
}

void ink_to_srgb(Picture& samples, std::string_view icc_profile) {
  const Transform to_srgb = transform(opened(icc_profile), TYPE_CMYK_FLT, Profile(cmsCreate_sRGBProfile()),
                                      cmsFLAGS_BLACKPOINTCOMPENSATION);
  change_rows(samples, samples, [&](std::span<float> cmyk) {
    if (to_srgb) {
      for (float& ink : cmyk) ink *= 100;  // Little CMS counts in per cent
      cmsDoTransform(to_srgb.get(), cmyk.data(), cmyk.data(), cmyk.size() / 4);
    } else {
      each_colour(cmyk, [](float ink, float black) { return (1 - ink) * (1 - black); });
    }
  });
  make_opaque(samples);
}

}  // namespace relume::files
