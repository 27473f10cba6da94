#include "python/image.hpp"

#include <limits>

#include "base/error.hpp"

namespace relume::python {
namespace {

namespace nb = nanobind;

struct Layout {
  nb::dlpack::dtype samples;
  std::size_t channels;
  relume_format format;
};

constexpr auto bytes = nb::dtype<std::uint8_t>(), words = nb::dtype<std::uint16_t>(),
               floats = nb::dtype<float>();
constexpr nb::dlpack::dtype halves{floats.code, 16, 1};

constexpr Layout layouts[] = {
    {bytes, 4, RELUME_FORMAT_RGBA8},    {words, 4, RELUME_FORMAT_RGBA16}, {halves, 4, RELUME_FORMAT_RGBA16F},
    {floats, 4, RELUME_FORMAT_RGBA32F}, {halves, 2, RELUME_FORMAT_RG16F}, {floats, 2, RELUME_FORMAT_RG32F},
    {words, 1, RELUME_FORMAT_R16},      {halves, 1, RELUME_FORMAT_R16F},  {floats, 1, RELUME_FORMAT_R32F}};

relume_format format_of(const Array& array) {
  for (const Layout& layout : layouts) {
    if (layout.samples == array.dtype() && layout.channels == array.shape(2)) return layout.format;
  }
  fail(Fault::invalid_argument, "no image has {} channels of such samples", array.shape(2));
}

Size size_of(const Array& array) { return files::checked_size(array.shape(1), array.shape(0)); }

std::int64_t pixel_bytes(const Array& array) { return array.shape(2) * array.itemsize(); }

// The stride of an axis with one element means nothing.
std::int64_t stride_bytes(const Array& array, int axis, std::int64_t if_single) {
  return array.shape(axis) == 1 ? if_single
                                : array.stride(axis) * static_cast<std::int64_t>(array.itemsize());
}

std::int64_t row_bytes(const Array& array) { return array.shape(1) * pixel_bytes(array); }
std::int64_t pitch_of(const Array& array) { return stride_bytes(array, 0, row_bytes(array)); }

// Calls `copy(Sample& in_array, Sample& in_picture)` for each of the array's samples.
template <class Sample, int channels, class AnyArray, class AnyPicture, class Copy>
void pair_samples(const AnyArray& array, AnyPicture& picture, Copy copy) {
  using InArray = std::conditional_t<std::is_const_v<AnyPicture>, Sample, const Sample>;
  const auto [width, height] = picture.size();
  const std::int64_t down = array.stride(0), across = array.stride(1), along = array.stride(2);
  auto* pixel = picture.template pixels<Sample>().data();
  for (int y = 0; y < height; ++y) {
    auto* row = static_cast<InArray*>(array.data()) + y * down;
    for (int x = 0; x < width; ++x, pixel += 4) {
      for (int lane = 0; lane < channels; ++lane) copy(row[x * across + lane * along], pixel[lane]);
    }
  }
}

template <class AnyArray, class AnyPicture, class Copy>
void pair_samples(const AnyArray& array, AnyPicture& picture, Copy copy) {
  const auto as = [&]<class Sample>(Sample) {
    array.shape(2) == 3 ? pair_samples<Sample, 3>(array, picture, copy)
                        : pair_samples<Sample, 4>(array, picture, copy);
  };
  switch (picture.samples()) {
    case files::Samples::u8: return as(std::uint8_t{});
    case files::Samples::u16: return as(std::uint16_t{});
    case files::Samples::f32: return as(float{});
  }
}

}  // namespace

bool is_packed(const Array& array) {
  const std::int64_t sample = array.itemsize(), pixel = pixel_bytes(array), pitch = pitch_of(array);
  return stride_bytes(array, 2, sample) == sample && stride_bytes(array, 1, pixel) == pixel &&
         pitch >= row_bytes(array) && pitch <= std::numeric_limits<std::uint32_t>::max() &&
         pitch % pixel == 0 && reinterpret_cast<std::uintptr_t>(array.data()) % pixel == 0;
}

relume_image host_image(const Array& array) {
  const Size size = size_of(array);
  relume_image image = relume_host_image(format_of(array), size.width, size.height, array.data());
  image.row_pitch = pitch_of(array);
  return image;
}

relume_image device_image(const Array& array, const api::Device& device, api::Buffer& buffer) {
  relume_image image = host_image(array);
  const std::size_t extent = std::size_t{image.row_pitch} * (image.height - 1) + row_bytes(array);
  buffer = api::Buffer(device, std::exchange(image.host, nullptr), extent);
  image.buffer = buffer.get();
  return image;
}

files::Picture picture_of(const Array& array) {
  using enum files::Samples;
  files::Picture picture(size_of(array), array.dtype() == bytes ? u8 : array.dtype() == words ? u16 : f32);
  pair_samples(array, picture, [](auto in_array, auto& in_picture) { in_picture = in_array; });
  picture.has_alpha = true;
  if (array.shape(2) == 3) make_opaque(picture);
  return picture;
}

void store(const files::Picture& picture, const HostArray& array) {
  pair_samples(array, picture, [](auto& in_array, auto in_picture) { in_array = in_picture; });
}

}  // namespace relume::python
