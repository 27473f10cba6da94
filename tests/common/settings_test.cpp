#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <relume/relume.hpp>
#include <sstream>

#include "common/ini.hpp"
#include "common/settings_store.hpp"
#include "common/text.hpp"
#include "support/environment.hpp"

namespace relume::hosts {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

std::string content_of(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

std::string utf16(const std::string& text, bool big) {
  std::string bytes;
  for (const char16_t unit : to_path(text).u16string()) {
    bytes += {static_cast<char>(big ? unit >> 8 : unit), static_cast<char>(big ? unit : unit >> 8)};
  }
  return bytes;
}

// The same text as editors save it.
std::vector<std::string> encodings_of(const std::string& text) {
  const std::string windows = replaced(text, "\n", "\r\n");
  return {text,
          windows,
          replaced(text, "\n", "\r"),
          "\xEF\xBB\xBF" + windows,
          "\xFF\xFE" + utf16(windows, false),
          "\xFE\xFF" + utf16(text, true),
          utf16(text, false)};
}

class Store : public testing::Test {
 protected:
  Store() { log.banner("game.exe", "version.dll", "relume.ini"); }

  void put(const std::string& name, const std::string& text) {
    std::ofstream(folder / name, std::ios::binary) << text;
  }
  Settings read(const std::string& text, const std::string& name = "relume.ini") {
    put(name, text);
    return SettingsStore(folder.path(), log).get();
  }
  std::string complaints() {
    const std::string text = content_of(log.file());
    return text.substr(text.find('\n') + 1);
  }

  test::TemporaryFolder folder;
  Log log{folder.path()};
};

TEST_F(Store, ReadsFilesAsPeopleSaveThem) {
  Settings expected;
  expected.look.intensity = 0.5;
  expected.look.curve = RELUME_CURVE_SHOULDER_MAX;
  expected.enabled = false;
  expected.model = "/游戏 #1/😀.dll";
  for (const char* text :
       {"[relume]\nVersion=1\nIntensity=0.5\nCurve=shoulder-max\nEnabled=0\nModel=\"/游戏 #1/😀.dll\"\n",
        "; mine\n\n [ RELUME ] ; x\n\tINTENSITY = 0,5 ; half\ncurve: "
        "Shoulder_Max\nenabled=FALSE;x\nmodel='/游戏 #1/😀.dll' # y",
        "Intensity=2\nIntensity=50 %\nCurve=\"shoulder-max\"\nEnabled=no\nModel=\"/游戏 "
        "#1/😀.dll\"\n[other]\nSpeed=1\n"}) {
    for (const std::string& bytes : encodings_of(text))
      EXPECT_THAT(differences(expected, read(bytes)), IsEmpty()) << text;
  }
  EXPECT_EQ(read("Model=/caf\xE9.dll").model, "/café.dll");
  EXPECT_EQ(read("Model=Light|CLARITY").model, "light | clarity");
  EXPECT_EQ(complaints(), "");
}

TEST_F(Store, SavingChangesOnlyTheValues) {
  const std::string before =
      "; é\n[Relume]\n  tone =  0,5  ; soft\nTheirs=7\nSkin= ; later\n\n[other]\nTone=9\n";
  const std::string after =
      "; é\n[Relume]\n  tone =  1.5  ; soft\nTheirs=7\nSkin= 1 ; later\nModel=\"/a "
      ";b/模型\"\n\n[other]\nTone=9\n";
  for (std::size_t form = 0; form < encodings_of(before).size(); ++form) {
    put("relume.ini", encodings_of(before)[form]);
    SettingsStore store(folder.path(), log);
    Settings changed = store.get();
    changed.look.tone = 1.5;
    changed.look.skin = 1;
    changed.model = "/a ;b/模型";
    ASSERT_TRUE(store.save(differences(store.get(), changed)));
    EXPECT_EQ(content_of(folder / "relume.ini"), encodings_of(after)[form]);
    EXPECT_FALSE(store.reload());
  }
}

TEST_F(Store, ClampsOrIgnoresBadValuesAndSaysSo) {
  const Settings settings = read(
      "Version=2\nTone=7\nWaitLimitMs=1e99\nIntensity=nan\nMode=fast\nTones=1\nwords\nToggleKey=Any\n[relum]"
      "\nSkin=1");
  Settings expected;
  expected.look.tone = 2;
  expected.wait_limit_ms = 1000;
  EXPECT_THAT(differences(expected, settings), IsEmpty());
  for (const char* line :
       {"line 1: Version=2: from a later", "line 2: Tone=7: not from 0 to 2; using 2",
        "line 4: Intensity=nan: not a number", "line 5: Mode=fast: none of offline, inline, async",
        "line 6: Tones=1: not a setting", "line 7: words: not of the form", "line 8: ToggleKey",
        "line 10: Skin=1: not in [relume]"}) {
    EXPECT_THAT(complaints(), HasSubstr(line));
  }
}

TEST_F(Store, ReadsASwitchThatMayBeAutomatic) {
  EXPECT_EQ(read("copy_shader = Yes").copy_shader, Choice::on);
  EXPECT_EQ(read("CopyShader=0 ; slow").copy_shader, Choice::off);
  EXPECT_EQ(read("CopyShader=on\nCopyShader=AUTO").copy_shader, Choice::automatic);
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(read("CopyShader=fast").copy_shader, Choice::automatic);
  EXPECT_THAT(complaints(), HasSubstr("CopyShader=fast: none of auto, off, on"));
}

TEST_F(Store, SurvivesFilesThatAreNoSettings) {
  for (const std::string& bytes : {std::string("\xFF\xFE\x00\xD8=\x00x", 7), std::string(1 << 20, '='),
                                   std::string(5000, '\0'), std::string("[\n]\n=\n\"\nModel=\xFF\xC0\n")}) {
    EXPECT_EQ(read(bytes).look.intensity, 1);
  }
  std::filesystem::remove(folder / "relume.ini");
  std::filesystem::create_directory(folder / "relume.ini");
  SettingsStore store(folder.path(), log);
  EXPECT_FALSE(store.save({{"Enabled", "off"}}));
  EXPECT_FALSE(store.get().enabled);
  EXPECT_THAT(complaints(), HasSubstr("not saved"));
}

TEST_F(Store, LaterSourcesWinAndPathsCountFromTheirFile) {
  std::filesystem::create_directory(folder / "game");
  put("relume.ini", "Model=all.dll\nTone=0.1\nStructure=0.1\nModelResolution=0.3");
  put("game/relume.ini", "Structure=0.2\nModelResolution=0.4\nDumpFolder=out");
  setenv("RELUME_MODEL_RESOLUTION", "0.5", 1);
  SettingsStore store(folder / "game", log, folder.path(), settings_in_environment());
  unsetenv("RELUME_MODEL_RESOLUTION");
  EXPECT_EQ(store.get().model, folder / "all.dll");
  EXPECT_EQ(store.get().dump_folder, folder / "game/out");
  EXPECT_EQ(store.get().look.tone, 0.1F);
  EXPECT_EQ(store.get().look.structure, 0.2F);
  EXPECT_EQ(store.get().look.model_resolution, 0.5F);

  EXPECT_FALSE(store.reload());
  put("game/relume.ini", "Structure=0.3\nModelResolution=0.4\nDumpFolder=out");
  EXPECT_TRUE(store.reload());
  EXPECT_EQ(store.get().look.structure, 0.3F);
}

TEST_F(Store, ReadsTheOtherToolsFileAndCarriesItOver) {
  const std::string theirs =
      "[DlssNrOnAmd]\r\nEnabled=1\r\nLocalStructure=1,5\r\nLocalStructure=0\r\nSkinStructure=-"
      "1\r\nUseAutoMask=0\r\n"
      "Style=2\r\nScale=0.0625\r\nTemporal=0\r\nTonemap=1\r\nToneCurve=reinhard\r\nToneLift=0\r\nInline="
      "1\r\nAsync=1\r\n"
      "Interop=0\r\nPreUpscale=0\r\nInlineWaitMs=300\r\nHipDevice=1\r\nQuality=fast\r\nOverlayKey="
      "F10\r\nTheirs=1\r\n";
  put("dlssnr_on_amd.ini", theirs);
  SettingsStore store(folder.path(), log);
  std::string spelled;
  for (const auto& [name, value] : differences({}, store.get()))
    spelled += fmt::format("{}={} ", name, value);
  EXPECT_EQ(spelled,
            "Mode=async WaitLimitMs=300 Device=hip:1 ZeroCopy=off Style=cinematic Tone=0 Structure=1.5 "
            "AutoMask=off "
            "ToneChannels=off HeadScale=0.0625 History=off Encoding=linear Placement=after "
            "HistoryBeforeUpscaler=off OverlayKey=F10 ");

  Settings changed = store.get();
  changed.look.intensity = 0.25;
  ASSERT_TRUE(store.save(differences(store.get(), changed)));
  EXPECT_EQ(content_of(folder / "dlssnr_on_amd.ini"), theirs);
  EXPECT_EQ(store.file(), folder / "relume.ini");
  EXPECT_THAT(differences(changed, SettingsStore(folder.path(), log).get()), IsEmpty());
  EXPECT_EQ(complaints(), "");
}

TEST_F(Store, ANewFileShowsEverySettingAtItsDefault) {
  EXPECT_THAT(differences({}, read(replaced(new_settings_file({}), "\n;", "\n"))), IsEmpty());
  EXPECT_EQ(complaints(), "");
}

// Released names and values must keep their meaning.
TEST_F(Store, ReadsVersionOne) {
  const std::string text = content_of(test::data_file("settings/version1.ini"));
  const std::vector<NamedValue> changed = differences({}, read(text));
  for (const IniDocument::Entry& entry : IniDocument(text).entries("relume")) {
    if (entry.name != "Version") {
      EXPECT_THAT(changed, testing::Contains(NamedValue{entry.name, entry.value})) << entry.name;
    }
  }
  EXPECT_EQ(complaints(), "");
}

TEST_F(Store, NeedsLittleMemoryForAFileAtItsLimit) {
  put("relume.ini",
      "Tone=0.5\n[" + std::string(130000, 'x') + "]" + replaced(std::string(40000, '\n'), "\n", "a=\n"));
  const auto peak_kibibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long before = peak_kibibytes();
  SettingsStore store(folder.path(), log);
  EXPECT_TRUE(store.save({{"Skin", "1"}}));
  EXPECT_EQ(store.get().look.tone, 0.5F);
  EXPECT_LT(peak_kibibytes() - before, 500'000);  // a copy of the heading for each line would be 5 GB
}

TEST(Paths, StartAtHomeOrInTheirFolder) {
  setenv("HOME", "/home/ann", 1);
  EXPECT_EQ(full_path("~/a.dll", "/game"), "/home/ann/a.dll");
  EXPECT_EQ(full_path("~", "/game"), "/home/ann");
  EXPECT_EQ(full_path("~a.dll", "/game"), "/game/~a.dll");
  EXPECT_EQ(full_path("/a.dll", "/game"), "/a.dll");
}

TEST(Settings, AreInTheManualAsTheyAreInTheCode) {
  std::vector<std::string> expected;
  for (const Setting& setting : all_settings()) {
    std::string values;
    for (const std::string& word : setting.words) values += (values.empty() ? "" : ", ") + word;
    if (setting.highest > setting.lowest) {
      values =
          fmt::format("{}{:g} to {:g}", setting.has_auto ? "auto, " : "", setting.lowest, setting.highest);
    }
    expected.push_back(
        replaced(fmt::format("| `{}` | {} | {} |", setting.name, setting.spell({}), values), "  ", " "));
  }
  // The first three cells of each row that is about one of our settings.
  const std::string manual = content_of("docs/settings.md");
  std::istringstream lines(manual.substr(0, manual.find("## Coming from")));
  std::vector<std::string> found;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("| `")) found.push_back(line.substr(0, line.rfind('|', line.size() - 2) + 1));
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected));
}

