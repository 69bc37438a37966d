#include "runtime/fiber.hpp"

#include "runtime/page_pool.hpp"
#include "runtime/scheduler.hpp"

// Null unless the program has AddressSanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
}

namespace tilepod::runtime {
namespace {

/// `frames` is null for a stack that is left for good.
void begin_switch(void** frames, const void* to_stack, std::size_t bytes) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(frames, to_stack, bytes);
}

void end_switch(void* frames, const void** from_stack = nullptr, std::size_t* bytes = nullptr) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(frames, from_stack, bytes);
}

/// Boost.Context's allocator interface.
struct PooledStack {
  PagePool& pool;
  std::byte*& bottom;

  boost::context::stack_context allocate() const {
    bottom = pool.take();
    // The last fiber on this stack never returned from its outermost frames.
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(bottom, Fiber::kStackBytes);
    boost::context::stack_context stack;
    stack.size = Fiber::kStackBytes;
    stack.sp = bottom + Fiber::kStackBytes;
    return stack;
  }
  void deallocate(boost::context::stack_context& /*stack*/) const { pool.give_back(bottom); }
};

}  // namespace

thread_local constinit const BlockForDebugger* tilepod_running_block = nullptr;

Fiber::State Fiber::run() {
  if (stack_ == nullptr) {
    own_context_ = {std::allocator_arg, PooledStack{scheduler_.stacks(), stack_},
                    [this](boost::context::fiber&& worker) {
                      end_switch(nullptr, &worker_stack_, &worker_stack_bytes_);
                      worker_context_ = std::move(worker);
                      body();
                      end_turn();
                      flush_events();
                      state_ = State::Finished;
                      begin_switch(nullptr, worker_stack_, worker_stack_bytes_);
                      return std::move(worker_context_);
                    }};
  }
  current_ = this;
  on_resume();
  void* frames = nullptr;
  begin_switch(&frames, stack_, kStackBytes);
  own_context_ = std::move(own_context_).resume();
  end_switch(frames);
  current_ = nullptr;
  tilepod_running_block = nullptr;
  return state_;
}

bool Fiber::overflows_stack(const void* address) const {
  return address < stack_ && address >= stack_ - PagePool::kGuardBytes;
}

void Fiber::leave(State state) {
  state_ = state;
  void* frames = nullptr;
  begin_switch(&frames, worker_stack_, worker_stack_bytes_);
  worker_context_ = std::move(worker_context_).resume();
  end_switch(frames, &worker_stack_, &worker_stack_bytes_);
}

void Fiber::yield() {
  read_stored_value();
  leave(State::Runnable);
}

void Fiber::suspend() { leave(State::Parked); }

void Fiber::resume() { scheduler_.make_runnable(*this); }

}  // namespace tilepod::runtime
