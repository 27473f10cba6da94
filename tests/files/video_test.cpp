#include <csignal>
#include <sstream>
#include <thread>

#include "clips.hpp"

namespace relume::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Video, KeepsFramesLengthAndSoundUnderAnyName) {
  const std::string name = "-a b;$(x) 图:%d.mp4", result = "-a b;$(x) 图:%d.enhanced.mp4";
  film(name, 6, {"-metadata", "title=Holiday"});
  const Outcome outcome = enhance({"--", name});
  EXPECT_EQ(outcome.out, result + "\n");
  EXPECT_EQ(outcome.errors, "");
  const std::string facts =
      "stream=width,height,pix_fmt,r_frame_rate,nb_frames,duration,start_time:format_tags=title";
  EXPECT_THAT(probe(result, facts), HasSubstr("nb_frames=6"));
  EXPECT_EQ(probe(result, facts), probe(name, facts));
  const auto sound = [&](const std::string& file) {
    return ffmpeg({"-i", "file:" + file, "-vn", "-f", "md5", "-"});
  };
  EXPECT_EQ(sound(result), sound(name));
  EXPECT_THAT(listing(), ElementsAre(result, name));
  EXPECT_LT(likeness("file:" + name, "file:" + result), 38);
}

TEST_F(Video, KeepsTenBitsColourTagsAndPixelShape) {
  const std::string facts =
      "stream=pix_fmt,color_space,color_primaries,color_transfer,color_range,sample_aspect_ratio,r_frame_"
      "rate";
  for (const Words& tags : std::vector<Words>{
           {"-pix_fmt", "yuv444p10le", "-colorspace", "bt2020nc", "-color_primaries", "bt2020", "-color_trc",
            "smpte2084", "-color_range", "tv"},
           {"-pix_fmt", "yuv444p", "-colorspace", "bt709", "-color_range", "pc", "-aspect", "16:9"}}) {
    // Mild colours, so that all lie inside RGB whatever the matrix.
    film("a.mkv", 2, tags + Words{"-vf", "hue=s=0.4,lutyuv=y=val/2+maxval/4", "-c:v", "ffv1"});
    enhance({"a.mkv", "--intensity", "0", "--codec", "ffv1"});
    EXPECT_THAT(probe("a.enhanced.mkv", facts), HasSubstr(tags[1]));
    EXPECT_EQ(probe("a.enhanced.mkv", facts), probe("a.mkv", facts));
    EXPECT_GT(likeness("a.mkv", "a.enhanced.mkv"), tags[1] == "yuv444p" ? 46 : 56);
  }
}

TEST_F(Video, APhoneClipComesOutUpright) {
  film("flat.mp4", 2);
  // A quarter turn in the track's matrix; the option that sets it differs between versions of ffmpeg.
  std::string file = content_of(folder / "flat.mp4");
  save(folder / "a.mp4", file.replace(file.find("tkhd") + 44, 20,
                                      std::string("\0\0\0\0\0\1\0\0\0\0\0\0\xFF\xFF\0\0\0\0\0\0", 20)));
  enhance({"a.mp4", "--intensity", "0"});
  EXPECT_EQ(probe("a.enhanced.mp4", "stream=width,height"), "stream|width=48|height=64\n");
  EXPECT_GT(likeness("a.mp4", "a.enhanced.mp4"), 26);
}

TEST_F(Video, AVariableRateAndALateStartStayInStepWithTheSound) {
  film("a.mkv", 20,
       {"-vf", "select='between(n,4,8)+eq(n,12)+eq(n,19)'", "-fps_mode", "passthrough", "-c:v", "ffv1",
        "-c:a", "flac"});
  enhance({"a.mkv"});
  EXPECT_THAT(probe("a.mkv", "frame=pts"), HasSubstr("pts=400"));
  const auto times = [&](const std::string& name) {
    return ffmpeg({"-i", name, "-an", "-fps_mode", "passthrough", "-f", "mkvtimestamp_v2", "-"});
  };
  EXPECT_EQ(times("a.enhanced.mkv"), times("a.mkv"));
}

TEST_F(Video, AStartBetweenTwoTicksGivesNoJudder) {
  film("a.mkv", 12,
       {"-vf", "settb=1/60000,setpts=PTS+1001", "-fps_mode", "passthrough", "-enc_time_base:v", "1/60000",
        "-c:v", "ffv1", "-c:a", "flac"});
  enhance({"a.mkv", "--codec", "ffv1"});
  std::istringstream lines(probe("a.enhanced.mkv", "packet=pts"));
  std::vector<int> times;
  for (std::string line; std::getline(lines, line);)
    times.push_back(std::stoi(line.substr(line.find('=') + 1)));
  ASSERT_EQ(times.size(), 12);
  for (std::size_t at = 1; at < times.size(); ++at) EXPECT_NEAR(times[at] - times[at - 1], 33, 1);
}

