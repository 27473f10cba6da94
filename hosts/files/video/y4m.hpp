#pragma once

#include "files/video/planes.hpp"

// YUV4MPEG2 on stdin and stdout, as ffmpeg, vspipe and most encoders speak it.
namespace relume::files {

VideoFormat read_y4m_header();
std::optional<VideoFrame> read_y4m_frame(const VideoFormat& format, std::int64_t number);

// The nearest format that Y4M has.
VideoFormat as_y4m(VideoFormat format);
void write_y4m_header(const VideoFormat& format);
void write_y4m_frame(const VideoFrame& frame);

// Whole frames, with no header. False at the end of stdin.
bool read_raw_frame(std::span<std::byte> frame);
void write_raw_frame(std::span<const std::byte> frame);

}  // namespace relume::files
