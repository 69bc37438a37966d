// Five-dimensional views of global memory.
#pragma once

#include "pto/common/byte_floats.hpp"
#include "pto/common/constants.hpp"
#include "tilepod/front/descriptors.hpp"
#include "tilepod/prelude.hpp"

namespace pto {

namespace GlobalTensorDim {
constexpr int DIM_0 = 0;
constexpr int DIM_1 = 1;
constexpr int DIM_2 = 2;
constexpr int DIM_3 = 3;
constexpr int DIM_4 = 4;
constexpr int TOTAL_DIM = 5;
}  // namespace GlobalTensorDim

namespace pto_detail {

/// Fills the DYNAMIC entries of `values`, from either five numbers or one for each such entry.
template <std::int64_t... kFixed, typename... Numbers>
constexpr void fill_dynamic(std::int64_t (&values)[5], Numbers... numbers) {
  constexpr int kGiven = sizeof...(Numbers);
  static_assert(kGiven == 5 || kGiven == ((kFixed == DYNAMIC ? 1 : 0) + ...),
                "A Shape or Stride takes either all five values or one for each DYNAMIC entry");
  const std::int64_t given[] = {static_cast<std::int64_t>(numbers)...};
  int dim = 0;
  int next = 0;
  // A loop would count as the kernel's own scalar work.
  ((kFixed == DYNAMIC ? void(values[dim] = given[kGiven == 5 ? dim : next++]) : void(), ++dim), ...);
}

template <typename... Numbers>
using IfNumbers = std::enable_if_t<(sizeof...(Numbers) > 0) && (std::is_convertible_v<Numbers, std::int64_t> && ...)>;

constexpr std::int64_t or_one(std::int64_t extent) { return extent == DYNAMIC ? 1 : extent; }

}  // namespace pto_detail

template <std::int64_t N0 = DYNAMIC, std::int64_t N1 = DYNAMIC, std::int64_t N2 = DYNAMIC, std::int64_t N3 = DYNAMIC,
          std::int64_t N4 = DYNAMIC>
struct Shape {
  static constexpr std::int64_t staticShape[5] = {N0, N1, N2, N3, N4};
  std::int64_t shape[5] = {pto_detail::or_one(N0), pto_detail::or_one(N1), pto_detail::or_one(N2),
                           pto_detail::or_one(N3), pto_detail::or_one(N4)};

  constexpr Shape() = default;
  template <typename... Numbers, typename = pto_detail::IfNumbers<Numbers...>>
  constexpr Shape(Numbers... extents) {
    pto_detail::fill_dynamic<N0, N1, N2, N3, N4>(shape, extents...);
  }
};

template <std::int64_t S0 = DYNAMIC, std::int64_t S1 = DYNAMIC, std::int64_t S2 = DYNAMIC, std::int64_t S3 = DYNAMIC,
          std::int64_t S4 = DYNAMIC>
struct Stride {
  static constexpr std::int64_t staticStride[5] = {S0, S1, S2, S3, S4};
  std::int64_t stride[5] = {pto_detail::or_one(S0), pto_detail::or_one(S1), pto_detail::or_one(S2),
                            pto_detail::or_one(S3), pto_detail::or_one(S4)};

  constexpr Stride() = default;
  template <typename... Numbers, typename = pto_detail::IfNumbers<Numbers...>>
  constexpr Stride(Numbers... strides) {
    pto_detail::fill_dynamic<S0, S1, S2, S3, S4>(stride, strides...);
  }
};

template <typename Element, typename ShapeType, typename StrideType, Layout kLayout = Layout::ND>
class GlobalTensor {
 public:
  using Shape = ShapeType;
  using Stride = StrideType;
  using DType = Element;
  using RawDType = std::remove_cv_t<Element>;

  static constexpr Layout layout = kLayout;
  static constexpr const std::int64_t (&staticShape)[5] = Shape::staticShape;
  static constexpr const std::int64_t (&staticStride)[5] = Stride::staticStride;

  GlobalTensor() = default;
  GlobalTensor(DType* data, const Shape& shape = {}, const Stride& stride = {})
      : data_(data), shape_(shape), stride_(stride) {}