TEST_F(Video, ChangesContainerAndWidth) {
  film("a.avi", 2, {"-c:v", "png"});
  enhance({"a.avi", "-o", "b.mp4", "--side-by-side"});
  EXPECT_EQ(probe("b.mp4", "stream=width,nb_frames"), "stream|width=128|nb_frames=2\n");
  EXPECT_THAT(probe("b.mp4", "stream=codec_name", "a"), HasSubstr("mp3"));
}

TEST_F(Video, FaultsAreOneLineAndLeaveNoFile) {
  film("a.mp4", 12, {"-movflags", "faststart", "-c:v", "mjpeg", "-an"});
  const std::string file = content_of(folder / "a.mp4");
  save(folder / "cut.mp4", file.substr(0, file.size() / 2));
  save(folder / "notes.txt", std::string(3000, 'a'));
  expect_refusal(try_enhance({"cut.mp4"}), 1, "cut.mp4: the video is cut off");
  expect_refusal(try_enhance({"notes.txt"}), 1, "notes.txt: not a picture");
  expect_refusal(try_enhance({"a.mp4", "--codec", "nonesuch"}), 1, "Unknown encoder");
  expect_refusal(try_enhance({"a.mp4", "-o", "a.mp4"}), 1, "will not write over an input");
  expect_refusal(run(Words{"PATH=."} + enhance_command({"a.mp4"})), 1, "ffprobe is not installed");
  expect_refusal(run(Words{"prlimit", "--fsize=1024"} + enhance_command({"a.mp4"})), 1,
                 "cannot write a.enhanced.mp4");
  EXPECT_THAT(listing(), ElementsAre("a.mp4", "cut.mp4", "notes.txt"));
}

