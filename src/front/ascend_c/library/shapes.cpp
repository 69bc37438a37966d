// The high-level calls that go by a shape.
#include "front/ascend_c/regions.hpp"

namespace tilepod::ascend_c {
namespace {

using machine::across;
using machine::compute;
using machine::everywhere;
using machine::in;
using simd::BinaryOp;

BinaryOp binary_op_of(Fold how) {
  if (how == Fold::Sum || how == Fold::Mean) return BinaryOp::Add;
  return how == Fold::Product ? BinaryOp::Mul : how == Fold::Max || how == Fold::Any ? BinaryOp::Max : BinaryOp::Min;
}

}  // namespace

void on_vector::fold(const char* name, Fold how, bool along_rows, Tensor dst, Tensor src, Tensor scratch, Rows shape) {
  TILEPOD_BEGIN_ON_VECTOR(name, dst, src, scratch);
  expect_type(call, src, how >= Fold::All ? types_with(ElementType::U8) | types_with(ElementType::F32) : kFloats);
  if (shape.cols > shape.pitch) call.core.fail("a row has {} elements, but rows are {} apart", shape.cols, shape.pitch);
  const Region from = rows_of(call, src, shape);
  const Region to = row_of(call, dst, along_rows ? shape.rows : shape.cols);
  run_passes(call, {2, {from}, {to}, &scratch}, [=] {
    if (from.is_empty()) return;
    machine::Scratch room;
    machine::report_flow(call.core, along_rows ? to.transposed() : to, from, along_rows ? Reach::Row : Reach::Column);
    const Region values = as_floats(from, room);
    const Region results = fold_rows(binary_op_of(how), along_rows ? values : values.transposed(), room);
    const auto count = static_cast<float>(along_rows ? shape.cols : shape.rows);
    if (how == Fold::Mean) compute(BinaryOp::Div, results, in(results), everywhere(&count));
    write_converted(to, results.transposed());
  });
}

void on_vector::sum_differing_bits(Tensor dst, Tensor a, Tensor b, Tensor scratch, uint32_t count) {
  TILEPOD_BEGIN_ON_VECTOR("ReduceXorSum", dst, a, b, scratch);
  expect_type(call, dst, kShort);
  const Region first = row_of(call, a, count);
  const Region second = row_of(call, b, count);
  const Region to = row_of(call, dst, 1);
  run_passes(call, {6, {first, second}, {to}, &scratch}, [=] {
    for (const Region& read : {first, second}) machine::report_flow(call.core, to, read, Reach::Everything);
    std::int64_t sum = 0;
    for (std::int64_t col = 0; col < count; ++col)
      sum += machine::read_integer(first, 0, col) ^ machine::read_integer(second, 0, col);
    machine::write_integer(to, 0, 0, std::clamp<std::int64_t>(sum, INT16_MIN, INT16_MAX));
  });
}

void on_vector::accumulate(Tensor dst, Tensor last_row, Tensor src, Tensor scratch, Rows shape, bool along_rows) {
  TILEPOD_BEGIN_ON_VECTOR("CumSum", dst, last_row, src, scratch);
  expect_type(call, src, kFloats);
  const Region from = rows_of(call, src, shape);
  const Region to = rows_of(call, dst, shape);
  const Region last = exists(last_row) ? row_of(call, last_row, shape.cols) : Region{};
  run_passes(call, {along_rows ? 5 : 1, {from}, {to, last}, along_rows ? &scratch : nullptr}, [=] {
    if (from.is_empty()) return;
    machine::Scratch room;
    machine::report_flow(call.core, to, from);
    const Region sums = as_floats(along_rows ? from.transposed() : from, room);
    for (std::int64_t row = 1; row < sums.rows; ++row) {
      const Region line = sums.part(row, 0, 1, sums.cols);
      compute(BinaryOp::Add, line, in(line), in(sums.part(row - 1, 0, 1, sums.cols)));
    }
    write_converted(to, along_rows ? sums.transposed() : sums);
    if (!last.is_empty()) machine::copy_region(last, to.part(to.rows - 1, 0, 1, to.cols));
  });
}

void on_vector::spread(Tensor dst, Tensor src, Tensor scratch, Rows to, Rows from) {
  TILEPOD_BEGIN_ON_VECTOR("Broadcast", dst, src, scratch);
  if ((from.rows != to.rows && from.rows != 1) || (from.cols != to.cols && from.cols != 1))
    call.core.fail("a source of {}x{} does not spread to {}x{}", from.rows, from.cols, to.rows, to.cols);
  const Region read = rows_of(call, src, from);
  const Region written = rows_of(call, dst, to);
  run_passes(call, {1, {read}, {written}, from.cols != to.cols && from.rows > 1 ? &scratch : nullptr}, [=] {
    if (written.is_empty()) return;
    machine::Scratch room;
    const bool keeps_rows = from.rows == to.rows;
    machine::report_flow(call.core, written, read,
                         from.cols == to.cols ? (keeps_rows ? Reach::SamePlace : Reach::Column)
                                              : (keeps_rows ? Reach::Row : Reach::Everything));
    const Region values = room.copy_of(read);
    compute(simd::UnaryOp::Copy, written,
            {values.view.data, from.rows == 1 ? 0 : values.view.rows.stride, from.cols == 1});
  });
}

void on_vector::count_up(Tensor dst, double first, double step, int32_t count) {
  TILEPOD_BEGIN_ON_VECTOR("Arange", dst);
  expect_type(call, dst, kSigned);
  const Region to = row_of(call, dst, std::max(count, 0));
  run_passes(call, {1, {}, {to}, nullptr}, [=] { write_progression(to, first, step); });
}

void on_vector::select_by_bytes(Tensor dst, Tensor src, uint64_t scalar, bool takes_scalar_first, Tensor mask,
                                Tensor scratch, Rows shape) {
  TILEPOD_BEGIN_ON_VECTOR("Select", dst, src, mask, scratch);
  expect_type(call, dst, kFloats);
  const Region to = rows_of(call, dst, {shape.rows, shape.cols, shape.cols});
  const Region from = rows_of(call, src, {shape.rows, shape.cols, shape.cols});
  const Region choices = rows_of(call, mask, shape);
  run_passes(call, {3, {from, choices}, {to}, &scratch}, [=] {
    for (std::int64_t row = 0; row < to.rows; ++row) {
      for (std::int64_t col = 0; col < to.cols; ++col) {
        const bool takes_scalar = (machine::read_integer(choices, row, col) == 0) == takes_scalar_first;
        machine::copy_element(to.view.at(row, col),
                              takes_scalar ? reinterpret_cast<const std::byte*>(&scalar) : from.view.at(row, col),
                              bytes_of(to.element));
      }
    }
  });
}

void on_vector::normalise(Tensor dst, Tensor src, Tensor weights, float epsilon, Tensor scratch, Rows shape) {
  TILEPOD_BEGIN_ON_VECTOR("RmsNorm", dst, src, weights, scratch);
  expect_type(call, dst, kFloats);
  const Region to = rows_of(call, dst, shape);
  const Region from = rows_of(call, src, shape);
  const Region factors = row_of(call, weights, shape.cols);
  run_passes(call,
             {5, {from, factors}, {to}, &scratch, events::Flow::Rearranging, machine::NonFiniteWatch::Kind::WithPole},
             [=] {
               if (to.is_empty()) return;
               machine::Scratch room;
               machine::report_flow(call.core, to, from, Reach::Row);
               machine::report_flow(call.core, to, factors, Reach::Column);
               const Region x = as_floats(from, room);
               const Region squares = room.rows(x.rows, x.cols, x.element);
               compute(BinaryOp::Mul, squares, in(x), in(x));
               const Region roots = fold_rows(BinaryOp::Add, squares, room);
               const auto count = static_cast<float>(shape.cols);
               compute(BinaryOp::Div, roots, in(roots), everywhere(&count));
               compute(BinaryOp::Add, roots, in(roots), everywhere(&epsilon));
               compute(simd::UnaryOp::Sqrt, roots, in(roots));
               compute(BinaryOp::Div, x, in(x), across(roots));
               compute(BinaryOp::Mul, x, in(x), machine::down(as_floats(factors, room)));
               write_converted(to, x);
             });
}

void on_vector::sort_all(Tensor dst, Tensor scores, Tensor indices, Tensor scratch, int32_t repeats) {
  constexpr std::int64_t kRecordsInSort = 32;
  constexpr std::int64_t kRecordBytes = 8;
  constexpr std::int64_t kLists = 4;
  TILEPOD_BEGIN_ON_VECTOR("Sort", dst, scores, indices, scratch);
  expect_type(call, scores, kFloats);
  const std::int64_t records = repeats * kRecordsInSort;
  // Each round of merges goes from one tensor to the other, and the last into `dst`.
  isa::Address to = dst.address;
  isa::Address from = scratch.address;
  for (std::int64_t run = kRecordsInSort; run < records; run *= kLists) std::swap(to, from);
  call.issue(isa::Sort{scores.element, repeats, to, scores.address, indices.address});
  for (std::int64_t run = kRecordsInSort; run < records; run *= kLists) {
    std::swap(to, from);
    call.issue(isa::Barrier{Pipe::V});
    for (std::int64_t first = 0; first < records; first += kLists * run) {
      isa::Merge merge{scores.element, 1, to + first * kRecordBytes, {}, {}, false};
      for (std::int64_t list = 0; list < kLists; ++list) {
        merge.lists[list] = from + (first + list * run) * kRecordBytes;
        merge.lengths[list] = std::clamp<std::int64_t>(records - first - list * run, 0, run);
      }
      call.issue(merge);
    }
  }
}

}  // namespace tilepod::ascend_c
