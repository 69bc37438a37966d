// TPUSH, TPOP and their kin. Each direction of a pipe has a flag for tiles that are ready, and the next for free slots.
#include "tilepod/front/pipes.hpp"

#include "front/pto/freed_slots.hpp"
#include "front/pto/load_store.hpp"
#include "front/pto/outlet.hpp"
#include "front/pto/tile_moves.hpp"

namespace tilepod::front {
namespace {

constexpr int kBothPartners = -1;

/// On the 950 a cube core knows each vector core by ids of its own.
template <typename Visit>
void for_each_id(const Core& core, int flag, int partner, Visit visit) {
  constexpr int kIdsOfPartner = 16;
  if (!core.chip().is_a5 || !core.place().is_cube) return visit(flag);
  for (int vector = 0; vector < std::max<int>(core.launch().kernel.vector_cores, 1); ++vector) {
    if (partner == kBothPartners || partner == vector) visit(flag + vector * kIdsOfPartner);
  }
}

void send_flag(Core& core, Pipe pipe, int flag, int partner) {
  using Mode = isa::SetCrossCoreFlag::Mode;
  for_each_id(core, flag, partner, [&](int id) {
    issue(core, isa::SetCrossCoreFlag{pipe, core.chip().is_a5 ? Mode::OnePartner : Mode::CubeAndVectors, id});
  });
}

void await_flag(Core& core, Pipe pipe, int flag, int partner, const char* meaning = nullptr) {
  for_each_id(core, flag, partner, [&](int id) {
    issue(core, isa::WaitCrossCoreFlag{pipe, id, core.chip().is_a5, meaning});
  });
}

bool splits_rows(Split split) { return split == Split::Rows || split == Split::OddRows; }

/// One direction of a pipe, as one core sees it.
class Channel {
 public:
  Channel(Core& core, const Fifo& fifo, bool is_producer)
      : core_(core), fifo_(fifo), to_vector_(is_producer == core.place().is_cube) {
    if (to_vector_ ? fifo.to_vector : fifo.to_cube) return;
    core.fail("a {} core cannot {} a pipe that goes from {} cores", core.place().is_cube ? "cube" : "vector",
              is_producer ? "fill" : "empty", fifo.to_vector ? "the cube to the vector" : "the vector to the cube");
  }

  /// Each gives the start of the slot.
  isa::Address begin_filling(FifoEnd& end, int partner) const {
    begin(end, partner);
    if (end.waits && waits_for_space(fifo_.slots, end.tileIndex)) await_space(end);
    return slot(end.tileIndex++) + end.entry_offset;
  }

  isa::Address begin_emptying(FifoEnd& end, int partner) const {
    std::string meaning = "a tile that the producer has not pushed";
    if (const std::uint32_t held = end.tileIndex - end.finished;
        held + sync_period_of(fifo_.slots) > fifo_.slots && held > 0 && end.waits) {
      meaning += fmt::format(", while it holds {} of the pipe's {} slots with no TFREE", held, fifo_.slots);
    }
    begin(end, partner);
    if (end.waits) await_flag(core_, reader(), ready_flag(), end.partner, meaning.c_str());
    if (core_.is_checked()) FreedSlots::of(core_).forget(span_of(end.tileIndex));
    return slot(end.tileIndex++) + end.entry_offset;
  }

  void finish_filling(FifoEnd& end) const {
    if (end.finished == end.tileIndex)
      return core_.violate({Fault::Misuse, "it pushes a slot that it has not been given", "call TALLOC first"});
    ++end.finished;
    if (end.signals) send_flag(core_, writer(), ready_flag(), end.partner);
  }

  void finish_emptying(FifoEnd& end, bool is_read_in_place) const {
    if (end.finished == end.tileIndex)
      return core_.violate({Fault::Misuse, "it frees a slot, but holds none", "call TFREE once for each TPOP"});
    if (is_read_in_place && end.signals && core_.is_checked()) FreedSlots::of(core_).add(span_of(end.finished));
    ++end.finished;
    // The chip's library goes by the latest tile, and not by the oldest.
    if (end.signals && tells_of_space(fifo_.slots, end.tileIndex - 1))
      send_flag(core_, reader(), ready_flag() + 1, end.partner);
  }

  void await_space(const FifoEnd& end) const {
    await_flag(core_, writer(), ready_flag() + 1, end.partner, "a slot that the consumer has not popped and freed");
  }

  void forget_slots() const {
    for (std::uint32_t tile = 0; core_.is_checked() && tile < fifo_.slots; ++tile)
      FreedSlots::of(core_).forget(span_of(tile));
  }

