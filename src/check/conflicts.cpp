#include "check/conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "check/cures.hpp"

namespace tilepod::check {
namespace {

Extent lines_of(const Extent& extent) {
  const Range span = extent.span();
  return Extent(Range{span.begin / kLineBytes * kLineBytes, (span.end + kLineBytes - 1) / kLineBytes * kLineBytes});
}

/// Holds every byte that shares a line with the extent.
Extent with_neighbours(const Extent& extent) {
  if (extent.runs() == 1) return lines_of(extent);
  return {extent.span().begin - (kLineBytes - 1), extent.run(0).size() + 2 * (kLineBytes - 1), extent.runs(),
          extent.pitch()};
}

bool is_run_of_words(const Extent& extent) {
  return extent.runs() == 1 && (extent.span().begin | extent.span().end) % sizeof(std::int32_t) == 0;
}

bool goes_through_cache(const Record& record) {
  return record.use == Use::Write && (record.route == Route::Cached || record.route == Route::Signal);
}

/// SHMEM's signals, other than adds, are stored and written back as a whole line.
bool is_whole_line_signal(const Record& write) {
  return write.use == Use::Write && write.action->call.is_of_shmem() && write.route != Route::Direct;
}

/// The shadow forgets a write that another covers. If that one cleared a signal, a wait must still know of it.
void keep_unseen_writes_to_signals(Allocation& allocation, const Extent& extent) {
  const Range span = extent.span();
  for (auto word = allocation.signals.lower_bound(span.begin);
       word != allocation.signals.end() && word->first < span.end; ++word) {
    const Extent bytes(word->first, sizeof(std::int32_t));
    if (!extent.overlap(bytes)) continue;
    for (const Record* write : Conflicts::writes_to(allocation, bytes)) {
      if (write->route != Route::Signal && write->order > word->second.synchronised_at)
        word->second.note_unseen_write(write->action->stamp);
    }
  }
}

}  // namespace

struct Conflicts::Pair {
  const Allocation& allocation;
  const Extent& old_extent;
  const Record& old;
  const Extent& extent;
  const Record& record;

