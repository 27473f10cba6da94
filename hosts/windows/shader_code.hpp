#pragma once

#include <windows.h>

#include <functional>
#include <string_view>

// Defines `symbol` as a ShaderCode, from the .hlsl and .dxbc files at that path under hosts/windows.
#define RELUME_EMBED_SHADER(symbol, path)                                        \
  RELUME_EMBED(symbol##_source, path ".hlsl")                                    \
  RELUME_EMBED(symbol##_code, path ".dxbc")                                      \
  static const relume::windows::ShaderCode symbol {                              \
    {symbol##_source, symbol##_source_end}, { symbol##_code, symbol##_code_end } \
  }

#define RELUME_EMBED(symbol, file)                                                              \
  asm(".section .rdata\n.balign 4\n" #symbol ":\n.incbin \"" RELUME_SHADERS file "\"\n" #symbol \
      "_end:\n.text");                                                                          \
  extern "C" const char symbol[], symbol##_end[];  // NOLINT(bugprone-macro-parentheses): a declarator

namespace relume::windows {

struct ShaderCode {
  std::string_view source, stored;

  // Drivers know the system compiler's output best. Wine's compiler cannot read the source, hence the stored
  // code.
  [[nodiscard]] HRESULT load(const char* profile,
                             const std::function<HRESULT(std::string_view code)>& create) const;
};

}  // namespace relume::windows
