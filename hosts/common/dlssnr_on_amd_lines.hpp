// The log lines that keep DLSS-NR-on-AMD's forms, because its users' scripts match them. They are formats for
// Log::line and Log::once. Every other line is free text, written where it arises.
#pragma once

namespace relume::hosts::lines {

// Scripts cut the log here.
inline constexpr char banner[] =
    "dlssnr_amd v{} (build relume) loaded into {} as {} from {}; log {}; settings {}";
inline constexpr char hooked[] = "hooked {}";

inline constexpr char swap_chain[] = "env: swapchain {}x{} format {}, {} buffers, {}";
inline constexpr char adapter[] = "env: adapter {}: {} (vendor {:#x}, device {:#x}, {} MB, {})";
inline constexpr char runtime[] = "env: {}: {} device(s), driver {}, runtime {}";
inline constexpr char gpu[] = "env: {} device {}: {}, arch {}, {} CUs, {} MB, driver {}, runtime {}";
inline constexpr char no_usable_device[] = "env: {}: no usable device ({})";
inline constexpr char unsupported_gpu[] =
    "env: UNSUPPORTED GPU ARCHITECTURE {} ({}): on it the pass stays off";
inline constexpr char rdna3[] = "env: RDNA3 ({}) detected: the RDNA3 kernels are untested on hardware";
inline constexpr char setup_done[] = "engine init ok";
inline constexpr char setup_failed[] = "setup failed; idle";

inline constexpr char fsr_context[] =
    "ffxCreateContext: flags {:#x} -> depth inverted {:d}, display-res MVs {:d}";
inline constexpr char first_dispatch[] = "first ffxDispatch type {:#x}";
inline constexpr char staging[] =
    "staging ready: colour {}x{} dxgi {} (pix {}, tonemap {:d}); motion {}x{} dxgi {}; depth {}x{} dxgi {} "
    "(inverted {:d}); exposure {}; residual on";
inline constexpr char apply_ready[] = "residual apply pipeline ready";
inline constexpr char unsupported_format[] = "unsupported colour format {}";

// The mode's name, then free text.
inline constexpr char shared[] =
    "interop: inputs shared (zero-copy), output shared (zero-copy); mode {} ({})";
inline constexpr char copied[] = "interop: inputs copied, output copied; mode {} ({})";
inline constexpr char import_failed[] = "interop: hipImportExternalMemory: {}";

inline constexpr char job[] =
    "network job {} done in {:.0f} ms ({:.1f} ms network on the GPU, {:.1f} ms waiting for the capture; "
    "history {}, {})";
inline constexpr char exposure[] = "auto-exposure: encoded mean {:.3f} -> exposure {:.4f}";
inline constexpr char counters[] = "frames {} dispatches {} submitted {} ready {} route {}";
inline constexpr char spin[] = "inline: spin used {} iterations for a {:.0f} ms job";
inline constexpr char time_outs[] = "inline: {} GPU wait timeouts so far (those frames were shown untouched)";
inline constexpr char too_many_frames[] = "inline: too many frames in flight, skipping one";
inline constexpr char job_failed[] = "job {} GPU errors: {}";
inline constexpr char device_removed[] = "DEVICE REMOVED {:#010x}";

}  // namespace relume::hosts::lines
