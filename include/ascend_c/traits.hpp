// Ascend C's own copy of a little of the standard library.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "ascend_c/language.hpp"

namespace AscendC {

namespace Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::enable_if, std::enable_if_t;
using std::declval, std::forward, std::move;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v, std::is_void, std::is_void_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t;
using std::tuple_size_v;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;
template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <typename T, typename... Choices>
inline constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);
template <typename T>
inline constexpr bool is_floating_point_v = std::is_floating_point_v<T> || tilepod::kIsOneOf<T, half, bfloat16_t>;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
template <typename T>
inline constexpr bool is_tuple_v = false;
template <typename... Parts>
inline constexpr bool is_tuple_v<tuple<Parts...>> = true;
template <typename T>
struct is_tuple : bool_constant<is_tuple_v<T>> {};

template <typename T, typename U>
constexpr std::common_type_t<T, U> min(T a, U b) {
  return tilepod::intrinsics::min(a, b);
}

template <typename T, typename U>
constexpr std::common_type_t<T, U> max(T a, U b) {
  return tilepod::intrinsics::max(a, b);
}

template <typename T>
constexpr T abs(T value) {
  return value < 0 ? static_cast<T>(-value) : value;
}

template <typename T>
TILEPOD_INLINE T sqrt(T value) {
  return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

template <typename T, typename U>
constexpr auto ceil_division(T value, U unit) {
  return (value + unit - 1) / unit;
}

template <typename T, typename U>
constexpr auto ceil_align(T value, U unit) {
  return ceil_division(value, unit) * unit;
}

}  // namespace Std

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};
template <bool kCondition, typename T, typename U>
struct Conditional : std::conditional<kCondition, T, U> {};

template <typename T, typename... Choices>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Choices...>;
}

}  // namespace AscendC
