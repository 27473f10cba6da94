#include "windows/d3d12/shaders.hpp"

#include "windows/inject/modules.hpp"
#include "windows/shader_code.hpp"

RELUME_EMBED_SHADER(stage_shader, "d3d12/shaders/stage");
RELUME_EMBED_SHADER(flags_shader, "d3d12/shaders/flags");
RELUME_EMBED_SHADER(apply_shader, "d3d12/shaders/apply");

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

ComPtr<ID3D12PipelineState> make_pipeline(ID3D12Device* device, ID3D12RootSignature* signature,
                                          const windows::ShaderCode& shader) {
  ComPtr<ID3D12PipelineState> pipeline;
  const auto create = [&](std::string_view code) {
    const D3D12_COMPUTE_PIPELINE_STATE_DESC description{signature, {&code.front(), code.size()}};
    return device->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline));
  };
  check(shader.load("cs_5_0", create), "CreateComputePipelineState");
  return pipeline;
}

}  // namespace

Shaders::Shaders(ID3D12Device* device)
    : signature_(make_signature(device)),
      pipelines_{make_pipeline(device, signature_.Get(), stage_shader),
                 make_pipeline(device, signature_.Get(), flags_shader),
                 make_pipeline(device, signature_.Get(), apply_shader)} {}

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
