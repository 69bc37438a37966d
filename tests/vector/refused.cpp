// Never run. With WRONG defined, each marked line must fail to compile with a message that holds the words after the
// mark; without it, the correct twins must compile.
#include <pto/pto-inst.hpp>

using namespace pto;

#ifdef WRONG
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

template <typename T, int kCols = 32>
using Rows = Tile<TileType::Vec, T, 32, kCols>;

void misuse(
    Rows<float> floats, Rows<float, 64> wide, Rows<half> halves, Rows<int32_t> ints, Rows<uint8_t> bytes,
    Tile<TileType::Vec, float, 32, 1, BLayout::ColMajor> column,
    Tile<TileType::Vec, float, 32, 32, BLayout::RowMajor, 32, 32, SLayout::NoneBox, 512, PadValue::Zero> padded) {
  TEXP(EITHER(floats, ints), EITHER(floats, ints));  // says: TEXP on the 910 takes these element types: half, float
  TSUB(floats, floats, EITHER(wide, halves));        // says: TSUB: the tiles must have the same element type
  TMAX(floats, floats, EITHER(wide, column));        // says: TMAX takes row-major Vec tiles
  TROWEXPANDMUL(floats, EITHER(floats, column), column);      // says: TROWEXPANDMUL takes row-major Vec tiles, except
  TCVT(bytes, EITHER(halves, floats), RoundMode::CAST_RINT);  // says: TCVT: the chip has no conversion
  TAXPY(EITHER(floats, halves), floats, 2);                   // says: TAXPY: the tiles must have the same element type
  TFILLPAD(EITHER(padded, floats), floats);       // says: TFILLPAD: the destination's type must have a PadValue
  TRESHAPE(ints, EITHER(floats, wide));           // says: TRESHAPE: both tiles must have the same size in bytes
  TSCATTER(floats, floats, EITHER(ints, bytes));  // says: TSCATTER: the indices must be
#ifdef WRONG
  Rows<float8_e8m0_t> scales;
  TSORT32(floats, floats, ints);                             // says: tilepod does not support TSORT32
  TPUSH<int, int, TileSplitAxis::TILE_NO_SPLIT>(0, floats);  // says: tilepod does not support TPUSH
  TFREE<int, TileSplitAxis::TILE_UP_DOWN>(0);                // says: tilepod does not support TFREE
  TQUANT<QuantType::MXFP8, int>(bytes, floats);              // says: tilepod does not support TQUANT
  TIMG2COL<int, int>(floats, floats);                        // says: tilepod does not support TIMG2COL
  TPipe<0, Direction::DIR_C2V, 1024, 2> pipe(nullptr, 0);    // says: tilepod does not support TPipe
  TEXPANDS(scales, {});                                      // says: tilepod does not support floats of 8 and 4 bits
  ConvTile<TileType::Mat, half, 512, Layout::NC1HWC0,
           ConvTileShape<1, 1, 4, 4, 16>>();  // says: tilepod does not support ConvTile
#endif
}

/// A template that is never used may name anything.
template <typename Pipe, typename TileData>
void unused(Pipe& pipe, TileData& tile) {
  TPOP<Pipe, TileData, TileSplitAxis::TILE_NO_SPLIT>(pipe, tile);
  Rows<float8_e4m3_t> small;
  MrgSortExecutedNumList counts{};
  TileLeftScale<float8_e8m0_t, 16, 2> scales;
  TMRGSORT(small, counts, scales);
}
