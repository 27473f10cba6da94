// A Windows program that presents two frames of coloured tiles, 128 x 96, through Direct3D 12.
#define WIDL_EXPLICIT_AGGREGATE_RETURNS
#include <d3d12.h>
#include <dxgi1_4.h>

#define CHECK(call) \
  if (FAILED(call)) return __LINE__

namespace {

constexpr LONG width = 128, height = 96, tile = 8;

void transition(ID3D12GraphicsCommandList* list, ID3D12Resource* buffer, D3D12_RESOURCE_STATES from,
                D3D12_RESOURCE_STATES to) {
  D3D12_RESOURCE_BARRIER barrier{};
  barrier.Transition = {buffer, 0, from, to};
  list->ResourceBarrier(1, &barrier);
}

}  // namespace

int main() {
  HWND window = CreateWindowA("STATIC", "", WS_POPUP | WS_VISIBLE, 100, 100, width, height, {}, {}, {}, {});
  ID3D12Device* device;
  ID3D12CommandQueue* queue;
  ID3D12CommandAllocator* allocator;
  ID3D12DescriptorHeap* views;
  IDXGIFactory2* factory;
  IDXGISwapChain1* chain;
  const D3D12_COMMAND_QUEUE_DESC direct{};
  const D3D12_DESCRIPTOR_HEAP_DESC one_target{D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
  const DXGI_SWAP_CHAIN_DESC1 flipping{.Width = width,
                                       .Height = height,
                                       .Format = DXGI_FORMAT_B8G8R8A8_UNORM,
                                       .SampleDesc = {1, 0},
                                       .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                       .BufferCount = 2,
                                       .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
  CHECK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  CHECK(device->CreateCommandQueue(&direct, IID_PPV_ARGS(&queue)));
  CHECK(device->CreateCommandAllocator(direct.Type, IID_PPV_ARGS(&allocator)));
  CHECK(device->CreateDescriptorHeap(&one_target, IID_PPV_ARGS(&views)));
  CHECK(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
  CHECK(factory->CreateSwapChainForHwnd(queue, window, &flipping, nullptr, nullptr, &chain));
  const D3D12_CPU_DESCRIPTOR_HANDLE view = views->GetCPUDescriptorHandleForHeapStart();

  for (UINT frame = 0; frame < 2; ++frame) {
    ID3D12Resource* buffer;
    ID3D12GraphicsCommandList* list;
    CHECK(chain->GetBuffer(frame, IID_PPV_ARGS(&buffer)));
    CHECK(device->CreateCommandList(0, direct.Type, allocator, nullptr, IID_PPV_ARGS(&list)));
    device->CreateRenderTargetView(buffer, nullptr, view);
    transition(list, buffer, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
    for (LONG y = 0; y < height; y += tile) {
      for (LONG x = 0; x < width; x += tile) {
        const float colour[] = {1.0F * x / width, 1.0F * y / height, (x + y) / tile % 3 * 0.4F, 1};
        const D3D12_RECT area{x, y, x + tile, y + tile};
        list->ClearRenderTargetView(view, colour, 1, &area);
      }
    }
    transition(list, buffer, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
    CHECK(list->Close());
    ID3D12CommandList* const lists[] = {list};
    queue->ExecuteCommandLists(1, lists);
    CHECK(chain->Present(0, 0));
    buffer->Release();
  }
  chain->Release();  // waits for the presents
  return 0;
}
