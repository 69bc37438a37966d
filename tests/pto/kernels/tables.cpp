// Tables by their indices, and the best of sorted lists.
#include "kernel.hpp"

namespace {

using Table = Matrix<float, 40, 16>;
using Piece = Vec<float, 8, 16>;

template <Coalesce kMode>
using Indices = std::conditional_t<kMode == Coalesce::Row, Vec<int32_t, 1, 8>, Vec<int32_t, 8, 16>>;

template <Coalesce kMode>
void gather(const Arrays& arrays) {
  const Table table(arrays.as<float>(0));
  const auto indices = loaded<Indices<kMode>>(arrays.at[1], 0);
  auto piece = placed_at<Piece>(1024);
  TPREFETCH(piece, table);
  DRAIN();
  if (arrays.mode == 0) MGATHER<kMode>(piece, table, indices);  // @stray_gather
  if (arrays.mode == 1) MGATHER<kMode, GatherOOB::Clamp>(piece, table, indices);
  if (arrays.mode == 2) MGATHER<kMode, GatherOOB::Wrap>(piece, table, indices);
  if (arrays.mode == 3) MGATHER<kMode, GatherOOB::Zero>(piece, table, indices);
  store(arrays.at[2], piece);
}

template <Coalesce kMode>
void scatter(const Arrays& arrays) {
  const Table table(arrays.as<float>(0));
  const auto indices = loaded<Indices<kMode>>(arrays.at[1], 0);
  const auto piece = loaded<Piece>(arrays.at[2], 1024);
  if (arrays.mode == 0) MSCATTER<kMode, ScatterAtomicOp::None, ScatterOOB::Skip>(table, piece, indices);
  if (arrays.mode == 1) MSCATTER<kMode, ScatterAtomicOp::Add, ScatterOOB::Skip>(table, piece, indices);
}

}  // namespace

KERNEL(__vector__, gather_rows, 1) { gather<Coalesce::Row>(arrays); }
KERNEL(__vector__, gather_elements, 1) { gather<Coalesce::Elem>(arrays); }
KERNEL(__vector__, scatter_rows, 1) { scatter<Coalesce::Row>(arrays); }
KERNEL(__vector__, scatter_elements, 1) { scatter<Coalesce::Elem>(arrays); }

/// Sorts 96 scores. With mode 1 the merge stops at the end of the first list that runs out.
KERNEL(__vector__, sorted, 1) {
  using List = Vec<float, 1, 64>;
  using All = Vec<float, 1, 192>;
  auto groups = placed_at<All>(2048);
  auto merged = placed_at<All>(4096);
  auto scratch = placed_at<All>(6144);
  TEXPANDS(scratch, 0.0F);
  const auto scores = loaded<Vec<float, 1, 96>>(arrays.at[0], 0);
  TSORT32(groups, scores, loaded<Vec<uint32_t, 1, 96>>(arrays.at[1], 1024));
  DRAIN();
  const List lists[] = {placed_at<List>(2048), placed_at<List>(2304), placed_at<List>(2560)};
  auto& taken = *arrays.as<MrgSortExecutedNumList>(3);
  if (arrays.mode == 0)
    TMRGSORT<All, All, List, List, List, false>(merged, taken, scratch, lists[0], lists[1], lists[2]);
  if (arrays.mode == 1)
    TMRGSORT<All, All, List, List, List, true>(merged, taken, scratch, lists[0], lists[1], lists[2]);
  store(arrays.at[2], merged);
}

KERNEL(__vector__, windows, 1) {
  auto whole = loaded<Vec<float, 16, 32>>(arrays.at[0], 0);
  auto window = placed_at<Vec<float, 4, 8>>(4096);
  TEXTRACT(window, whole, 3, 16);
  DRAIN();
  TINSERT(whole, window, 9, 8);
  store(arrays.at[0], whole);
}
