#pragma once

#include <relume/relume.h>

#include <array>
#include <filesystem>
#include <memory>

#include "frame/source.hpp"
#include "pass/context.hpp"
#include "pass/settings.hpp"

// A caller's frame, checked and in the pass's own terms.
namespace relume::pass {

enum Role { colour, motion, depth, mask, exposure, result, residual, used_exposure };
inline constexpr std::array input_roles{colour, motion, depth, mask, exposure};
inline constexpr std::array output_roles{result, residual, used_exposure};

template <class Value>
using ByRole = std::array<Value, input_roles.size() + output_roles.size()>;

// How a frame follows the one before it, as far as the frames themselves cannot tell.
enum class Continuity {
  unbroken,
  gap,    // frames were left out: the history is of no use, but the scene is the same
  reset,  // nothing carries over
};

// All that the stages need.
struct Frame {
  std::uint64_t job = 0;
  relume_frame given{};  // its numbers and flags; the images and handles in it are not to be used
  relume_settings settings{};
  ByRole<frame::Image> images;
  Continuity continuity = Continuity::unbroken;

  [[nodiscard]] bool has(std::uint32_t flag) const { return (given.flags & flag) != 0; }
  [[nodiscard]] bool has(Role role) const { return images[role].format != frame::Format::none; }
  [[nodiscard]] Size size() const { return images[colour].size; }
  [[nodiscard]] Size model_size() const;
  [[nodiscard]] frame::Source source() const;

  // Whether a size, a control or a convention differs in a way that resets the history.
  [[nodiscard]] bool breaks_with(const Frame& earlier) const;
};

// From the first pixel to the last.
std::size_t span_bytes(const frame::Image& image);
frame::Image packed_image(frame::Format format, Size size, void* pixels = nullptr);

// Where an image's pixels come from or go to.
struct Attachment {
  Memory on_device;
  std::byte* host = nullptr;  // the caller's pixels, if they are not on the device
  std::size_t host_pitch = 0;
  std::byte* staging = nullptr;
};

struct Sync {
  std::shared_ptr<Semaphore> semaphore;
  Memory flag;
  std::uint64_t value = 0;
};

class DumpFolder;

struct Job {
  Frame frame;  // images in host memory have no address until Transfers gives them one
  ByRole<Attachment> attachments;
  Sync wait;
  Sync signal;
  std::shared_ptr<DumpFolder> dump_folder;

  [[nodiscard]] int host_images() const;
};

// These fail with a message that names the field.
Job make_job(const Context& context, const relume_frame& given, const relume_settings& settings);
void check_conventions(const relume_frame& given);
void check_size(const char* name, std::uint64_t width, std::uint64_t height);

}  // namespace relume::pass
