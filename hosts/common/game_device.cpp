#include "common/game_device.hpp"

#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "common/dlssnr_on_amd_lines.hpp"
#include "common/text.hpp"

namespace relume::hosts {
namespace {

auto device_settings(const Settings& settings) {
  return std::tie(settings.device, settings.hip_runtime, settings.zero_copy, settings.shared_semaphores);
}

auto pass_settings(const Settings& settings) {
  return std::tuple_cat(device_settings(settings),
                        std::tie(settings.model, settings.network, settings.mode, settings.wait_limit_ms));
}

}  // namespace

// Network is for the DLL among the models.
api::Model load_model(const Settings& settings) {
  const std::vector<std::string> names = models_in(settings.model);
  if (names.empty()) return api::Model::load_default();
  std::vector<api::Model> models;
  for (const std::string& name : names) {
    const bool is_open_model = names.size() > 1 && !lower_case(name).ends_with(".dll");
    models.push_back(api::Model::load(name, is_open_model ? "" : settings.network));
  }
  return api::Model::chain(models);
}

std::shared_ptr<View> GameDevice::begin_frame(const void* key) {
  const std::shared_ptr<const Settings> settings = session_.settings();
  if (!settings->enabled || !follow(settings)) return nullptr;
  std::shared_ptr<View> view = view_of(key);
  view->begin_frame(settings, loaded_.model);
  if (const relume_statistics statistics = view->pass().statistics();
      statistics.state != RELUME_PASS_RUNNING) {
    const bool stopped = statistics.state == RELUME_PASS_STOPPED;
    session_.skip_frame(stopped ? statistics.reason : "jobs keep timing out, so the pass is resting");
    return nullptr;
  }
  if (const std::string verdict = view->budget_.verdict(); !verdict.empty()) {
    session_.skip_frame(verdict);
    return nullptr;
  }
  start_dump(*view);
  return view;
}

// Whether the passes are ready, and are those that the settings ask for.
bool GameDevice::follow(const std::shared_ptr<const Settings>& settings) {
  while (true) {
    if (loading_.valid()) {
      const bool ready = loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      if (!ready && settings->mode != RELUME_MODE_OFFLINE) return false;
      loaded_ = loading_.get();
    }
    // Any change is worth another try, but not each step of a slider.
    const bool retries = !loaded_.failure.empty() && settings != loaded_for_ && !session_.overlay_open();
    if (loaded_for_ && !retries && pass_settings(*loaded_for_) == pass_settings(*settings)) break;

    const bool keeps_device = loaded_for_ && device_settings(*loaded_for_) == device_settings(*settings);
    session_.show_idle("loading the model");
    // The old passes end on that thread too, because they may have to wait for a job.
    loading_ =
        std::async(std::launch::async, [this, settings, keeps_device, old = std::move(loaded_)]() mutable {
          Loaded next{.device = keeps_device ? old.device : nullptr};
          old = {};
          return load(std::move(next), *settings);
        });
    loaded_for_ = settings;
  }
  if (!loaded_.failure.empty()) session_.show_idle(loaded_.failure);
  return loaded_.failure.empty();
}

GameDevice::Loaded GameDevice::load(Loaded loaded, const Settings& settings) const {
  Log& log = session_.log();
  try {
    if (!loaded.device) loaded.device = std::make_shared<const PassDevice>(settings, gpu_, log);
    const bool built_in = settings.model.empty();
    loaded.model = load_model(settings);
    const relume_model_info model = loaded.model.info();
    log.line("model: {} ({}, {} blocks)", built_in ? "built in" : settings.model, model.topology,
             model.blocks);
    loaded.views.emplace(nullptr, std::make_shared<View>(session_, loaded.device, loaded.model, settings));
    log.line(lines::setup_done);
  } catch (const std::exception& error) {
    loaded.failure = error.what();
    if (loaded.device) log.line("{}", loaded.failure);
    loaded.failure +=
        loaded.device ? ". Correct Model, or remove it" : ". Update the GPU's driver, or set Device";
    log.line(lines::setup_failed);
    if (session_.host().on_setup_failure) session_.host().on_setup_failure(loaded.failure);
  }
  return loaded;
}

std::shared_ptr<View> GameDevice::view_of(const void* key) {
  auto& views = loaded_.views;
  if (const auto known = views.find(key); known != views.end()) return known->second;
  const auto unused = views.extract(nullptr);
  const std::shared_ptr<View> view =
      unused ? unused.mapped()
             : std::make_shared<View>(session_, loaded_.device, loaded_.model, *loaded_for_);
  view->missed_ |= RELUME_FRAME_RESET;
  return views.emplace(key, view)->second;
}

void GameDevice::forget(const void* key) {
  if (const auto known = loaded_.views.extract(key)) loaded_.views.emplace(nullptr, known.mapped());
}

void GameDevice::start_dump(View& view) {
  const Settings& settings = view.settings();
  if (std::exchange(dump_frames_, settings.dump_frames) == settings.dump_frames || dump_frames_ == 0) return;
  const std::filesystem::path folder =
      settings.dump_folder.empty() ? session_.host().log_folder / "dumps" : to_path(settings.dump_folder);
  try {
    if (view.records() && !gpu_.adopted_can_dump)
      fail(Fault::unsupported,
           "frames on the game's own device never reach the host; set Mode=async or Device=cpu");
    std::filesystem::create_directories(folder);
    view.dump(to_text(folder), dump_frames_);
  } catch (const std::exception& error) {
    session_.log().line("no dumps: {}", error.what());
  }
}

}  // namespace relume::hosts
