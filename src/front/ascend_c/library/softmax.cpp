// SoftMax and its kin.
#include <numbers>

#include "front/ascend_c/regions.hpp"
#include "machine/operands.hpp"

namespace tilepod::ascend_c {
namespace {

class SoftmaxCall {
  using Kind = Softmax::Kind;
  using Op = simd::BinaryOp;

 public:
  SoftmaxCall(const Call& call, const Softmax& given, const Tensor& scratch)
      : call_(call), given_(given), scratch_(scratch) {}

  void run() { given_.kind >= Kind::Gradient ? differentiate() : normalise(); }

 private:
  Region matrix(const Tensor& tensor) const {
    if (!given_.is_nz) return rows_of(call_, tensor, given_.shape);
    const std::int64_t size = bytes_of(tensor.element);
    const std::int64_t row_bytes = isa::kFractalRows * size;
    return machine::resolve(call_.core,
                            {Space::Ub,
                             tensor.element,
                             tensor.address,
                             {row_bytes},
                             {size, isa::kFractalRows, given_.shape.rows * row_bytes}},
                            given_.shape.rows, given_.shape.cols, Use::Read);
  }

  /// A value for each row. Empty if the call has none such.
  Region statistic(const Tensor& tensor, bool is_used = true) const {
    const std::uint32_t copies = given_.repeats_statistics ? kBlockBytes / size_of(tensor.element) : 1;
    return exists(tensor) && is_used ? rows_of(call_, tensor, {given_.shape.rows, copies, copies}) : Region{};
  }

  static Region read_column(const Region& statistic, machine::Scratch& room) {
    return as_floats(statistic.part(0, 0, statistic.rows, 1), room);
  }

  static void write_column(const Region& statistic, const Region& column) {
    machine::Scratch room;
    if (!statistic.is_empty())
      machine::compute(simd::UnaryOp::Copy, statistic, machine::across(room.converted(column, statistic.element)));
  }

  static void update(Op op, const Region& rows, const Region& column) {
    machine::compute(op, rows, machine::in(rows), machine::across(column));
  }
  static void update(simd::UnaryOp op, const Region& rows) { machine::compute(op, rows, machine::in(rows)); }

  void normalise() {
    const bool is_given = given_.kind == Kind::Simple;
    const bool has_earlier = given_.updates || is_given;
    const Region src = matrix(given_.src), dst = matrix(given_.dst);
    const Region earlier_max = statistic(given_.earlier_max, has_earlier),
                 earlier_sum = statistic(given_.earlier_sum, has_earlier);
    const Region max_out = statistic(given_.max), sum_out = statistic(given_.sum),
                 own_max_out = statistic(given_.own_max);
    const Region rescale_out = statistic(given_.rescale, given_.updates);
    run_passes(call_,
               {is_given ? 4 : 6,
                {src, earlier_max, earlier_sum},
                {dst, max_out, sum_out, own_max_out, rescale_out},
                &scratch_},
               [=, &core = call_.core, given = given_] {
                 machine::Scratch room;
                 for (const Region& result : {dst, max_out, sum_out})
                   machine::report_flow(core, result, src, is_given ? Reach::SamePlace : Reach::Row);
                 for (const Region& earlier : {earlier_max, earlier_sum})
                   machine::report_flow(core, dst, earlier.part(0, 0, earlier.rows, 1), Reach::Row);
                 const Region x = as_floats(src, room);
                 const Region rescale = has_earlier ? read_column(earlier_max, room) : Region{};
                 const Region carried = has_earlier ? read_column(earlier_sum, room) : Region{};
                 const Region max = is_given ? rescale : fold_rows(Op::Max, x, room);
                 write_column(own_max_out, max);
                 if (given.updates) update(Op::Max, max, rescale);
                 update(Op::Sub, x, max);
                 update(simd::UnaryOp::Exp, x);
                 const Region sum = is_given ? carried : fold_rows(Op::Add, x, room);
                 if (given.updates) {
                   update(Op::Sub, rescale, max);
                   update(simd::UnaryOp::Exp, rescale);
                   update(Op::Mul, carried, rescale);
                   update(Op::Add, sum, carried);
                   update(Op::Div, carried, sum);
                   write_column(rescale_out, given.kind == Kind::Flash ? carried : rescale);
                 }
                 if (given.kind != Kind::FlashV2) update(Op::Div, x, sum);
                 if (given.kind == Kind::Logarithm) {
                   // The manual's formula has the base 10.
                   update(simd::UnaryOp::Log, x);
                   machine::compute(Op::Mul, x, machine::in(x), machine::everywhere(&std::numbers::log10e_v<float>));
                 }
                 write_converted(dst, x);
                 write_column(max_out, max);
                 write_column(sum_out, sum);
               });
  }

  void differentiate() {
    const bool is_front = given_.kind == Kind::GradientFront;
    const Region src = matrix(given_.src), gradient = matrix(given_.gradient);
    const Region dst = is_front ? statistic(given_.dst) : matrix(given_.dst);
    run_passes(call_, {is_front ? 2 : 4, {src, gradient}, {dst}, &scratch_}, [=, &core = call_.core] {
      machine::Scratch room;
      for (const Region& read : {src, gradient}) machine::report_flow(core, dst, read, Reach::Row);
      const Region x = as_floats(src, room), slopes = as_floats(gradient, room);
      const Region products = room.rows(x.rows, x.cols, x.element);
      machine::compute(Op::Mul, products, machine::in(x), machine::in(slopes));
      const Region sums = fold_rows(Op::Add, products, room);
      if (is_front) return write_column(dst, sums);
      update(Op::Sub, slopes, sums);
      machine::compute(Op::Mul, x, machine::in(x), machine::in(slopes));
      write_converted(dst, x);
    });
  }

  const Call& call_;
  const Softmax& given_;
  const Tensor& scratch_;
};

}  // namespace

void on_vector::softmax(const char* name, const Softmax& operands, Tensor scratch) {
  TILEPOD_BEGIN_ON_VECTOR(name, operands.dst, operands.src, operands.sum, operands.max, operands.earlier_sum,
                          operands.earlier_max, operands.rescale, operands.own_max, operands.gradient, scratch);
  expect_type(call, operands.src, kFloats);
  if (operands.shape.rows == 0 || operands.shape.cols == 0 || operands.shape.cols > operands.shape.pitch) {
    call.core.fail({Fault::Misuse,
                    fmt::format("the source is {}x{}, with rows {} apart", operands.shape.rows, operands.shape.cols,
                                operands.shape.pitch),
                    "pass a SoftMaxShapeInfo, or call SetShapeInfo on the source"});
  }
  SoftmaxCall(call, operands, scratch).run();
}

}  // namespace tilepod::ascend_c
