// The ways in which engines spread a frame over deferred contexts, by the option "deferred":
//
//   whole    one list, from a new context in each frame
//   parts    a list for each card and one for the HUD, from as many contexts, each on a thread of its own
//   hud      the scene on the immediate context, and the HUD with its clear in a list
//   nested   the scene in a list that another one runs before it draws the HUD
//   kept     one list, which is recorded in the first three frames and then only run
//   bound    one context that keeps its bindings from the scene's list to the HUD's
#pragma once

#include <thread>

#include "older_fakes.hpp"
#include "options.hpp"
#include "support/cards_d3d11.hpp"

namespace relume::test {

class DeferredCards {
 public:
  struct Targets {
    ID3D11RenderTargetView* colour;
    ID3D11DepthStencilView* depth;
    Size size;
  };

  // As engines do, it makes its contexts before the first frame. There are more than the proxy has hook
  // sites.
  DeferredCards(ID3D11Device* device, const CardRenderer& cards) : device_(device), cards_(cards) {
    device->GetImmediateContext(&immediate_);
    for (Context& context : contexts_) context = make_context();
  }

  void forget_targets() { kept_.Reset(), frames_ = 0; }

  void draw(const Targets& targets) {
    constexpr UINT hud = CardRenderer::cards;
    targets_ = targets;
    const std::string way = option("deferred");
    ID3D11DeviceContext *first = contexts_.front().Get(), *last = contexts_.back().Get();
    std::vector<List> lists;
    if (way == "whole") {
      lists = {record(make_context().Get(), 0, hud + 1)};
    } else if (way == "parts") {
      lists.resize(hud + 1);
      std::vector<std::jthread> threads;
      for (UINT at = 0; at <= hud; ++at)
        threads.emplace_back([&, at] { lists[at] = record(contexts_.rbegin()[at].Get(), at, at + 1); });
    } else if (way == "hud") {
      cards_.draw(targets.colour, targets.depth, targets.size.width, targets.size.height, false);
      lists = {record(last, hud, hud + 1)};
    } else if (way == "nested") {
      last->ExecuteCommandList(record(first, 0, hud).Get(), FALSE);
      lists = {record(last, hud, hud + 1)};
    } else if (way == "kept") {
      if (frames_++ < 3) kept_ = record(last, 0, hud + 1);
      lists = {kept_};
    } else {
      lists = {record(last, 0, 1, TRUE), {}};
      CardRenderer::draw(last, targets.colour, targets.depth, 1, hud + 1);
      must(last->FinishCommandList(FALSE, &lists[1]));
    }
    for (const List& list : lists) immediate_->ExecuteCommandList(list.Get(), TRUE);
  }

 private:
  using Context = ComPtr<ID3D11DeviceContext>;
  using List = ComPtr<ID3D11CommandList>;

  [[nodiscard]] Context make_context() const {
    Context context;
    must(device_->CreateDeferredContext(0, &context));
    return context;
  }

  List record(ID3D11DeviceContext* context, UINT from, UINT to, BOOL keeps_bindings = FALSE) const {
    cards_.bind(context);
    CardRenderer::aim(context, targets_.colour, targets_.depth, targets_.size.width, targets_.size.height);
    CardRenderer::draw(context, targets_.colour, targets_.depth, from, to);
    List list;
    must(context->FinishCommandList(keeps_bindings, &list));
    return list;
  }

  ID3D11Device* device_;
  const CardRenderer& cards_;
  Context immediate_;
  std::array<Context, 24> contexts_;
  Targets targets_{};
  List kept_;
  int frames_ = 0;
};

}  // namespace relume::test
