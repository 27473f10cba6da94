#include "api/built_in_model.hpp"

#ifdef _WIN32
#define RELUME_CONSTANTS ".rdata"
#else
#define RELUME_CONSTANTS ".rodata"
#endif

asm(".section " RELUME_CONSTANTS
    "\n"
    ".balign 64\n"
    "relume_built_in_model:\n"
    ".incbin \"" RELUME_BUILT_IN_MODEL
    "\"\n"
    "relume_built_in_model_end:\n"
    ".text");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the assembler knows their size
extern "C" const std::byte relume_built_in_model[], relume_built_in_model_end[];

namespace relume::jobs {

Bytes built_in_model() { return {relume_built_in_model, relume_built_in_model_end}; }

}  // namespace relume::jobs
