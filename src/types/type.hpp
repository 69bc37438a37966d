// The element types that the commands know, and the names that users give them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilepod::types {

enum class Type : std::uint8_t { F16, Bf16, F32, I8, I16, I32, F64, I64 };

using Types = std::vector<Type>;

inline const Types kGemmTypes = {Type::F16, Type::Bf16, Type::F32, Type::I8};
inline const Types kChipTypes = {Type::F16, Type::Bf16, Type::F32, Type::I8, Type::I16, Type::I32};
/// With NumPy's defaults, in which references are saved.
inline const Types kAllTypes = {Type::F16, Type::Bf16, Type::F32, Type::I8, Type::I16, Type::I32, Type::F64, Type::I64};

/// "f16": in files and reports.
const std::string& name_of(Type type);
/// "half": as nccl-tests prints it.
const std::string& long_name_of(Type type);
/// "bfloat16_t".
const std::string& cpp_name_of(Type type);
std::vector<std::string> names_of(const Types& types);

/// Takes the spellings of C++, NumPy, PyTorch and ACL, in any case. Throws std::invalid_argument, which names `what`.
Type type_named(const std::string& what, const std::string& given, const Types& allowed);
/// Also true of types that no command takes, such as fp8.
bool looks_like_type(const std::string& text);

}  // namespace tilepod::types
