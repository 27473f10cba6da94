// Handing a picture to the pass.
#pragma once

#include <relume/relume.h>

#include "files/cropping.hpp"
#include "files/hidden_pixels.hpp"

namespace relume::files {

inline relume_image image_of(const Picture& picture) {
  constexpr relume_format formats[] = {RELUME_FORMAT_RGBA8, RELUME_FORMAT_RGBA16, RELUME_FORMAT_RGBA32F};
  return relume_host_image(formats[static_cast<int>(picture.samples())], picture.size().width,
                           picture.size().height, picture.row(0));
}

// The pass is given the `canvas`, in premultiplied colour. Pixels of alpha 0 stay as they are, and have no
// effect.
class PassPicture {
 public:
  PassPicture(Picture picture, Window canvas)
      : original_(std::move(picture)),
        is_given_as_it_is_(canvas == original_.window() && !has_transparency(original_)),
        work_(is_given_as_it_is_ ? original_.blank(original_.size(), original_.samples())
                                 : on_clear_canvas(original_, canvas)) {
    if (!is_given_as_it_is_) cover_hidden_pixels(work_);
  }

  [[nodiscard]] const Picture& original() const { return original_; }
  [[nodiscard]] const Picture& given() const { return is_given_as_it_is_ ? original_ : work_; }
  [[nodiscard]] relume_image result_image() const { return image_of(work_); }

  // Once, after the pass has written `result_image`.
  Picture take_result() {
    if (is_given_as_it_is_) return std::move(work_);
    Picture result = original_.copy();
    take_visible_colours(work_, result);
    return result;
  }

 private:
  Picture original_;
  bool is_given_as_it_is_;
  Picture work_;
};

}  // namespace relume::files
