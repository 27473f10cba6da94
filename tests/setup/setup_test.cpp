#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include "inspect/model.hpp"
#include "setup/executable.hpp"
#include "setup/install.hpp"
#include "support/environment.hpp"

namespace relume::setup {
namespace {

namespace fs = std::filesystem;
using test::failure_of;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A PE image with one section, which holds its tables. A name after "delayed " is a delayed import, and
// "D3D12SDKVersion" is an export.
std::string program(const std::vector<std::string>& names, std::uint32_t machine = 0x8664) {
  std::string bytes(0x800, '\0');
  const auto put = [&](std::size_t offset, std::uint32_t word) { std::memcpy(&bytes[offset], &word, 4); };
  constexpr std::size_t header = 0x80, directories = header + 24 + 112, section = header + 24 + 240;
  put(0, 0x5A4D), put(0x3C, header), put(header, 0x4550), put(header + 4, machine | 1 << 16);
  put(header + 20, 240), put(header + 24, 0x20B), put(directories - 4, 16);
  put(directories + 8, 0x1000), put(directories + 8 * 13, 0x1100);
  put(section + 12, 0x1000), put(section + 16, 0x400), put(section + 20, 0x400);
  std::size_t ordinary = 0, delayed = 0;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string name = names[index].substr(names[index].find(' ') + 1);
    const std::size_t pointer = name == "D3D12SDKVersion" ? directories
                                : name == names[index]    ? 0x400 + 20 * ordinary++ + 12
                                                          : 0x500 + 32 * delayed++ + 4;
    put(pointer, 0x1200 + 32 * index);
    bytes.replace(0x600 + 32 * index, name.size(), name);
  }
  return bytes;
}

std::string relume_proxy(const std::string& version) {
  return program({}) + "amdhip64_7.dll dlssnr_amd v{} (build relume) loaded into " + version;
}

void write(const fs::path& path, const std::string& content) {
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

std::string read(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

class Setup : public testing::Test {
 protected:
  Setup() {
    write(game / "Game.exe", program({"KERNEL32.dll", "VERSION.dll", "d3d12.dll", "dxgi.dll"}));
    write(proxy, relume_proxy("first"));
  }

  void install(const fs::path& folder, const fs::path& model = {}, const std::string& name = {}) {
    setup::install({folder, proxy, model, name}, report);
  }
  std::string refusal(const fs::path& folder) {
    const auto before = contents();
    const std::string message = failure_of([&] { install(folder); });
    EXPECT_EQ(contents(), before);
    return message;
  }
  [[nodiscard]] std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(game)) {
      files[entry] = entry.is_regular_file() ? read(entry) : "";
    }
    return files;
  }
  static void write_model(const fs::path& path) { synthesise_model("tiny", 1, path); }

  test::TemporaryFolder top;
  fs::path game = top / "我的 游戏";
  fs::path proxy = top / "relume_proxy.dll";
  std::string results;
  std::string warnings;
  Reporter report{[&](const std::string& line) { results += line + "\n"; },
                  [&](const std::string& line) { warnings += line + "\n"; }};
};

TEST_F(Setup, GivesADirect3D11GameTheBackBufferUnlessThePlayerHasSaidOtherwise) {
  write(game / "Game.exe", program({"VERSION.dll", "d3d11.dll", "dxgi.dll"}));
  const auto before = contents();
  install(game);
  EXPECT_THAT(read(game / "relume.ini"), testing::ContainsRegex("\nBackBuffer ?= ?on"));
  EXPECT_THAT(warnings, Not(HasSubstr("does not import")));
  uninstall(game, report);
  EXPECT_EQ(contents(), before);

  write(game / "relume.ini", "[relume]\r\nback_buffer = off\r\n");
  install(game);
  EXPECT_EQ(read(game / "relume.ini"), "[relume]\r\nback_buffer = off\r\n");
}

TEST_F(Setup, BesideOptiScalerItIsAPlugIn) {
  const auto before = contents();
  install(game);
  write(game / "OptiScaler.ini", "[Plugins]\r\nPath=auto\r\nLoadAsiPlugins=auto\r\n");
  install(game);
  EXPECT_EQ(read(game / "plugins/relume.asi"), read(proxy));
  EXPECT_FALSE(exists(game / "version.dll"));
  EXPECT_THAT(results, HasSubstr("LoadAsiPlugins=true and Dx12Upscaler=fsr31"));

  write(game / "OptiScaler.ini", "[Plugins]\r\nPath = .\\Mods\\\r\n");
  write(game / "Mods/other.asi", "another's");
  install(game);
  EXPECT_TRUE(exists(game / "Mods/relume.asi"));
  EXPECT_FALSE(exists(game / "plugins/relume.asi"));

  write(game / "OptiScaler.ini", "[Plugins]\r\nPath=..\\elsewhere\r\n");
  install(game);
  EXPECT_TRUE(exists(game / "plugins/relume.asi"));

  fs::remove(game / "OptiScaler.ini");
  uninstall(game, report);
  EXPECT_EQ(read(game / "Mods/other.asi"), "another's");
  fs::remove_all(game / "Mods");
  EXPECT_EQ(contents(), before);
}

TEST_F(Setup, InstallsUpdatesAndLeavesTheFolderAsItWas) {
  const auto before = contents();
  install(game);
  EXPECT_EQ(read(game / "version.dll"), read(proxy));
  EXPECT_THAT(results,
              AllOf(HasSubstr("built-in"), HasSubstr(R"(WINEDLLOVERRIDES="version=n,b" %command%)")));
  EXPECT_THAT(warnings, Not(HasSubstr("d3d12.dll")));

  write(proxy, relume_proxy("second"));
  install(game);
  EXPECT_EQ(read(game / "version.dll"), read(proxy));
  EXPECT_FALSE(exists(game / "dxgi.dll"));

  write(game / "relume.log", "from the game");
  uninstall(game, report);
  EXPECT_EQ(contents(), before);
  uninstall(game, report);
  EXPECT_THAT(results, HasSubstr("not installed"));
}

TEST_F(Setup, KeepsThePlayersSettings) {
  install(game);
  write(game / "relume.ini", "Intensity = 0,5\n");
  install(game);
  uninstall(game, report);
  EXPECT_EQ(read(game / "relume.ini"), "Intensity = 0,5\n");
  EXPECT_THAT(warnings, HasSubstr("relume.ini has changed"));
}

TEST_F(Setup, NeverTouchesAnotherProgramsFile) {
  write(game / "Version.DLL", "another tool");
  install(game);
  EXPECT_EQ(read(game / "dxgi.dll"), read(proxy));  // which the game imports, unlike winmm.dll
  EXPECT_THAT(failure_of([&] { install(game, {}, "version.dll"); }), HasSubstr("Version.DLL"));

  write(game / "dxgi.dll", "a third tool");
  install(game);
  uninstall(game, report);
  EXPECT_EQ(read(game / "Version.DLL"), "another tool");
  EXPECT_EQ(read(game / "dxgi.dll"), "a third tool");

  fs::create_symlink(top / "nowhere", game / "winmm.dll");
  EXPECT_THAT(refusal(game), HasSubstr("all taken"));
}

TEST_F(Setup, MovesToAnotherNameOnRequest) {
  install(game);
  install(game, {}, "winmm.dll");
  EXPECT_EQ(read(game / "winmm.dll"), read(proxy));
  EXPECT_FALSE(exists(game / "version.dll"));
}

TEST_F(Setup, TargetThatCannotBeReplacedLeavesTheOldInstallation) {
  install(game);
  write(proxy, program({}) + std::string(1 << 20, 'x'));
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit full_disk{1 << 16, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const std::string message = refusal(game);
  setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_THAT(message, HasSubstr("version.dll: cannot write"));
}

TEST_F(Setup, PointsFromAStubToTheRealProgram) {
  write(game / "Game.exe", program({"KERNEL32.dll"}));
  write(game / "Engine/Binaries/Win64/CrashReportClient.exe", program({"dxgi.dll"}));
  write(game / "Title/Binaries/Win64/Title-Win64-Shipping.exe", program({"winmm.dll"}));
  EXPECT_THAT(refusal(game), HasSubstr("Title/Binaries/Win64; install there"));
  EXPECT_NO_THROW(install(game, {}, "winmm.dll"));
  install(game / "Title/Binaries/Win64");
  EXPECT_TRUE(exists(game / "Title/Binaries/Win64/winmm.dll"));
}

TEST_F(Setup, RefusesAGameWithAntiCheat) {
  write(game / "Title/Binaries/Win64/Title.exe", program({"d3d12.dll"}));
  for (const char* mark : {"EasyAntiCheat/Settings.json", "Title/Binaries/Win64/BattlEye/BEClient_x64.dll"}) {
    write(game / mark, "");
    EXPECT_THAT(refusal(game), HasSubstr("anti-cheat"));
    EXPECT_THAT(failure_of([&] { install(game, {}, "winmm.dll"); }), HasSubstr("anti-cheat"));
    EXPECT_THAT(refusal(game / "Title/Binaries/Win64"), HasSubstr("anti-cheat"));
    remove_all((game / mark).parent_path());
  }
  write(top / "Another game/EasyAntiCheat/Settings.json", "");
  EXPECT_NO_THROW(install(game));
}

TEST_F(Setup, OnlyWarnsWithoutADirect3dImport) {
  write(game / "Game.exe", program({"UnityPlayer.dll"}));
  install(game);
  EXPECT_TRUE(exists(game / "version.dll"));
  EXPECT_THAT(warnings, HasSubstr("d3d12.dll"));
}

TEST_F(Setup, TellsTheGameFromItsLauncherAndItsTools) {
  write(game / "A launcher.exe", program({"dxgi.dll", "version.dll"}) + "and larger");
  write(game / "bin/Tool.exe", program({"d3d12.dll"}));
  write(game / "Player.dll", program({"d3d12.dll", "winmm.dll", "Player.dll"}));
  for (const std::vector<std::string>& names : {std::vector<std::string>{"sl.interposer.dll", "winmm.dll"},
                                                {"D3D12SDKVersion", "winmm.dll"},
                                                {"Player.dll"},
                                                {"delayed d3d12.dll", "delayed version.dll", "winmm.dll"}}) {
    write(game / "Game.exe", program(names));
    results = warnings = "";
    install(game);
    EXPECT_THAT(results, HasSubstr("winmm.dll, for Game.exe")) << names[0];
    EXPECT_THAT(warnings, Not(HasSubstr("d3d12.dll"))) << names[0];
    uninstall(game, report);
  }
}

TEST_F(Setup, RefusesToJoinDlssnrOnAmd) {
  write(game / "dxgi.dll", program({}) + "another mod, which reads dlssnr_amd logs");
  write(game / "relume_proxy.dll", read(proxy));
  for (const char* name : {"version.dll", "wininet.dll", "nr.asi"}) {
    write(game / name, program({"amdhip64_7.dll"}) + "dlssnr_amd v0.3.1 (build 1) loaded into");
    EXPECT_THAT(refusal(game), AllOf(HasSubstr(name), HasSubstr("DLSS-NR-on-AMD")));
    remove(game / name);
  }
  EXPECT_NO_THROW(install(game));
}

TEST_F(Setup, KnowsItsProxyWithoutAWholeRecord) {
  install(game);
  const std::string record = read(game / "relume-install.txt");
  for (const std::size_t length :
       {std::size_t{0}, record.find("[files]"), record.size() - 9, record.size()}) {
    const auto damage = [&] {
      write(game / "relume-install.txt", record.substr(0, length));
      if (length == record.size()) remove(game / "relume-install.txt");
    };
    damage();
    install(game);
    EXPECT_FALSE(exists(game / "dxgi.dll")) << length;
    damage();
    warnings = "";
    uninstall(game, report);
    EXPECT_FALSE(exists(game / "version.dll")) << length;
    EXPECT_EQ(exists(game / "relume.ini"), warnings.find("relume.ini") != std::string::npos) << length;
    install(game);
  }
}

TEST_F(Setup, KeepsTheOldProxyIfTheNewOneCannotTakeItsName) {
  install(game);
  // Between the look at the folder and the rename.
  write(game / "nvngx_dlssnr.dll", "draws a warning");
  report.warning = [&](const std::string&) { write(game / "dxgi.dll/in the way", ""); };
  EXPECT_THAT(failure_of([&] { install(game, {}, "dxgi.dll"); }), HasSubstr("dxgi.dll"));
  EXPECT_EQ(read(game / "version.dll"), read(proxy));
}

TEST_F(Setup, RemovesWhatAnInterruptedInstallLeft) {
  const auto before = contents();
  write(game / ".relume-0123abcd.part", "half a proxy");
  uninstall(game, report);
  EXPECT_EQ(contents(), before);
}

TEST_F(Setup, WritesNothingThroughALink) {
  write(top / "shared.ini", "Tone=0.5\n");
  fs::create_symlink(top / "shared.ini", game / "relume.ini");
  write_model(top / "model.safetensors");
  const auto before = contents();
  EXPECT_THAT(failure_of([&] { install(game, top / "model.safetensors"); }), HasSubstr("it is a link"));
  EXPECT_EQ(contents(), before);
}

TEST_F(Setup, RemovesAnInstallationOfVersionOne) {
  const auto before = contents();
  fs::copy(test::data_file("setup/version1"), game);
  write(game / "version.dll", program({}) + "released");
  write(game / "relume.log", "from the game");
  uninstall(game, report);
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(warnings, "");
}

TEST_F(Setup, RefusesWhatIsNoGame) {
  EXPECT_THAT(refusal(game / "missing"), HasSubstr("missing: cannot open"));
  write(game / "Game.exe", program({}, 0x14C));
  EXPECT_THAT(refusal(game), HasSubstr("64-bit"));
  remove(game / "Game.exe");
  EXPECT_THAT(refusal(game), HasSubstr("no .exe"));
}

TEST_F(Setup, FindsWeightsInTheFolderAndCarriesOldSettingsOver) {
  write(game / "nvngx_dlssnr.dll", "cut short");
  write_model(top / "model.safetensors");
  fs::rename(top / "model.safetensors", game / "dlssnr_on_amd_weights.bin");
  write(game / "dlssnr_on_amd.ini", "[DlssNrOnAmd]\r\nLocalStructure=0.5\r\n");
  const auto before = contents();
  setenv("RELUME_MODEL", "not the game's", 1);
  install(game);
  unsetenv("RELUME_MODEL");
  EXPECT_THAT(warnings, HasSubstr("nvngx_dlssnr.dll"));
  EXPECT_THAT(read(game / "relume.ini"),
              AllOf(HasSubstr("\nModel=dlssnr_on_amd_weights.bin"), HasSubstr("\nStructure=0.5")));
  uninstall(game, report);
  EXPECT_EQ(contents(), before);
}

TEST_F(Setup, NamesAModelElsewhereAsWineSeesIt) {
  const auto before = contents();
  EXPECT_ANY_THROW(install(game, proxy));
  EXPECT_EQ(contents(), before);
  write_model(top / "model.safetensors");
  install(game, top / "model.safetensors");
  EXPECT_THAT(read(game / "relume.ini"),
              HasSubstr("\nModel=Z:" + canonical(top / "model.safetensors").string()));
}

TEST_F(Setup, TrustsNoRecordBeyondItsOwnFiles) {
  write(game / "relume-install.txt", "RecordVersion = 2\n");
  EXPECT_THAT(refusal(game), HasSubstr("version 2"));
  write(game / "relume-install.txt",
        "RecordVersion = 1\n[files]\ngame.exe = any\n../relume_proxy.dll = any\n");
  uninstall(game, report);
  EXPECT_TRUE(exists(game / "Game.exe") && exists(proxy));
}

TEST_F(Setup, ReadsAProgramThatIsCutShortAnywhere) {
  const std::string whole = read(game / "Game.exe");
  for (std::size_t length = 0; length < 0x600; length += 7) {
    write(proxy, whole.substr(0, length));
    EXPECT_FALSE(read_executable(proxy).value_or(Executable{}).imports.contains("d3d12.dll"));
  }
  EXPECT_TRUE(read_executable(game / "Game.exe")->imports.contains("d3d12.dll"));
}

}  // namespace
}  // namespace relume::setup