TEST(Settings, ThePassAcceptsEveryExtreme) {
  api::Pass pass(api::Device("cpu"), api::Model::synthesize("tiny", 1));
  for (const char* extreme : {"-1e30", "1e30"}) {
    Settings settings;
    for (const Setting& setting : all_settings()) assign(settings, setting.name, extreme);
    EXPECT_NO_THROW(pass.configure(settings.look)) << extreme;
  }
}

TEST(Log, NamesNoUser) {
  EXPECT_EQ(without_user_name("from C:\\Users\\Ann Lee\\Games; log /var/home/ann/a.log"),
            "from C:\\Users\\<user>\\Games; log /var/home/<user>/a.log");
  EXPECT_EQ(without_user_name("from /home/ann; log Z:\\home\\ann: gone"),
            "from /home/<user>; log Z:\\home\\<user>: gone");
  setenv("USER", "deck", 1);
  EXPECT_EQ(without_user_name("/run/media/deck/card/decks"), "/run/media/<user>/card/decks");
}

TEST_F(Store, TheLogStillSpeaksAfterManyDistinctLines) {
  for (int count = 0; count < 3000; ++count) log.once("line {}", count);
  log.once("DEVICE REMOVED");
  log.once("DEVICE REMOVED");
  EXPECT_THAT(complaints(), testing::EndsWith("line 2999\nDEVICE REMOVED\n"));
}

TEST(Log, KeepsLinesWholeBetweenProcesses) {
  const test::TemporaryFolder folder;
  constexpr int lines = 300;
  const pid_t child = fork();
  {
    Log log(folder.path());
    log.once("early\nline");
    log.once("early\nline");
    log.banner("/a/game.exe", "/b/version.dll", "/b/relume.ini");
    for (int count = 0; count < lines; ++count) log.line("{}", std::string(5000, child == 0 ? 'c' : 'p'));
  }
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);

  std::map<std::string, int> counts;
  std::ifstream stream(folder / "relume.log");
  std::string line;
  std::getline(stream, line);
  EXPECT_THAT(line, HasSubstr("loaded into game.exe as version.dll from /b; log "));
  while (std::getline(stream, line)) ++counts[line];
  EXPECT_EQ(counts.size(), 4);
  EXPECT_EQ(counts["early\\x0aline"], 2);
  EXPECT_EQ(counts[std::string(5000, 'c')], lines);
  EXPECT_EQ(counts[std::string(5000, 'p')], lines);
}

}  // namespace
}  // namespace relume::hosts
