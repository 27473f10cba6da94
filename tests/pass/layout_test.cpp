// Programs that are already compiled rely on these numbers. A struct may only grow at its end, past any
// padding.
#include <gtest/gtest.h>
#include <relume/relume.h>

namespace {

struct Number {
  const char* name;
  long long found, promised;
};

void expect(const char* of, std::initializer_list<Number> numbers) {
  for (const Number& number : numbers) EXPECT_EQ(number.found, number.promised) << of << ": " << number.name;
}

#define AT(field, offset) {#field, offsetof(Struct, field), offset}
#define IS(constant, value) {#constant, RELUME_##constant, value}
#define EXPECT_LAYOUT(type, size, ...)                            \
  {                                                               \
    using Struct = type;                                          \
    expect(#type, {{"size", sizeof(Struct), size}, __VA_ARGS__}); \
  }

TEST(Api, KeepsItsBinaryLayout) {
  EXPECT_LAYOUT(relume_device_identity, 48, AT(luid, 0), AT(uuid, 8), AT(pci_address, 24));
  EXPECT_LAYOUT(relume_device_info, 536, AT(struct_size, 0), AT(is_gpu, 4), AT(is_integrated, 8),
                AT(compute_units, 12), AT(driver_version, 16), AT(runtime_version, 20), AT(memory_bytes, 24),
                AT(allocated_bytes, 32), AT(identity, 40), AT(id, 88), AT(name, 120), AT(architecture, 248),
                AT(unusable, 280));
  EXPECT_LAYOUT(relume_backend_info, 32, AT(struct_size, 0), AT(pci_vendor, 4), AT(name, 8), AT(title, 16),
                AT(is_gpu, 24), AT(reserved, 28));
  EXPECT_LAYOUT(relume_model_info, 48, AT(struct_size, 0), AT(blocks, 4), AT(topology, 8), AT(models, 40),
                AT(needs_depth, 44));
  EXPECT_LAYOUT(relume_external_memory, 56, AT(struct_size, 0), AT(type, 4), AT(handle, 8),
                AT(allocation_bytes, 16), AT(offset, 24), AT(bytes, 32), AT(host_fallback, 40),
                AT(dedicated, 48), AT(reserved, 52));
  EXPECT_LAYOUT(relume_image, 40, AT(format, 0), AT(width, 4), AT(height, 8), AT(row_pitch, 12), AT(host, 16),
                AT(buffer, 24), AT(offset, 32));
  EXPECT_LAYOUT(relume_sync, 32, AT(semaphore, 0), AT(flag_buffer, 8), AT(flag_offset, 16), AT(value, 24));
  EXPECT_LAYOUT(relume_frame, 496, AT(struct_size, 0), AT(flags, 4), AT(colour, 8), AT(motion, 48),
                AT(depth, 88), AT(mask, 128), AT(exposure_image, 168), AT(result, 208), AT(residual, 248),
                AT(used_exposure, 288), AT(wait, 328), AT(signal, 360), AT(number, 392), AT(encoding, 400),
                AT(depth_kind, 404), AT(exposure, 408), AT(pre_exposure, 412), AT(motion_scale, 416),
                AT(jitter, 424), AT(camera_near, 432), AT(camera_far, 436), AT(largest_width, 440),
                AT(largest_height, 444), AT(normals, 448), AT(field_of_view, 488), AT(reserved, 492));
  EXPECT_LAYOUT(relume_settings, 68, AT(struct_size, 0), AT(style, 4), AT(tone, 8), AT(structure, 12),
                AT(skin, 16), AT(auto_mask, 20), AT(tone_channels, 24), AT(intensity, 28),
                AT(colour_strength, 32), AT(head_scale, 36), AT(model_resolution, 40), AT(curve, 44),
                AT(history, 48), AT(clamp_off_screen, 52), AT(disocclusion, 56), AT(light, 60),
                AT(passes, 64));
  EXPECT_LAYOUT(relume_setting_info, 56, AT(struct_size, 0), AT(type, 4), AT(name, 8), AT(field, 16),
                AT(summary, 24), AT(words, 32), AT(lowest, 40), AT(highest, 44), AT(default_value, 48),
                AT(flags, 52));
  EXPECT_LAYOUT(relume_pass_options, 16, AT(struct_size, 0), AT(mode, 4), AT(queue_length, 8),
                AT(wait_limit_ms, 12));
  EXPECT_LAYOUT(relume_report, 56, AT(struct_size, 0), AT(flags, 4), AT(job, 8), AT(residual_job, 16),
                AT(frame_number, 24), AT(model_width, 28), AT(model_height, 32), AT(exposure, 36),
                AT(encoded_mean, 40), AT(wait_ms, 44), AT(device_ms, 48), AT(network_ms, 52));
  EXPECT_LAYOUT(relume_statistics, 328, AT(struct_size, 0), AT(state, 4), AT(submitted, 8), AT(completed, 16),
                AT(timed_out, 24), AT(failed, 32), AT(in_flight, 40), AT(skipped, 48), AT(resets, 56),
                AT(host_copies, 64), AT(reason, 72));
}

TEST(Api, KeepsItsConstants) {
  // clang-format off
  expect("constants", {
      IS(OK, 0), IS(PENDING, 1), IS(SKIPPED, 2), IS(TIMED_OUT, 3), IS(ERROR_ARGUMENT, -1),
      IS(ERROR_FILE, -2), IS(ERROR_FORMAT, -3), IS(ERROR_UNSUPPORTED, -4), IS(ERROR_NO_DEVICE, -5),
      IS(ERROR_MEMORY, -6), IS(ERROR_DEVICE, -7), IS(ERROR_INTERNAL, -8), IS(LOG_INFO, 0),
      IS(LOG_WARNING, 1), IS(LOG_ERROR, 2), IS(MEMORY_OPAQUE_FD, 0), IS(MEMORY_OPAQUE_WIN32, 1),
      IS(MEMORY_D3D12_HEAP, 2), IS(MEMORY_D3D12_RESOURCE, 3), IS(SEMAPHORE_TIMELINE_FD, 0),
      IS(SEMAPHORE_TIMELINE_WIN32, 1), IS(SEMAPHORE_D3D12_FENCE, 2), IS(FORMAT_NONE, 0),
      IS(FORMAT_RGBA8, 1), IS(FORMAT_BGRA8, 2), IS(FORMAT_RGB10A2, 3), IS(FORMAT_BGR10A2, 4),
      IS(FORMAT_RGBA16, 5), IS(FORMAT_R11G11B10F, 6), IS(FORMAT_R9G9B9E5, 7), IS(FORMAT_RGBA16F, 8),
      IS(FORMAT_RGBA32F, 9), IS(FORMAT_RG16F, 10), IS(FORMAT_RG32F, 11), IS(FORMAT_R16, 12),
      IS(FORMAT_R24X8, 13), IS(FORMAT_R16F, 14), IS(FORMAT_R32F, 15), IS(ENCODING_DISPLAY, 0),
      IS(ENCODING_LINEAR, 1), IS(ENCODING_SCRGB, 2), IS(ENCODING_PQ, 3), IS(DEPTH_DETECT, 0),
      IS(DEPTH_STANDARD, 1), IS(DEPTH_INVERTED, 2), IS(DEPTH_LINEAR, 3), IS(FRAME_RESET, 1),
      IS(FRAME_STILL, 2), IS(FRAME_PREMULTIPLIED, 4), IS(FRAME_JITTERED_COLOUR, 8),
      IS(FRAME_JITTERED_MOTION, 16), IS(FRAME_ESTIMATE_MOTION, 32), IS(FRAME_GAP, 64), IS(STYLE_DEFAULT, 0),
      IS(STYLE_NATURAL, 1), IS(STYLE_CINEMATIC, 2), IS(CURVE_REINHARD, 0), IS(CURVE_SRGB, 1),
      IS(CURVE_SHOULDER, 2), IS(CURVE_SHOULDER_MAX, 3), IS(SETTING_NUMBER, 0), IS(SETTING_SWITCH, 1),
      IS(SETTING_CHOICE, 2), IS(SETTING_RESETS_HISTORY, 1), IS(SETTING_HAS_AUTO, 2),
      IS(SETTING_FOR_LINEAR, 4), IS(SETTING_FOR_SEQUENCES, 8), IS(SETTING_WHOLE, 16), IS(MODE_OFFLINE, 0),
      IS(MODE_INLINE, 1), IS(MODE_ASYNC, 2), IS(REPORT_HISTORY, 1), IS(REPORT_ZERO_COPY, 2),
      IS(REPORT_METERED, 4), IS(REPORT_ASYNC, 8), IS(REPORT_NOT_FINITE, 16), IS(REPORT_RESET, 32),
      IS(REPORT_DUMP_FAILED, 64), IS(REPORT_NO_DEPTH, 128), IS(PASS_RUNNING, 0), IS(PASS_SUSPENDED, 1),
      IS(PASS_STOPPED, 2),
  });
  // clang-format on
}

}  // namespace
