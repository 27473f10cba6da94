#include "windows/d3d12/shaders.hpp"

#include <d3dcompiler.h>

#include <string_view>

#include "windows/inject/modules.hpp"

#define RELUME_EMBED(symbol, file)                                                              \
  asm(".section .rdata\n.balign 4\n" #symbol ":\n.incbin \"" RELUME_SHADERS file "\"\n" #symbol \
      "_end:\n.text");                                                                          \
  extern "C" const char symbol[], symbol##_end[];  // NOLINT(bugprone-macro-parentheses): a declarator

RELUME_EMBED(stage_source, "stage.hlsl")
RELUME_EMBED(stage_code, "stage.dxbc")
RELUME_EMBED(flags_source, "flags.hlsl")
RELUME_EMBED(flags_code, "flags.dxbc")
RELUME_EMBED(apply_source, "apply.hlsl")
RELUME_EMBED(apply_code, "apply.dxbc")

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

namespace relume::d3d12 {
namespace {

constexpr unsigned constant_words = 16;
constexpr unsigned first_buffer_parameter = 1;
constexpr unsigned table_parameter = first_buffer_parameter + std::tuple_size_v<Shaders::Buffers>;

ComPtr<ID3D12RootSignature> make_signature(ID3D12Device* device) {
  const D3D12_DESCRIPTOR_RANGE views[] = {{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, Shaders::input_views},
                                          {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, Shaders::output_views,
                                           std::tuple_size_v<Shaders::Buffers>, 0, Shaders::input_views}};
  std::array<D3D12_ROOT_PARAMETER, table_parameter + 1> parameters{};
  parameters[0] = {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                   .Constants = {0, 0, constant_words}};
  for (unsigned index = first_buffer_parameter; index < table_parameter; ++index) {
    parameters[index] = {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV,
                         .Descriptor = {index - first_buffer_parameter}};
  }
  parameters[table_parameter] = {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                                 .DescriptorTable = {2, views}};
  const D3D12_ROOT_SIGNATURE_DESC description{parameters.size(), parameters.data()};

  const auto serialize = reinterpret_cast<decltype(&D3D12SerializeRootSignature)>(
      windows::find_system_function("d3d12.dll", "D3D12SerializeRootSignature"));
  ComPtr<ID3DBlob> blob;
  check(serialize != nullptr ? serialize(&description, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr)
                             : E_NOTIMPL,
        "D3D12SerializeRootSignature");
  ComPtr<ID3D12RootSignature> signature;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    IID_PPV_ARGS(&signature)),
        "CreateRootSignature");
  return signature;
}

// Drivers know the system compiler's output best. Wine's compiler cannot read the source, hence the stored
// code.
ComPtr<ID3D12PipelineState> make_pipeline(ID3D12Device* device, ID3D12RootSignature* signature,
                                          std::string_view source, std::string_view code) {
  ComPtr<ID3D12PipelineState> pipeline;
  const auto create = [&](const void* bytes, std::size_t count) {
    const D3D12_COMPUTE_PIPELINE_STATE_DESC description{signature, {bytes, count}};
    return device->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline));
  };
  ComPtr<ID3DBlob> compiled;
  if (FAILED(D3DCompile(source.data(), source.size(), nullptr, nullptr, nullptr, "main", "cs_5_0",
                        D3DCOMPILE_IEEE_STRICTNESS, 0, &compiled, nullptr)) ||
      FAILED(create(compiled->GetBufferPointer(), compiled->GetBufferSize()))) {
    check(create(code.data(), code.size()), "CreateComputePipelineState");
  }
  return pipeline;
}

}  // namespace

Shaders::Shaders(ID3D12Device* device)
    : signature_(make_signature(device)),
      pipelines_{make_pipeline(device, signature_.Get(), {stage_source, stage_source_end},
                               {stage_code, stage_code_end}),
                 make_pipeline(device, signature_.Get(), {flags_source, flags_source_end},
                               {flags_code, flags_code_end}),
                 make_pipeline(device, signature_.Get(), {apply_source, apply_source_end},
                               {apply_code, apply_code_end})} {}

void Shaders::bind(CommandList* list, Name name, const Buffers& buffers) const {
  list->SetComputeRootSignature(signature_.Get());
  list->SetPipelineState(pipelines_[name].Get());
  for (unsigned index = 0; index < buffers.size(); ++index) {
    list->SetComputeRootUnorderedAccessView(first_buffer_parameter + index, buffers[index]);
  }
}

void Shaders::bind_views(CommandList* list, ID3D12DescriptorHeap* heap, D3D12_GPU_DESCRIPTOR_HANDLE table) {
  list->SetDescriptorHeaps(1, &heap);
  list->SetComputeRootDescriptorTable(table_parameter, table);
}

}  // namespace relume::d3d12
