#include "device/fiber.hpp"

#include "device/page_pool.hpp"
#include "device/scheduler.hpp"

namespace tilepod::device {
namespace {

/// Boost.Context's allocator interface.
struct PooledStack {
  PagePool& pool;
  std::byte*& bottom;

  boost::context::stack_context allocate() const {
    bottom = pool.take();
    boost::context::stack_context stack;
    stack.size = Fiber::kStackBytes;
    stack.sp = bottom + Fiber::kStackBytes;
    return stack;
  }
  void deallocate(boost::context::stack_context& /*stack*/) const { pool.give_back(bottom); }
};

}  // namespace

Fiber::State Fiber::run() {
  if (stack_ == nullptr) {
    own_context_ = {std::allocator_arg, PooledStack{scheduler_.stacks(), stack_},
                    [this](boost::context::fiber&& worker) {
                      worker_context_ = std::move(worker);
                      body();
                      end_turn();
                      flush_events();
                      state_ = State::Finished;
                      return std::move(worker_context_);
                    }};
  }
  current_ = this;
  on_resume();
  own_context_ = std::move(own_context_).resume();
  current_ = nullptr;
  return state_;
}

bool Fiber::overflows_stack(const void* address) const {
  return address < stack_ && address >= stack_ - PagePool::kGuardBytes;
}

void Fiber::leave(State state) {
  state_ = state;
  worker_context_ = std::move(worker_context_).resume();
}

void Fiber::yield() { leave(State::Runnable); }

void Fiber::suspend() { leave(State::Parked); }

void Fiber::resume() { scheduler_.make_runnable(*this); }

}  // namespace tilepod::device
