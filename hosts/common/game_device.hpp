// The passes for one of the game's devices, kept in step with the settings.
#pragma once

#include <future>
#include <map>

#include "common/view.hpp"

namespace relume::hosts {

api::Model load_model(const Settings& settings);

// One thread at a time. It costs nothing until its first frame.
class GameDevice {
 public:
  GameDevice(GameSession& session, GameGpu gpu) : session_(session), gpu_(std::move(gpu)) {}

  // The view for a frame of this window or context. Null if the frame must go through untouched, because the
  // pass is off, loading, suspended or broken; the session's status then says which. The model loads in the
  // background, except with Mode=offline.
  std::shared_ptr<View> begin_frame(const void* key);

  // The window or context is gone, and its pass may go to another.
  void forget(const void* key);

 private:
  struct Loaded {
    std::shared_ptr<const PassDevice> device;
    api::Model model;
    std::multimap<const void*, std::shared_ptr<View>> views;  // the unused ones under null
    std::string failure;
  };

  bool follow(const std::shared_ptr<const Settings>& settings);
  [[nodiscard]] Loaded load(Loaded loaded, const Settings& settings) const;
  std::shared_ptr<View> view_of(const void* key);
  void start_dump(View& view);

  GameSession& session_;
  const GameGpu gpu_;
  std::shared_ptr<const Settings> loaded_for_;
  Loaded loaded_;
  int dump_frames_ = 0;
  std::future<Loaded> loading_;
};

}  // namespace relume::hosts
