// MGATHER and MSCATTER. The 910 loops over the indices with its scalar unit, and the 950 runs them on its vector unit.
#include "tilepod/front/indexed.hpp"

#include <unordered_set>

#include "front/pto/tiles.hpp"
#include "machine/arithmetic.hpp"
#include "machine/scalar_unit.hpp"

namespace tilepod::front {
namespace {

using Update = Indexing::Update;

constexpr std::int64_t kDropped = -1;

/// A tensor as one matrix.
class Table {
 public:
  Table(const Core& core, const TensorRef& tensor) : matrix_(plane_of(tensor, 0)) {
    check_shape(core, tensor);
    const std::int64_t* shape = tensor.shape;
    rows_ = shape[0] * shape[1] * shape[2] * shape[3];
    cols_ = width_ = shape[4];
    if (tensor.layout != TensorLayout::NZ) return;
    const std::int64_t size = bytes_of(tensor.element);
    rows_ = shape[2] * shape[3];
    width_ = shape[1] * shape[4];
    cols_ = shape[0] * width_;
    batch_stride_ = tensor.stride[0] * size;
    matrix_.rows = {tensor.stride[3] * size, std::max<std::int64_t>(shape[3], 1), tensor.stride[2] * size};
    matrix_.cols = {size, std::max<std::int64_t>(shape[4], 1), tensor.stride[1] * size};
  }

  /// The indices as rows or elements of the table, or kDropped.
  std::vector<std::int64_t> places_of(const Core& core, const Region& indices, Indexing indexing) const {
    const std::int64_t count = indexing.picks_rows ? rows_ : rows_ * cols_;
    std::vector<std::int64_t> places(indices.rows * indices.cols);
    for (std::int64_t at = 0; std::int64_t & place : places) {
      const std::int64_t index = read_integer(indices, at / indices.cols, at % indices.cols);
      place = static_cast<std::uint32_t>(index);
      if (place >= count && (indexing.excess == Indexing::Excess::Fault || count == 0)) {
        core.fail(Fault::OutOfBounds, "index {} is {}, but the table has {} {}", at, index, count,
                  indexing.picks_rows ? "rows" : "elements");
      }
      if (place >= count) {
        place = indexing.excess == Indexing::Excess::Clamp  ? count - 1
                : indexing.excess == Indexing::Excess::Wrap ? place % count
                                                            : kDropped;
      }
      ++at;
    }
    return places;
  }

  /// How many columns lie in one operand.
  std::int64_t width(std::int64_t wanted) const {
    return batch_stride_ != 0 ? std::max<std::int64_t>(width_, 1) : wanted;
  }

  isa::Operand row(std::int64_t index, std::int64_t col) const {
    const std::int64_t batch = batch_stride_ != 0 ? col / width_ : 0;
    return {Space::Global,
            matrix_.element,
            matrix_.address + batch * batch_stride_ + matrix_.rows.offset(index),
            {},
            matrix_.from(0, col - batch * width_).cols};
  }

  /// The elements of an ND table are taken to follow each other.
  isa::Operand element(std::int64_t index) const {
    const isa::Operand line = batch_stride_ != 0 ? row(index / cols_, index % cols_) : row(0, index);
    return isa::Operand::plain(Space::Global, line.element, line.address + line.cols.offset(0), 0);
  }

