#include <jxl/decode_cxx.h>
#include <jxl/encode_cxx.h>
#include <jxl/thread_parallel_runner_cxx.h>
#include <jxl/version.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "files/conversion.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

// Version 0.9 dropped an unused argument.
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
#define RELUME_JXL_PIXELS nullptr, JXL_COLOR_PROFILE_TARGET_DATA
#else
#define RELUME_JXL_PIXELS JXL_COLOR_PROFILE_TARGET_DATA
#endif

namespace relume::files {
namespace {

constexpr std::size_t largest_box = std::size_t{16} << 20;

JxlPixelFormat layout_of(Samples samples, std::uint32_t channels) {
  constexpr std::array types{JXL_TYPE_UINT8, JXL_TYPE_UINT16, JXL_TYPE_FLOAT};
  return {channels, types[static_cast<int>(samples)], JXL_NATIVE_ENDIAN, 0};
}

JxlThreadParallelRunnerPtr threads() {
  return JxlThreadParallelRunnerMake(nullptr, JxlThreadParallelRunnerDefaultNumWorkerThreads());
}

// JPEG XL numbers its transfers as H.273 does.
ColourSpace colour_space_from(const JxlColorEncoding& encoding) {
  ColourSpace space = colour_space_of({1, encoding.transfer_function});
  if (encoding.transfer_function == JXL_TRANSFER_FUNCTION_GAMMA ||
      encoding.transfer_function == JXL_TRANSFER_FUNCTION_DCI) {
    space.gamma = encoding.transfer_function == JXL_TRANSFER_FUNCTION_DCI
                      ? 2.6F
                      : static_cast<float>(1 / encoding.gamma);
    if (std::abs(space.gamma - 2.2F) > 0.05F) space.transfer = Transfer::gamma;
  }
  if (encoding.color_space == JXL_COLOR_SPACE_GRAY) return space;
  auto* next = space.primaries.begin();
  for (const double* xy : {encoding.primaries_red_xy, encoding.primaries_green_xy, encoding.primaries_blue_xy,
                           encoding.white_point_xy}) {
    next = std::transform(xy, xy + 2, next, [](double value) { return static_cast<float>(value); });
  }
  if (are_close(space.primaries, bt709_primaries)) space.primaries = bt709_primaries;
  return space;
}

JxlColorEncoding encoding_of(const Picture& picture) {
  const ColourSpace& space = picture.colour;
  JxlColorEncoding encoding;
  JxlColorEncodingSetToSRGB(&encoding, JXL_FALSE);
  const Transfer transfer = picture.samples() == Samples::f32 ? Transfer::linear : space.transfer;
  encoding.transfer_function =
      transfer == Transfer::gamma ? JXL_TRANSFER_FUNCTION_GAMMA : static_cast<JxlTransferFunction>(transfer);
  encoding.gamma = 1 / space.gamma;
  if (are_close(space.primaries, bt709_primaries)) return encoding;
  constexpr int bt2020 = 9, display_p3 = 12;
  if (const auto codes = code_points_of(space);
      codes && (codes->primaries == bt2020 || codes->primaries == display_p3)) {
    encoding.primaries = codes->primaries == bt2020 ? JXL_PRIMARIES_2100 : JXL_PRIMARIES_P3;
    return encoding;
  }
  encoding.primaries = JXL_PRIMARIES_CUSTOM;
  encoding.white_point = JXL_WHITE_POINT_CUSTOM;
  const float* next = space.primaries.data();
  for (double* xy : {encoding.primaries_red_xy, encoding.primaries_green_xy, encoding.primaries_blue_xy,
                     encoding.white_point_xy}) {
    std::copy_n(std::exchange(next, next + 2), 2, xy);
  }
  return encoding;
}

class Reader {
 public:
  explicit Reader(const StoredPicture& file) {
    check(JxlDecoderSetParallelRunner(decoder_.get(), JxlThreadParallelRunner, threads_.get()));
    check(JxlDecoderSubscribeEvents(
        decoder_.get(), JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE | JXL_DEC_BOX));
    check(JxlDecoderSetDecompressBoxes(decoder_.get(), JXL_TRUE));
    check(JxlDecoderSetInput(decoder_.get(), file.data(), file.size()));
    JxlDecoderCloseInput(decoder_.get());
  }

