#pragma once

#include <optional>

#include "frame/delivery.hpp"
#include "frame/history.hpp"
#include "pass/frame.hpp"
#include "pass/memory.hpp"

namespace relume::pass {

// A model on a device. The steps that run it share its network, since they run one after another.
struct LoadedModel {
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Weights> weights;
  std::unique_ptr<Network> network;
  Size largest_picture;
  bool resizes = false;
};

// What a step is told about the steps around it.
struct StepInputs {
  frame::Readings* readings = nullptr;
  frame::Image estimated_motion;
  frame::Delivery delivery;
};

// One model's part of a frame: its lanes, its network and its head, with the history that they keep. Each
// kind of lanes has a class of its own.
class ModelStep {
 public:
  static std::unique_ptr<ModelStep> make(Device& device, LoadedModel& loaded);
  static std::span<const char* const> stages_of(const Form& form);  // that no other kind of model runs
  virtual ~ModelStep() = default;

  // `is_alone` says that the frame has no other step.
  [[nodiscard]] bool is_prepared(const Frame& frame, bool is_alone) const;
  void prepare(const Frame& frame, bool is_alone);

  // Takes the next frame. `previous` is null unless the history carries over from it.
  void advance(const Frame& frame, const Frame* previous, const StepInputs& inputs, bool is_alone);
  void forget() { has_history_ = false; }
  [[nodiscard]] bool recalls() const { return recalls_; }
  [[nodiscard]] bool reads_depth() const;
  [[nodiscard]] Size picture() const { return picture_; }

  // The parts of that frame, in order.
  virtual void record_lanes(Commands& commands) const = 0;
  [[nodiscard]] Network& network() const { return *loaded_.network; }
  virtual void record_head(Commands& commands) const = 0;

 protected:
  // At the network's size. Each exists only once the settings have called for it.
  enum Memory { input, history, previous_history, distance, previous_distance, scratch };
  using Needs = std::array<std::size_t, scratch + 1>;

  ModelStep(Device& device, LoadedModel& loaded) : device_(device), loaded_(loaded) {}

  // Adds to what the history needs.
  virtual void add_needs(const Frame& frame, std::size_t pixels, bool is_alone, Needs& needs) const = 0;

  template <class Value>
  [[nodiscard]] frame::Map<Value> map(Memory memory, std::size_t offset = 0) const {
    return {reinterpret_cast<Value*>(memory_[memory].as<std::byte>() + offset), picture_};
  }
  template <class Value>
  [[nodiscard]] frame::Map<Value> in_arena(const Tensor& tensor) const {
    return {reinterpret_cast<Value*>(network().arena() + tensor.offset), tensor.grid};
  }
  [[nodiscard]] frame::Guide guide(Role role) const;
  [[nodiscard]] frame::History past() const;
  [[nodiscard]] frame::Map<frame::Half4> next_history() const;
  [[nodiscard]] frame::Map<float> next_distance() const;
  [[nodiscard]] const Model& model() const { return *loaded_.model; }

  // From the caller's size to `input`, and back from a change at the network's size.
  void record_shrink(Commands& commands) const;
  void record_export(Commands& commands, frame::Map<frame::Half4> change,
                     const frame::Delivery& delivery) const;

  Frame frame_;  // the latest
  StepInputs inputs_;
  bool is_alone_ = true;

 private:
  [[nodiscard]] Size picture_for(const Frame& frame, bool largest) const;
  [[nodiscard]] bool keeps_distance(const Frame& frame) const;
  [[nodiscard]] bool fits(const Frame& frame) const;
  [[nodiscard]] Needs needs_of(const Frame& frame, bool is_alone) const;

  Device& device_;
  LoadedModel& loaded_;
  std::array<Reservation, scratch + 1> memory_;
  Size allocated_for_;

  Size picture_, previous_picture_;
  frame::Point jitter_change_{};  // the previous frame's jitter minus this one's, in this one's pixels
  bool has_history_ = false;
  bool recalls_ = false;
  bool tests_disocclusion_ = false;
};

std::unique_ptr<ModelStep> make_colour_step(Device& device, LoadedModel& loaded);
std::unique_ptr<ModelStep> make_neighbours_step(Device& device, LoadedModel& loaded);
std::unique_ptr<ModelStep> make_surroundings_step(Device& device, LoadedModel& loaded);

// Writes the frame's outputs from a kept residual. Without one, the frame is untouched.
void record_export(Commands& commands, const Frame& frame, const KeptResidual& kept = {});

}  // namespace relume::pass