  std::uint32_t local_offset(std::uint32_t slot) const {
    return (to_vector_ ? fifo_.ub_offset : fifo_.l1_offset) + slot * fifo_.slot_bytes;
  }
  void* in_consumer(isa::Address offset) const {
    return core_.buffer_base(to_vector_ ? Space::Ub : Space::L1) + offset % runtime::kSpanPerBuffer;
  }

  void check_room(std::int64_t bytes) const {
    if (bytes <= fifo_.slot_bytes) return;
    core_.violate({Fault::OutOfBounds,
                   fmt::format("the entry takes {} bytes, but the pipe's slots hold {}", bytes, fifo_.slot_bytes),
                   "make the TPipe's SlotSize as large as its largest entry"});
  }

 private:
  void begin(FifoEnd& end, int partner) const {
    end.partner = static_cast<std::int8_t>(partner);
    end.site = core_.last_site();
  }

  bool is_second() const { return !to_vector_ && fifo_.to_vector; }
  int ready_flag() const { return fifo_.flag + (is_second() ? 2 : 0); }
  Pipe writer() const { return to_vector_ ? Pipe::Fix : Pipe::Mte3; }
  Pipe reader() const { return fifo_.is_global ? Pipe::Mte2 : to_vector_ ? Pipe::V : Pipe::Mte1; }

  isa::Address slot(std::uint32_t tile) const {
    if (!fifo_.is_global) return isa::address_of(in_consumer(local_offset(tile % fifo_.slots)));
    return isa::address_of(fifo_.global) +
           std::uint64_t{tile % fifo_.slots + (is_second() ? fifo_.slots : 0)} * fifo_.slot_bytes;
  }

  Region::Span span_of(std::uint32_t tile) const {
    auto* first = reinterpret_cast<std::byte*>(slot(tile));
    return {first, first + fifo_.slot_bytes};
  }

