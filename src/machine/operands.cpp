#include "machine/operands.hpp"

#include <dlfcn.h>
#include "report/source_lines.hpp"
#include "runtime/addresses.hpp"

namespace tilepod::machine {
namespace {

/// By Space.
constexpr std::array<std::int64_t, 9> kAlignments = {32, 32, 512, 512, 64, 64, 128, 32, 32};

constexpr std::size_t kLargestVariable = 64 << 20;

bool is_variable_of_program(const void* address) {
  Dl_info image;
  return dladdr(address, &image) != 0;
}

bool is_behind_one_of(const std::vector<const std::byte*>& pointers, const void* address, std::size_t reach) {
  return std::ranges::any_of(pointers, [&](const std::byte* first) {
    return std::size_t(static_cast<const std::byte*>(address) - first) < reach;
  });
}

Violation use_of_host_pointer(const Core& core, std::string_view prefix, Use use) {
  return {Fault::Misuse,
          fmt::format("{}{} the host's own memory, through a pointer that the launch at {} was given; it lies in no "
                      "device allocation, and the chip faults",
                      prefix, use == Use::Read ? "reads" : "writes", report::line_of_call(core.launch().site)),
          "pass memory from aclrtMalloc, and copy with aclrtMemcpy"};
}

/// Whether a read that ends at this offset cannot fault on the chip, which has mapped the rest of the page.
bool ends_in_last_huge_page(const fabric::Buffer& buffer, std::size_t end) {
  constexpr std::int64_t kHugePageBytes = 2 << 20;
  return buffer.has_huge_pages && !buffer.is_freed && end <= buffer.bytes + fabric::kBytesBehindLargeBuffers &&
         std::cmp_less_equal(end, isa::round_up(static_cast<std::int64_t>(buffer.bytes), kHugePageBytes));
}

[[noreturn]] void refuse_place(Core& core, const Region& region, std::int64_t offset) {
  const std::string what = fmt::format("{}x{} {}", region.rows, region.cols, name_of(region.element));
  if (region.core == isa::kOwnCore && !core.has_buffer(region.space)) {
    const bool is_cube = core.place().is_cube;
    core.fail({Fault::Misuse,
               fmt::format("the {} operand lies in {}, which a {} core does not have", what, name_of(region.space),
                           is_cube ? "cube" : "vector"),
               fmt::format("mark the kernel {} or change its --cce-aicore-arch", is_cube ? "__vector__" : "__cube__")});
  }
  const std::int64_t begin = region.span().begin - core.buffer_base(region.space, region.core);
  const std::int64_t end = region.span().end - core.buffer_base(region.space, region.core);
  if (begin < 0) {
    core.fail(Fault::OutOfBounds, "the {} operand at offset {} reaches {} bytes before the start of {}", what, offset,
              -begin, name_of(region.space));
  }
  core.fail(Fault::OutOfBounds,
            "the {} operand at offset {} takes {} bytes and ends at {}, but {} holds {} bytes on the {}", what, offset,
            end - offset, end, name_of(region.space), core.buffer_bytes(region.space), core.chip().name);
}

Region resolve_global(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols, Use use) {
  auto* const data = reinterpret_cast<std::byte*>(operand.address);
  Region region{{data, operand.rows, operand.cols}, rows, cols, operand.element, Space::Global};
  if (region.is_empty()) return region;
  if (core.is_checked() && operand.address % size_of(operand.element) != 0) [[unlikely]] {
    core.report(
        {Fault::Misaligned, fmt::format("{} uses a tensor of {} that starts at {}", core.instruction(),
                                        name_of(operand.element), runtime::describe_address(core.memory(), data))});
  }
  region.buffer = check_global(core, region.span(), use);
  return region;
}

Region resolve_in_core(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols) {
  const std::int64_t offset = core.offset_in(operand.space, operand.address);
  std::byte* const base = core.buffer_base(operand.space, operand.core);
  const Region region{
      {base + offset, operand.rows, operand.cols}, rows, cols, operand.element, operand.space, nullptr, operand.core};
  if (region.is_empty()) return region;
  const Region::Span span = region.span();
  if (span.begin < base || span.end > base + core.buffer_bytes(operand.space) ||
      (operand.core == isa::kOwnCore && !core.has_buffer(operand.space))) [[unlikely]]
    refuse_place(core, region, offset);
  if (core.ops && operand.core == isa::kOwnCore) [[unlikely]]
    core.ops->note_use(operand.space, span.begin - base, span.end - base);
  return region;
}

std::int64_t outer_step(const isa::Axis& axis) {
  return std::abs(axis.fractal == isa::Axis::kNoFractals ? axis.stride : axis.fractal_stride);
}

}  // namespace

events::Access access_of(Core& core, Use use, const Region& region) {
  const bool rows_are_outer = region.has_plain_rows() || outer_step(region.view.rows) > outer_step(region.view.cols);
  const Region lines = rows_are_outer ? region : region.transposed();
  const isa::Axis& outer = lines.view.rows;
  // Fractals count as a whole along the outer axis.
  const std::int64_t fractal = outer.fractal == isa::Axis::kNoFractals ? 1 : outer.fractal;
  const Region::Span run = lines.part(-(outer.first % fractal), 0, fractal, lines.cols).span();
  const std::byte* origin = region.buffer != nullptr ? region.buffer->data : nullptr;
  if (region.space != Space::Global) origin = core.buffer_base(region.space, region.core);
  return {use,
          region.space,
          region.space == Space::Global ? id_of(region.buffer) : region.core + 1U,
          run.begin - origin,
          run.end - run.begin,
          isa::divide_up(outer.first % fractal + lines.rows, fractal),
          fractal == 1 ? outer.stride : outer.fractal_stride};
}

Region resolve_unaligned(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols) {
  const Region region = resolve_in_core(core, operand, rows, cols);
  core.deferred.settle(region);
  return region;
}

Region resolve(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols, Use use) {
  const Region region = resolve_unsettled(core, operand, rows, cols, use);
  core.deferred.settle(region);
  return region;
}

Region resolve_unsettled(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols, Use use) {
  if (operand.space == Space::Global) return resolve_global(core, operand, rows, cols, use);
  const Region region = resolve_in_core(core, operand, rows, cols);
  const std::int64_t alignment = kAlignments[static_cast<int>(operand.space)];
  if ((operand.address & (alignment - 1)) != 0 && !region.is_empty()) [[unlikely]] {
    core.violate(
        {Fault::Misaligned,
         fmt::format("an operand starts at offset {} of {}, which is no multiple of {}; the chip hangs or faults",
                     core.offset_in(operand.space, operand.address), name_of(operand.space), alignment),
         fmt::format("place it at a multiple of {} bytes", alignment)});
  }
  return region;
}

void check_window_part(Core& core, const fabric::Buffer& window, const void* address, std::size_t bytes, Use use) {
  if (core.last_window_part != nullptr && core.last_window_part->holds(address, bytes)) return;
  const fabric::WindowLayout& layout = core.launch().connections->windows;
  const fabric::WindowPart* part = core.last_window_part = layout.find(address);
  if (part != nullptr ? part->holds(address, bytes) : !window.is_heap) [[likely]]
    return;
  if (window.is_heap) {
    const runtime::StrayAccess stray = runtime::judge_stray_access(layout, window, address, bytes, use != Use::Read);
    return stray.meets_other_data ? core.fail(stray.violation) : core.warn(stray.violation, Severity::Error);
  }
  const std::int64_t first = part->offset_of(address);
  core.fail(Fault::OutOfBounds, "{} {} bytes, from byte {} to {}, of {}, on rank {}",
            use == Use::Read ? "reads" : "writes", bytes, first, first + static_cast<std::int64_t>(bytes),
            runtime::describe_part(*part), window.rank);
}

const fabric::Buffer* check_global(Core& core, Region::Span span, Use use) {
  if (core.reordering) [[unlikely]]
    core.reordering->cache.hide_from_operation();
  const std::size_t bytes = span.end - span.begin;
  const fabric::Buffer* buffer = core.memory().find(span.begin);
  if (use != Use::Read) core.deferred.before_write(buffer, bytes);
  if (buffer != nullptr && buffer->holds(span.begin, bytes)) [[likely]] {
    if (buffer->kind == fabric::BufferKind::Window) check_window_part(core, *buffer, span.begin, bytes, use);
    return buffer;
  }

  const char* verb = use == Use::Read ? "reads" : "writes";
  if (buffer != nullptr) {
    const std::int64_t first = buffer->offset_of(span.begin);
    Violation violation{buffer->is_freed ? Fault::UseAfterFree : Fault::OutOfBounds,
                        fmt::format("{} {} bytes, from byte {} to {}, of {}", verb, bytes, first, first + bytes,
                                    runtime::describe_buffer(*buffer))};
    if (use != Use::Read || first < 0 || !ends_in_last_huge_page(*buffer, first + bytes)) core.fail(violation);
    std::memset(buffer->data + buffer->bytes, runtime::kPoison, first + bytes - buffer->bytes);
    violation.cure = "shorten the read: the chip gets garbage from the rest of the page, and tilepod gets NaN";
    core.warn(violation, Severity::Error);
    return buffer;
  }
  if (span.begin == nullptr) {
    core.fail({Fault::Misuse, fmt::format("{} {} bytes through a null pointer", verb, bytes),
               core.spelling().has_shmem ? "aclshmem_ptr gives null unless its rank exists and its address is from "
                                           "aclshmem_malloc"
                                         : ""});
  }
  if (core.memory().contains(span.begin) || !(core.launch().is_plain_call || is_variable_of_program(span.begin))) {
    if (is_behind_one_of(runtime::host_pointers_in(core.launch().arguments, core.memory()), span.begin,
                         kLargestVariable))
      core.fail(use_of_host_pointer(core, "", use));
    core.fail(Fault::OutOfBounds, "{} {} bytes at {}, which lies in no device allocation or window", verb, bytes,
              static_cast<const void*>(span.begin));
  }
  check_for_host_pointer(core, span.begin, use, kLargestVariable);
  return nullptr;
}

void check_for_host_pointer(Core& core, const void* address, Use use, std::size_t reach) {
  if (!core.launch().is_plain_call && is_behind_one_of(core.launch().host_pointers, address, reach))
    core.report(use_of_host_pointer(core, fmt::format("{} ", core.instruction()), use));
}

void report_access(Core& core, Use use, const Region& region, std::uint64_t digest, events::Role role,
                   std::optional<std::int32_t> fill) {
  if (!core.is_observed() || region.is_empty()) return;
  if (core.reordering) return prepare_access(core, use, region);
  core.non_finite.note_access(use, region);
  for (const auto& language : core.languages) {
    if (language) language->note_access(use, region);
  }
  if (core.ops && core.ops->note_access(use, region) && !core.gives_details()) return;
  events::Access access = access_of(core, use, region);
  access.digest = digest;
  access.role = role;
  access.is_fill = fill.has_value();
  access.fill_word = fill.value_or(0);
  core.Actor::emit(access);
}

void prepare_access(Core& core, Use use, const Region& region) {
  if (region.is_empty()) return;
  core.reordering ? core.reordering->note_access(access_of(core, use, region), region)
                  : core.non_finite.note_access(use, region);
}

void report_aside(Core& core, events::Role role, const Region& region) {
  if (!core.is_checked() || region.is_empty()) return;
  events::Access access = access_of(core, Use::Write, region);
  access.role = role;
  core.emit(access);
}

void report_scattered_reads(Core& core, const Region& bytes, std::vector<std::int64_t> offsets, std::int64_t piece) {
  std::ranges::sort(offsets);
  for (auto next = offsets.begin(); next != offsets.end();) {
    const std::int64_t begin = *next;
    std::int64_t end = begin;
    while (next != offsets.end() && *next <= end) end = *next++ + piece;
    report_access(core, Use::Read, bytes.part(0, begin, 1, end - begin));
  }
}

void announce_write(Core& core, const Region& region) {
  if (region.buffer == nullptr) return;
  const Region::Span span = region.span();
  region.buffer->wake_watchers(span.begin, span.end - span.begin, core.scheduler().job());
}

}  // namespace tilepod::machine
