// Whatever state its host is in, the library neither hangs nor crashes it.
#include <gtest/gtest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>

#include "pass/rig.hpp"

namespace relume::test {
namespace {

const Colours picture({40, 24}, texture);

Colours enhanced() {
  Session session(api::Device("cpu"), api::Model::synthesize("tiny", 1));
  session.frame.encoding = RELUME_ENCODING_LINEAR;
  return session.run(picture);
}

// Its exit status; a child that hangs is ended by the alarm.
int in_a_child(const std::function<bool()>& succeeds) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(succeeds() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST(Host, TrapsAndRoundingDoNotReachThePass) {
  const Colours expected = enhanced();
  const auto with_traps = [&] {
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    std::fesetround(FE_UPWARD);
    return enhanced() == expected && std::fegetround() == FE_UPWARD && fegetexcept() != 0;
  };
  EXPECT_EQ(in_a_child(with_traps), 0);
}

TEST(Host, AfterAForkOldHandlesFailAndNewOnesWork) {
  omp_set_num_threads(2);
  const Colours expected = enhanced();
  Rig rig;
  rig.run(picture);
  const auto in_the_child = [&] {
    Colours result(picture.size);
    rig.frame.colour = picture;
    rig.frame.result = result;
    const relume_status status = relume_pass_run(rig.pass.get(), &rig.frame, nullptr);
    rig.pass.reset();
    return status == RELUME_ERROR_UNSUPPORTED && enhanced() == expected;
  };
  EXPECT_EQ(in_a_child(in_the_child), 0);
  rig.run(picture);
}

TEST(Host, AnImpossibleBufferIsOutOfMemory) {
  relume_buffer* buffer = nullptr;
  expect_refused(relume_buffer_create(api::Device("cpu").get(), SIZE_MAX, &buffer), RELUME_ERROR_MEMORY,
                 "bytes");
}

TEST(Host, AnOutputMayLieOnItsInputOrBesideItButNotAcrossIt) {
  Rig rig;
  constexpr std::uint32_t row = 8 * 4;
  const api::Buffer buffer(rig.device, std::size_t{20} * row);
  const auto run_with = [&](std::uint64_t offset, std::uint32_t pitch) {
    relume_frame frame = relume_frame_init();
    frame.colour = frame.result = relume_buffer_image(RELUME_FORMAT_RGBA8, 8, 8, buffer.get(), 0);
    frame.colour.row_pitch = frame.result.row_pitch = pitch;
    frame.result.offset = offset;
    return relume_pass_run(rig.pass.get(), &frame, nullptr);
  };
  EXPECT_EQ(run_with(0, row), RELUME_OK);
  EXPECT_EQ(run_with(row, 2 * row), RELUME_OK);
  expect_refused(run_with(row, row), RELUME_ERROR_ARGUMENT, "result: it overlaps colour");
}

}  // namespace
}  // namespace relume::test
