// Which chip family the file is built for.
#pragma once

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201 && !defined(PTO_NPU_ARCH_A2A3)
#define PTO_NPU_ARCH_A2A3
#endif
#if defined(__NPU_ARCH__) && (__NPU_ARCH__ == 3101 || __NPU_ARCH__ == 3510) && !defined(PTO_NPU_ARCH_A5)
#define PTO_NPU_ARCH_A5
#endif
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510 && !defined(PTO_URMA_SUPPORTED)
#define PTO_URMA_SUPPORTED
#endif

namespace pto::pto_detail {

#ifdef PTO_NPU_ARCH_A5
constexpr bool kIsA5 = true;
#else
constexpr bool kIsA5 = false;
#endif

#ifdef __PTO_AUTO__
constexpr bool kIsAutomatic = true;
#else
constexpr bool kIsAutomatic = false;
#endif

#ifdef __TILEPOD_STRICT__
constexpr bool kIsStrict = true;
/// The vendor's instructions take tensors, signals and events by a reference that is not const.
template <typename T>
using Operand = T&;
#else
constexpr bool kIsStrict = false;
template <typename T>
using Operand = const T&;
#endif

/// kIsA5, for a static_assert that must wait until its template is used.
template <typename...>
inline constexpr bool kIsOnA5 = kIsA5;

}  // namespace pto::pto_detail

/// A rule of the vendor's headers that tilepod has no need of.
#define TILEPOD_STRICTLY(condition, message) \
  static_assert(!::pto::pto_detail::kIsStrict || (condition), message " [--strict]")
