// Arrays of (height, width, channels), as the pass and the pictures take them.
#pragma once

#include <nanobind/ndarray.h>

#include <relume/relume.hpp>

#include "files/picture.hpp"

namespace relume::python {

using Array = nanobind::ndarray<nanobind::ro, nanobind::ndim<3>>;
using HostArray = nanobind::ndarray<nanobind::ndim<3>, nanobind::device::cpu>;

// Whether the pass can read the array where it lies: whole, aligned pixels in rows that run downward.
bool is_packed(const Array& array);

// Of a packed array in host memory.
relume_image host_image(const Array& array);

// Of a packed array on the device. `buffer` then wraps its memory.
relume_image device_image(const Array& array, const api::Device& device, api::Buffer& buffer);

// These take RGB or RGBA of 8 bits, 16 bits or floats in host memory, with any strides.
files::Picture picture_of(const Array& array);
void store(const files::Picture& picture, const HostArray& array);

}  // namespace relume::python
