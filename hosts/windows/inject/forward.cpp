// Passes each export on to the system's library of that name, which is loaded at the first call.
#include <atomic>
#include <string_view>

#include "windows/inject/modules.hpp"

namespace relume::windows {
namespace {

struct Forward {
  void* target;
  const char* library;
  const char* name;
};

HRESULT missing_export() { return E_NOTIMPL; }

using SetCompatibility = void (*)(SIZE_T length, const char* text);
constinit std::atomic<SetCompatibility> set_compatibility = nullptr;
constinit SIZE_T compatibility_length = 0;
constinit const char* compatibility_text = nullptr;

void pass_on_compatibility() {
  const auto set =
      reinterpret_cast<SetCompatibility>(find_system_function("dxgi.dll", "SetAppCompatStringPointer"));
  if (set == nullptr || set_compatibility.exchange(set) != nullptr) return;
  if (compatibility_text != nullptr) set(compatibility_length, compatibility_text);
}

}  // namespace

// Windows' compatibility engine calls this before DllMain, when no import may be used. The system's dxgi.dll
// hears of it once it is loaded.
extern "C" __declspec(dllexport) void SetAppCompatStringPointer(SIZE_T length, const char* text) {
  compatibility_length = length;
  compatibility_text = text;
  if (const SetCompatibility set = set_compatibility) set(length, text);
}

extern "C" void* relume_resolve_forward(Forward* forward) {
  const DWORD last_error = GetLastError();
  if (std::string_view(forward->library) == "dxgi.dll") pass_on_compatibility();
  void* target = find_system_function(forward->library, forward->name);
  forward->target = target != nullptr ? target : reinterpret_cast<void*>(missing_export);
  SetLastError(last_error);
  return forward->target;
}

}  // namespace relume::windows

// In assembly, because the signatures are unknown: the argument registers and the stack must stay as they
// are. None of these functions takes a floating-point argument.
asm(R"(
  .text
  .seh_proc resolve_and_jump
resolve_and_jump:
  sub $72, %rsp
  .seh_stackalloc 72
  .seh_endprologue
  mov %rcx, 32(%rsp); mov %rdx, 40(%rsp); mov %r8, 48(%rsp); mov %r9, 56(%rsp)
  mov %r10, %rcx
  call relume_resolve_forward
  mov 32(%rsp), %rcx; mov 40(%rsp), %rdx; mov 48(%rsp), %r8; mov 56(%rsp), %r9
  add $72, %rsp
  jmp *%rax
  .seh_endproc

  .macro forward library, name
  .data
  .balign 8
1:.quad 0, 2f, 3f
2:.asciz "\library\().dll"
3:.asciz "\name"
  .text
  .globl forward_\name
forward_\name:
  lea 1b(%rip), %r10
  mov (%r10), %rax
  test %rax, %rax
  jz resolve_and_jump
  jmp *%rax
  .endm
)");

#define RELUME_FORWARD(library, name) asm("forward " #library ", " #name);
#include "forwards.inc"
