#pragma once

namespace relume::cpu {

// Whether the processor has AMX for bfloat16, and Linux supports it. False on other systems.
bool has_amx();

// Asks Linux to let this process use it. That makes signal frames 8 KiB larger for good, so Linux refuses if
// a thread's alternate signal stack is too small for them.
bool request_amx();

}  // namespace relume::cpu
