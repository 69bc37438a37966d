#pragma once

#include <c10/core/Storage.h>

namespace tilepod::npu {

/// Keeps the bytes that fit, in the order of the current stream.
void resize_storage(const c10::Storage& storage, std::size_t bytes);

}  // namespace tilepod::npu
