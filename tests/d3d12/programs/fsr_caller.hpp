// What a view of either test game does about FSR, whatever it draws with. Its upscaler tiles the colour 2 x
// 2, so that the output shows what FSR was given.
#pragma once

#include "actions.hpp"
#include "fsr_abi.hpp"

extern "C" {
void standin_set_upscaler(void (*callback)(const void* description));
int ffxDispatch(void** context, const void* description);
}

namespace relume::test {

inline Pixels paint_scene(Size size, int time) {
  const frame::Format format = format_of(number("colour"));
  if (number("still") != 0) time = 0;
  return paint({.size = size, .pixel_bytes = pixel_bytes()}, [&](int x, int y) {
    return frame::encode_colour(format, scene_colour(x, y, time), {0x80000000, 0x38000000, 0, 0x3F000000});
  });
}

class FsrCaller {
 public:
  FsrCaller(const FsrCaller&) = delete;
  FsrCaller& operator=(const FsrCaller&) = delete;
  virtual ~FsrCaller() {
    for (void*& context : contexts_) destroy(library_, context);
    if (inner_context_ != nullptr) destroy(LoadLibraryA(imported_library), inner_context_);
  }

 protected:
  // The first context is the one in use. Those after it have other flags for the depth and the motion.
  explicit FsrCaller(char letter)
      : interface_(fsr::interfaces.at(option("fsr"))),
        largest_(letter == 's' ? Size{32, 24} : full_size()),
        library_(LoadLibraryA(option("library").c_str())),
        head_start_(letter == 'a' ? 0 : 50),
        contexts_(number("creates")) {
    standin_set_upscaler(
        [](const void* description) { calling->upscale(calling->interface_.colour_in(description)); });
    if (option("library") != imported_library) {
      find<void(void (*)(const void*))>(
          library_, "standin_set_upscaler")([](const void* description) { calling->pass_on(description); });
    }
    for (void*& context : contexts_)
      create(library_, context, number("flags") ^ (&context != contexts_.data() ? 10 : 0));
    if (option("optiscaler") != "0") create(LoadLibraryA(imported_library), inner_context_, number("flags"));
  }

  virtual void upscale(const fsr::Call::Texture& colour) = 0;

  static Size twice(Size size) { return {2 * size.width, 2 * size.height}; }
  static Size motion_size(Size render) { return (number("flags") & 2) != 0 ? twice(render) : render; }
  static Size with_margin(Size size) { return {size.width + number("margin"), size.height}; }

  void begin_frame(int frame) {
    constexpr int eighths[] = {6, 8, 4, 7, 5, 8, 5};
    const int share = number("dynamic") != 0 ? eighths[frame % std::size(eighths)] : 8;
    size_ = {largest_.width * share / 8, largest_.height * share / 8};
    frame_ = frame;
    drawn_ = paint_scene(size_, frame + head_start_);
  }

  // The upscaler's output without the pass.
  [[nodiscard]] Pixels tiled() const {
    const std::ptrdiff_t row_bytes = std::ssize(drawn_) / size_.height;
    Pixels pixels;
    for (int half_row = 0; half_row < 4 * size_.height; ++half_row) {
      const auto row = drawn_.begin() + half_row / 2 % size_.height * row_bytes;
      pixels.insert(pixels.end(), row, row + row_bytes);
    }
    return pixels;
  }

  static int motion_bytes() { return number("motion") == 34 ? 4 : 8; }
  [[nodiscard]] Pixels motions() const {
    const Size moving = motion_size(largest_);
    const auto encode = [](float moved) {
      return frame::Texel{number("motion") == 16 ? bits_as<unsigned>(moved) : to_half(moved).bits};
    };
    const frame::Texel inside = encode(number("still") != 0 ? 0 : real("texel")), outside = encode(NAN);
    return paint({.size = with_margin(moving), .pixel_bytes = motion_bytes()},
                 [&](int x, int) { return x < moving.width ? inside : outside; });
  }

  // `call` has the list and the textures.
  void call_fsr(fsr::Call call, bool resets) {
    const float scale = real("moved") / real("texel") * motion_size(size_).width / size_.width;
    call.start = {{frame_ % 2 != 0 ? 0.25F : -0.25F, 0.125F}, {scale, scale}, size_};
    call.output_size = call.output.size;
    call.end.reset = resets;
    call.end.pre_exposure = real("pre_exposure");
    call.end.flags = number("dispatch_flags");
    dispatch(call);
  }

  void dispatch(const fsr::Call& call) {
    calling = this;
    latest_call_ = call;
    const std::vector<std::byte> description = interface_.lay_out(call);
    const bool is_imported = option("fsr") == "api" && option("library") == imported_library;
    (is_imported ? ffxDispatch : find<decltype(ffxDispatch)>(library_, interface_.exports.dispatch))(
        contexts_.data(), description.data());
  }

  const fsr::Interface& interface_;
  const Size largest_;
  Size size_;
  Pixels drawn_;

 private:
  void create(HMODULE library, void*& context, unsigned flags) const {
    const fsr::Create older{flags, largest_, twice(largest_)};
    const fsr::ApiCreate upscaler{0x10000, nullptr, flags, largest_, twice(largest_)};
    const fsr::ApiCreate back_end{static_cast<unsigned>(number("back_end")), &upscaler};
    find<int(void**, const void*, void*)>(library, interface_.exports.create)(
        &context, option("fsr") == "api" ? static_cast<const void*>(&back_end) : &older, nullptr);
  }

  void destroy(HMODULE library, void*& context) const {
    find<int(void**, void*)>(library, interface_.exports.destroy)(&context, nullptr);
  }

  // AMD's loader passes the call on as it is. OptiScaler has a context and a description of its own.
  void pass_on(const void* description) {
    if (inner_context_ == nullptr) {
      ffxDispatch(contexts_.data(), description);
      return;
    }
    fsr::Call own = latest_call_;
    own.colour = interface_.colour_in(description);
    own.end.pre_exposure *= real("optiscaler");
    find<decltype(ffxDispatch)>(LoadLibraryA(imported_library), interface_.exports.dispatch)(
        &inner_context_, interface_.lay_out(own).data());
  }

  static inline FsrCaller* calling = nullptr;

  HMODULE library_;
  int head_start_;
  int frame_ = 0;
  std::vector<void*> contexts_;
  void* inner_context_ = nullptr;
  fsr::Call latest_call_{};
};

}  // namespace relume::test
