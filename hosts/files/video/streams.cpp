#include "files/video/streams.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"
#include "files/formats/formats.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;

// An encoder's name, "copy", or nothing for the container's usual one.
struct Way {
  std::string codec;
  std::string filter;

  [[nodiscard]] Words words(int index) const {
    Words all;
    if (!codec.empty()) all += {fmt::format("-c:{}", index), codec};
    if (!filter.empty()) all += {fmt::format("-filter:{}", index), filter};
    return all;
  }
};

std::vector<Way> ways_for(const ClipStream& stream, const Clip& clip, const fs::path& result) {
  if (stream.kind == "subtitle") return {{"copy"}, {"srt"}, {"mov_text"}, {"webvtt"}};
  if (stream.kind != "audio") return {{"copy"}};
  std::vector<Way> ways{{"copy"}, {""}, {"", "aformat=channel_layouts=7.1|6.1|5.1|5.0|quad|3.0|stereo|mono"}};
  const bool is_pcm = stream.codec.starts_with("pcm_"), to_mp4 = lower_extension(result) == ".mp4";
  if (is_pcm && !to_mp4) ways.insert(ways.begin() + 1, {{"flac"}, {"pcm_s24le"}});
  // ffmpeg can put these into an MP4, but few players get them out.
  if ((is_pcm || stream.codec == "vorbis") && to_mp4 && lower_extension(clip.path) != ".mp4")
    ways.erase(ways.begin());
  return ways;
}

// Some containers take anything, and then cannot say what it is. So the trial is read back.
bool works(const Way& way, const ClipStream& stream, const Clip& clip, const fs::path& result,
           const fs::path& sample) try {
  const std::string from = lower_extension(clip.path), to = lower_extension(result);
  const bool is_usual = stream.codec == "aac" && (to == ".mp4" || to == ".mov" || to == ".mkv");
  if (is_usual || (from == ".mkv" && to == ".mkv" && !stream.codec.empty())) return true;
  const AtomicFile trial(result);
  Words command{"ffmpeg",       "-v", "error",           "-nostdin",      "-i",
                url_of(sample), "-i", url_of(clip.path), "-map_chapters", "-1"};
  command += {"-map", "0:v:0", "-c:0", "copy", "-map", fmt::format("1:{}", stream.index)};
  if (!stream.is_cover()) command += {"-frames:1", "30"};  // at a cover's end, ffmpeg would end the video too
  if (!run_to_end(command + way.words(1) + Words{"-y", url_of(trial.temporary())}).succeeded) return false;
  const Clip found = probe_clip(trial.temporary());
  return std::ranges::any_of(found.streams, [&](const ClipStream& each) {
    return &each != &found.video_stream() && each.kind == stream.kind &&
           each.is_cover() == stream.is_cover() && (way.codec != "copy" || each.codec == stream.codec);
  });
} catch (const Failure&) {
  return false;
}

// The container writes these anew, from a tag and from the chapters.
bool is_rebuilt(const ClipStream& stream, const Clip& clip) {
  return stream.kind == "data" &&
         (stream.codec_tag == "tmcd" || (stream.codec_tag == "text" && clip.chapters > 0));
}

std::string description_of(const ClipStream& stream) {
  if (stream.is_cover()) return "the cover picture";
  if (stream.kind == "attachment") return "the attachment " + printable(tag_in(stream.tags, "filename"));
  const std::string kind = stream.kind == "audio" ? "sound" : stream.kind;
  return fmt::format("{} stream {} ({})", kind, stream.index,
                     printable(stream.codec.empty() ? stream.codec_tag : stream.codec));
}

// Tags about the old file's bytes, and not about the work.
bool is_stale(std::string_view key) {
  return std::ranges::any_of(
      std::array{"encoder", "duration", "bps", "number_of_", "_statistics", "alpha_mode", "vendor_id",
                 "major_brand", "minor_version", "compatible_brands", "variant_bitrate"},
      [&](const char* start) { return boost::istarts_with(key, start, std::locale::classic()); });
}

std::string timecode_of(const Clip& clip) {
  for (const ClipStream& stream : clip.streams) {
    if (std::string found = tag_in(stream.tags, "timecode"); !found.empty()) return found;
  }
  return tag_in(clip.tags, "timecode");
}

// How often an animation plays is in its header, and ffprobe does not tell.
Words looping(const Clip& clip, const fs::path& result) {
  const std::string to = lower_extension(result);
  if ((to != ".gif" && to != ".png" && to != ".apng") ||
      (clip.container != "gif" && clip.container != "apng"))
    return {};
  const std::string start = read_file(clip.path, 1 << 16) + std::string(16, '\0');
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(start[at]); };
  int plays = 1;  // 0 is for ever
  if (const std::size_t at = start.find("NETSCAPE2.0\3\1"); at != std::string::npos) {
    const int repeats = byte(at + 13) | byte(at + 14) << 8;
    plays = repeats == 0 ? 0 : repeats + 1;
  }
  if (clip.container == "apng" && start.find("acTL") != std::string::npos) {
    plays = byte(start.find("acTL") + 10) << 8 | byte(start.find("acTL") + 11);
  }
  if (to != ".gif") return {"-plays", std::to_string(std::min(plays, 65535))};
  return {"-loop", std::to_string(plays == 0 ? 0 : plays == 1 ? -1 : plays - 1)};
}

}  // namespace