  Touch earlier() const { return {old.action, old_extent, old.use}; }
  Touch later() const { return {record.action, extent, record.use}; }
  bool is_one_core() const { return old.action->who == record.action->who && old.action->who->is_core(); }
  std::string place(const Findings& findings) const {
    return fmt::format("{} of {}", Extent(*extent.overlap(old_extent)).text(), allocation_text(findings));
  }
  std::string allocation_text(const Findings& findings) const {
    return allocation.text(findings, extent.overlap(old_extent).value_or(extent.span()).begin);
  }
};

void Conflicts::access(Allocation& allocation, const Extent& extent, Record record, const CachedLine* line,
                       std::optional<std::int32_t> fill) {
  if (allocation.freed) return report_use_after_free(allocation, {record.action, extent, record.use}, allocation.freed);
  const auto* part = allocation.facts.is_heap ? allocation.part_at(extent.span().begin) : nullptr;
  if (part != nullptr && part->second.freed)
    return report_use_after_free(allocation, {record.action, extent, record.use}, part->second.freed);
  std::vector<const Record*> earlier_sums;
  const Past& past = line != nullptr ? line->fetched : record.action->past;
  const auto visit = [&](const Extent& old_extent, const Record& old) {
    if (record.action->is_in_call_of(*old.action)) return;
    const Pair pair{allocation, old_extent, old, extent, record};
    // Most records are long past, and this test is cheaper than the one for overlap.
    if (old.is_visible_to(past)) return;
    if (!old.vouched.empty() && old.is_vouched_for(old_extent, extent, past)) return;
    if (old.use == Use::AtomicAdd && record.use == Use::AtomicAdd && extent.overlap(old_extent))
      return void(earlier_sums.push_back(&old));
    if (extent.overlap(old_extent)) return judge(pair, line);
    if (record.is_write() && old.is_write()) judge_neighbours(pair, line);
  };
  if (!allocation.shadow.are_writes_visible_to(past))
    allocation.shadow.for_each_write(record.is_write() ? with_neighbours(extent) : extent, visit);
  if (record.is_write()) allocation.shadow.for_each_read(extent, visit);
  if (!earlier_sums.empty() && record.digest != 0) judge_order_of_sums(allocation, extent, record, earlier_sums);
  if (record.use == Use::Write && record.route != Route::Signal) keep_unseen_writes_to_signals(allocation, extent);
  record.order = next_order();
  record.span = extent.span();
  if (fill && is_run_of_words(extent) && !allocation.has_unseen_writes())
    record.fill = std::make_shared<Fill>(Fill{*fill, record.seen_in_part(), record.order});
  allocation.shadow.add(extent, std::move(record));
}

/// The order of floating adds matters only with three terms or more, and only if their sum has to be rounded.
void Conflicts::judge_order_of_sums(Allocation& allocation, const Extent& extent, const Record& add,
                                    std::span<const Record* const> unordered) {
  auto all = std::bit_cast<events::Addends>(add.digest);
  const Record* other = nullptr;
  int terms = 1;
  for (const Record* earlier : unordered) {
    const auto addends = std::bit_cast<events::Addends>(earlier->digest);
    if (earlier->digest == 0 || earlier->action->who == add.action->who) continue;
    all.lowest_place = std::min(all.lowest_place, addends.lowest_place);
    all.highest_place = std::max(all.highest_place, addends.highest_place);
    other = earlier;
    ++terms;
  }
  if (terms == 2) {
    const auto is_term = [other](const Record* write) {
      return write != other && write->digest != 0 && write->use == Use::AtomicAdd;
    };
    terms += std::ranges::any_of(writes_to(allocation, extent), is_term) ? 1 : 0;
  }
  if (terms < 3 || all.highest_place - all.lowest_place < all.places_in_type) return;
  findings_.add({Fault::Race, false}, *add.action, other->action.get(), [&] {
    return Wording{fmt::format("{} adds floating values to {} of {} in no fixed order with other adds, so the rounding "
                               "of the sum can change from run to run",
                               op_of(*add.action), extent.text(), allocation.text(findings_, extent.span().begin)),
                   "if results must repeat, store the parts apart, and add them in a fixed order",
                   {{add.action, Touch{add.action, extent, add.use}.describe()}, {other->action, "adds to them too"}}};
  });
}

void Conflicts::judge(const Pair& pair, const CachedLine* line) {
  const Record& old = pair.old;
  const Past& past = pair.record.action->past;
  if (pair.is_one_core() && line != nullptr && (old.route == Route::Cached || !old.is_write())) {
    if (past.knows(old.action->stamp)) return;  // a core sees its own cache
  }
  const bool is_stale = line != nullptr && !pair.record.is_write() && old.is_write();
  if (!past.knows(old.action->stamp)) {
    return is_stale && line->has_spun && old.order > line->fetch_order ? report_stale_read(pair)
                                                                       : judge_unordered(pair);
  }
  if (!old.is_visible_to(past)) {
    if (!pair.record.may_poll || old.write_back->action || old.write_back->early_reader == nullptr)
      report_unflushed_write(pair);
  } else if (is_stale) {
    report_stale_read(pair);
  }
}

void Conflicts::judge_unordered(const Pair& pair) {
  const bool is_read_first = !pair.old.is_write();
  const Record& read = is_read_first ? pair.old : pair.record;
  const Extent& written = is_read_first ? pair.extent : pair.old_extent;
  std::uint64_t unless_poll_at = 0;
  PollingLoad polled;
  bool is_flag = false;
  if (read.may_poll && read.route == Route::Direct) {
    // A pipe's store is data, unless a loop is seen to wait for it.
    const Record& write = is_read_first ? pair.record : pair.old;
    is_flag = write.route == Route::Signal || write.is_volatile;
    const Extent& loaded = is_read_first ? pair.old_extent : pair.extent;
    polled = {read.action->call.site, loaded.span().begin};
  } else if (read.may_poll) {
    // A poll that succeeds at once cannot be told from a load, except by what it reads: flags are written alone.
    const bool meets_flag = written.bytes() <= kLineBytes && !pair.is_one_core() && read.action->who->is_core();
    if (meets_flag && (!is_read_first || read.is_volatile)) return;
    unless_poll_at = read.action->call.site;
  }
  const bool has_equal_values = pair.old.digest != 0 && pair.old.digest == pair.record.digest &&
                                pair.old_extent == pair.extent && pair.old.use == Use::Write &&
                                pair.record.use == Use::Write;
  if (!pair.is_one_core()) return report_race(pair, {Fault::Race, !has_equal_values, unless_poll_at, polled, !is_flag});
  if (const std::optional<Verdict> verdict = judge_hazard(pair.earlier(), pair.later())) {
    findings_.add({verdict->kind, verdict->is_error && !has_equal_values, unless_poll_at}, *pair.record.action,
                  pair.old.action.get(),
                  [&] { return word_hazard(pair.earlier(), pair.later(), pair.allocation_text(findings_)); });
  }
}

void Conflicts::report_race(const Pair& pair, Verdict verdict) {
  const auto rank_of = [](const Touch& touch) { return std::pair(touch.use == Use::Read, touch.action->sort_key()); };
  const bool is_old_first = rank_of(pair.earlier()) < rank_of(pair.later());
  const Touch writer = is_old_first ? pair.earlier() : pair.later();
  const Touch other = is_old_first ? pair.later() : pair.earlier();
  const ActionPtr& idle_wait = other.action->idle_wait ? other.action->idle_wait : writer.action->idle_wait;
  const bool is_payload = writer.action->who->is_core() && other.action->who->is_core() &&
                          pair.old.route != Route::Signal && pair.record.route != Route::Signal;
  if (idle_wait && verdict.is_error && is_payload) verdict.kind = Fault::SignalResidue;
  findings_.add(verdict, *writer.action, other.action.get(), [&] {
    Wording wording{fmt::format("{} {} {} while {} {} them, and nothing orders the two{}", op_of(*writer.action),
                                verb_of(writer.use), pair.place(findings_), op_of(*other.action), verb_of(other.use),
                                verdict.is_error ? "" : "; both write the same values"),
                    pair.old.vouched.empty() ? hint_for_race(writer, other) : kCureForWideFlag,
                    {{writer.action, writer.describe()}, {other.action, other.describe()}}};
    if (const Action* overtaken = overtaken_of(*writer.action, *other.action); overtaken && verdict.kind == Fault::Race)
      wording.remedy = {report::Remedy::Drain, overtaken == writer.action.get() ? 0U : 1U};
    if (verdict.kind == Fault::SignalResidue) {
      wording.message = fmt::format("{} passes on a value that is left from an earlier round, so {}", op_of(*idle_wait),
                                    wording.message);
      wording.hint =
          "let the signal grow with each round and wait for that round's value, or clear it behind a barrier";
      wording.sides.insert(wording.sides.begin(), {idle_wait, "does not wait"});
    }
    return wording;
  });
}

void Conflicts::report_stale_read(const Pair& pair) {
  findings_.add({Fault::StaleRead}, *pair.record.action, pair.old.action.get(), [&] {
    return Wording{
        fmt::format("a load of {} may hit a cache line that was fetched before {} wrote them", pair.place(findings_),
                    op_of(*pair.old.action)),
        fmt::format("put {}{} before the load, behind any wait; volatile does not bypass the cache",
                    pair.record.action->who->spelling.clean_line(), pair.record.action->who->spelling.or_quiet()),
        {{pair.record.action, pair.later().describe()}, {pair.old.action, pair.earlier().describe()}},
        {report::Remedy::CleanBefore}};
  });
}

void Conflicts::report_unflushed_write(const Pair& pair) {
  findings_.add({Fault::UnflushedWrite}, *pair.record.action, pair.old.action.get(), [&] {
    return Wording{fmt::format("a store to {} may still be in its core's cache when {} {} them", pair.place(findings_),
                               op_of(*pair.record.action), verb_of(pair.record.use)),
                   fmt::format("put {} and {}{} after the store; barriers and signals do not flush it",
                               pair.old.action->who->spelling.clean_line(), pair.old.action->who->spelling.fence(),
                               pair.old.action->who->spelling.or_quiet()),
                   {{pair.old.action, pair.earlier().describe()}, {pair.record.action, pair.later().describe()}},
                   {report::Remedy::CleanAfter}};
  });
}

void Conflicts::write_back(const WriteBack& write_back, const ActionPtr& store) {
  const ActionPtr& reader = write_back.early_reader;
  if (!reader || !write_back.action->past.knows(reader->stamp)) return;
  findings_.add({Fault::UnflushedWrite}, *store, reader.get(), [&] {
    return Wording{"a store stays in its core's cache while that core waits for one that polls for it; the chip hangs",
                   fmt::format("put {} after the store", store->who->spelling.clean_line()),
                   {{store, "writes the word"}, {reader, "polls it"}},
                   {report::Remedy::CleanAfter}};
  });
}

/// A core writes a line back whole, with whatever it fetched of the other bytes.
void Conflicts::judge_neighbours(const Pair& pair, const CachedLine* line) {
  const Record& old = pair.old;
  const Record& record = pair.record;
  const bool new_one_clobbers = line != nullptr && lines_of(pair.extent).overlap(pair.old_extent);
  const bool old_one_clobbers = goes_through_cache(old) && !old.is_visible_to(record.action->past) &&
                                lines_of(pair.old_extent).overlap(pair.extent);
  const bool shares_cache = pair.is_one_core() && old.route != Route::Direct && record.route != Route::Direct;
  if (shares_cache || (!new_one_clobbers && !old_one_clobbers)) return;
  // A signal's line is dirty for a few cycles only.
  const auto is_brief = [](const Record& write) { return write.route == Route::Signal; };
  const bool has_shmem_signal = is_whole_line_signal(old) || is_whole_line_signal(record);
  const bool is_error = !is_brief(old) || !is_brief(record) || has_shmem_signal;
  findings_.add({Fault::FalseSharing, is_error}, *record.action, old.action.get(), [&] {
    const Extent cache_line = lines_of(new_one_clobbers ? pair.extent : pair.old_extent);
    std::vector<Side> sides{{record.action, pair.later().describe()}, {old.action, pair.earlier().describe()}};
    if (sides[1].action->sort_key() < sides[0].action->sort_key()) std::swap(sides[0], sides[1]);
    return Wording{
        fmt::format("two writers share the cache line at {} of {}, and one's write-back can undo the other's write",
                    cache_line.text(), pair.allocation.text(findings_, cache_line.span().begin)),
        has_shmem_signal
            ? "give each signal a line of its own, 64 bytes as in aclshmemx_sync_bit: ACLSHMEM_SIGNAL_SET "
              "and the single puts write back a whole line"
            : record.action->who->spelling.either(
                  "keep the words of different writers 64 bytes apart, or write them with atomic adds or TSTORE",
                  "keep the words of different writers 64 bytes apart, or write them with DataCopyPad"),
        sides};
  });
}

void Conflicts::report_unfinished(Allocation& allocation, Range bytes, const ActionPtr& release) {
  const auto visit = [&](const Extent& extent, const Record& record) {
    if (!release->past.knows(record.action->stamp) && extent.overlap(Extent(bytes)))
      report_use_after_free(allocation, {record.action, extent, record.use}, release);
  };
  allocation.shadow.for_each_write(Extent(bytes), visit);
  allocation.shadow.for_each_read(Extent(bytes), visit);
}

void Conflicts::free_part(Allocation& heap, Range part, const ActionPtr& action) {
  report_unfinished(heap, part, action);
  heap.contents.spoil({&part, 1}, nullptr);
  heap.parts[part.begin].freed = action;
}

void Conflicts::free(Allocation& allocation, const ActionPtr& action) {
  allocation.freed = action;
  const Range all{0, static_cast<std::int64_t>(allocation.facts.bytes)};
  report_unfinished(allocation, all, action);
  allocation.shadow = {};
  allocation.contents = {};
  allocation.contents.define(Extent(all));
  allocation.signals.clear();
  allocation.parts.clear();
}

void Conflicts::report_use_after_free(const Allocation& allocation, const Touch& touch, const ActionPtr& release) {
  // A peer has a mapping of its own, which holds the window until it destroys its own communicator.
  if (allocation.is_window() && !allocation.facts.is_heap && touch.action->who->rank != allocation.facts.rank) return;
  findings_.add({Fault::UseAfterFree}, *touch.action, release.get(), [&] {
    return Wording{fmt::format("{} {} {}, which {} may have freed by then", op_of(*touch.action), verb_of(touch.use),
                               allocation.text(findings_, touch.extent.span().begin), op_of(*release)),
                   hint_for_release(allocation, *touch.action, *release),
                   {{touch.action, touch.describe()}, {release, "frees it"}}};
  });
}

std::vector<Record*> Conflicts::writes_to(Allocation& allocation, const Extent& extent) {
  std::vector<Record*> writes;
  allocation.shadow.for_each_write(extent, [&](const Extent& written, Record& record) {
    if (written.overlap(extent)) writes.push_back(&record);
  });
  return writes;
}

}  // namespace tilepod::check
