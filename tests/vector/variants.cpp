// Every row of the table of instructions, in every overload and element type.
#include <pto/pto-inst.hpp>
#include <utility>

#include "kernels.hpp"

using namespace pto;

namespace tilepod::test {
namespace {

// Pitches differ, so that an instruction that takes one tile's for another's goes wrong. A pair of 4-bit floats
// counts as one column.
template <typename T, int kCols, int kRows = 34, PadValue kPad = PadValue::Null>
using Rows = Tile<TileType::Vec, T, kRows, kCols * pto_detail::kValuesInElement<T>, BLayout::RowMajor, DYNAMIC, DYNAMIC,
                  SLayout::NoneBox, 512, kPad>;
template <typename T, int kCols = 1>
using Columns = Tile<TileType::Vec, T, 64, kCols, BLayout::ColMajor, DYNAMIC, DYNAMIC>;
template <typename T>
using Narrow = Rows<T, 96>;
template <typename T>
using Wide = Rows<T, 160>;
using Mask = Rows<uint8_t, 32>;
using X = const Arguments&;

template <typename T>
T scalar(X x) {
  T value;
  __builtin_memcpy(&value, &x.scalar, sizeof value);
  return value;
}

template <typename TileData>
TileData place(const Placement& placement) {
  TileData tile(placement.valid_rows, placement.valid_cols * pto_detail::kValuesInElement<typename TileData::DType>);
  TASSIGN(tile, placement.offset);
  return tile;
}

template <typename... Tiles, std::size_t... kIndices>
void bind_each_and_call(void (*body)(X, Tiles...), X x, std::index_sequence<kIndices...> /*indices*/) {
  body(x, place<Tiles>(x.tiles[kIndices])...);
}

template <typename... Tiles>
void bind_and_call(void (*body)(), X x) {
  bind_each_and_call(reinterpret_cast<void (*)(X, Tiles...)>(body), x, std::index_sequence_for<Tiles...>());
}

void (*add_variant)(const Variant&);

template <typename... Tiles>
void add(const char* name, void (*body)(X, Tiles...)) {
  add_variant({name,
               sizeof...(Tiles),
               {Tiles().describe().format...},
               reinterpret_cast<void (*)()>(body),
               bind_and_call<Tiles...>});
}

template <typename... Types, typename Visit>
void for_each_of(Visit visit) {
  (visit(Types{}), ...);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define TILES(...) ([[maybe_unused]] X x, __VA_ARGS__)
#define ADD(name, tiles, ...) \
  add(                        \
      name, +[] TILES tiles { __VA_ARGS__; });

// Each of these adds the variants of the instruction I for the element type T.
#define UNARY(I) ADD(#I, (Narrow<T> d, Wide<T> a), I(d, a))
#define UNARY_P(I) ADD(#I, (Narrow<T> d, Narrow<T> a), I<ExpAlgorithm::HIGH_PRECISION>(d, a))
#define UNARY_ANY_TMP_P(I) UNARY(I) ADD(#I " tmp", (Narrow<T> d, Wide<T> a, Narrow<T> t), I(d, a, t))
#define BINARY(I) ADD(#I, (Narrow<T> d, Narrow<T> a, Wide<T> b), I(d, a, b))
#define BINARY_P BINARY
#define BINARY_TMP(I) ADD(#I " tmp", (Narrow<T> d, Narrow<T> a, Wide<T> b, Narrow<T> t), I(d, a, b, t))
#define BINARY_TMP_P BINARY_TMP
#define SCALAR(I) ADD(#I, (Narrow<T> d, Wide<T> a), I(d, a, scalar<T>(x)))
#define SCALAR_P SCALAR
#define SCALAR_EITHER_P(I) SCALAR(I) ADD(#I " reversed", (Narrow<T> d, Wide<T> a), I(d, scalar<T>(x), a))
#define SCALAR_TMP(I) ADD(#I " tmp", (Narrow<T> d, Narrow<T> a, Wide<T> t), I(d, a, scalar<T>(x), t))
#define SCALAR_TMP_P SCALAR_TMP
#define TERNARY(I) ADD(#I, (Narrow<T> d, Narrow<T> a, Narrow<T> b, Narrow<T> c), I(d, a, b, c))
#define SCALAR_TERNARY(I) ADD(#I, (Narrow<T> d, Narrow<T> a, Narrow<T> c), I(d, a, scalar<T>(x), c))
#define PARTIAL_ARG(I)                                                                             \
  ADD(#I, (Narrow<T> d, Narrow<T> a, Wide<T> b, Wide<Index> di, Narrow<Index> ai, Wide<Index> bi), \
      I(d, a, b, di, ai, bi))
#define NARROWING(I) \
  ADD(#I, (Narrow<std::conditional_t<sizeof(T) == 4, half, int8_t>> d, Narrow<T> a, Wide<T> b), I(d, a, b))
#define ROW_REDUCTION(I)                                            \
  ADD(#I " tmp", (Narrow<T> d, Narrow<T> a, Wide<T> t), I(d, a, t)) \
  ADD(#I " tmp", (Columns<T> d, Narrow<T> a, Wide<T> t), I(d, a, t))
#define ARG_REDUCTION(I)                                                   \
  ADD(#I " tmp", (Narrow<uint32_t> i, Narrow<T> a, Wide<T> t), I(i, a, t)) \
  ADD(#I " tmp", (Narrow<T> d, Wide<Index> i, Narrow<T> a, Wide<T> t), I(d, i, a, t))
#define BY_ROW(I)                                               \
  BINARY(I)                                                     \
  ADD(#I, (Narrow<T> d, Narrow<T> a, Columns<T> b), I(d, a, b)) \
  ADD(#I " tmp", (Narrow<T> d, Columns<T> a, Wide<T> b, Narrow<T> t), I(d, a, b, t))
#define BY_ROW_P BY_ROW
#define PADDING(I) ADD(#I, (Rows<T, 96, 34, PadValue::Max> d, Narrow<T> a), I(d, a))

#define OWN(I) OWN_##I
#define OWN_TAXPY \
  SCALAR(TAXPY)   \
  if constexpr (kIsOneOf<T, half>) ADD("TAXPY", (Narrow<float> d, Wide<T> a), TAXPY(d, a, scalar<T>(x)))
#define OWN_TCVT add_conversions_from<T>();
#define OWN_TADDDEQRELU                                                         \
  ADD("TADDDEQRELU tmp", (Narrow<half> d, Narrow<T> a, Wide<T> b, Narrow<T> t), \
      TADDDEQRELU(d, a, b, scalar<float>(x), t))
#define OWN_TCMP ADD("TCMP", (Mask m, Narrow<T> a, Wide<T> b), TCMP(m, a, b, CmpMode(x.mode)))
#define OWN_TCMPS                                                                 \
  ADD("TCMPS", (Mask m, Narrow<T> a), TCMPS(m, a, scalar<T>(x), CmpMode(x.mode))) \
  ADD("TCMPS", (Mask m, Narrow<T> a, Wide<T> b), TCMPS(m, a, b, CmpMode(x.mode)))
#define OWN_TSEL ADD("TSEL tmp", (Narrow<T> d, Mask m, Narrow<T> a, Rows<T, 128> b, Mask t), TSEL(d, m, a, b, t))
#define OWN_TSELS ADD("TSELS tmp", (Narrow<T> d, Mask m, Wide<T> a, Mask t), TSELS(d, m, a, t, scalar<T>(x)))
#define OWN_TCOLSUM \
  UNARY(TCOLSUM) ADD("TCOLSUM tmp", (Narrow<T> d, Narrow<T> a, Wide<T> t), TCOLSUM(d, a, t, x.mode != 0))
#define OWN_TROWEXPAND                                             \
  UNARY(TROWEXPAND)                                                \
  ADD("TROWEXPAND", (Narrow<T> d, Columns<T> a), TROWEXPAND(d, a)) \
  ADD("TROWEXPAND", (Narrow<T> d, Rows<T, 64, 1> a), TROWEXPAND_IMPL(d, a))
#define OWN_TEXPANDS                                        \
  ADD("TEXPANDS", (Narrow<T> d), TEXPANDS(d, scalar<T>(x))) \
  ADD("TEXPANDS", (Columns<T, 96> d), TEXPANDS(d, scalar<T>(x)))
#define OWN_TCI                                                    \
  ADD("TCI", (Narrow<T> d), TCI<Narrow<T>, T, 0>(d, scalar<T>(x))) \
  ADD("TCI descending tmp", (Narrow<T> d, Wide<T> t), TCI<Narrow<T>, Wide<T>, T, 1>(d, scalar<T>(x), t))
#define OWN_TTRI                                            \
  ADD("TTRI", (Narrow<T> d), TTRI<Narrow<T>, 0>(d, x.mode)) \
  ADD("TTRI upper", (Narrow<T> d), TTRI<Narrow<T>, 1>(d, x.mode))
#define OWN_TFILLPAD \
  PADDING(TFILLPAD)  \
  ADD("TFILLPAD lowest", (Rows<T, 128, 40, PadValue::Min> d, Narrow<T> a), TFILLPAD<TFillPadMode::Expand>(d, a))
#define OWN_TTRANS ADD("TTRANS tmp", (Rows<T, 64, 96> d, Narrow<T> a, Wide<T> t), TTRANS(d, a, t))
#define OWN_TCONCAT                                                                                        \
  ADD("TCONCAT", (Wide<T> d, Narrow<T> a, Wide<T> b), TCONCAT(d, a, b))                                    \
  ADD("TCONCAT", (Wide<T> d, Narrow<T> a, Wide<T> b, Mask al, Narrow<Index> bl), TCONCAT(d, a, b, al, bl)) \
  ADD("TCONCAT", (Wide<T> d, Narrow<T> a, Wide<T> b, Wide<Index> l, Mask al, Narrow<Index> bl),            \
      TCONCAT(d, a, b, l, al, bl))
#define OWN_TGATHER                                                                                       \
  ADD("TGATHER tmp", (Narrow<T> d, Narrow<T> a, Wide<int32_t> i, Narrow<int32_t> t), TGATHER(d, a, i, t)) \
  add_positions<T>();                                                                                     \
  add_patterns<T, true>();
#define OWN_TGATHERB ADD("TGATHERB", (Narrow<T> d, Wide<T> a, Narrow<uint32_t> o), TGATHERB(d, a, o))
#define OWN_TSCATTER                                                            \
  ADD("TSCATTER", (Narrow<T> d, Narrow<T> a, Wide<Index> i), TSCATTER(d, a, i)) \
  add_patterns<T, false>();
#define OWN_TSORT32 \
  ADD("TSORT32 tmp", (Rows<T, 768 / sizeof(T)> d, Wide<T> a, Narrow<uint32_t> i, Narrow<T> t), TSORT32(d, a, i, t))
#define OWN_TMRGSORT ADD("TMRGSORT", (Rows<T, 1024, 1> d, Rows<T, 2048, 1> a), TMRGSORT(d, a, x.mode))
#define OWN_TQUANT                                                                             \
  if constexpr (kIsOneOf<T, float>) {                                                          \
    ADD("TQUANT tmp", (Narrow<int8_t> d, Narrow<T> a, Columns<T> s, Wide<T> t),                \
        TQUANT<QuantType::INT8_SYM>(d, a, s, t))                                               \
    ADD("TQUANT tmp", (Narrow<uint8_t> d, Narrow<T> a, Columns<T> s, Columns<T> o, Wide<T> t), \
        TQUANT<QuantType::INT8_ASYM>(d, a, s, t, &o))                                          \
  }
#define OWN_TDEQUANT \
  ADD("TDEQUANT", (Narrow<float> d, Wide<T> a, Columns<float> s, Columns<float> o), TDEQUANT(d, a, s, o))

#ifdef PTO_NPU_ARCH_A5
#define ON_950(...) __VA_ARGS__
#else
#define ON_950(...)
#endif
#define OWN_TRANDOM ON_950(ADD("TRANDOM", (Narrow<T> d), TRANDOM(d, {1, 2}, {uint32_t(x.mode), ~0U, 3, 4})))
#define OWN_TINTERLEAVE \
  ON_950(ADD("TINTERLEAVE", (Narrow<T> d, Narrow<T> e, Wide<T> a, Wide<T> b), TINTERLEAVE(e, d, b, a)))
#define OWN_TDEINTERLEAVE                                                                                  \
  ON_950(ADD("TDEINTERLEAVE", (Narrow<T> d, Narrow<T> e, Wide<T> a, Wide<T> b), TDEINTERLEAVE(e, d, b, a)) \
             ADD("TDEINTERLEAVE", (Narrow<T> d, Narrow<T> e, Wide<T> a), TDEINTERLEAVE(e, d, a)))
#define HISTOGRAM(B, Prefix) \
  ADD("THISTOGRAM " #B, (Rows<uint32_t, 256> d, Wide<T> a, Prefix p), THISTOGRAM<HistByte::B>(d, a, p))
#define OWN_THISTOGRAM                                                      \
  ON_950(if constexpr (sizeof(T) == 2) {                                    \
    HISTOGRAM(BYTE_0, Columns<uint8_t>) HISTOGRAM(BYTE_1, Columns<uint8_t>) \
  } else {HISTOGRAM(BYTE_1, Mask) HISTOGRAM(BYTE_3, Mask)})

// NOLINTEND(bugprone-macro-parentheses)

template <typename T>
void add_conversions_from() {
  for_each_of<TILEPOD_TYPES_ALL>([](auto to) {
    using To = decltype(to);
    if constexpr (pto_detail::converts<To, T>()) {
      ADD("TCVT", (Narrow<To> d, Wide<T> a), TCVT(d, a, RoundMode(x.mode)))
      ADD("TCVT tmp", (Narrow<To> d, Wide<T> a, Wide<int32_t> t),
          TCVT(d, a, t, RoundMode(x.mode), x.scalar != 0 ? SaturationMode::ON : SaturationMode::OFF))
    }
  });
  if constexpr (pto_detail::converts<int4b_t, T>()) {
    ADD("TCVT to int4", (Narrow<int4b_t> d, Wide<T> a), TCVT(d, a, RoundMode::CAST_FLOOR))
    ADD("TCVT from int4", (Narrow<T> d, Wide<int4b_t> a), TCVT(d, a, RoundMode::CAST_NONE))
  }
}

template <typename T>
void add_positions() {
  using D = Rows<uint32_t, 16>;
  using K = Columns<uint32_t>;
  if constexpr (kIsOneOf<T, half, float>) {
    ADD("TGATHER above tmp", (D d, Narrow<T> a, K k, K n, Mask t),
        TGATHER<D, Narrow<T>, K, K, Mask, CmpMode::GT>(d, a, k, n, t, x.mode))
  }
  if constexpr (kIsOneOf<T, TILEPOD_TYPES_NO_BFLOAT>) {
    ADD("TGATHER equal tmp", (D d, Narrow<T> a, K k, K n, Mask t),
        TGATHER<D, Narrow<T>, K, K, Mask, CmpMode::EQ>(d, a, k, n, t, x.mode))
  }
}

template <typename T, bool kGathers, MaskPattern kPattern>
void add_pattern(const char* of_elements, const char* of_rows) {
  using D = Narrow<T>;
  if constexpr (kGathers) {
    ADD(of_elements, (D d, Wide<T> a), TGATHER<D, Wide<T>, kPattern>(d, a))
    ADD(of_rows, (D d, Wide<T> a), TGATHER<D, Wide<T>, kPattern, GatherAxis::GATHER_COL>(d, a))
  } else {
    ADD(of_elements, (D d, Wide<T> a), TSCATTER<kPattern>(d, a))
    ADD(of_rows, (D d, Wide<T> a), TSCATTER<kPattern, ScatterAxis::SCATTER_COL>(d, a))
  }
}

/// Every type with one pattern, and one type with all.
template <typename T, bool kGathers>
void add_patterns() {
#define PATTERN(P)                                                                    \
  add_pattern<T, kGathers, MaskPattern::P>(kGathers ? "TGATHER " #P : "TSCATTER " #P, \
                                           kGathers ? "TGATHER rows " #P : "TSCATTER rows " #P);
  PATTERN(P1010)
  if constexpr (kIsOneOf<T, half>) {
    PATTERN(P0101) PATTERN(P0001) PATTERN(P0010) PATTERN(P0100) PATTERN(P1000) PATTERN(P1111)
  }
}

__global__ AICORE void run(__gm__ uint8_t* image, void (*bind_and_call)(void (*)(), X), void (*body)(),
                           Arguments arguments) {
  GlobalTensor<uint8_t, Shape<1, 1, 1, 192, 1024>, Stride<1, 1, 1, 1024, 1>> tensor(image);
  Tile<TileType::Vec, uint8_t, 192, 1024> all;
  TASSIGN(all, 0);
  TLOAD(all, tensor);
  pipe_barrier(PIPE_ALL);
  bind_and_call(body, arguments);
  pipe_barrier(PIPE_ALL);
  TSTORE(tensor, all);
}

}  // namespace

const bool kIsA5 = pto_detail::kIsA5;

void list_variants(void (*add_to_list)(const Variant&)) {
  add_variant = add_to_list;
#define VARIANTS(name, form, types)                                                      \
  for_each_of<types>([](auto zero) {                                                     \
    using T = decltype(zero);                                                            \
    using Index [[maybe_unused]] = std::conditional_t<sizeof(T) < 4, uint16_t, int32_t>; \
    form(name)                                                                           \
  });
#ifdef PTO_NPU_ARCH_A5
#define ROW(name, pipe, form, a3, a5, action) VARIANTS(name, form, TILEPOD_TYPES_##a5)
#else
#define ROW(name, pipe, form, a3, a5, action) VARIANTS(name, form, TILEPOD_TYPES_##a3)
#endif
  TILEPOD_VECTOR_INSTRUCTIONS(ROW)
}

void launch(const Variant& variant, const Arguments& arguments, void* image) {
  run<<<1, nullptr, nullptr>>>(static_cast<uint8_t*>(image), variant.bind_and_call, variant.body, arguments);
}

}  // namespace tilepod::test
