// What the device's copy of a kernel file calls in place of the sanitizers' runtimes and of a few C functions.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "machine/scalar_unit.hpp"

namespace {

using tilepod::events::ScalarPath;
using tilepod::events::Use;
using tilepod::machine::before_access;
using tilepod::machine::Core;

void before_range(const void* address, std::size_t bytes, Use use, const void* site) {
  if (bytes > 0) before_access(address, bytes, use, ScalarPath::Plain, site);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

#define TILEPOD_HOOK(name, bytes, use, path)                                   \
  void __tsan_##name##bytes(void* address) {                                   \
    before_access(address, bytes, Use::use, ScalarPath::path, TILEPOD_CALLER); \
  }

#define TILEPOD_ACCESS_HOOKS(bytes)                            \
  TILEPOD_HOOK(read, bytes, Read, Plain)                       \
  TILEPOD_HOOK(write, bytes, Write, Plain)                     \
  TILEPOD_HOOK(unaligned_read, bytes, Read, Plain)             \
  TILEPOD_HOOK(unaligned_write, bytes, Write, Plain)           \
  TILEPOD_HOOK(volatile_read, bytes, Read, Volatile)           \
  TILEPOD_HOOK(volatile_write, bytes, Write, Volatile)         \
  TILEPOD_HOOK(unaligned_volatile_read, bytes, Read, Volatile) \
  TILEPOD_HOOK(unaligned_volatile_write, bytes, Write, Volatile)

TILEPOD_ACCESS_HOOKS(1)
TILEPOD_ACCESS_HOOKS(2)
TILEPOD_ACCESS_HOOKS(4)
TILEPOD_ACCESS_HOOKS(8)
TILEPOD_ACCESS_HOOKS(16)

// The chip has no C++ atomics, but guards of static variables use them, and so may host code that a kernel shares.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TILEPOD_ATOMIC_UPDATE(bits, Word, name, builtin)                                        \
  Word __tsan_atomic##bits##_##name(volatile Word* address, Word value, int /*order*/) {        \
    before_access(address, sizeof(Word), Use::AtomicAdd, ScalarPath::Volatile, TILEPOD_CALLER); \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                           \
  }

#define TILEPOD_ATOMIC_HOOKS(bits, Word)                                                                            \
  Word __tsan_atomic##bits##_load(const volatile Word* address, int /*order*/) {                                    \
    before_access(address, sizeof(Word), Use::Read, ScalarPath::Volatile, TILEPOD_CALLER);                          \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                              \
  }                                                                                                                 \
  void __tsan_atomic##bits##_store(volatile Word* address, Word value, int /*order*/) {                             \
    before_access(address, sizeof(Word), Use::Write, ScalarPath::Volatile, TILEPOD_CALLER);                         \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                             \
  }                                                                                                                 \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile Word* address, Word* expected, Word value, int, int) { \
    before_access(address, sizeof(Word), Use::AtomicAdd, ScalarPath::Volatile, TILEPOD_CALLER);                     \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);        \
  }                                                                                                                 \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile Word* address, Word* expected, Word value, int, int) {   \
    return __tsan_atomic##bits##_compare_exchange_strong(address, expected, value, 0, 0);                           \
  }                                                                                                                 \
  Word __tsan_atomic##bits##_compare_exchange_val(volatile Word* address, Word expected, Word value, int, int) {    \
    __tsan_atomic##bits##_compare_exchange_strong(address, &expected, value, 0, 0);                                 \
    return expected;                                                                                                \
  }                                                                                                                 \
  TILEPOD_ATOMIC_UPDATE(bits, Word, exchange, __atomic_exchange_n)                                                  \
  TILEPOD_ATOMIC_UPDATE(bits, Word, fetch_add, __atomic_fetch_add)                                                  \
  TILEPOD_ATOMIC_UPDATE(bits, Word, fetch_sub, __atomic_fetch_sub)                                                  \
  TILEPOD_ATOMIC_UPDATE(bits, Word, fetch_and, __atomic_fetch_and)                                                  \
  TILEPOD_ATOMIC_UPDATE(bits, Word, fetch_or, __atomic_fetch_or)                                                    \
  TILEPOD_ATOMIC_UPDATE(bits, Word, fetch_xor, __atomic_fetch_xor)
// NOLINTEND(bugprone-macro-parentheses)

TILEPOD_ATOMIC_HOOKS(8, std::uint8_t)
TILEPOD_ATOMIC_HOOKS(16, std::uint16_t)
TILEPOD_ATOMIC_HOOKS(32, std::uint32_t)
TILEPOD_ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_atomic_thread_fence(int /*order*/) { std::atomic_thread_fence(std::memory_order_seq_cst); }
void __tsan_atomic_signal_fence(int /*order*/) { std::atomic_signal_fence(std::memory_order_seq_cst); }
void __tsan_read_range(void* address, std::size_t bytes) { before_range(address, bytes, Use::Read, TILEPOD_CALLER); }
void __tsan_write_range(void* address, std::size_t bytes) { before_range(address, bytes, Use::Write, TILEPOD_CALLER); }

void __sanitizer_cov_trace_pc() {
  if (Core* core = Core::current()) core->note_branch(TILEPOD_CALLER);
}

// The compilers call these as well, and there is nothing to note.
void __tsan_init() {}
void __tsan_vptr_read(void** /*address*/) {}
void __tsan_vptr_update(void** /*address*/, void* /*value*/) {}

void* tilepod_device_memmove(void* dst, const void* src, std::size_t bytes) {
  before_range(src, bytes, Use::Read, TILEPOD_CALLER);
  before_range(dst, bytes, Use::Write, TILEPOD_CALLER);
  return std::memmove(dst, src, bytes);
}

void* tilepod_device_memset(void* dst, int value, std::size_t bytes) {
  before_range(dst, bytes, Use::Write, TILEPOD_CALLER);
  return std::memset(dst, value, bytes);
}

void* tilepod_device_memcpy(void*, const void*, std::size_t) __attribute__((alias("tilepod_device_memmove")));
// clang 15 and later name these directly.
void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("tilepod_device_memmove")));
void* __tsan_memmove(void*, const void*, std::size_t) __attribute__((alias("tilepod_device_memmove")));
void* __tsan_memset(void*, int, std::size_t) __attribute__((alias("tilepod_device_memset")));

int tilepod_device_printf(const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  char* text = nullptr;
  const int written = vasprintf(&text, format, values);
  va_end(values);
  if (written < 0) return written;
  if (Core* core = Core::current()) {
    core->print(std::string(text, written));
  } else {
    std::fwrite(text, 1, written, stdout);
  }
  std::free(text);
  return written;
}

std::clock_t tilepod_device_clock() {
  return Core::current() != nullptr ? tilepod::isa::read_counter(Core::begin("clock", TILEPOD_CALLER)) : std::clock();
}

}  // extern "C"
#pragma GCC visibility pop
