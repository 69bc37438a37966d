#include "check/scalar_cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/mix.hpp"

namespace tilepod::check {
namespace {

using events::ScalarAccess;
using events::ScalarPath;

/// A loop that cleans the line after its load re-reads a stale word once, and recovers.
constexpr int kRereadsOfASpin = 4;
constexpr std::size_t kMaxOpenRuns = 4;
constexpr std::size_t kMaxPolledAddresses = 4096;

events::Call call_of(const ScalarAccess& access, const Timeline& core) {
  events::Call call = core.call();
  const bool is_by_library = call.is_of_shmem() && call.site == access.site;
  if (access.path != ScalarPath::Uncached && !is_by_library) return plain_call_of(access);
  call.site = access.site;
  return call;
}

}  // namespace

bool ScalarCache::may_poll(const ScalarAccess& access) const {
  if (access.use != Use::Read || access.bytes > std::int64_t{sizeof(std::uint64_t)}) return false;
  return access.path != ScalarPath::Plain || is_bypassed_ || has_cleaned_all_ ||
         cleaned_.contains(key_of(access.buffer, access.offset));
}

void ScalarCache::access(Allocation& allocation, const ScalarAccess& access) {
  const std::int64_t in_line = std::min(access.bytes, kLineBytes - access.offset % kLineBytes);
  if (in_line < access.bytes) {
    for (ScalarAccess part = access; part.offset < access.offset + access.bytes; part.offset += part.bytes) {
      part.bytes = std::min(access.offset + access.bytes - part.offset, kLineBytes - part.offset % kLineBytes);
      part.digest = 0;
      this->access(allocation, part);
    }
    return;
  }
  const bool is_poll = may_poll(access);
  if (is_poll || access.path == ScalarPath::Uncached) {
    settle();
    return judge({&allocation, access}, is_poll);
  }
  const auto open = std::ranges::find(open_runs_, access.site, [](const Run& run) { return run.access.site; });
  if (open != open_runs_.end() && open->allocation == &allocation && open->access.use == access.use &&
      open->access.offset + open->access.bytes == access.offset && access.offset % kLineBytes != 0) {
    open->access.bytes += access.bytes;
    open->access.digest = events::key_of(open->access.digest, access.digest);
    return;
  }
  if (open != open_runs_.end() || open_runs_.size() == kMaxOpenRuns) settle();
  open_runs_.push_back({&allocation, access});
}

void ScalarCache::settle() {
  for (const Run& run : open_runs_) judge(run, false);
  open_runs_.clear();
}

void ScalarCache::judge(const Run& run, bool is_poll) {
  const ScalarAccess& access = run.access;
  Allocation& allocation = *run.allocation;
  const Extent extent(access.offset, access.bytes);
  const bool is_cached = access.path != ScalarPath::Uncached && !is_bypassed_;
  // An uncached write is seen at once, so it needs a time that later accesses do not share.
  const bool is_published = !is_cached && access.use != Use::Read;
  if (is_published) parts_.core.release();
  Record record{parts_.core.act_at(call_of(access, parts_.core), kScalar),
                access.use,
                is_cached ? Route::Cached : Route::Uncached,
                is_poll,
                access.path != ScalarPath::Plain,
                access.digest};
  if (is_published) parts_.core.release();
  const Touch touch{record.action, extent, access.use};
  if (extent.span().end > static_cast<std::int64_t>(allocation.facts.bytes)) {
    parts_.findings.add({Fault::OutOfBounds}, *record.action, nullptr, [&] {
      return Wording{fmt::format("a {} reaches byte {} of {}", op_of(*record.action), extent.span().end - 1,
                                 allocation.text(parts_.findings, extent.span().begin)),
                     "check the index against the size that was allocated",
                     {{record.action, touch.describe()}}};
    });
    return;
  }
  record.is_first = access.use != Use::Read && !allocation.contents.data().holds(extent.span());
  parts_.garbage.scalar_access(Space::Global, &allocation, touch);

  Line* line = nullptr;
  bool is_fresh = false;
  if (is_cached) {
    const auto entry = lines_.try_emplace(key_of(access.buffer, access.offset),
                                          Line{record.action->past, parts_.conflicts.next_order()});
    line = &entry.first->second;
    is_fresh = entry.second;
    if (access.use != Use::Read && !line->write_back) {
      line->write_back = std::make_shared<WriteBack>();
      line->first_store = record.action;
    }
    if (access.use != Use::Read) record.write_back = line->write_back;
    if (access.use == Use::Read)
      line->rereads = std::exchange(line->last_read, access.offset) == access.offset ? line->rereads + 1 : 0;
    const CachedLine cached{line->fetched, line->fetch_order, line->rereads >= kRereadsOfASpin};
    parts_.conflicts.access(allocation, extent, std::move(record), &cached);
  } else {
    parts_.conflicts.access(allocation, extent, std::move(record));
  }
  // An atomic add returns what it found.
  if (!is_poll && access.use != Use::AtomicAdd) return;
  const Time before = parts_.core.now();
  poll(allocation, extent, access);
  // What a poll has seen is in its line.
  if (line == nullptr || (!is_fresh && parts_.core.now() == before)) return;
  line->fetched = parts_.core.past_of(kScalar);
  line->rereads = 0;
}

void ScalarCache::poll(Allocation& allocation, const Extent& extent, const ScalarAccess& access) {
  if (last_poll_sites_.size() == kMaxPolledAddresses) last_poll_sites_.clear();
  const std::uint64_t address = events::key_of(access.buffer, access.offset);
  if (const std::uint64_t earlier_site = std::exchange(last_poll_sites_[address], access.site)) {
    parts_.findings.note_poll_site(earlier_site);
    parts_.findings.note_poll_site(access.site);
  }
  acquire_writes(allocation, extent, call_of(access, parts_.core));
}

void ScalarCache::acquire_writes(Allocation& allocation, const Extent& extent, const events::Call& poll) {
  for (Record* write : Conflicts::writes_to(allocation, extent)) {
    if (write->action->who == parts_.core.who()) continue;
    const bool is_news = parts_.core.acquire(*write->seen_in_part());
    write->vouch_for(extent.span(), parts_.core);
    if (is_news && write->write_back && !write->write_back->action)
      write->write_back->early_reader = parts_.core.act_at(poll, kScalar);
  }
}

void ScalarCache::write_back(Line& line, const ActionPtr& action) {
  if (!line.write_back) return;
  line.write_back->action = action;
  parts_.conflicts.write_back(*line.write_back, line.first_store);
}

void ScalarCache::clean(const events::CacheClean& clean, bool by_program) {
  if (clean.is_whole_cache) {
    const ActionPtr action = parts_.core.act(kScalar);
    for (auto& [key, line] : lines_) write_back(line, action);
    lines_.clear();
    has_cleaned_all_ = by_program;
    return;
  }
  const LineKey key = key_of(clean.buffer, clean.offset);
  if (by_program) cleaned_.insert(key);
  const auto line = lines_.find(key);
  if (line == lines_.end()) return;
  if (line->second.write_back) write_back(line->second, parts_.core.act(kScalar));
  lines_.erase(line);
}

}  // namespace tilepod::check
