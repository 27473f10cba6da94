#include <random>

#include "clips.hpp"

// Only the picture is replaced.
namespace relume::test {
namespace {

using testing::HasSubstr;

constexpr const char* colour_facts =
    "stream=width,height,pix_fmt,color_range,color_space,color_transfer,color_primaries,sample_aspect_ratio";

class GeneratedClip : public Video, public testing::WithParamInterface<int> {};

TEST_P(GeneratedClip, KeepsItsTimesSamplesTagsAndStreams) {
  std::mt19937 random(GetParam());
  const auto any_of = [&](const Words& words) { return words[random() % words.size()]; };
  const std::string format =
      any_of({"yuv420p", "yuv422p", "yuv444p", "yuv411p", "yuv420p10le", "yuv422p12le", "yuv444p16le",
              "yuva420p", "yuva444p10le", "bgra", "bgr0", "gbrp10le", "gbrap16le", "gray", "gray16le"});
  std::string graph = fmt::format(
      "testsrc2=s=64x48:r={}:alpha=128,format=rgba,trim=end_frame=9,scale={}:{},setsar={},format={}",
      any_of({"24", "25", "30000/1001", "60000/1001", "7"}), 17 + random() % 40, 17 + random() % 30,
      any_of({"1", "1", "4/3", "10/11"}), format);
  graph += any_of({"", ",select='eq(n,0)+gte(n,5)'", ",settb=1/1000,setpts='23+N*N*11+N*20'"});
  if (format.starts_with("yuv")) {
    graph +=
        fmt::format(",setparams=range={}:{}", any_of({"tv", "pc"}),
                    any_of({"colorspace=unknown", "colorspace=bt709:color_primaries=bt709:color_trc=bt709",
                            "colorspace=bt470bg:color_primaries=bt470bg:color_trc=bt470bg",
                            "colorspace=smpte170m:color_primaries=smpte432:color_trc=iec61966-2-1",
                            "colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084",
                            "colorspace=bt2020nc:color_primaries=bt2020:color_trc=arib-std-b67"}));
  }
  save(folder / "words.srt", "1\n00:00:00,000 --> 00:00:00,100\nHello\n");
  Words options{
      "-i",   "words.srt", "-f",   "lavfi",     "-i",          "sine=d=0.3",       "-map",  "0", "-c:v",
      "ffv1", "-c:a",      "flac", "-fps_mode", "passthrough", "-enc_time_base:v", "1/1000"};
  for (const char* stream : {"1", "2", "2"}) {
    if (random() % 2 == 0) options.insert(options.end(), {"-map", stream});
  }
  SCOPED_TRACE(graph);
  make("a.mkv", graph, options);

  EXPECT_EQ(untouched({"a.mkv", "--codec", "ffv1", "-o", "b.mkv"}).errors, "");
  std::vector<double> wanted = times("a.mkv");
  const double start = std::stod(probe("a.mkv", "format=start_time", "").substr(18));
  for (double& time : wanted) time -= start;
  EXPECT_THAT(times("b.mkv"), near(wanted, 0.0011));
  EXPECT_EQ(digests("b.mkv"), digests("a.mkv"));
  EXPECT_EQ(probe("b.mkv", colour_facts), probe("a.mkv", colour_facts));
  EXPECT_EQ(probe("b.mkv", "stream=codec_name", ""), probe("a.mkv", "stream=codec_name", ""));
  for (const char* kind : {"a", "s"})
    EXPECT_EQ(probe("b.mkv", "packet=size", kind), probe("a.mkv", "packet=size", kind));
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedClip, testing::Range(0, full_run() ? 80 : 12));

TEST_F(Video, FramesThatComeFasterLaterKeepTheirTimes) {
  make("a.mp4", "testsrc2=s=32x24:r=60:d=6,select='gte(t,5.5)+not(mod(n,6))'", {"-fps_mode", "vfr"});
  for (const char* name : {"b.mp4", "b.mkv", "b.webm"}) {
    EXPECT_THAT(untouched({"a.mp4", "-o", name}).errors, testing::Not(HasSubstr("times")));
    EXPECT_THAT(times(name), near(times("a.mp4"), 0.001)) << name;
  }
  EXPECT_THAT(untouched({"a.mp4", "-o", "b.y4m"}).errors, HasSubstr("the frames' own times"));
}

TEST_F(Video, CaptureFormatsAndFullRangeKeepTheirColour) {
  const auto expect_kept = [&](const Words& stored, const Words& options) {
    make("a.avi", "color=0x20e840:s=96x64:d=0.1", stored);
    untouched(Words{"a.avi", "-o"} + options);
    EXPECT_THAT(colour_of(options[0]), near(colour_of("a.avi"), 3)) << stored[1] << " to " << options.back();
  };
  for (const char* format : {"uyvy422", "yuyv422", "nv12", "bgr24"})
    expect_kept({"-pix_fmt", format, "-c:v", "rawvideo"}, {"b.mp4"});
  for (const Words& options : std::vector<Words>{
           {"b.avi"}, {"b.mp4"}, {"b.mov", "--codec", "prores_ks"}, {"b.avi", "--codec", "mpeg4"}}) {
    expect_kept({"-pix_fmt", "yuvj422p", "-c:v", "mjpeg"}, options);
  }
  const Words hd_colours{"-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-c:v", "libx264"};
  for (const Words& options : std::vector<Words>{{"b.avi"}, {"b.avi", "--codec", "mjpeg"}})
    expect_kept(hd_colours, options);
}

TEST_F(Video, RareMatricesAreRefusedByName) {
  make("a.mkv", "testsrc2=s=32x24:d=0.1,setparams=colorspace=ictcp", {"-c:v", "ffv1"});
  expect_refusal(try_enhance({"a.mkv"}), 1, "the colour matrix ictcp");
}

TEST_F(Video, AnimationsKeepColourTimingAndAlpha) {
  const std::string graph =
      "color=0x643219:s=32x32:r=10:d=0.4,format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*gt(X,4*N+3)"
      "'";
  make("a.gif", graph + ",split[a][b];[a]palettegen[p];[b][p]paletteuse",
       {"-final_delay", "200", "-loop", "3"});
  make("a.png", graph, {"-f", "apng", "-final_delay", "2", "-plays", "3"});
  for (const std::string extension : {".gif", ".png"}) {
    const std::string input = "a" + extension, result = "b" + extension;
    EXPECT_EQ(untouched({input, "-o", result}).errors, "");
    const Words over_black{"-vf", "format=gbrap,premultiply=inplace=1"};
    EXPECT_EQ(digests(result, over_black), digests(input, over_black));
    EXPECT_EQ(probe(result, "packet=pts_time,duration_time"), probe(input, "packet=pts_time,duration_time"));
  }
  EXPECT_THAT(content_of(folder / "b.gif"), HasSubstr("NETSCAPE2.0\3\1\3"));
}

TEST_F(Video, TransparencyIsKeptOrTheOutputRefused) {
  for (const auto& [name, codec, format] : {std::tuple("a.mov", "prores_ks", "yuva444p10le"),
                                            {"b.webm", "libvpx-vp9", "yuva420p"},
                                            {"c.mov", "qtrle", "argb"},
                                            {"d.mkv", "ffv1", "yuva420p"}}) {
    make(name, "color=red@0.5:s=32x32:d=0.1,format=rgba", {"-c:v", codec, "-pix_fmt", format});
    const std::string result = fmt::format("out/{}", name);
    EXPECT_EQ(untouched({name, "-o", "out/"}).errors, "");
    const Words decoder = name[0] == 'b' ? Words{"-c:v", codec} : Words{"-threads", "1"};
    EXPECT_THAT(colour_of(result, decoder), near({254, 0, 0, 127}, 2)) << name;
    expect_refusal(try_enhance({name, "-o", "x.mp4"}), 1, "would lose the transparency");
  }
  expect_refusal(try_enhance({"a.mov", "-o", "x.gif"}), 1, "would lose the transparency");
  make("opaque.mov", "color=red:s=32x32:d=0.1", {"-c:v", "prores_ks", "-pix_fmt", "yuva444p10le"});
  untouched({"opaque.mov", "-o", "x.mp4"});
}

TEST_F(Video, HdrKeepsItsRangeAndMasteringOrTheOutputIsRefused) {
  make("a.ts",
       "testsrc2=s=64x64:d=0.1,format=yuv420p10le,setparams=colorspace=bt2020nc:color_primaries=bt2020:color_"
       "trc=smpte2084",
       {"-c:v", "libx265", "-x265-params",
        "log-level=none:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):"
        "max-cll=900,300"});
  for (const char* name : {"b.ts", "b.mp4", "b.webm"}) {
    EXPECT_THAT(untouched({"a.ts", "-o", name}).errors, testing::Not(HasSubstr("HDR"))) << name;
    EXPECT_THAT(probe(name, colour_facts),
                HasSubstr("yuv420p10le|color_range=tv|color_space=bt2020nc|color_transfer=smpte2084"));
    EXPECT_THAT(probe(name, "stream_side_data:frame_side_data"),
                testing::AllOf(HasSubstr("max_content=900"), HasSubstr("red_x=")));
  }
  for (const Words& output :
       std::vector<Words>{{"x.gif"}, {"x.mpg"}, {"x.mp4", "--encoder-option", "pix_fmt=yuv420p"}}) {
    expect_refusal(try_enhance(Words{"a.ts", "-o"} + output), 1, "would lose the range of HDR");
  }
}

TEST_F(Video, TheDefaultEncoderFitsTheClip) {
  make("odd.mkv", "testsrc=s=97x65:d=0.1", {"-pix_fmt", "yuv420p", "-c:v", "libvpx-vp9"});
  untouched({"odd.mkv"});
  EXPECT_THAT(probe("odd.enhanced.mkv", colour_facts), HasSubstr("width=97|height=65"));

  const std::string surround =
      "testsrc2=s=64x48:d=0.2[out0];sine=d=0.2:r=48000,aformat=channel_layouts=5.1(side)[out1]";
  make("disc.m2ts", surround, {"-c:v", "libx264", "-c:a", "pcm_bluray"});
  make("film.mkv", surround, {"-c:a", "ac3"});
  for (const auto& [input, result] : {std::pair("disc.m2ts", "b.mkv"), {"film.mkv", "b.webm"}}) {
    untouched({input, "-o", result});
    EXPECT_THAT(probe(result, "stream=channels", "a"), HasSubstr("channels=6")) << result;
  }
  EXPECT_THAT(untouched({"film.mkv", "-o", "b.gif"}).errors, HasSubstr("leaves out sound stream 1 (ac3)"));

  make("cam.mjpeg", "testsrc2=s=64x48:d=0.2");
  untouched({"cam.mjpeg"});
  EXPECT_EQ(digests("cam.enhanced.mjpeg").size(), 5);
  if (run({"ffmpeg", "-h", "encoder=libtheora"}).out.starts_with("Encoder")) {
    untouched({"film.mkv", "-o", "b.ogv"});
    EXPECT_GT(likeness("film.mkv", "b.ogv"), 38);
  }
}

TEST_F(Video, OtherStreamsAndTagsAreKeptOrNamed) {
  save(folder / "font.ttf", "font");
  save(folder / "words.srt", "1\n00:00:00,000 --> 00:00:00,100\nHello\n");
  put("cover.jpg", scene({16, 16}));
  make("a.mkv", "testsrc2=s=64x48:d=0.2[out0];smptebars=s=32x24:d=0.2[out1]",
       {"-i", "words.srt", "-map", "0", "-map", "1", "-attach", "font.ttf", "-metadata:s:3",
        "mimetype=font/ttf", "-attach", "cover.jpg", "-metadata:s:4", "mimetype=image/jpeg", "-metadata:s:0",
        "language=fin", "-metadata:s:0", "title=a \"b\" -c;d"});
  const std::string facts =
      "stream=codec_type,width:stream_tags=filename,language,title:stream_disposition=attached_pic";
  EXPECT_EQ(untouched({"a.mkv", "-o", "b.mkv"}).errors, "");
  EXPECT_EQ(probe("b.mkv", facts, ""), probe("a.mkv", facts, ""));
  const std::string named = untouched({"a.mkv", "-o", "b.mp4"}).errors;
  EXPECT_THAT(named, HasSubstr("leaves out the attachment font.ttf"));
  EXPECT_EQ(std::ranges::count(named, '\n'), 1);
  EXPECT_THAT(probe("b.mp4", "stream=codec_name", ""),
              testing::AllOf(HasSubstr("mov_text"), HasSubstr("mjpeg")));
  untouched({"b.mp4", "-o", "c.mkv"});
  EXPECT_THAT(probe("c.mkv", "stream=codec_name", "s"), HasSubstr("subrip"));

  film("camera.mov", 2, {"-timecode", "01:02:03:04"});
  EXPECT_EQ(untouched({"camera.mov"}).errors, "");
  EXPECT_THAT(probe("camera.enhanced.mov", "stream_tags=timecode"), HasSubstr("01:02:03:04"));
}

TEST_F(Video, FieldsAreEnhancedApartAndKeepTheirOrder) {
  make("a.mkv",
       "color=s=64x48:d=0.1,format=yuv420p,geq=lum='60+100*mod(Y,2)':cb='100+50*mod(Y,2)':cr=128,setparams="
       "field_mode=bff",
       {"-c:v", "ffv1"});
  EXPECT_EQ(enhance({"a.mkv", "-o", "b.mkv"}).errors, "");
  EXPECT_THAT(probe("b.mkv", "frame=interlaced_frame,top_field_first"),
              HasSubstr("interlaced_frame=1|top_field_first=0"));

  enhance({"a.mkv", "--codec", "ffv1", "-o", "woven.mkv"});
  ffmpeg({"-i", "a.mkv", "-vf", "field=top,setparams=field_mode=prog", "-field_order", "progressive", "-c:v",
          "ffv1", "top.mkv"});
  enhance({"top.mkv", "--codec", "ffv1"});
  EXPECT_EQ(digests("woven.mkv", {"-vf", "field=top"}), digests("top.enhanced.mkv"));
}

TEST_F(Video, TheSizeIsThatOfTheFramesAsShown) {
  make("flat.mp4", "testsrc2=s=96x64:d=0.1");
  ffmpeg({"-i", "flat.mp4", "-c", "copy", "-bsf:v", "h264_metadata=display_orientation=insert:rotate=90",
          "turned.mp4"});
  untouched({"turned.mp4", "--codec", "ffv1", "-o", "b.mkv"});
  EXPECT_EQ(digests("b.mkv").at(0), digests("turned.mp4").at(0));

  make("small.ts", "testsrc2=s=32x24:d=0.2", {"-c:v", "libx264"});
  make("large.ts", "testsrc2=s=128x72:d=0.2", {"-c:v", "libx264", "-output_ts_offset", "0.2"});
  save(folder / "grows.ts", content_of(folder / "small.ts") + content_of(folder / "large.ts"));
  EXPECT_THAT(untouched({"grows.ts", "-o", "c.mkv"}).errors, HasSubstr("all become 128x72"));
  EXPECT_THAT(probe("c.mkv", colour_facts), HasSubstr("width=128|height=72"));
  EXPECT_EQ(times("c.mkv").size(), 10);
}

TEST_F(Video, ATransportStreamsPictureAndSoundStayTogether) {
  for (const char* graph : {"testsrc2=s=32x24:d=0.4,setpts=PTS+0.4/TB[out0];sine=d=1[out1]",
                            "testsrc2=s=32x24:d=1[out0];sine=d=0.5,asetpts=PTS+0.4/TB[out1]"}) {
    make("a.ts", graph, {"-c:v", "libx264", "-fps_mode", "passthrough"});
    untouched({"a.ts", "-o", "b.ts"});
    EXPECT_NEAR(times("b.ts").at(0) - times("b.ts", "a").at(0),
                times("a.ts").at(0) - times("a.ts", "a").at(0), 0.002);
  }
}

}  // namespace
}  // namespace relume::test
