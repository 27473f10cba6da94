#pragma once

#include "files/picture.hpp"

// Cutting and padding pictures and guides to other windows of their frame.
namespace relume::files {

// The smallest window that holds both. Fails past the size limit.
Window around(Window first, Window second);

Window overlap(Window first, Window second);  // may be empty

// The smallest window that holds every visible pixel, or with `skip_black` every one that is also lit.
Window subject_of(const Picture& picture, bool skip_black);

// Where the picture has no pixels, the first is transparent, and the second black if the picture has no
// alpha.
Picture on_clear_canvas(const Picture& picture, Window window);
Picture in_window(const Picture& picture, Window window);

// The part of a guide that lies over `window` of a picture's frame.
Guide in_window(Guide guide, Size frame, Window window, float outside);

}  // namespace relume::files
