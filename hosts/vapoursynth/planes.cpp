#include "vapoursynth/planes.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace relume::vapoursynth {
namespace {

// How a plane's samples, as bits, stand to the pass's.
template <class Bits>
struct Samples {
  Bits opaque;
  relume_format one, two, four;  // channels
  std::uint32_t most = 0;        // of a sample that must be widened

  [[nodiscard]] Bits widened(Bits code) const {
    return most == 0 ? code : (std::min<std::uint32_t>(code, most) * 0xFFFF + most / 2) / most;
  }
  [[nodiscard]] Bits narrowed(Bits code) const { return most == 0 ? code : (code * most + 0x7FFF) / 0xFFFF; }
};

template <class Action>
auto with_samples(const VSVideoFormat& format, const Action& action) {
  constexpr relume_format none = RELUME_FORMAT_NONE;
  if (format.bytesPerSample == 1) return action(Samples<std::uint8_t>{0xFF, none, none, RELUME_FORMAT_RGBA8});
  if (format.bytesPerSample == 4) {
    return action(Samples<std::uint32_t>{std::bit_cast<std::uint32_t>(1.0F), RELUME_FORMAT_R32F,
                                         RELUME_FORMAT_RG32F, RELUME_FORMAT_RGBA32F});
  }
  if (format.sampleType == stFloat)
    return action(
        Samples<std::uint16_t>{0x3C00, RELUME_FORMAT_R16F, RELUME_FORMAT_RG16F, RELUME_FORMAT_RGBA16F});
  return action(Samples<std::uint16_t>{0xFFFF, RELUME_FORMAT_R16, none, RELUME_FORMAT_RGBA16,
                                       format.bitsPerSample < 16 ? (1U << format.bitsPerSample) - 1 : 0});
}

}  // namespace

relume_image Pixels::take(const VSAPI& vs, const VSFrame* frame, int channels) {
  const int width = vs.getFrameWidth(frame, 0), height = vs.getFrameHeight(frame, 0);
  const std::size_t lanes = channels == 3 ? 4 : channels;
  return with_samples(*vs.getVideoFrameFormat(frame), [&]<class Bits>(const Samples<Bits> samples) {
    bytes_.resize(lanes * width * height * sizeof(Bits));
    for (int y = 0; y < height; ++y) {
      Bits* const row = reinterpret_cast<Bits*>(bytes_.data()) + lanes * width * y;
      for (int plane = 0; plane < channels; ++plane) {
        const auto* from =
            reinterpret_cast<const Bits*>(vs.getReadPtr(frame, plane) + y * vs.getStride(frame, plane));
        for (int x = 0; x < width; ++x) row[lanes * x + plane] = samples.widened(from[x]);
      }
      for (int x = 0; x < width && lanes == 4; ++x) row[lanes * x + 3] = samples.opaque;
    }
    const relume_format format = lanes == 1 ? samples.one : lanes == 2 ? samples.two : samples.four;
    return relume_host_image(format, width, height, bytes_.data());
  });
}

void Pixels::store(const VSAPI& vs, VSFrame* frame) const {
  const std::size_t width = vs.getFrameWidth(frame, 0);
  const int height = vs.getFrameHeight(frame, 0);
  with_samples(*vs.getVideoFrameFormat(frame), [&]<class Bits>(const Samples<Bits> samples) {
    for (int y = 0; y < height; ++y) {
      const Bits* const row = reinterpret_cast<const Bits*>(bytes_.data()) + 4 * width * y;
      for (int plane = 0; plane < 3; ++plane) {
        auto* to = reinterpret_cast<Bits*>(vs.getWritePtr(frame, plane) + y * vs.getStride(frame, plane));
        for (std::size_t x = 0; x < width; ++x) to[x] = samples.narrowed(row[4 * x + plane]);
      }
    }
  });
}

}  // namespace relume::vapoursynth