  Picture read() {
    for (JxlDecoderStatus event{}; (event = JxlDecoderProcessInput(decoder_.get())) != JXL_DEC_SUCCESS;) {
      switch (event) {
        case JXL_DEC_BASIC_INFO: check(JxlDecoderGetBasicInfo(decoder_.get(), &info_)); break;
        case JXL_DEC_COLOR_ENCODING: start_picture(); break;
        case JXL_DEC_NEED_IMAGE_OUT_BUFFER: {
          const JxlPixelFormat layout = layout_of(picture_.samples(), 4);
          check(JxlDecoderSetImageOutBuffer(decoder_.get(), &layout, picture_.row(0),
                                            picture_.pixels().size()));
          break;
        }
        case JXL_DEC_BOX: start_box(); break;
        case JXL_DEC_BOX_NEED_MORE_OUTPUT: grow_box(); break;
        case JXL_DEC_FULL_IMAGE: whole_ = true; break;
        default: check(JXL_DEC_ERROR);
      }
    }
    end_box();
    if (!whole_) fail_as_cut_off();
    picture_.metadata.exif =
        exif_.substr(std::min(exif_.size(), std::size_t{4} + big_endian.get(exif_, 0, 4)));
    picture_.metadata.xmp = xmp_;
    say_upright(picture_);
    if (info_.num_color_channels == 1 && picture_.colour.transfer == Transfer::profile) {
      grey_to_srgb(picture_, std::exchange(picture_.colour, {}).icc_profile);
    }
    const bool floats = picture_.samples() == Samples::f32;
    if (picture_.has_alpha && floats != (info_.alpha_premultiplied != 0)) {
      change_rows(picture_, picture_, floats ? premultiply : unpremultiply);
    }
    return std::move(picture_);
  }

 private:
  static void check(JxlDecoderStatus status) {
    if (status != JXL_DEC_SUCCESS) fail(Fault::format, "bad JPEG XL: it is cut off or damaged");
  }

  void start_picture() {
    if (info_.have_animation != 0)
      fail(Fault::unsupported, "it is an animated JPEG XL, which relume does not read");
    ColourSpace space{.transfer = Transfer::profile};
    if (JxlColorEncoding encoding;
        JxlDecoderGetColorAsEncodedProfile(decoder_.get(), RELUME_JXL_PIXELS, &encoding) == JXL_DEC_SUCCESS) {
      space = colour_space_from(encoding);
    } else {
      std::size_t size = 0;
      check(JxlDecoderGetICCProfileSize(decoder_.get(), RELUME_JXL_PIXELS, &size));
      space.icc_profile.resize(size);
      check(JxlDecoderGetColorAsICCProfile(decoder_.get(), RELUME_JXL_PIXELS,
                                           reinterpret_cast<std::uint8_t*>(space.icc_profile.data()), size));
    }
    // Lossy pictures with a profile are decoded to linear light, for which 8 bits are too few.
    const bool linear = space.transfer == Transfer::linear;
    const bool floats = info_.exponent_bits_per_sample > 0 ? linear || space.transfer == Transfer::profile
                                                           : linear && info_.uses_original_profile == 0;
    picture_ = Picture(checked_size(info_.xsize, info_.ysize), floats                      ? Samples::f32
                                                               : info_.bits_per_sample > 8 ? Samples::u16
                                                                                           : Samples::u8);
    picture_.has_alpha = info_.alpha_bits > 0;
    picture_.colour = std::move(space);
    if (info_.num_extra_channels > (picture_.has_alpha ? 1U : 0U))
      picture_.metadata.unread.emplace_back("further channels");
  }

  void start_box() {
    end_box();
    JxlBoxType type;
    check(JxlDecoderGetBoxType(decoder_.get(), type, JXL_TRUE));
    const std::string_view name(type, sizeof type);
    box_ = name == "Exif" ? &exif_ : name == "xml " ? &xmp_ : nullptr;
    if (box_ == nullptr) return;
    box_->clear();
    grow_box();
  }

  void grow_box() {
    constexpr std::size_t step = 1 << 16;
    const std::size_t used = box_->size() - JxlDecoderReleaseBoxBuffer(decoder_.get());
    if (used > largest_box)
      fail(Fault::unsupported, "its metadata is past the limit of {} bytes", largest_box);
    box_->resize(used + step);
    check(JxlDecoderSetBoxBuffer(decoder_.get(), reinterpret_cast<std::uint8_t*>(box_->data() + used), step));
  }

  void end_box() {
    if (box_ != nullptr) box_->resize(box_->size() - JxlDecoderReleaseBoxBuffer(decoder_.get()));
  }

