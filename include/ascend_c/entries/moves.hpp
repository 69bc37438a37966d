// The runtime's side of Ascend C's copies and of its cube. On the other kind of core they do nothing.
#pragma once

#include "ascend_c/entries/tensor.hpp"
#include "ascend_c/parameters/copies.hpp"
#include "ascend_c/parameters/cube.hpp"

#pragma GCC visibility push(default)
namespace tilepod::ascend_c {

void copy_elements(Tensor dst, Tensor src, int64_t count);
void copy_blocks(Tensor dst, Tensor src, AscendC::DataCopyParams pieces);
void copy_to_fractals(Tensor dst, Tensor src, AscendC::Nd2NzParams matrices);
void dump(Tensor tensor, uint32_t label, uint32_t count, const AscendC::ShapeInfo* shape);
/// Waits until a word of global memory, read past the cache, has reached `awaited`, or with `exactly` equals it.
void await_word(const char* name, const int32_t* word, int32_t awaited, bool exactly);
/// Writes it once all pipes have finished.
void publish_word(const char* name, int32_t* word, int32_t value);

namespace on_vector {

void load_padded(Tensor dst, Tensor src, AscendC::DataCopyExtParams pieces, AscendC::DataCopyPadParams padding);
void store_unpadded(Tensor dst, Tensor src, AscendC::DataCopyExtParams pieces);
void copy_from_fractals(Tensor dst, Tensor src, AscendC::Nz2NdParamsFull matrices);
void copy_slices(Tensor dst, Tensor src, const AscendC::SliceInfo* to, const AscendC::SliceInfo* from, int dimensions);
void fill_global(Tensor dst, int64_t count, uint64_t bits);
/// The barrier that polls a workspace, among the first `cores` cores or all.
void meet(const char* name, Tensor workspace, int32_t cores);

}  // namespace on_vector

namespace on_cube {

void load_fractals(Tensor dst, Tensor src, AscendC::LoadData2DParams load);
void turn_fractals(Tensor dst, Tensor src, AscendC::LoadData2dTransposeParams load);
void load_sparse(Tensor dst, Tensor src, Tensor indices, AscendC::LoadData2DParams load);
void unfold(Tensor dst, Tensor src, AscendC::LoadData3DParamsV2Pro window);
void fill(Tensor dst, AscendC::InitConstValueParams<uint32_t> pattern);
void multiply(Tensor c, Tensor a, Tensor b, Tensor bias, AscendC::MmadParams product, bool is_sparse);
void fixpipe(Tensor dst, Tensor src, Tensor scales, AscendC::FixpipeParamsV220 move, bool to_rows);
void empty_accumulator(Tensor dst, Tensor src, AscendC::DataCopyCO12DstParams move);

}  // namespace on_cube

}  // namespace tilepod::ascend_c
#pragma GCC visibility pop
