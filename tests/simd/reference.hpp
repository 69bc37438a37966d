// Element arithmetic done in long double with the C library, which shares no method with the code under test.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "tilepod/isa/element.hpp"

namespace tilepod::simd::test {

/// Holds every value of every type exactly.
using Exact = long double;

inline constexpr std::array kAllTypes = {ElementType::I8,  ElementType::U8,   ElementType::I16, ElementType::U16,
                                         ElementType::I32, ElementType::U32,  ElementType::I64, ElementType::U64,
                                         ElementType::F16, ElementType::BF16, ElementType::F32};

constexpr bool is_float(ElementType type) { return type >= ElementType::F16; }
constexpr int width_of(ElementType type) { return 8 * static_cast<int>(size_of(type)); }

inline std::string name_of_parameter(const testing::TestParamInfo<ElementType>& info) { return name_of(info.param); }

std::uint64_t read_bits(ElementType type, const std::byte* at);
void write_bits(ElementType type, std::byte* at, std::uint64_t bits);

Exact value_of(ElementType type, std::uint64_t bits);
std::uint64_t bits_of(ElementType type, Exact value, Rounding rounding = Rounding::NearestEven, bool saturate = true);
Exact round_to_whole(Exact value, Rounding rounding);

/// Gives every NaN among `count` elements the same bits, as their payloads are unspecified.
void unify_nans(ElementType type, std::byte* elements, std::size_t count);

}  // namespace tilepod::simd::test