  JxlThreadParallelRunnerPtr threads_ = threads();
  JxlDecoderPtr decoder_ = JxlDecoderMake(nullptr);
  JxlBasicInfo info_{.orientation = JXL_ORIENT_IDENTITY};
  Picture picture_;
  bool whole_ = false;
  std::string exif_, xmp_;
  std::string* box_ = nullptr;
};

void check(JxlEncoderStatus status) {
  if (status != JXL_ENC_SUCCESS) fail(Fault::unsupported, "libjxl cannot encode it");
}

void describe(JxlEncoder* encoder, const Picture& picture) {
  const bool floats = picture.samples() == Samples::f32;
  JxlBasicInfo info;
  JxlEncoderInitBasicInfo(&info);
  info.xsize = picture.size().width;
  info.ysize = picture.size().height;
  info.bits_per_sample = 2 * bytes_per_pixel(picture.samples());
  info.exponent_bits_per_sample = floats ? 8 : 0;
  info.uses_original_profile = JXL_TRUE;
  if (picture.has_alpha) {
    info.num_extra_channels = 1;
    info.alpha_bits = info.bits_per_sample;
    info.alpha_exponent_bits = info.exponent_bits_per_sample;
  }
  check(JxlEncoderSetBasicInfo(encoder, &info));
  if (const std::string& profile = picture.colour.icc_profile; picture.colour.transfer == Transfer::profile) {
    check(JxlEncoderSetICCProfile(encoder, bytes_of(profile), profile.size()));
  } else {
    const JxlColorEncoding encoding = encoding_of(picture);
    check(JxlEncoderSetColorEncoding(encoder, &encoding));
  }

  const Metadata& metadata = picture.metadata;
  const auto add = [&](const char* type, const std::string& start, const std::string& block) {
    if (!block.empty())
      check(JxlEncoderAddBox(encoder, type, bytes_of(start + block), start.size() + block.size(), JXL_FALSE));
  };
  add("Exif", big_endian.bytes_of(4, 0), metadata.exif);
  add("xml ", "", metadata.xmp);
  add("free", "", metadata.job_mark);
}

// Only after the frame is added: libjxl 0.7 aborts on a frame whose alpha is known to be premultiplied.
void say_premultiplied(JxlEncoder* encoder) {
  JxlExtraChannelInfo alpha{};
  JxlEncoderInitExtraChannelInfo(JXL_CHANNEL_ALPHA, &alpha);
  alpha.bits_per_sample = 32;
  alpha.exponent_bits_per_sample = 8;
  alpha.alpha_premultiplied = JXL_TRUE;
  check(JxlEncoderSetExtraChannelInfo(encoder, 0, &alpha));
}

std::vector<std::byte> without_alpha(const Picture& picture) {
  const std::size_t step = bytes_per_pixel(picture.samples()), kept = step / 4 * 3;
  std::vector<std::byte> rgb(picture.size().area() * kept);
  for (std::size_t pixel = 0; pixel < picture.size().area(); ++pixel) {
    std::memcpy(&rgb[pixel * kept], picture.row(0) + pixel * step, kept);
  }
  return rgb;
}

}  // namespace

Picture decode_jxl(const StoredPicture& file) { return Reader(file).read(); }

std::string encode_jxl(const Picture& picture) {
  const JxlThreadParallelRunnerPtr runner = threads();
  const JxlEncoderPtr encoder = JxlEncoderMake(nullptr);
  check(JxlEncoderSetParallelRunner(encoder.get(), JxlThreadParallelRunner, runner.get()));
  check(JxlEncoderUseBoxes(encoder.get()));
  describe(encoder.get(), picture);

  JxlEncoderFrameSettings* settings = JxlEncoderFrameSettingsCreate(encoder.get(), nullptr);
  check(JxlEncoderSetFrameLossless(settings, JXL_TRUE));
  check(JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT, 3));
  const JxlPixelFormat layout = layout_of(picture.samples(), picture.has_alpha ? 4 : 3);
  const std::vector<std::byte> rgb = picture.has_alpha ? std::vector<std::byte>() : without_alpha(picture);
  const std::span<const std::byte> pixels = picture.has_alpha ? picture.pixels() : rgb;
  check(JxlEncoderAddImageFrame(settings, &layout, pixels.data(), pixels.size()));
  if (picture.has_alpha && picture.samples() == Samples::f32) say_premultiplied(encoder.get());
  JxlEncoderCloseInput(encoder.get());

  std::string file;
  std::vector<std::uint8_t> piece(1 << 20);
  for (JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT; status != JXL_ENC_SUCCESS;) {
    std::uint8_t* next = piece.data();
    std::size_t room = piece.size();
    status = JxlEncoderProcessOutput(encoder.get(), &next, &room);
    if (status != JXL_ENC_NEED_MORE_OUTPUT) check(status);
    file += text_of(piece.data(), piece.size() - room);
  }
  return file;
}

}  // namespace relume::files