OtherStreams::OtherStreams(const Clip& clip, const fs::path& result, const fs::path& sample, bool trimmed) {
  std::map<std::string, std::optional<Way>> ways;  // by kind of stream
  std::vector<const ClipStream*> attached;
  int index = 0;
  for (const ClipStream& stream : clip.streams) {
    if (&stream == &clip.video_stream()) {
      words += {"-map", "0:0"};
      video_index = index++;
    } else if (stream.is_cover() && lower_extension(result) == ".mkv") {
      attached.push_back(&stream);
    } else if (!is_rebuilt(stream, clip)) {
      const auto [known, is_new] = ways.try_emplace(fmt::format(
          "{} {} {} {} {}", stream.kind, stream.codec, stream.codec_tag, stream.channels, stream.is_cover()));
      for (const Way& way : ways_for(stream, clip, result)) {
        if (is_new && !known->second && works(way, stream, clip, result, sample)) known->second = way;
      }
      if (known->second)
        words += Words{"-map", fmt::format("1:{}", stream.index)} + known->second->words(index++);
      if (!known->second) left_out.push_back(description_of(stream));
    }
  }
  for (const ClipStream* cover : attached) attach(clip, *cover, result, index++);
  if (clip.path.empty()) return;
  copy_tags(clip, result, trimmed);
  words += looping(clip, result);
}

// Copied as a stream, a cover would become a second video in Matroska.
void OtherStreams::attach(const Clip& clip, const ClipStream& cover, const fs::path& result, int index) {
  AtomicFile& file = covers_.emplace_back(result);
  const Finished picture = run_to_end({"ffmpeg", "-v", "error", "-nostdin", "-i", url_of(clip.path), "-map",
                                       fmt::format("0:{}", cover.index), "-c", "copy", "-y", "-f",
                                       "image2pipe", url_of(file.temporary())});
  if (!picture.succeeded)
    fail(Fault::format, "cannot read the cover picture: {}", complaint_in(picture.messages));
  const std::string kind = cover.codec == "mjpeg" ? "jpeg" : cover.codec,
                    name = tag_in(cover.tags, "filename");
  const std::string option = fmt::format("-metadata:s:{}", index);
  words += {"-attach", url_of(file.temporary()), option, "mimetype=image/" + kind};
  words += {option, "filename=" + (name.empty() ? "cover." + kind : name)};
}

void OtherStreams::copy_tags(const Clip& clip, const fs::path& result, bool trimmed) {
  const ClipStream& video = clip.video_stream();
  const std::string option = fmt::format("-metadata:s:{}", video_index);
  words += {"-map_metadata", "1", "-map_chapters", "1"};
  for (const auto& [key, value] : video.tags) {
    if (!is_stale(key) && !boost::iequals(key, "timecode"))
      words += {option, fmt::format("{}={}", key, value)};
  }
  // A trimmed clip starts at another time.
  if (!timecode_of(clip).empty()) words += {"-metadata", "timecode=" + (trimmed ? "" : timecode_of(clip))};
  if (!video.dispositions.empty()) {
    words +=
        {fmt::format("-disposition:{}", video_index), fmt::format("{}", fmt::join(video.dispositions, "+"))};
  }
  // Phones' tags need QuickTime's other list, which has no place for a cover.
  const bool has_phone_tags =
      std::ranges::any_of(clip.tags, [](const auto& tag) { return tag.first.starts_with("com."); });
  const bool to_quicktime = lower_extension(result) == ".mov" || lower_extension(result) == ".mp4";
  if (has_phone_tags && to_quicktime && std::ranges::none_of(clip.streams, &ClipStream::is_cover)) {
    words += {"-movflags", "+use_metadata_tags"};
  }
}

Words differences(const Clip& clip, const Clip& result) {
  const VideoFormat &from = clip.format, &to = result.format;
  Words lost;
  const auto name_if = [&](bool is_lost, const std::string& name) {
    if (is_lost) lost.push_back(name);
  };
  name_if(to.layout.bits < from.layout.bits,
          fmt::format("{} of {} bits", from.layout.bits - to.layout.bits, from.layout.bits));
  name_if(from.layout.model != PixelLayout::Model::grey &&
              (to.layout.shift_x > from.layout.shift_x || to.layout.shift_y > from.layout.shift_y),
          "fine detail of colour");
  name_if(result.container == "gif" && clip.container != "gif", "all but 256 colours a frame");
  name_if(!from.tags.space().is_srgb() &&
              (to.tags.primaries != from.tags.primaries || to.tags.transfer != from.tags.transfer),
          "the colour space's tags");
  name_if(to.fields != from.fields, "the field order");
  const auto shape = [](const VideoFormat& format) {
    return format.pixel_aspect ? format.pixel_aspect.value() : 1;
  };
  name_if(std::abs(shape(to) / shape(from) - 1) > 0.005, "the pixels' shape");
  name_if((clip.mastering.most_light > 0 && result.mastering.most_light == 0) ||
              (clip.mastering.brightest_pixel > 0 && result.mastering.brightest_pixel == 0),
          "HDR mastering data");
  name_if(clip.chapters > 0 && result.chapters == 0, "the chapters");
  name_if(!timecode_of(clip).empty() && timecode_of(result).empty(), "the timecode");

  // Containers name a tag differently, so its value is sought.
  for (const Tags* tags : {&clip.tags, &clip.video_stream().tags}) {
    for (const auto& [key, value] : *tags) {
      const auto is_same = [&, &value = value](const auto& tag) { return tag.second == value; };
      const bool says_little = value.empty() || value == "und" || is_stale(key) ||
                               boost::iequals(key, "handler_name") || boost::iequals(key, "timecode") ||
                               (tags != &clip.tags && key == "creation_time");
      name_if(!says_little && std::ranges::none_of(result.tags, is_same) &&
                  std::ranges::none_of(result.video_stream().tags, is_same),
              "the tag " + printable(key));
    }
  }
  std::ranges::copy_if(clip.extras, std::back_inserter(lost), [&](const std::string& extra) {
    return std::ranges::count(result.extras, extra) == 0;
  });
  return lost;
}

}  // namespace relume::files
