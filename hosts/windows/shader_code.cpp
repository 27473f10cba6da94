#include "windows/shader_code.hpp"

#include <d3dcompiler.h>
#include <wrl/client.h>

#include "windows/inject/modules.hpp"

// Dear ImGui calls this too. Importing it would load the compiler into every process that loads the proxy.
extern "C" HRESULT WINAPI D3DCompile(const void* source, SIZE_T bytes, const char* name,
                                     const D3D_SHADER_MACRO* macros, ID3DInclude* includes, const char* entry,
                                     const char* target, UINT flags, UINT effect_flags, ID3DBlob** code,
                                     ID3DBlob** errors) {
  const auto compile = reinterpret_cast<decltype(&D3DCompile)>(
      relume::windows::find_system_function("d3dcompiler_47.dll", "D3DCompile"));
  if (compile == nullptr) return E_NOTIMPL;
  return compile(source, bytes, name, macros, includes, entry, target, flags, effect_flags, code, errors);
}

namespace relume::windows {

HRESULT ShaderCode::load(const char* profile, const std::function<HRESULT(std::string_view)>& create) const {
  Microsoft::WRL::ComPtr<ID3DBlob> compiled;
  const bool works =
      SUCCEEDED(D3DCompile(source.data(), source.size(), nullptr, nullptr, nullptr, "main", profile,
                           D3DCOMPILE_IEEE_STRICTNESS, 0, &compiled, nullptr)) &&
      SUCCEEDED(create({static_cast<char*>(compiled->GetBufferPointer()), compiled->GetBufferSize()}));
  return works ? S_OK : create(stored);
}

}  // namespace relume::windows