 private:
  isa::Operand matrix_;
  std::int64_t rows_;
  std::int64_t cols_;
  std::int64_t width_;
  std::int64_t batch_stride_ = 0;
};

void order_all(Core& core, std::initializer_list<std::pair<Pipe, Pipe>> flags) {
  for (const auto& [source, destination] : flags) {
    if (!core.chip().is_a5) isa::order(core, source, destination, 0);
  }
}

Pipe pipe_of_indices(const Core& core) { return core.chip().is_a5 ? Pipe::V : Pipe::S; }

std::vector<std::int64_t> read_indices(Core& core, const Table& table, const TileRef& indices, const TileRef& tile,
                                       Indexing indexing) {
  const bool is_column = indices.valid_rows > 1 && indices.valid_cols == 1;
  const Extents wanted = !indexing.picks_rows ? Extents{tile.valid_rows, tile.valid_cols}
                         : is_column          ? Extents{tile.valid_rows, 1}
                                              : Extents{1, tile.valid_rows};
  if (wanted.rows > indices.valid_rows || wanted.cols > indices.valid_cols) {
    core.fail("the {}x{} tile needs {}x{} indices, but there are {}x{}", tile.valid_rows, tile.valid_cols, wanted.rows,
              wanted.cols, indices.valid_rows, indices.valid_cols);
  }
  const Region region = tile_region(core, indices, wanted.rows, wanted.cols);
  core.step({pipe_of_indices(core), static_cast<std::uint64_t>(wanted.rows * wanted.cols)});
  report_access(core, Use::Read, region);
  return table.places_of(core, region, indexing);
}

Use use_of(Update update) { return update == Update::Replace ? Use::Write : Use::AtomicAdd; }
isa::Combination combination_of(Update update) { return static_cast<isa::Combination>(static_cast<int>(update) - 1); }

/// An empty `src` stands for zeros.
void move_on(Core& core, Pipe pipe, const Region& dst, const Region& src, Update update) {
  core.on_pipe(pipe, [=, &core] {
    core.step({pipe, dst.bytes(), events::Cost::Plain, events::Flow::Rearranging});
    report_access(core, Use::Read, src);
    report_access(core, use_of(update), dst);
    if (src.is_empty()) return fill_any_layout(dst, 0);
    update == Update::Replace ? copy_region(dst, src) : combine_into_region(combination_of(update), dst, src);
    announce_write(core, dst);
  });
}

void note_scalar_access(Core& core, Use use, const Region& element) {
  if (core.is_observed() && !element.is_empty())
    access_any(core, element.view.at(0, 0), element.bytes(), use, events::ScalarPath::Plain, core.last_site());
}

/// The same for one element, through the scalar unit's cache.
void move_as_scalar(Core& core, const Region& dst, const Region& src, Update update) {
  core.note_scalar_work();
  note_scalar_access(core, Use::Read, src);
  if (update != Update::Replace) note_scalar_access(core, Use::Read, dst);
  note_scalar_access(core, Use::Write, dst);
  if (src.is_empty()) return void(std::memset(dst.view.at(0, 0), 0, dst.bytes()));
  update == Update::Replace ? copy_region(dst, src) : combine_into_region(combination_of(update), dst, src);
  announce_write(core, dst);
}

/// Calls `move` with each piece of the tile and its place in the table, which is empty if its index is dropped.
template <typename Move>
void for_each_place(Core& core, const TileRef& tile, const Table& table, const std::vector<std::int64_t>& places,
                    Indexing indexing, Use use, Move move) {
  const Region all = tile_region(core, tile, tile.valid_rows, tile.valid_cols);
  const std::int64_t width = indexing.picks_rows ? table.width(all.cols) : 1;
  for (std::int64_t row = 0; row < all.rows; ++row) {
    for (std::int64_t col = 0; col < all.cols; col += width) {
      const std::int64_t place = places[indexing.picks_rows ? row : row * all.cols + col];
      const Region piece = all.part(row, col, 1, std::min(width, all.cols - col));
      move(piece, place == kDropped ? Region{}
                                    : resolve(core, indexing.picks_rows ? table.row(place, col) : table.element(place),
                                              1, piece.cols, use));
    }
  }
}

void report_conflicts(Core& core, const std::vector<std::int64_t>& places) {
  std::unordered_set<std::int64_t> seen;
  for (const std::int64_t place : places) {
    if (place == kDropped || seen.insert(place).second) continue;
    return core.report(
        {Fault::Race,
         fmt::format("two indices name place {} of the table, and with ScatterConflict::Default either may win", place),
         "use ScatterConflict::Last, or indices that differ"});
  }
}

}  // namespace

void gather_from_table(const TileRef& dst, const TensorRef& tensor, const TileRef& indices, Indexing indexing) {
  using enum Pipe;
  Core& core = Core::begin("MGATHER", TILEPOD_CALLER);
  const Table table(core, tensor);
  order_all(core, {{V, S}, {Mte3, S}});
  if (!indexing.picks_rows) order_all(core, {{Mte2, S}});
  core.on_pipe(pipe_of_indices(core), [=, &core] {
    for_each_place(core, dst, table, read_indices(core, table, indices, dst, indexing), indexing, Use::Read,
                   [&](const Region& piece, const Region& entry) {
                     if (core.chip().is_a5 || indexing.picks_rows)
                       return move_on(core, core.chip().is_a5 ? V : Mte2, piece, entry, Update::Replace);
                     move_as_scalar(core, piece, entry, Update::Replace);
                   });
  });
  order_all(core, {{S, Mte2}});
  if (indexing.picks_rows) order_all(core, {{Mte2, V}, {Mte2, Mte3}});
  order_all(core, {{S, V}, {S, Mte3}});
}

void gather_from_table(const TileRef& dst, const TensorRef& tensor, const TensorRef& indices, const TensorRef* scratch,
                       Indexing indexing) {
  Core& core = Core::begin("MGATHER", TILEPOD_CALLER);
  if (is_left_to_cube_core(core, Space::L1)) return;
  const Table table(core, tensor);
  const Region list = resolve(core, plane_of(indices, 0), indexing.picks_rows ? 1 : dst.valid_rows,
                              indexing.picks_rows ? dst.valid_rows : dst.valid_cols, Use::Read);
  for (std::int64_t at = 0; at < list.rows * list.cols; ++at) {
    core.note_scalar_work();
    note_scalar_access(core, Use::Read, list.part(at / list.cols, at % list.cols, 1, 1));
  }
  const std::vector places = table.places_of(core, list, indexing);
  if (indexing.picks_rows) {
    return for_each_place(core, dst, table, places, indexing, Use::Read, [&](const Region& row, const Region& entry) {
      move_on(core, Pipe::Mte2, row, entry, Update::Replace);
    });
  }
  const Extents whole = stored_extents(dst);
  const Region tile = tile_region(core, dst, whole.rows, whole.cols);
  const Region staged = resolve(core, plane_of(*scratch, 0), 1, whole.rows * whole.cols, Use::Write);
  note_scalar_access(core, Use::Write, staged);
  fill(staged, 0);
  for_each_place(core, dst, table, places, indexing, Use::Read, [&](const Region& piece, const Region& entry) {
    move_as_scalar(core, staged.part(0, (piece.view.at(0, 0) - tile.view.data) / bytes_of(tile.element), 1, 1), entry,
                   Update::Replace);
  });
  issue(core, isa::CleanCache{nullptr, true});
  issue(core, isa::Fence{});
  isa::order(core, Pipe::S, Pipe::Mte2, 0);
  issue(core, isa::Copy{isa::Operand::plain(Space::L1, tile.element, address_of(core, dst), 0), plane_of(*scratch, 0),
                        1, staged.cols});
}

void scatter_to_table(const TensorRef& tensor, const TileRef& src, const TileRef& indices, Indexing indexing) {
  using enum Pipe;
  Core& core = Core::begin("MSCATTER", TILEPOD_CALLER);
  const Table table(core, tensor);
  const bool replaces = indexing.update == Update::Replace;
  order_all(core, {{V, S}, {Mte2, S}, indexing.picks_rows ? std::pair(S, Mte3) : std::pair(Mte3, S)});
  core.on_pipe(pipe_of_indices(core), [=, &core] {
    const std::vector places = read_indices(core, table, indices, src, indexing);
    if (core.is_checked() && core.chip().is_a5 && replaces && !indexing.last_wins) report_conflicts(core, places);
    for_each_place(core, src, table, places, indexing, use_of(indexing.update),
                   [&](const Region& piece, const Region& entry) {
                     if (entry.is_empty()) return;
                     if (!core.chip().is_a5 && !indexing.picks_rows)
                       return move_as_scalar(core, entry, piece, indexing.update);
                     move_on(core, core.chip().is_a5 ? V : Mte3, entry, piece, indexing.update);
                     if (replaces) order_all(core, {{Mte3, S}});
                   });
  });
  if (indexing.picks_rows) return order_all(core, {{Mte3, S}, {Mte3, V}, {Mte3, Mte2}});
  order_all(core, {{S, V}, {S, Mte2}, {S, Mte3}});
}

}  // namespace tilepod::front