  DType* data() const { return data_; }
  void SetAddr(DType* data) { data_ = data; }

  /// Takes a value for each dimension that it names.
  template <int... kDims, typename... Numbers>
  void SetShape(Numbers... extents) {
    static_assert(((Shape::staticShape[kDims] == DYNAMIC) && ...), "SetShape changes only DYNAMIC extents");
    ((shape_.shape[kDims] = extents), ...);
  }
  template <int... kDims, typename... Numbers>
  void SetStride(Numbers... strides) {
    static_assert(((Stride::staticStride[kDims] == DYNAMIC) && ...), "SetStride changes only DYNAMIC strides");
    ((stride_.stride[kDims] = strides), ...);
  }
  std::int64_t GetShape(int dim) const { return shape_.shape[dim]; }
  std::int64_t GetStride(int dim) const { return stride_.stride[dim]; }

  template <int kDim>
  static constexpr std::int64_t GetShape() {
    static_assert(Shape::staticShape[kDim] != DYNAMIC, "A DYNAMIC extent is read with GetShape(dim)");
    return Shape::staticShape[kDim];
  }
  template <int kDim>
  static constexpr std::int64_t GetStride() {
    static_assert(Stride::staticStride[kDim] != DYNAMIC, "A DYNAMIC stride is read with GetStride(dim)");
    return Stride::staticStride[kDim];
  }

  tilepod::front::TensorRef describe() const {
    constexpr int kAlong = kLayout == Layout::DN ? 3 : 4;
    constexpr int kValues = pto_detail::kValuesInElement<RawDType>;
    const auto n = [this](int dim) __attribute__((always_inline)) {
      return shape_.shape[dim] / (dim == kAlong ? kValues : 1);
    };
    const auto s = [this](int dim) __attribute__((always_inline)) {
      return stride_.stride[dim] / (dim == kAlong ? 1 : kValues);
    };
    return {const_cast<RawDType*>(data_),
            tilepod::element_of<RawDType>(),
            static_cast<tilepod::front::TensorLayout>(kLayout),
            {n(0), n(1), n(2), n(3), n(4)},
            {s(0), s(1), s(2), s(3), s(4)}};
  }