TEST_F(Video, ASignalLeavesNoFile) {
  film("a.mp4", 3000, {"-an", "-c:v", "mjpeg"});
  files::Process job(in_folder(enhance_command({"a.mp4"})));
  const auto is_writing = [&] { return listing().begin()->ends_with(".part.mp4"); };
  for (int tries = 0; tries < 6000 && !is_writing(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  ASSERT_TRUE(is_writing());
  kill(job.id(), SIGTERM);
  EXPECT_EQ(job.wait(), 128 + SIGTERM);
  EXPECT_THAT(listing(), ElementsAre("a.mp4"));
}

TEST_F(Video, TenTimesTheLengthTakesTheSameMemory) {
  SKIP_UNLESS_FULL_RUN();
  const auto memory_for = [&](int frames) {
    film("a.mkv", frames, {"-c:v", "ffv1", "-pix_fmt", "yuv420p10le"}, "320x320");
    const double peak =
        peak_memory(enhance_command({"a.mkv", "--codec", "ffv1", "-o", fmt::format("{}.mkv", frames)}));
    EXPECT_TRUE(listing().contains(fmt::format("{}.mkv", frames)));
    return peak;
  };
  const double for_short = memory_for(30);
  EXPECT_LT(memory_for(300), for_short + 16);  // the extra frames hold 210 MiB
}

TEST_F(Video, IsTrimmedByTimeOrByFrameWithItsSound) {
  for (const std::string name : {"a.mkv", "a.ts"}) {
    make(name, "testsrc2=s=64x48:r=10:d=4[out0];sine=d=4[out1]",
         {"-c:v", "libx264", "-g", "15", "-c:a", "aac"});
    const Words all = digests(name);
    for (const Words& range : {Words{"--from", "1.7", "--to", "0:02.9"}, Words{"--frames", "18-29"}}) {
      untouched(Words{name, "--codec", "ffv1", "-o", "b.mkv"} + range);
      EXPECT_EQ(digests("b.mkv"), Words(all.begin() + 17, all.begin() + 29)) << name;
      // By its packet, since a newer decoder drops the first one of AAC.
      const std::string first_sound = probe("b.mkv", "packet=pts_time", "a");
      EXPECT_NEAR(std::stod(first_sound.substr(first_sound.find('=') + 1)), times("b.mkv").front(), 0.03);
      EXPECT_NEAR(times("b.mkv", "a").back(), times("b.mkv").front() + 1.2, 0.05);
    }
  }
  expect_refusal(try_enhance({"a.mkv", "--from", "9"}), 1, "no frame is in the range; it has frames 1 to 40");
  expect_refusal(try_enhance({"a.mkv", "--to", "soon"}), 2, "--to");
}

TEST_F(Video, EncoderOptionsAreWordsAndIdleOnesAreNamed) {
  film("a.mov", 2);
  const std::string profile = "stream=profile,pix_fmt";
  enhance({"a.mov", "--encoder-option", "profile=baseline", "--encoder-option", "pix_fmt=yuv420p"});
  EXPECT_THAT(probe("a.enhanced.mov", profile), HasSubstr("Baseline|pix_fmt=yuv420p"));
  EXPECT_EQ(enhance({"a.mov", "--codec", "prores_ks", "--crf", "20", "--encoder-option", "tune=film"}).errors,
            "relume: a.enhanced.mov: the encoder prores_ks ignores --crf, tune\n");
  expect_refusal(try_enhance({"a.mov", "--encoder-option", "an=other.mp4"}), 2, "'an'");
  expect_refusal(try_enhance({"a.mov", "--encoder-option", "preset=slow -y other.mp4"}), 1, "ffmpeg:");
  EXPECT_THAT(listing(), ElementsAre("a.enhanced.mov", "a.mov"));
}

// In place of a GPU's encoder, a script notes what ffmpeg is asked for, and fails as a missing GPU would.
TEST_F(Video, HardwareEncodersGetFormatsOfTheirOwn) {
  film("a.mkv", 2, {"-pix_fmt", "yuv420p10le", "-c:v", "ffv1"});
  std::string real = run({"sh", "-c", "command -v ffmpeg"}).out;
  real.pop_back();
  save(folder / "ffmpeg",
       fmt::format("#!/bin/sh\ncase $* in *-c:0*) echo \"$*\" >>asked; exit 1;; esac\nexec {} \"$@\"\n",
                   real));
  std::filesystem::permissions(folder / "ffmpeg", std::filesystem::perms::owner_all);
  for (const auto& [encoder, wanted] : {std::pair("hevc_nvenc", "format=p010le.*-cq:0 16"),
                                        {"hevc_vaapi", "vaapi=gpu.*format=p010le.*hwupload"}}) {
    save(folder / "asked", "");
    run(Words{fmt::format("PATH=.:{}", std::getenv("PATH"))} +
        enhance_command({"a.mkv", "--codec", encoder}));
    const std::string asked = content_of(folder / "asked");
    EXPECT_THAT(asked.substr(0, asked.find('\n')), testing::ContainsRegex(wanted));
  }
}

TEST_F(Video, PicturesBecomeAVideoAndBack) {
  for (const int number : {1, 2, 3})
    put(fmt::format("p{}.png", number), scene({32, 24}, files::Samples::u8, true, number));
  expect_refusal(try_enhance({"p%d.png", "-o", "a.mp4"}), 1, "would lose the transparency");
  untouched({"p%d.png", "-o", "a.mkv", "--fps", "29.97"});
  EXPECT_THAT(probe("a.mkv", "stream=r_frame_rate"), HasSubstr("30000/1001"));
  untouched({"a.mkv", "-o", "back/p_##.png"});
  EXPECT_THAT(listing("back"), ElementsAre("p_01.png", "p_02.png", "p_03.png"));
  EXPECT_TRUE(same("back/p_03.png", "p3.png"));
  expect_refusal(try_enhance({"a.mkv", "-o", "one.png"}), 1, "would lose frames");

  put("l1.exr", scene({32, 24}, files::Samples::f32));
  untouched({"l1.exr", "-o", "l.mp4", "--crf", "1"});
  EXPECT_THAT(probe("l.mp4", "stream=pix_fmt,color_space"), HasSubstr("yuv420p|color_space=bt709"));
  untouched({"l.mp4", "-o", "l_##.png"});
  untouched({"l1.exr", "-o", "direct.png"});
  EXPECT_GT(psnr("l_01.png", "direct.png"), 30);

  save(folder / "p2.png", "spoilt");
  expect_refusal(try_enhance({"p%d.png", "-o", "b.mkv"}), 1, "p2.png");
  EXPECT_FALSE(listing().contains("b.mkv"));
}

TEST_F(Video, AFolderOfClipsIsDoneOrNamedAndCanBeResumed) {
  film("a.mp4", 2);
  film("b.MKV", 2);
  put("c.webp", scene({8, 8}));
  save(folder / "notes.txt", "");
  EXPECT_EQ(enhance({".", "-o", "out"}).errors, "relume: .: passing over notes.txt\n");
  EXPECT_THAT(listing("out"), ElementsAre("a.mp4", "b.MKV", "c.webp"));
  EXPECT_EQ(enhance({".", "-o", "out", "--resume"}).out, "");
  EXPECT_EQ(enhance({".", "-o", "out", "--resume", "--crf", "30"}).out, "out/a.mp4\nout/b.MKV\n");
}

TEST_F(Video, Y4mGoesThroughThePipes) {
  for (const char* format : {"yuv420p", "yuv422p10le", "gray"}) {
    make("a.y4m", "testsrc2=s=32x24:d=0.1,scale=34:25", {"-pix_fmt", format, "-strict", "-1"});
    const Words piped = Words{"sh", "-c", R"("$@" <a.y4m >b.y4m)", "sh"};
    EXPECT_EQ(run(piped + enhance_command({"-", "--intensity", "0"})).errors, "");
    EXPECT_EQ(digests("b.y4m"), digests("a.y4m")) << format;
    run(piped + enhance_command({"-"}));
    const Words enhanced = digests("b.y4m");
    EXPECT_NE(enhanced, digests("a.y4m"));
    run(piped + enhance_command({"a.y4m", "-o", "-"}));
    EXPECT_EQ(digests("b.y4m"), enhanced);
    run(piped + enhance_command({"-", "-o", "c.mkv", "--codec", "ffv1"}));
    EXPECT_EQ(digests("c.mkv"), enhanced);
  }
}

TEST_F(Video, TheManualsPipeKeepsColourAndSound) {
  const std::string page = content_of("docs/video.md");
  const std::size_t start = page.find("ffmpeg -i in.mkv");
  const std::string pipe = page.substr(start, page.find("```", start) - start);
  for (const Words& tags :
       {Words{}, Words{"-vf", "scale=out_color_matrix=bt709:flags=full_chroma_int+accurate_rnd",
                       "-colorspace", "bt709"}}) {
    make("in.mkv", "color=0x20c040:s=96x64:d=0.2[out0];sine=d=0.2[out1]", tags);
    std::filesystem::remove(folder / "out.mkv");
    run({"sh", "-c", fmt::format("relume() {{ '{}' \"$@\" --intensity 0; }}\n{}", program(), pipe)});
    EXPECT_THAT(colour_of("out.mkv"), near({32, 192, 64}, 3));
    EXPECT_THAT(probe("out.mkv", "stream=codec_type", "a"), HasSubstr("audio"));
  }
}

TEST_F(CommandLine, RawFramesGoFromStdinToStdout) {
  for (const auto& [format, samples] :
       {std::pair("rgba", files::Samples::u8), {"rgba64le", files::Samples::u16}}) {
    const auto raw = [&](const std::string& name) {
      const files::Picture picture = get(name);
      return std::string(reinterpret_cast<const char*>(picture.row(0)), picture.pixels().size());
    };
    put("a.png", scene({6, 5}, samples));
    put("b.png", scene({6, 5}, samples, true, 1));
    enhance({"a.png", "b.png"});
    const Words command = Words{"sh", "-c", R"("$@" <raw)", "sh"} +
                          enhance_command({"-", "--size", "6x5", "--pixel-format", format});
    save(folder / "raw", raw("a.png") + raw("b.png"));
    EXPECT_EQ(run(command + Words{"--history", "off"}).out, raw("a.enhanced.png") + raw("b.enhanced.png"));

    // By default they are a sequence with estimated motion, as numbered pictures are on request.
    put("0.png", get("a.png"));
    put("1.png", get("a.png"));
    enhance({"0.png", "1.png", "--history", "on"});
    save(folder / "raw", raw("a.png") + raw("a.png"));
    EXPECT_EQ(run(command).out, raw("0.enhanced.png") + raw("1.enhanced.png"));
    EXPECT_NE(raw("1.enhanced.png"), raw("a.enhanced.png"));

    save(folder / "raw", raw("a.png") + "abc");
    const Outcome cut = run(command);
    expect_refusal(cut, 1, "stdin: the last frame is cut off after 3 of");
    EXPECT_EQ(cut.out, raw("a.enhanced.png"));
  }
}

TEST_F(CommandLine, RawResultsComeInOrderWhetherOrNotTheSenderWaitsForEach) {
  constexpr int frames = 8;
  constexpr Size size{16, 8};
  const auto results = [&](int ahead) {
    files::Process relume(in_folder(enhance_command({"-", "--size", "16x8"})));
    std::vector<std::byte> bytes(frames * size.area() * 4);
    for (int first = 0; first < frames; first += ahead) {
      for (int time = first; time < first + ahead; ++time)
        EXPECT_TRUE(relume.write(scene(size, files::Samples::u8, false, time).pixels()));
      const auto part = std::span(bytes).subspan(first * size.area() * 4, ahead * size.area() * 4);
      EXPECT_EQ(relume.read(part), part.size());
    }
    EXPECT_EQ(relume.wait(), 0) << relume.errors();
    return bytes;
  };
  EXPECT_EQ(results(1), results(frames));
}

}  // namespace
}  // namespace relume::test
