// Shapes and strides as types, and the traits that give them to a tensor.
#pragma once

#include "ascend_c/positions.hpp"
#include "ascend_c/traits.hpp"

namespace AscendC {

template <typename... Parts>
using Shape = Std::tuple<Parts...>;
template <typename... Parts>
using Stride = Std::tuple<Parts...>;
template <typename... Parts>
using Coord = Std::tuple<Parts...>;
using Std::Int;

#define TILEPOD_ROW(name)                                      \
  template <typename... Parts>                                 \
  constexpr Std::tuple<Parts...> name(const Parts&... parts) { \
    return {parts...};                                         \
  }
TILEPOD_ROW(MakeShape)
TILEPOD_ROW(MakeStride)
TILEPOD_ROW(MakeCoord)
#undef TILEPOD_ROW

}  // namespace AscendC

namespace tilepod::ascend_c {

template <typename Shape>
constexpr auto size_of_shape(const Shape& shape) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    return std::apply([](const auto&... parts) { return (size_of_shape(parts) * ... * 1); }, shape);
  } else {
    return +shape;
  }
}

/// One number for several axes runs through the first of them fastest.
template <size_t kAxis = 0, typename Coord, typename Shape, typename Stride>
constexpr int64_t index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  using std::get;
  if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
    return coord * stride;
  } else if constexpr (kAxis == std::tuple_size_v<Shape>) {
    return 0;
  } else if constexpr (AscendC::Std::is_tuple_v<Coord>) {
    return index_of(get<kAxis>(coord), get<kAxis>(shape), get<kAxis>(stride)) +
           index_of<kAxis + 1>(coord, shape, stride);
  } else {
    const auto size = size_of_shape(get<kAxis>(shape));
    return index_of(kAxis + 1 < std::tuple_size_v<Shape> ? coord % size : coord, get<kAxis>(shape),
                    get<kAxis>(stride)) +
           index_of<kAxis + 1>(coord / size, shape, stride);
  }
}

}  // namespace tilepod::ascend_c

namespace AscendC {

template <typename ShapeType, typename StrideType>
class Layout {
 public:
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

  constexpr const Layout& layout() const { return *this; }
  constexpr const ShapeType& GetShape() const { return shape_; }
  constexpr const StrideType& GetStride() const { return stride_; }
  constexpr auto GetSize() const { return tilepod::ascend_c::size_of_shape(shape_); }

  template <typename CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return tilepod::ascend_c::index_of(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return tilepod::ascend_c::index_of(coord, shape, stride);
}

template <typename T, TPosition kPosition = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = kPosition;

  constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }

 private:
  LayoutType layout_;
};

template <typename T, TPosition kPosition, typename LayoutType>
constexpr TensorTrait<T, kPosition, LayoutType> MakeTensorTrait(const LayoutType& layout) {
  return {layout};
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <typename T>
struct is_tensorTrait : Std::false_type {
  using Element = T;
};
template <typename T, TPosition kPosition, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, kPosition, LayoutType>> : Std::true_type {
  using Element = T;
};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

/// The type of a tensor's elements. No call deduces from it, so any number will do for a scalar.
template <typename T>
using PrimT = typename is_tensorTrait<T>::Element;

}  // namespace AscendC
