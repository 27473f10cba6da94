#pragma once

#include "files/picture.hpp"

// What lies under alpha 0 is arbitrary, yet the network would take it for the other side of an edge.
namespace relume::files {

// Spreads the visible colours over the hidden pixels. Straight alpha becomes 0 or opaque, which makes it
// premultiplied too: the pass then neither meters nor changes the hidden pixels.
void cover_hidden_pixels(Picture& picture);

// Gives the visible pixels of `picture` the colours that they have in `from`, where its window has them.
void take_visible_colours(const Picture& from, Picture& picture);

}  // namespace relume::files
