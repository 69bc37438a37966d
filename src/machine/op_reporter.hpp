// Tells the timing model what a core does, in one op for each step, flag or barrier.
#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>

#include "events/event.hpp"
#include "machine/bank_conflicts.hpp"
#include "machine/memo.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

class Core;

class OpReporter {
 public:
  explicit OpReporter(Core& core);

  /// Whether another listener wants each call and each operand as well.
  bool gives_details() const { return gives_details_; }

  void note_call(std::string_view name, const void* site) {
    end_step();
    name_ = name;
    site_ = isa::address_of(site);
    is_new_instruction_ = false;
    gives_details_ = gives_details_ && wants_details_.load(std::memory_order_relaxed);
    if (forms_given_ > kMostForms) [[unlikely]]
      forget_forms();
  }

  /// All that an instruction is given.
  using Operands = std::array<std::uint64_t, 7>;
  /// For an instruction of one step within the core. True if it has passed its checks with these operands before, and
  /// had no data to move. Its op is then reported again, and that is all there is to do.
  bool repeats(isa::Pipe pipe, const Operands& operands);
  /// The current step has left its data alone.
  void note_skipped() {
    if (step_) step_->is_skipped = true;
  }

  void begin_step(const events::Step& step);
  /// False if it belongs to no step.
  bool note_access(events::Use use, const Region& region);
  /// For a step whose accesses do not show how its repeats walk.
  void note_walks(std::span<const BlockWalk> operands) { step_->walks.assign(operands.begin(), operands.end()); }
  /// For a step of PTO with two operands, of which one may be a scalar.
  void note_two_operands() { step_->has_two_operands = true; }
  /// For a step of PTO that reduces each block of its rows, and then the blocks of those results.
  void note_reduction_by_blocks() { step_->reduces_by_blocks = true; }
  /// For a store of words that others may wait for.
  void note_flags() { step_->may_store_flags = true; }
  /// Whether it has stored such words here before.
  bool stores_flags_again(const Region& words);
  void end_step() {
    if (repeated_form_ != 0) {
      report_form(std::exchange(repeated_form_, 0));
    } else if (step_) {
      report_step();
    }
  }

  /// These go in front of a step that has not ended.
  void add(const events::Flag& flag);
  void add(const events::Barrier& barrier);

  /// The scalar unit loads or stores in a tile.
  void note_tile_access(const void* site);
  /// Reports all that is pending, before an event that is no op. `needs_call` if that event has no site of its own.
  void catch_up(bool needs_call);

  void note_use(isa::Space space, std::int64_t begin, std::int64_t end);
  events::BufferUse buffer_use() const;

  bool bypasses_l2 = false;

 private:
  static constexpr std::uint32_t kMostForms = 4096;

  struct OpenStep {
    explicit OpenStep(const events::Step& begun) : step(begun) {}

    events::Step step;
    bool is_transfer = false;
    bool has_two_operands = false;
    bool fills_l0a = false;
    bool is_skipped = false;
    bool reduces_by_blocks = false;
    bool may_store_flags = false;
    int accesses = 0;
    std::optional<events::Op> load;     // whose tile is yet to come
    const std::byte* source = nullptr;  // of a store
    boost::container::static_vector<BlockWalk, 4> walks;
  };
  /// An operand of a vector instruction of PTO.
  struct Rows {
    std::int64_t address;
    std::int64_t count;
    std::int64_t bytes;
    std::int64_t pitch;
  };
  struct LastLoad {
    std::uintptr_t site = 0;
    const std::byte* tile = nullptr;
  };
  using Range = std::pair<std::int64_t, std::int64_t>;

  void announce_call();
  std::uint32_t form_of(const events::Op& op, std::uintptr_t site);
  std::uint32_t add_form(events::Op op, std::uintptr_t site, Memo<5>::Key key);
  void forget_forms();
  void log(std::uint32_t form);
  void report_form(std::uint32_t form);
  void report_after_much_work(std::uint32_t form);
  void add_new_flag(events::Flag flag, Memo<2>::Key key);
  /// Returns the number of its form.
  std::uint32_t report(const events::Op& op);
  void report_transfer(const events::Op& op);
  void report_long_scalar_work();
  void report_scalar_loop();
  events::ScalarWork take_scalar_work();
  void report_step();
  void report_vector_step(OpenStep& open);
  void report_compute(events::Cost cost, std::uint64_t amount, events::BankConflicts conflicts = {});
  void report_reduction(const Rows& rows);
  void report_load(events::Op load, const Region& tile);
  void note_rows(events::Use use, const Region& region);

  Core& core_;
  const std::atomic<bool>& wants_details_;
  bool gives_details_;
  bool skips_data_;
  bool is_new_instruction_ = false;  // `repeats` has not seen the current one before
  std::uint32_t repeated_form_ = 0;  // in place of a step
  std::uint32_t forms_given_ = 0;
  Memo<5> forms_;
  Memo<2> flags_;  // most ops are flags, and these keys are shorter
  Memo<9> instructions_;
  Memo<9>::Key new_instruction_{};
  std::string_view name_;
  std::uintptr_t site_ = 0;
  std::uintptr_t announced_site_ = 0;
  std::array<LastLoad, 64> last_loads_;              // by their sites
  std::array<const std::byte*, 61> stored_flags_{};  // by their offsets
  std::optional<OpenStep> step_;
  std::optional<Rows> written_rows_;
  boost::container::static_vector<Rows, 3> read_rows_;
  const std::byte* emptied_tile_ = nullptr;
  std::uint64_t branches_reported_ = 0;
  std::uint64_t accesses_ = 0;
  const void* access_site_ = nullptr;
  std::array<std::vector<Range>, std::tuple_size_v<decltype(events::BufferUse::bytes)>> used_;  // apart, and in order
};

}  // namespace tilepod::machine
