#include "front/pto/outlet.hpp"

#include "machine/unit_flags.hpp"

namespace tilepod::front {

isa::Fixpipe fixpipe_of(const isa::Operand& dst, const isa::Operand& src, Extents extents, Outlet outlet,
                        std::int64_t first_word) {
  using Quantisation = isa::Fixpipe::Quantisation;
  const Quantisation quantisation = outlet.scales == Outlet::Scales::None ? Quantisation::None
                                    : dst.element == ElementType::I16     ? Quantisation::Shift
                                                                          : Quantisation::Scale;
  return {dst,
          src,
          extents.rows,
          extents.cols,
          outlet.rectifies,
          outlet.unit_flag,
          quantisation,
          outlet.scales == Outlet::Scales::Table,
          first_word};
}

void move_accumulator(Core& core, MoveKind kind, const TileRef& dst, const TileRef& src, std::int64_t row,
                      std::int64_t col, Outlet outlet) {
  const TileFormat& to = *dst.format;
  const bool by_rows = outlet.sharing == Sharing::ByRows;
  const bool by_columns = outlet.sharing == Sharing::ByColumns;
  Extents whole{src.valid_rows, src.valid_cols};
  if (kind == MoveKind::Extract) {
    whole = {dst.valid_rows * (by_rows ? 2 : 1), dst.valid_cols * (by_columns ? 2 : 1)};
    check_window(core, *src.format, row, col, whole, "source");
  } else if (kind == MoveKind::Move) {
    whole = {by_rows ? whole.rows : std::min<std::int64_t>(whole.rows, dst.valid_rows),
             by_columns ? whole.cols : std::min<std::int64_t>(whole.cols, dst.valid_cols)};
  }
  if ((by_rows || by_columns) && to.fractal_rows != 0)
    whole = {round_up(whole.rows, isa::kFractalRows), round_up(whole.cols, isa::kFractalRows)};
  if ((by_rows && whole.rows % 2 != 0) || (by_columns && whole.cols % 32 != 0)) {
    core.fail("an accumulator is shared by an even number of rows or by a multiple of 32 columns, but has {}x{}",
              whole.rows, whole.cols);
  }
  Extents share{by_rows ? whole.rows / 2 : whole.rows, by_columns ? whole.cols / 2 : whole.cols};
  const Extents into = kind == MoveKind::Insert ? Extents{row, col} : Extents{0, 0};
  const Extents from = kind == MoveKind::Extract ? Extents{row, col} : Extents{0, 0};
  if (kind == MoveKind::Insert) check_window(core, to, row, col, share, "destination");
  if (to.fractal_cols != 0) {
    share.cols =
        std::min({round_up(share.cols, to.fractal_cols), to.cols - into.cols, stored_extents(src).cols - from.cols});
  }
  // The 910 moves whole fractals to L1.
  if (kind == MoveKind::Move && to.space == Space::L1 && to.fractal_rows != 0 && !core.chip().is_a5) {
    whole.rows = share.rows =
        std::min<std::int64_t>({round_up(share.rows, isa::kFractalRows), to.rows, stored_extents(src).rows});
  }
  // On the chip both shares are one operation, which passes the unit flag once.
  const Extents all{whole.rows, by_columns ? whole.cols : share.cols};
  if (outlet.unit_flag != isa::UnitFlag::Ignore) {
    pass_unit_flag(core, Pipe::Fix, outlet.unit_flag,
                   resolve(core, tile_operand(core, src, from.rows, from.cols, all), all.rows, all.cols, Use::Read));
  }
  for (const int vector : {0, 1}) {
    if (outlet.sharing == (vector == 0 ? Sharing::SecondOnly : Sharing::FirstOnly)) continue;
    isa::Operand target = tile_operand(core, dst, into.rows, into.cols, share);
    if (to.space == Space::Ub) target.core = static_cast<std::int8_t>(isa::kFirstVectorCore + vector);
    isa::Fixpipe fixpipe = fixpipe_of(target,
                                      tile_operand(core, src, from.rows + (by_rows ? vector * share.rows : 0),
                                                   from.cols + (by_columns ? vector * share.cols : 0), share),
                                      share, outlet, from.cols);
    fixpipe.unit_flag = isa::UnitFlag::Ignore;
    issue(core, fixpipe);
  }
}

void move_accumulator(MoveKind kind, TileRef dst, TileRef src, std::int64_t row, std::int64_t col, Outlet outlet) {
  constexpr const char* kNames[] = {"TMOV", "TEXTRACT", "TINSERT"};
  move_accumulator(Core::begin(kNames[static_cast<int>(kind)], TILEPOD_CALLER), kind, dst, src, row, col, outlet);
}

void set_scale_word(std::uint64_t word) {
  issue(Core::calling("SET_QUANT_SCALAR", TILEPOD_CALLER), isa::SetRegister{isa::Register::QuantScale, word});
}

void set_scale_table(TileRef table) {
  Core& core = Core::calling("SET_QUANT_VECTOR", TILEPOD_CALLER);
  const std::int64_t offset = tile_region(core, table, 1, 1).view.data - core.buffer_base(Space::Scaling);
  issue(core,
        isa::SetRegister{isa::Register::FixpipeTables, static_cast<std::uint64_t>(offset / isa::kScaleTableUnit) << 8});
}

}  // namespace tilepod::front
