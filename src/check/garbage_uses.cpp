#include "check/garbage_uses.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tilepod::check {
namespace {

const char* hint_for_garbage(const Action& use, bool is_in_tile) {
  const events::Spelling& spelling = use.who->spelling;
  if (is_in_tile) {
    return spelling.either("load or fill the tile first, or shrink its valid region to what was loaded",
                           "copy into the tensor or Duplicate it first, or shrink the count to what was written");
  }
  return spelling.has_shmem
             ? "write or clear it first, or use aclshmem_calloc: neither aclrtMalloc nor aclshmem_malloc gives zeros"
             : "write or clear it first: neither aclrtMalloc nor a new window gives zeros on the chip";
}

/// The store comes first, as the kernel's last chance to leave it out. `use` is null if nothing has read it since.
void report_store(const GarbageOrigin& origin, const Side* use, Findings& findings) {
  findings.add({Fault::Uninitialized}, *origin.store, origin.action.get(), [&] {
    Wording wording{
        fmt::format("{} stores data that comes from {}, which nothing has written", op_of(*origin.store), origin.place),
        hint_for_garbage(*origin.store, origin.is_in_tile),
        {{origin.store, "writes " + origin.stored_bytes}}};
    if (use != nullptr) wording.sides.push_back(*use);
    if (origin.action != origin.store) wording.sides.push_back({origin.action, "reads " + origin.place});
    return wording;
  });
}

/// Whether the holes are the ends of the rows of a matrix, or its last rows.
bool may_be_padding(std::span<const Range> holes, std::int64_t bytes) {
  constexpr std::size_t kFewestRows = 3;
  if (holes.size() == 1) return holes[0].begin > 0 && holes[0].end == bytes;
  const std::int64_t pitch = holes[1].begin - holes[0].begin;
  const bool reaches_end = holes.back().end == bytes;
  return (reaches_end || holes.size() >= kFewestRows) && std::ranges::all_of(holes, [&](const Range& hole) {
           return hole.end == bytes ||
                  ((hole.begin - holes[0].begin) % pitch == 0 && (hole.end - holes[0].end) % pitch == 0);
         });
}

void report_unwritten_download(const Allocation& allocation, const Touch& read, Findings& findings) {
  const std::vector<Range> holes = allocation.contents.data().missing_from(read.extent);
  if (holes.empty()) return;
  const bool is_error = !may_be_padding(holes, read.extent.bytes());
  findings.add({Fault::Uninitialized, is_error}, *read.action, nullptr, [&] {
    const Range first = pieces_of(read.extent, std::span(holes).first(1)).front();
    const auto* part = allocation.part_at(first.begin);
    Wording wording{
        fmt::format("{} downloads {}{} of {}, which nothing has written{}", op_of(*read.action), Extent(first).text(),
                    holes.size() > 1 ? " and more" : "", allocation.text(findings, first.begin),
                    is_error ? "" : "; that is harmless only if they are padding"),
        "let the kernels write all of the result, or clear it first, or download only what is written: "
        "new memory does not hold zeros on the chip",
        {{read.action, read.describe()}}};
    if (part == nullptr) wording.sides.push_back({allocation.made, "makes it"});
    return wording;
  });
}

}  // namespace

void report_use_of_garbage(const Side& use, std::string_view verb, const GarbageOrigin& origin, Findings& findings) {
  if (origin.store) return report_store(origin, &use, findings);
  const bool is_direct = origin.action == use.action;
  findings.add({Fault::Uninitialized}, *use.action, origin.action.get(), [&] {
    Wording wording{fmt::format("{} {} {}{}, which nothing has written", op_of(*use.action), verb,
                                is_direct ? "" : "data that comes from ", origin.place),
                    hint_for_garbage(*use.action, origin.is_in_tile),
                    {use}};
    if (!is_direct) wording.sides.push_back({origin.action, "reads " + origin.place});
    return wording;
  });
}

void store_garbage(Allocation* allocation, std::span<const Range> pieces, const OriginPtr& origin,
                   const ActionPtr& store, Findings& findings) {
  OriginPtr stored = origin;
  const Range span{pieces.front().begin, pieces.back().end};
  if (!origin->store) {
    stored = std::make_shared<GarbageOrigin>(
        GarbageOrigin{origin->action, origin->place, origin->is_in_tile, store, Extent(pieces.front()).text()});
  }
  if (allocation == nullptr || allocation->has_unseen_writes()) return report_store(*stored, nullptr, findings);
  allocation->contents.spoil(pieces, stored);
  if (findings.is_muted()) return;
  Range& unread = allocation->unread_garbage.try_emplace(store->call.site, span).first->second;
  unread = {std::min(unread.begin, span.begin), std::max(unread.end, span.end)};
}

void report_unread_garbage(Allocation& allocation, Findings& findings) {
  for (const auto& [site, span] : std::exchange(allocation.unread_garbage, {})) {
    const auto garbage = allocation.contents.written_garbage_in(Extent(span));
    if (garbage && garbage->second->store) report_store(*garbage->second, nullptr, findings);
  }
}

void read_on_host(Allocation& allocation, const Touch& read, Reader reader, Findings& findings) {
  if (allocation.has_unseen_writes() || allocation.freed) return;
  allocation.unread_garbage.clear();
  if (const auto garbage = allocation.contents.written_garbage_in(read.extent))
    return report_use_of_garbage({read.action, read.describe()}, "downloads", *garbage->second, findings);
  if (reader == Reader::Download) report_unwritten_download(allocation, read, findings);
}

void copy_within_device(Allocation& from, const Touch& read, Allocation& to, const Extent& written,
                        Findings& findings) {
  from.unread_garbage.clear();
  const std::vector<Range> holes =
      from.has_unseen_writes() ? std::vector<Range>() : from.contents.data().missing_from(read.extent);
  OriginPtr origin;
  if (!holes.empty()) {
    const auto earlier = from.contents.written_garbage_in(read.extent);
    const Range first = pieces_of(read.extent, std::span(holes).first(1)).front();
    const std::string place = fmt::format("{} of {}", Extent(first).text(), from.text(findings, first.begin));
    origin = earlier ? earlier->second : std::make_shared<GarbageOrigin>(GarbageOrigin{read.action, place, false});
  }
  to.contents.define(written);
  to.contents.spoil(pieces_of(written, holes), origin);
}

}  // namespace tilepod::check
