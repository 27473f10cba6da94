#include "files/video/pump.hpp"

#include <cstring>
#include <future>

#include "files/interrupt.hpp"

namespace relume::files {
namespace {

// Each field is a picture of its own moment, with its own history.
Picture enhance_fields(Enhancer& enhancer, const Picture& picture, std::int64_t number, bool follows) {
  const auto [width, height] = picture.size();
  Picture result;
  for (const int field : {0, 1}) {
    Picture rows = picture.blank({width, (height + 1 - field) / 2}, picture.samples());
    for (int y = field; y < height; y += 2) std::memcpy(rows.row(y / 2), picture.row(y), picture.pitch());
    rows = enhancer
               .enhance({.picture = std::move(rows),
                         .number = number,
                         .track = static_cast<std::size_t>(field),
                         .follows = follows,
                         .of_video = true})
               .get();
    if (field == 0) result = rows.blank({rows.size().width, height}, rows.samples());
    for (int y = field; y < height; y += 2) std::memcpy(result.row(y), rows.row(y / 2), rows.pitch());
  }
  return result;
}

}  // namespace

void Pump::run(Enhancer& enhancer, Progress progress) const {
  auto next = std::async(std::launch::async, read);
  std::future<void> written;
  const auto pass_to_writer = [&](Item item, std::future<Picture> result) {
    if (result.valid()) item.picture = result.get();
    if (!item.is_wanted) return;
    if (written.valid()) written.get();
    written = std::async(std::launch::async, write, std::move(item));
    progress.advance();
  };
  std::future<void> passed_on;
  for (bool follows = false; auto item = next.get(); follows = true) {
    stop_if_interrupted();
    next = std::async(std::launch::async, read);
    const std::int64_t number = item->frame.number - 1;
    std::future<Picture> result;
    if (by_fields) {
      item->picture = enhance_fields(enhancer, item->picture, number, follows);
    } else {
      result = enhancer.enhance(
          {.picture = std::move(item->picture), .number = number, .follows = follows, .of_video = true});
    }
    if (passed_on.valid()) passed_on.get();
    passed_on = std::async(std::launch::async, pass_to_writer, std::move(*item), std::move(result));
  }
  if (passed_on.valid()) passed_on.get();
  if (written.valid()) written.get();
  stop_if_interrupted();
}

}  // namespace relume::files
