// From a step of the vector unit to the instructions and repeats that the chip would run.
#include "machine/core.hpp"

namespace tilepod::machine {

using events::Cost;

void OpReporter::note_rows(Use use, const Region& given) {
  if (use == Use::Read ? read_rows_.size() == read_rows_.capacity() : written_rows_.has_value()) return;
  const Region region = given.has_plain_rows() ? given : given.transposed();
  const Rows rows{region.view.at(0, 0) - core_.buffer_base(Space::Ub), region.rows,
                  region.cols * bytes_of(region.element), region.view.rows.stride};
  use == Use::Read ? read_rows_.push_back(rows) : void(written_rows_ = rows);
}

void OpReporter::report_reduction(const Rows& rows) {
  const std::int64_t in_row = isa::divide_up(rows.bytes, isa::kRepeatBytes);
  if (step_->reduces_by_blocks) {
    constexpr std::int64_t kFloatsInBlock = isa::kBlockBytes / sizeof(float);
    for (std::int64_t repeats = rows.count * in_row; repeats > 0; repeats /= kFloatsInBlock)
      report_compute(Cost::Plain, repeats);
    return;
  }
  // The repeats of a row are first added up. The 910's library has an instruction for each.
  const std::int64_t additions = core_.chip().is_a5 ? std::min<std::int64_t>(in_row - 1, 1) : in_row - 1;
  for (std::int64_t addition = 0; addition < additions; ++addition)
    report_compute(Cost::Plain, rows.count * (in_row - 1) / additions, {events::BankConflicts::kRepeats});
  report_compute(Cost::Reduction, rows.count);
}

void OpReporter::report_vector_step(OpenStep& open) {
  const events::Step& step = open.step;
  const auto conflicts_in = [&](std::int64_t repeats) {
    return open.walks.empty() ? events::BankConflicts{}
                              : bank_conflicts_of({open.walks.data(), open.walks.size()}, repeats, core_.chip().is_a5);
  };
  if (step.cost >= Cost::Sorting) return report_compute(step.cost, step.amount);
  if (step.repeats > 0) return report_compute(step.cost, step.repeats, conflicts_in(step.repeats));

  // PTO's library gives each row its own repeats, unless all operands' rows follow each other.
  boost::container::static_vector<Rows, 4> operands(read_rows_.begin(), read_rows_.end());
  if (written_rows_) operands.insert(operands.begin(), *written_rows_);
  if (operands.empty()) return report_compute(Cost::Plain, 0);
  const Rows widest = std::ranges::max(operands, {}, [](const Rows& rows) { return rows.count * rows.bytes; });
  if (step.cost == Cost::Reduction) return report_reduction(widest);
  const bool is_one_run = std::ranges::all_of(operands, [&widest](const Rows& rows) {
    return rows.count == widest.count && (rows.count == 1 || rows.pitch == rows.bytes);
  });
  // With two operands, as the measured cycles show, a few short rows each get one even then.
  const bool has_short_rows = open.has_two_operands && widest.bytes < isa::kRepeatBytes && widest.count <= 256;
  const std::int64_t joined = is_one_run && !has_short_rows ? widest.count : 1;
  const std::int64_t in_row = isa::divide_up(joined * widest.bytes, isa::kRepeatBytes);
  const std::int64_t repeats = widest.count / joined * in_row;
  for (const Rows& rows : written_rows_ ? std::span(operands.data(), operands.size()) : std::span<Rows>()) {
    const std::int64_t bytes = joined * rows.bytes;
    const std::int64_t blocks = isa::divide_up(bytes, in_row * isa::kBlockBytes);
    open.walks.push_back({rows.address, isa::kBlockBytes, blocks,
                          bytes > isa::kBlockBytes ? blocks * isa::kBlockBytes : 0, in_row,
                          rows.count > 1 ? rows.pitch : 0});
  }
  report_compute(step.cost, repeats, conflicts_in(repeats));
}

}  // namespace tilepod::machine
