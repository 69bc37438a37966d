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
    Rows<float> floats, Rows<float, 64> wide, Rows<half> halves, Rows<int32_t> ints, Rows<uint32_t> indices,
    Rows<uint8_t> bytes, Tile<TileType::Vec, float, 32, 1, BLayout::ColMajor> column,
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
  TSORT32(wide, floats, EITHER(indices, ints));   // says: TSORT32: the indices must be
  TQUANT<QuantType::EITHER(INT8_ASYM, INT8_SYM)>(bytes, floats, column, wide);  // says: makes int8_t by INT8_SYM
#ifdef WRONG
  TINTERLEAVE(floats, floats, floats, floats);  // says: Only the 950 has TINTERLEAVE
  const TPipe<0, Direction::DIR_V2C_CTRL, 64, 2> pipe(nullptr, 0,
                                                      0);  // says: tilepod does not support pipes of control
#endif
}
