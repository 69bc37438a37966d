// The runtime's side of SHMEM's calls on data. A host's call becomes a kernel of one vector core.
#pragma once

#include "shmem/types.hpp"
#include "tilepod/element_of.hpp"
#include "tilepod/language.hpp"

#pragma GCC visibility push(default)
namespace tilepod::shmem {

struct Invocation {
  const char* name;
  bool waits;               // until its work is done
  bool has_stream = false;  // else a host uses the library's own
  aclrtStream stream = nullptr;
};

enum class Direction : uint8_t { Put, Get };

/// In elements.
struct Shape {
  enum class Kind : uint8_t { Contiguous, Rows, Strided };

  TILEPOD_INLINE Shape(uint64_t count) : kind(Kind::Contiguous), rows(1), length(count) {}
  TILEPOD_INLINE Shape(const non_contiguous_copy_param& given)
      : kind(Kind::Rows), rows(given.repeat), length(given.length), dst_pitch(given.dst_ld), src_pitch(given.src_ld) {}
  TILEPOD_INLINE Shape(ptrdiff_t dst_stride, ptrdiff_t src_stride, uint64_t count)
      : kind(Kind::Strided), rows(count), length(1), dst_pitch(dst_stride), src_pitch(src_stride) {}

  Kind kind;
  uint64_t rows;
  uint64_t length;
  int64_t dst_pitch = 0;
  int64_t src_pitch = 0;
};

/// The peer's side is a symmetric address. The other lies in global memory or in UB.
struct Transfer {
  Direction direction;
  void* dst;
  const void* src;
  Shape shape;
  int pe;
  ElementType element;  // only tells integers from floats, if it is of another size
  uint8_t element_bytes;
};

/// An element of the calls that count in bits.
template <int kBits>
struct Bits {
  uint8_t bytes[kBits / 8];
};

template <typename T>
constexpr ElementType element_for() {
  constexpr bool kIsNumber = std::is_integral_v<T> || kIsOneOf<T, Half, BFloat16, float>;
  return element_of<std::conditional_t<kIsNumber, T, BitsOf<T>>>();
}

template <typename T>
TILEPOD_INLINE Transfer transfer_of(Direction direction, T* dst, const T* src, Shape shape, int pe) {
  return {direction, dst, src, shape, pe, element_for<T>(), sizeof(T)};
}

/// A part of UB that a call may use, and the id of its flags.
struct Scratch {
  const void* data;
  uint32_t bytes;
  uint32_t sync_id;
  uint16_t buffer = 0;  // as an ascend_c::Tensor numbers it
};

struct Signal {
  int32_t* word;
  int32_t value;
  int operation;  // an aclshmem_signal_op_type_t
  int pe;
};

/// A comparison of some words, each with one value or with its own.
struct Condition {
  enum class Needs : uint8_t { All, Any, Some };

  Needs needs;
  const void* words;
  ElementType element;
  size_t count;
  const int* left_out;  // null, or not 0 for each word that does not count
  int comparison;       // an aclshmem_cmp_op_type_t
  uint64_t bits;
  const void* values;  // null for `bits`
  size_t* indices;     // of those that pass, for Needs::Some
};

void send_signal(Invocation how, Signal signal);
int32_t await_signal(Invocation how, const int32_t* word, int comparison, int32_t value);
/// Whether all pass; the index of one that does, or SIZE_MAX; or how many do.
size_t compare(Invocation how, const Condition& condition);
void store_element(const char* name, void* symmetric, size_t bytes, uint64_t bits, int pe);
uint64_t load_element(const char* name, const void* symmetric, size_t bytes, int pe);
void quiet(Invocation how);

// Only kernels call these.
enum class Atomic : uint8_t { Add, FetchAdd, Fetch, Set };
uint64_t update_element(const char* name, Atomic operation, void* symmetric, ElementType element, uint64_t bits,
                        int pe);
void count_cycles(int frame, bool starts);

// `tilepod cc` gives a kernel that names one of these a vector core.
namespace on_vector {

/// Through the library's own staging buffer. The signal, if any, follows a quiet.
void transfer(Invocation how, const Transfer& data, const Signal* signal = nullptr);
void barrier(Invocation how, aclshmem_team_t team, bool has_cube_cores);

// Only kernels call these.
void transfer_by_mte(const char* name, const Transfer& data, Scratch staging);
void transfer_by_sdma(const char* name, const Transfer& data, Scratch scratch);
void prefetch(const void* data, uint64_t bytes, Scratch scratch);
void await_sdma(const char* name, Scratch scratch, bool notifies);
void barrier_of_own_cores();

}  // namespace on_vector

}  // namespace tilepod::shmem
#pragma GCC visibility pop
