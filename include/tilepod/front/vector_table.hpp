// The vector instructions. A row gives an instruction its template, its Op, its checks and its place in the runtime.
#pragma once

// X(name, pipe, form, types on the 910, types on the 950, action)
//   form    its overloads: a TILEPOD_FORM_ macro in pto/instructions/vector/forms.hpp, or OWN if they are written out
//   types   TILEPOD_TYPES_ lists in pto/instructions/vector/rules.hpp
//   action  what the runtime does with the `call`: functions of src/front/pto/vector/actions.hpp
// clang-format off
#define TILEPOD_VECTOR_INSTRUCTIONS(X)                                                                                 \
  X(TADD,             V, BINARY,          SIGNED,     ALL,           combine(call, Add))                               \
  X(TSUB,             V, BINARY,          SIGNED,     ALL,           combine(call, Sub))                               \
  X(TMUL,             V, BINARY,          SIGNED,     NO_BYTES,      combine(call, Mul))                               \
  X(TDIV,             V, BINARY_P,        FLOATS,     DIVISIBLE,     combine(call, Div))                               \
  X(TMAX,             V, BINARY,          SIGNED,     ALL,           combine(call, Max))                               \
  X(TMIN,             V, BINARY,          SIGNED,     ALL,           combine(call, Min))                               \
  X(TAND,             V, BINARY,          UP_TO_B32,  UP_TO_B32,     combine(call, And))                               \
  X(TOR,              V, BINARY,          UP_TO_B32,  UP_TO_B32,     combine(call, Or))                                \
  X(TXOR,             V, BINARY_TMP,      INTS,       INTS,          combine(call, Xor, Tmp::LikeResult))              \
  X(TSHL,             V, BINARY,          INTS,       ALL_INTS,      combine(call, Shl))                               \
  X(TSHR,             V, BINARY,          INTS,       ALL_INTS,      combine(call, Shr))                               \
  X(TREM,             V, BINARY_TMP_P,    I32_FLOAT,  DIVISIBLE,     combine(call, Rem, Tmp::OneRowAndItsMask))        \
  X(TFMOD,            V, BINARY_P,        FLOATS,     B16_B32,       combine(call, Fmod))                              \
  X(TPOW,             V, BINARY_TMP_P,    INTS_FLOAT, UP_TO_B32,     combine(call, Pow, Tmp::LikeFloatResult))         \
  X(TPRELU,           V, BINARY_TMP,      FLOATS,     FLOATS,        combine(call, LeakyRelu, Tmp::Mask))              \
  X(TSUBRELU,         V, BINARY,          FLOATS,     FLOATS,        combine(call, SubRelu))                           \
                                                                                                                       \
  X(TADDS,            V, SCALAR,          SIGNED,     ALL,           combine(call, Add))                               \
  X(TSUBS,            V, SCALAR,          SIGNED,     ALL,           combine(call, Sub))                               \
  X(TMULS,            V, SCALAR,          SIGNED,     NO_BYTES,      combine(call, Mul))                               \
  X(TDIVS,            V, SCALAR_EITHER_P, SIGNED,     DIVISIBLE,     combine(call, Div))                               \
  X(TMAXS,            V, SCALAR,          SIGNED,     ALL,           combine(call, Max))                               \
  X(TMINS,            V, SCALAR,          SIGNED,     ALL,           combine(call, Min))                               \
  X(TANDS,            V, SCALAR,          INTS_B16,   INTS,          combine(call, And))                               \
  X(TORS,             V, SCALAR,          INTS,       INTS,          combine(call, Or))                                \
  X(TXORS,            V, SCALAR_TMP,      INTS,       INTS,          combine(call, Xor, Tmp::LikeResult))              \
  X(TSHLS,            V, SCALAR,          WIDE_INTS,  ALL_INTS,      combine(call, Shl))                               \
  X(TSHRS,            V, SCALAR,          WIDE_INTS,  ALL_INTS,      combine(call, Shr))                               \
  X(TREMS,            V, SCALAR_TMP_P,    I32_FLOAT,  DIVISIBLE,     combine(call, Rem, Tmp::OneRow))                  \
  X(TFMODS,           V, SCALAR_P,        FLOATS,     B16_B32,       combine(call, Fmod))                              \
  X(TPOWS,            V, SCALAR_TMP_P,    INTS_FLOAT, UP_TO_B32,     combine(call, Pow, Tmp::LikeFloatResult))         \
  X(TLRELU,           V, SCALAR,          FLOATS,     FLOATS,        combine(call, LeakyRelu))                         \
                                                                                                                       \
  X(TEXP,             V, UNARY_P,         FLOATS,     FLOATS,        transform(call, Exp))                             \
  X(TLOG,             V, UNARY_P,         FLOATS,     FLOATS,        transform(call, Log))                             \
  X(TSQRT,            V, UNARY_P,         FLOATS,     FLOATS,        transform(call, Sqrt))                            \
  X(TRSQRT,           V, UNARY_ANY_TMP_P, FLOATS,     FLOATS,        transform(call, Rsqrt))                           \
  X(TRECIP,           V, UNARY_P,         SIGNED,     SIGNED,        transform(call, Recip))                           \
  X(TABS,             V, UNARY,           FLOATS,     SIGNED_I8,     transform(call, Abs))                             \
  X(TNEG,             V, UNARY,           SIGNED,     B16_B32,       transform(call, Neg))                             \
  X(TNOT,             V, UNARY,           INTS_B16,   INTS,          transform(call, Not))                             \
  X(TRELU,            V, UNARY,           I32_FLOATS, I32_FLOATS,    transform(call, Relu))                            \
                                                                                                                       \
  X(TAXPY,            V, OWN,             FLOATS,     ALL_FLOATS,    add_scaled(call))                                 \
  X(TMULADDDST,       V, BINARY,          FLOATS,     FLOATS,        add_product(call))                                \
  X(TFUSEDMULADD,     V, BINARY,          FLOATS,     FLOATS,        scale_and_add(call, MulAdd))                      \
  X(TFUSEDMULADDRELU, V, BINARY,          FLOATS,     FLOATS,        scale_and_add(call, MulAddRelu))                  \
  X(TADDC,            V, TERNARY,         SIGNED,     SIGNED,        combine_and_add(call, Add))                       \
  X(TSUBC,            V, TERNARY,         SIGNED,     SIGNED,        combine_and_add(call, Sub))                       \
  X(TADDSC,           V, SCALAR_TERNARY,  SIGNED,     SIGNED,        combine_and_add(call, Add))                       \
  X(TSUBSC,           V, SCALAR_TERNARY,  SIGNED,     SIGNED,        combine_and_add(call, Sub))                       \
                                                                                                                       \
  X(TPARTADD,         V, BINARY,          SIGNED,     ALL,           combine_partly(call, Add))                        \
  X(TPARTMUL,         V, BINARY,          SIGNED,     UP_TO_B32,     combine_partly(call, Mul))                        \
  X(TPARTMAX,         V, BINARY,          SIGNED,     ALL,           combine_partly(call, Max))                        \
  X(TPARTMIN,         V, BINARY,          SIGNED,     ALL,           combine_partly(call, Min))                        \
  X(TPARTARGMAX,      V, PARTIAL_ARG,     FLOATS,     FLOATS,        choose_partly(call, GreaterOrEqual))              \
  X(TPARTARGMIN,      V, PARTIAL_ARG,     FLOATS,     FLOATS,        choose_partly(call, LessOrEqual))                 \
                                                                                                                       \
  X(TCVT,             V, OWN,             ALL,        ALL,           convert(call))                                    \
  X(TADDRELUCONV,     V, NARROWING,       I16_FLOATS, I16_FLOATS,    rectify_and_narrow(call, Add))                    \
  X(TSUBRELUCONV,     V, NARROWING,       I16_FLOATS, I16_FLOATS,    rectify_and_narrow(call, Sub))                    \
  X(TADDDEQRELU,      V, OWN,             I32,        I32,           add_and_dequantize(call))                         \
                                                                                                                       \
  X(TCMP,             V, OWN,             I32_FLOATS, ALL,           compare(call))                                    \
  X(TCMPS,            V, OWN,             SIGNED_U16, ALL,           compare(call))                                    \
  X(TSEL,             V, OWN,             B16_B32,    ALL,           select(call))                                     \
  X(TSELS,            V, OWN,             B16_B32,    ALL,           select(call))                                     \
                                                                                                                       \
  X(TROWSUM,          V, ROW_REDUCTION,   SIGNED,     SIGNED_B64,    reduce_rows(call, Add))                           \
  X(TROWPROD,         V, ROW_REDUCTION,   SIGNED,     SIGNED,        reduce_rows(call, Mul))                           \
  X(TROWMAX,          V, ROW_REDUCTION,   SIGNED,     SIGNED_B8_B64, reduce_rows(call, Max))                           \
  X(TROWMIN,          V, ROW_REDUCTION,   SIGNED,     SIGNED_B8_B64, reduce_rows(call, Min))                           \
  X(TROWARGMAX,       V, ARG_REDUCTION,   SIGNED,     B16_B32,       locate_in_rows(call, Max))                        \
  X(TROWARGMIN,       V, ARG_REDUCTION,   SIGNED,     B16_B32,       locate_in_rows(call, Min))                        \
  X(TCOLSUM,          V, OWN,             SIGNED,     ALL,           reduce_columns(call, Add))                        \
  X(TCOLPROD,         V, UNARY,           SIGNED,     B16_B32,       reduce_columns(call, Mul))                        \
  X(TCOLMAX,          V, UNARY,           SIGNED,     ALL,           reduce_columns(call, Max))                        \
  X(TCOLMIN,          V, UNARY,           SIGNED,     ALL,           reduce_columns(call, Min))                        \
  X(TCOLARGMAX,       V, ARG_REDUCTION,   UNSIGNED,   INTS_FLOATS,   locate_in_columns(call, Max))                     \
  X(TCOLARGMIN,       V, ARG_REDUCTION,   UNSIGNED,   INTS_FLOATS,   locate_in_columns(call, Min))                     \
  X(TPAIRREDUCESUM,   V, UNARY,           FLOATS,     FLOATS,        add_pairs(call))                                  \
                                                                                                                       \
  X(TROWEXPAND,       V, OWN,             UP_TO_B32,  ALL,           expand_rows(call))                                \
  X(TROWEXPANDADD,    V, BY_ROW,          SIGNED,     UP_TO_B32,     combine_by_row(call, Add))                        \
  X(TROWEXPANDSUB,    V, BY_ROW,          SIGNED,     UP_TO_B32,     combine_by_row(call, Sub))                        \
  X(TROWEXPANDMUL,    V, BY_ROW,          SIGNED,     UP_TO_B32,     combine_by_row(call, Mul))                        \
  X(TROWEXPANDDIV,    V, BY_ROW_P,        FLOATS,     UP_TO_B32,     combine_by_row(call, Div))                        \
  X(TROWEXPANDMAX,    V, BY_ROW,          SIGNED,     UP_TO_B32,     combine_by_row(call, Max))                        \
  X(TROWEXPANDMIN,    V, BY_ROW,          SIGNED,     UP_TO_B32,     combine_by_row(call, Min))                        \
  X(TROWEXPANDEXPDIF, V, BY_ROW,          FLOATS,     FLOATS,        exponentiate(combine_by_row(call, Sub)))          \
  X(TCOLEXPAND,       V, UNARY,           UP_TO_B32,  ALL,           expand_columns(call))                             \
  X(TCOLEXPANDADD,    V, BINARY,          SIGNED,     UP_TO_B32,     combine_by_column(call, Add))                     \
  X(TCOLEXPANDSUB,    V, BINARY,          SIGNED,     UP_TO_B32,     combine_by_column(call, Sub))                     \
  X(TCOLEXPANDMUL,    V, BINARY,          SIGNED,     UP_TO_B32,     combine_by_column(call, Mul))                     \
  X(TCOLEXPANDDIV,    V, BINARY_P,        FLOATS,     UP_TO_B32,     combine_by_column(call, Div))                     \
  X(TCOLEXPANDMAX,    V, BINARY,          SIGNED,     UP_TO_B32,     combine_by_column(call, Max))                     \
  X(TCOLEXPANDMIN,    V, BINARY,          SIGNED,     UP_TO_B32,     combine_by_column(call, Min))                     \
  X(TCOLEXPANDEXPDIF, V, BINARY,          FLOATS,     FLOATS,        exponentiate(combine_by_column(call, Sub)))       \
                                                                                                                       \
  X(TEXPANDS,         V, OWN,             UP_TO_B32,  ALL,           fill_tile(call))                                  \
  X(TCI,              S, OWN,             B16_B32,    WIDE_INTS,     count_from(call))                                 \
  X(TTRI,             V, OWN,             NO_BFLOAT,  ALL,           draw_triangle(call))                              \
  X(TRANDOM,          V, OWN,             WORDS,      WORDS,         draw_random(call))                                \
  X(TFILLPAD,         V, OWN,             UP_TO_B32,  MOVABLE,       pad(call))                                        \
  X(TFILLPAD_INPLACE, V, PADDING,         UP_TO_B32,  MOVABLE,       pad(call))                                        \
  X(TFILLPAD_EXPAND,  V, PADDING,         UP_TO_B32,  MOVABLE,       pad(call))                                        \
                                                                                                                       \
  X(TTRANS,           V, OWN,             UP_TO_B32,  MOVABLE,       transpose(call))                                  \
  X(TCONCAT,          V, OWN,             UP_TO_B32,  UP_TO_B32,     concatenate(call))                                \
  X(TGATHER,          V, OWN,             B16_B32,    ALL_B8_FLOATS, gather(call))                                     \
  X(TGATHERB,         V, OWN,             UP_TO_B32,  B8_FLOATS_TOO, gather_blocks(call))                              \
  X(TSCATTER,         V, OWN,             UP_TO_B32,  ALL,           scatter(call))                                    \
  X(TINTERLEAVE,      V, OWN,             UP_TO_B32,  UP_TO_B32,     interleave(call))                                 \
  X(TDEINTERLEAVE,    V, OWN,             UP_TO_B32,  UP_TO_B32,     deinterleave(call))                               \
                                                                                                                       \
  X(TSORT32,          V, OWN,             FLOATS,     FLOATS,        sort_groups(call))                                \
  X(TMRGSORT,         V, OWN,             FLOATS,     FLOATS,        merge_lists(call))                                \
  X(THISTOGRAM,       V, OWN,             WIDE_INTS,  WIDE_INTS,     count_bytes(call))                                \
                                                                                                                       \
  X(TQUANT,           V, OWN,             FLOAT,      ALL_FLOATS,    quantise(call))                                   \
  X(TDEQUANT,         V, OWN,             I8_I16,     I8_I16,        dequantise(call))
// clang-format on
