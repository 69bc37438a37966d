// PTO_PREFETCH: the host asks for a buffer to be brought into L2.
#pragma once

#include "acl/acl.h"
#include "pto/pto-inst.hpp"

namespace pto {
namespace pto_detail {

template <int kPiece>
__global__ __vector__ AICORE void prefetch_pieces(__gm__ std::uint8_t* data, std::uint64_t bytes) {
  Tile<TileType::Vec, std::uint8_t, 1, kPiece> tile;
  TASSIGN(tile, 0);
  for (std::uint64_t at = get_block_idx() * kPiece; at < bytes; at += get_block_num() * kPiece) {
    TPREFETCH(tile, GlobalTensor<std::uint8_t, Shape<1, 1, 1, 1, DYNAMIC>, Stride<1, 1, 1, 1, 1>>(
                        data + at, min(bytes - at, kPiece)));
  }
}

}  // namespace pto_detail

/// Here the vector cores do it, also where the chip would use its DMA engine.
template <bool kUsesSdma = true, int kCores = -1>
void PTO_PREFETCH(void* data, std::uint64_t bytes, aclrtStream stream) {
  constexpr int kPiece = 64 << 10;
  const auto blocks = static_cast<std::uint32_t>(min(CeilDivision(bytes, kPiece), kCores > 0 ? kCores : 40));
  if (blocks > 0)
    pto_detail::prefetch_pieces<kPiece><<<blocks, nullptr, stream>>>(static_cast<std::uint8_t*>(data), bytes);
}

}  // namespace pto
