#pragma once

#include "files/video/clip.hpp"

// Frames go to the encoder as uncompressed Matroska: it alone of ffmpeg's simple inputs gives each frame a
// time, and also holds the usual rate and the mastering display.
namespace relume::files {

std::string matroska_header(const VideoFormat& format, const Mastering& mastering);

// The planes follow it.
std::string matroska_frame_header(const VideoFrame& frame);

}  // namespace relume::files
