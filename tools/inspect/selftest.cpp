#include "inspect/selftest.hpp"

#include <fmt/core.h>
#ifndef _WIN32
#include <sys/utsname.h>
#endif

#include <algorithm>

#include "base/sha256.hpp"
#include "inspect/report.hpp"
#include "judge/probes.hpp"
#include "judge/trial.hpp"

namespace relume {
namespace {

constexpr Size image{320, 320};
// Of the head as binary32, from tests/data/vectors. It shows that this build of the reference is right.
constexpr std::string_view exact_head = "6f0d8c3cb93351f97584c5c73a2fa4f0c4f2558bc0d8c1df934dcaaf3c783115";

std::string system_name() {
#ifdef _WIN32
  return "Windows x86_64";
#else
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
#endif
}

class Report {
 public:
  explicit Report(const std::function<void(const std::string&)>& print) : print_(print) {}

  void add(const Verdict& verdict) {
    count(verdict.passed);
    print_(to_text(verdict));
  }

  void add(std::string_view name, bool passed, std::string_view remark) {
    count(passed);
    print_(fmt::format("{:<10}  {:<6}  {}", name, passed ? "ok" : "FAILED", remark));
  }

  // A probe has dozens of verdicts: this shows those that failed, or else the worst.
  void add(const std::vector<ProbeVerdict>& verdicts) {
    const int failed_before = failed_;
    for (const ProbeVerdict& found : verdicts) {
      if (!found.verdict.passed) add(found.verdict);
    }
    const auto distance = [](const ProbeVerdict& found) { return found.verdict.score.relative; };
    if (failed_ == failed_before) add(std::ranges::max(verdicts, {}, distance).verdict);
  }

  [[nodiscard]] bool finish() const {
    print_(failed_ == 0 ? fmt::format("\nPASSED: all {} checks", checks_)
                        : fmt::format("\nFAILED: {} of {} checks", failed_, checks_));
    return failed_ == 0;
  }

 private:
  void count(bool passed) {
    ++checks_;
    failed_ += passed ? 0 : 1;
  }

  const std::function<void(const std::string&)>& print_;
  int checks_ = 0;
  int failed_ = 0;
};

}  // namespace

bool selftest(Device& device, Device& reference, const std::function<void(const std::string&)>& print) {
  print("relume " RELUME_VERSION_TEXT " selftest");
  print(fmt::format("device  {}: {}", device.info().id, describe(device.info())));
  print(fmt::format("system  {}, {}, compiler {}", system_name(), reference.info().name, __VERSION__));
  print(fmt::format("case    full network, {}x{}, synthetic weights and features of seed 1", image.width,
                    image.height));
  print(
      fmt::format("marks   a segment: rel and rim <= {}, equal >= {}; end to end: rel <= {}, PSNR >= {} dB\n",
                  segment_most_relative, segment_least_equal, whole_most_relative, whole_least_psnr));

  Report report(print);
  const Trial trial = make_trial(reference, Topology::full(), image);
  Runner runner(device, trial.model, image);
  const std::vector<float> head = to_floats(runner.plan().head(), trial.exact.at("head"));
  report.add("reference", sha256(std::as_bytes(std::span(head))) == exact_head,
             "the exact head has its known digest");
  for (const Verdict& verdict : judge_segments(runner, trial)) report.add(verdict);
  const Values first_run = runner.run(trial.features());
  report.add(judge_whole(runner.plan().head(), first_run, trial.exact.at("head")));
  report.add("repeat", runner.run(trial.features()) == first_run, "a second run gives the same bytes");

  print("\nProbes, each with its failures or else its worst segment:");
  for (const Probe probe : all_probes) report.add(run_probe(probe, device, reference));
  return report.finish();
}

}  // namespace relume
