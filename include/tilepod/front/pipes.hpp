// The runtime's side of the pipes that carry tiles between a block's cube core and its vector cores.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// How the two vector cores share a slot. In the odd ways the first has one line more.
enum class Split : std::uint8_t { None, Rows, Columns, OddRows, OddColumns };

/// The consumer tells of free slots, and the producer asks for them, only once in this many.
constexpr std::uint32_t sync_period_of(std::uint32_t slots) { return slots <= 2 ? slots : slots / 2; }

constexpr bool waits_for_space(std::uint32_t slots, std::uint32_t tile) {
  return tile >= slots && tile % sync_period_of(slots) == 0;
}

constexpr bool tells_of_space(std::uint32_t slots, std::uint32_t tile) {
  return (tile + 1) % sync_period_of(slots) == 0;
}

/// The signals of free slots that the producer has not waited for after this many tiles.
constexpr std::uint32_t unclaimed_space(std::uint32_t slots, std::uint32_t tiles) {
  const std::uint32_t period = sync_period_of(slots);
  return tiles / period - (tiles > slots ? (tiles - 1) / period - (slots - 1) / period : 0);
}

struct Fifo {
  std::uint8_t flag;  // the first of two, or of four if it goes both ways
  bool to_vector;
  bool to_cube;
  bool is_global;  // or else the slots lie in the consumer's buffer
  bool has_unit_flag;
  std::uint32_t slot_bytes;
  std::uint32_t slots;
  std::uint32_t local_slots;  // that popped tiles take turns in
  void* global;
  std::uint32_t ub_offset;
  std::uint32_t l1_offset;
};

/// One core's part as a producer or as a consumer.
struct FifoEnd {
  std::uint32_t tileIndex = 0;  // tiles that it has begun
  std::uint32_t finished = 0;   // and that it has pushed or freed
  std::int64_t entry_offset = 0;
  bool waits = true;
  bool signals = true;
  std::int8_t partner = -1;    // the one vector core that takes part, on the 950
  const void* site = nullptr;  // that began the latest
};

/// `part` is the vector core whose share it moves, or -1 for the calling one.
void push_tile(const Fifo& fifo, FifoEnd& end, TileRef tile, Split split, int part, Outlet outlet, TensorLayout layout,
               ElementType element, bool atomic_add);
/// Gives the tile's new address.
void* pop_tile(const Fifo& fifo, FifoEnd& end, TileRef tile, Split split, int part);
void free_tile(const Fifo& fifo, FifoEnd& end);

// The same for kernels that fill and read a slot in global memory themselves. `view` is this core's share of it.
void* allocate_slot(const Fifo& fifo, FifoEnd& end, TensorRef view, Split split);
void push_slot(const Fifo& fifo, FifoEnd& end);
void* pop_slot(const Fifo& fifo, FifoEnd& end, TensorRef view, Split split);
void free_slot(const Fifo& fifo, FifoEnd& end);

/// Takes the signals that are still due, so that none is left for the next kernel.
void close_fifo(const Fifo& fifo, const FifoEnd& producer, const FifoEnd& consumer);

/// One signal between the cube core and both vector cores, on either chip.
void signal_partners(const char* name, Pipe pipe, int flag);
void wait_for_partners(const char* name, Pipe pipe, int flag);
/// Which of the chip's cube cores the block runs on.
int cube_core_of_block();

}  // namespace tilepod::front
#pragma GCC visibility pop
