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

// The picture as `run(const Picture& given, const relume_image& result)` changes it. That is given the
// `canvas`, in premultiplied colour. Pixels of alpha 0 stay as they are, and have no effect.
template <class Run>
Picture change_visible(const Picture& picture, Window canvas, const Run& run) {
  if (canvas == picture.window() && !has_transparency(picture)) {
    Picture result = picture.blank(picture.size(), picture.samples());
    run(picture, image_of(result));
    return result;
  }
  Picture work = on_clear_canvas(picture, canvas);
  cover_hidden_pixels(work);
  run(work, image_of(work));
  Picture result = picture.copy();
  take_visible_colours(work, result);
  return result;
}

}  // namespace relume::files