  Core& core_;
  const Fifo& fifo_;
  bool to_vector_;
};

int partner_in(Split split, Sharing sharing = Sharing::FirstOnly) {
  return split == Split::None ? static_cast<int>(sharing) : kBothPartners;
}

/// Where a core's tile lies in the whole entry, and how large that is.
struct Share {
  Extents corner{};
  Extents whole;
};

Share share_of(const Core& core, Extents own, Split split, int part) {
  Share share{.whole = own};
  if (split == Split::None || core.place().is_cube) return share;
  const bool is_second = (part >= 0 ? part : core.place().sub_block) != 0;
  const std::int64_t odd = split >= Split::OddRows ? 1 : 0;
  std::int64_t& lines = splits_rows(split) ? share.whole.rows : share.whole.cols;
  (splits_rows(split) ? share.corner.rows : share.corner.cols) = is_second ? lines + odd : 0;
  lines = 2 * lines + (is_second ? odd : -odd);
  return share;
}

TensorRef tensor_in_slot(const Core& core, const Channel& channel, isa::Address slot, const TileRef& tile,
                         ElementType element, TensorLayout layout, Split split, int part) {
  const Extents own{tile.valid_rows, tile.valid_cols};
  const auto [corner, whole] = share_of(core, own, split, part);
  const std::int64_t size = bytes_of(element);
  channel.check_room(whole.rows * whole.cols * size);
  void* data = reinterpret_cast<void*>(slot + (corner.rows * whole.cols + corner.cols) * size);
  const std::int64_t c0 =
      element == ElementType::I32 || element == ElementType::F32 ? isa::kFractalRows : kBlockBytes / size;
  const std::int64_t rows = round_up(own.rows, isa::kFractalRows);
  if (layout == TensorLayout::NZ)
    return {data, element, layout, {1, divide_up(own.cols, c0), 1, rows, c0}, {0, rows * c0, 0, c0, 1}};
  if (layout == TensorLayout::DN) return {data, element, layout, {1, 1, 1, own.rows, own.cols}, {0, 0, 0, 1, own.rows}};
  return {data, element, layout, {1, 1, 1, own.rows, own.cols}, {0, 0, 0, whole.cols, 1}};
}

TileFormat format_in_slot(const TileFormat& pushed, Space space, ElementType element, Extents extents,
                          TensorLayout layout) {
  TileFormat format{space,
                    element,
                    static_cast<std::int32_t>(extents.rows),
                    static_cast<std::int32_t>(extents.cols),
                    layout == TensorLayout::ND,
                    true,
                    0,
                    0,
                    false,
                    false,
                    false,
                    0};
  if (layout != TensorLayout::NZ) return format;
  format.fractal_rows = isa::kFractalRows;
  format.fractal_cols =
      element == pushed.element ? pushed.fractal_cols : static_cast<std::int32_t>(kBlockBytes / bytes_of(element));
  format.rows = static_cast<std::int32_t>(round_up(format.rows, format.fractal_rows));
  format.cols = static_cast<std::int32_t>(round_up(format.cols, format.fractal_cols));
  return format;
}

void push_to_vector_cores(Core& core, const Channel& channel, void* slot, const TileRef& tile, Split split,
                          Outlet outlet, TensorLayout layout, ElementType element) {
  if (split >= Split::OddRows)
    core.fail("the 950 shares an accumulator only evenly; use TILE_UP_DOWN or TILE_LEFT_RIGHT");
  if (split != Split::None) outlet.sharing = splits_rows(split) ? Sharing::ByRows : Sharing::ByColumns;
  const Extents share{tile.valid_rows / (split == Split::Rows ? 2 : 1),
                      tile.valid_cols / (split == Split::Columns ? 2 : 1)};
  const TileFormat format = format_in_slot(*tile.format, Space::Ub, element, share, layout);
  channel.check_room(std::int64_t{format.rows} * format.cols * bytes_of(element));
  TileFormat compact = *tile.format;
  compact.is_compact |= compact.rows_are_dynamic;  // as in the chip's library
  move_accumulator(core, MoveKind::Move,
                   {&format, slot, static_cast<std::int32_t>(share.rows), static_cast<std::int32_t>(share.cols)},
                   {&compact, tile.data, tile.valid_rows, tile.valid_cols}, 0, 0, outlet);
}

void push_to_cube_core(Core& core, const Channel& channel, void* slot, const TileRef& tile, Split split, int part) {
  const Extents own{tile.valid_rows, tile.valid_cols};
  const auto [corner, whole] = share_of(core, own, split, part);
  const TileFormat& pushed = *tile.format;
  const TileFormat format = format_in_slot(pushed, Space::L1, pushed.element, whole,
                                           pushed.fractal_rows != 0 ? TensorLayout::NZ : TensorLayout::ND);
  channel.check_room(std::int64_t{format.rows} * format.cols * bytes_of(format.element));
  move_from_ub(core, {&format, slot, format.rows, format.cols}, corner, tile, {}, own);
}

void* share_of_slot(const Core& core, const Fifo& fifo, isa::Address slot, const TensorRef& view, Split split) {
  if (!fifo.is_global)
    core.fail("only a pipe through global memory has slots that a GlobalTensor can view; use DIR_C2V_GM or DIR_V2C_GM");
  const Extents corner = share_of(core, {view.shape[3], view.shape[4]}, split, -1).corner;
  return reinterpret_cast<void*>(slot + (corner.rows * view.shape[4] + corner.cols) * bytes_of(view.element));
}

void close_producer(const Fifo& fifo, const FifoEnd& end) {
  Core& core = Core::calling("the end of the pipe that it fills", end.site);
  if (end.finished != end.tileIndex) {
    core.violate({Fault::Misuse,
                  fmt::format("the pipe ends with {} slots that TALLOC has taken and no TPUSH has handed on",
                              end.tileIndex - end.finished),
                  "call TPUSH once for each TALLOC"});
  }
  const Channel channel(core, fifo, true);
  for (std::uint32_t left = unclaimed_space(fifo.slots, end.tileIndex); left > 0; --left) {
    Core::begin("TPUSH, whose pipe ends,", end.site);
    channel.await_space(end);
  }
}

void close_consumer(const Fifo& fifo, const FifoEnd& end) {
  Core& core = Core::calling("TPOP", end.site);
  Channel(core, fifo, false).forget_slots();
  if (end.finished == end.tileIndex) return;
  const std::uint32_t period = sync_period_of(fifo.slots);
  const bool hangs = end.finished / period != end.tileIndex / period;
  const machine::Violation never_freed{
      Fault::UnbalancedFlag,
      fmt::format("the pipe ends with {} of the {} slots that TPOP has taken never freed{}",
                  end.tileIndex - end.finished, end.tileIndex, hangs ? ", and the producer waits for them" : ""),
      "call TFREE once for each TPOP"};
  hangs ? core.violate(never_freed) : core.report(never_freed, machine::Severity::Warning);
}

}  // namespace

void push_tile(const Fifo& fifo, FifoEnd& end, TileRef tile, Split split, int part, Outlet outlet, TensorLayout layout,
               ElementType element, bool atomic_add) {
  Core& core = Core::begin("TPUSH", TILEPOD_CALLER);
  const Channel channel(core, fifo, true);
  const isa::Address slot = channel.begin_filling(end, partner_in(split, outlet.sharing));
  if (fifo.has_unit_flag && outlet.unit_flag == isa::UnitFlag::Ignore) outlet.unit_flag = isa::UnitFlag::Flip;
  if (fifo.is_global) {
    store_tile(core, tensor_in_slot(core, channel, slot, tile, element, layout, split, part), tile, atomic_add, outlet);
  } else if (tile.format->space == Space::L0C) {
    push_to_vector_cores(core, channel, reinterpret_cast<void*>(slot), tile, split, outlet, layout, element);
  } else {
    push_to_cube_core(core, channel, reinterpret_cast<void*>(slot), tile, split, part);
  }
  channel.finish_filling(end);
}

void* pop_tile(const Fifo& fifo, FifoEnd& end, TileRef tile, Split split, int part) {
  Core& core = Core::begin("TPOP", TILEPOD_CALLER);
  const Channel channel(core, fifo, false);
  const std::uint32_t index = end.tileIndex;
  const isa::Address slot = channel.begin_emptying(end, partner_in(split));
  if (!fifo.is_global) return reinterpret_cast<void*>(slot);
  if (fifo.local_slots > 0 && !core.launch().kernel.places_tiles)
    tile.data = channel.in_consumer(channel.local_offset(index % fifo.local_slots));
  const bool is_by_columns = !tile.format->row_major && tile.format->fractal_rows == 0;
  const bool is_nz_in_ub = tile.format->space == Space::Ub && tile.format->fractal_rows != 0;
  const TensorLayout layout = is_by_columns ? TensorLayout::DN : is_nz_in_ub ? TensorLayout::NZ : TensorLayout::ND;
  load_tile(core, tile, tensor_in_slot(core, channel, slot, tile, tile.format->element, layout, split, part));
  channel.finish_emptying(end, false);
  return tile.data;
}

void free_tile(const Fifo& fifo, FifoEnd& end) {
  Core& core = Core::begin("TFREE", TILEPOD_CALLER);
  if (!fifo.is_global) Channel(core, fifo, false).finish_emptying(end, true);
}

void* allocate_slot(const Fifo& fifo, FifoEnd& end, TensorRef view, Split split) {
  Core& core = Core::begin("TALLOC", TILEPOD_CALLER);
  return share_of_slot(core, fifo, Channel(core, fifo, true).begin_filling(end, partner_in(split)), view, split);
}

void push_slot(const Fifo& fifo, FifoEnd& end) {
  Channel(Core::begin("TPUSH", TILEPOD_CALLER), fifo, true).finish_filling(end);
}

void* pop_slot(const Fifo& fifo, FifoEnd& end, TensorRef view, Split split) {
  Core& core = Core::begin("TPOP", TILEPOD_CALLER);
  return share_of_slot(core, fifo, Channel(core, fifo, false).begin_emptying(end, partner_in(split)), view, split);
}

void free_slot(const Fifo& fifo, FifoEnd& end) {
  Channel(Core::begin("TFREE", TILEPOD_CALLER), fifo, false).finish_emptying(end, true);
}

void close_fifo(const Fifo& fifo, const FifoEnd& producer, const FifoEnd& consumer) {
  if (consumer.site != nullptr) close_consumer(fifo, consumer);
  if (producer.site != nullptr) close_producer(fifo, producer);
}

void signal_partners(const char* name, Pipe pipe, int flag) {
  send_flag(Core::begin(name, TILEPOD_CALLER), pipe, flag, kBothPartners);
}

void wait_for_partners(const char* name, Pipe pipe, int flag) {
  await_flag(Core::begin(name, TILEPOD_CALLER), pipe, flag, kBothPartners);
}

int cube_core_of_block() {
  constexpr int kFlagOfMailbox = 12;
  Core& core = Core::begin("TSYNC_CVID", TILEPOD_CALLER);
  // On the 910 only the cube core knows, and tells the others.
  if (!core.chip().is_a5) {
    core.place().is_cube ? send_flag(core, Pipe::Mte2, kFlagOfMailbox, kBothPartners)
                         : await_flag(core, Pipe::S, kFlagOfMailbox, kBothPartners);
  }
  return static_cast<int>(core.place().physical_cube);
}

}  // namespace tilepod::front