 private:
  DType* data_ = nullptr;
  Shape shape_;
  Stride stride_;
};

namespace pto_detail {

template <typename T>
constexpr std::int64_t kC0 = C0_SIZE_BYTE / sizeof(T) * kValuesInElement<T>;

constexpr std::int64_t times(std::int64_t a, std::int64_t b) { return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : a * b; }
constexpr std::int64_t over(std::int64_t a, std::int64_t b) { return a == DYNAMIC ? DYNAMIC : a / b; }

constexpr bool is_of_scales(Layout layout) { return layout >= Layout::MX_A_ND; }

/// Scales lie in pairs along k. The other direction has `lines`.
constexpr std::int64_t scale_extent(Layout layout, int dim, std::int64_t lines, std::int64_t groups) {
  const std::int64_t by_line[] = {1, 1, lines, over(groups, MX_COL_LEN), MX_COL_LEN};
  const std::int64_t by_pair[] = {1, 1, over(groups, MX_COL_LEN), lines, MX_COL_LEN};
  const std::int64_t fractals[] = {1, over(lines, MX_ROW_LEN), over(groups, MX_COL_LEN), MX_ROW_LEN, MX_COL_LEN};
  if (layout == Layout::MX_A_ZZ || layout == Layout::MX_B_NN) return fractals[dim];
  return layout == Layout::MX_A_ND || layout == Layout::MX_B_DN ? by_line[dim] : by_pair[dim];
}

constexpr std::int64_t scale_extent_of_matrix(Layout layout, int dim, std::int64_t rows, std::int64_t cols) {
  return layout < Layout::MX_B_ND ? scale_extent(layout, dim, rows, cols) : scale_extent(layout, dim, cols, rows);
}

template <typename T, Layout kLayout>
constexpr std::int64_t matrix_extent(int dim, std::int64_t rows, std::int64_t cols) {
  if (is_of_scales(kLayout)) return scale_extent_of_matrix(kLayout, dim, rows, cols);
  const std::int64_t fractals[] = {1, over(cols, kC0<T>), over(rows, FRACTAL_NZ_ROW), FRACTAL_NZ_ROW, kC0<T>};
  const std::int64_t plain[] = {1, 1, 1, rows, cols};
  return kLayout == Layout::NZ ? fractals[dim] : plain[dim];
}

template <typename T, Layout kLayout>
constexpr std::int64_t matrix_stride(int dim, std::int64_t rows, std::int64_t cols) {
  if (is_of_scales(kLayout)) {
    return dim == 4 ? 1
                    : times(scale_extent_of_matrix(kLayout, dim + 1, rows, cols),
                            matrix_stride<T, kLayout>(dim + 1, rows, cols));
  }
  const std::int64_t all = times(rows, cols);
  const std::int64_t fractals[] = {all, times(rows, kC0<T>), FRACTAL_NZ_ROW * kC0<T>, kC0<T>, 1};
  const std::int64_t plain[] = {all, all, all, kLayout == Layout::ND ? cols : 1, kLayout == Layout::ND ? 1 : rows};
  return kLayout == Layout::NZ ? fractals[dim] : plain[dim];
}

/// A Shape or Stride whose five values follow from a matrix's rows and columns.
template <template <std::int64_t, std::int64_t, std::int64_t, std::int64_t, std::int64_t> class Five,
          std::int64_t (*kValue)(int, std::int64_t, std::int64_t), std::int64_t kRows, std::int64_t kCols>
struct OfMatrix : Five<kValue(0, kRows, kCols), kValue(1, kRows, kCols), kValue(2, kRows, kCols),
                       kValue(3, kRows, kCols), kValue(4, kRows, kCols)> {
  using Parent = Five<kValue(0, kRows, kCols), kValue(1, kRows, kCols), kValue(2, kRows, kCols),
                      kValue(3, kRows, kCols), kValue(4, kRows, kCols)>;

  constexpr OfMatrix() = default;
  constexpr OfMatrix(std::int64_t rows, std::int64_t cols)
      : Parent(kValue(0, rows, cols), kValue(1, rows, cols), kValue(2, rows, cols), kValue(3, rows, cols),
               kValue(4, rows, cols)) {}
  constexpr OfMatrix(std::int64_t v0, std::int64_t v1, std::int64_t v2, std::int64_t v3, std::int64_t v4)
      : Parent(v0, v1, v2, v3, v4) {}
  constexpr explicit OfMatrix(std::int64_t dynamic)
      : OfMatrix(kRows == DYNAMIC ? dynamic : kRows, kCols == DYNAMIC ? dynamic : kCols) {
    static_assert((kRows == DYNAMIC) != (kCols == DYNAMIC), "One value needs exactly one DYNAMIC extent");
  }
};

}  // namespace pto_detail

template <typename T, std::int64_t kRows = DYNAMIC, std::int64_t kCols = DYNAMIC, Layout kLayout = Layout::ND>
using TileShape2D = pto_detail::OfMatrix<Shape, pto_detail::matrix_extent<T, kLayout>, kRows, kCols>;

template <typename T, std::int64_t kRows = DYNAMIC, std::int64_t kCols = DYNAMIC, Layout kLayout = Layout::ND>
using BaseShape2D = pto_detail::OfMatrix<Stride, pto_detail::matrix_stride<T, kLayout>, kRows, kCols>;

namespace pto_detail {

template <typename Element, typename S, typename T, Layout kLayout>
std::true_type tensor_test(const GlobalTensor<Element, S, T, kLayout>*);
std::false_type tensor_test(...);

template <typename T>
inline constexpr bool kIsTensor = decltype(tensor_test(static_cast<std::remove_reference_t<T>*>(nullptr)))::value;

}  // namespace pto_detail

template <typename T>
inline constexpr bool is_global_data_v = pto_detail::kIsTensor<T>;

}  // namespace pto
