#include "machine/pitches.hpp"

#include "report/source_lines.hpp"

namespace tilepod::machine {
namespace {

bool is_in_l0(const Region& region) { return region.space >= Space::L0A && region.space <= Space::L0C; }

/// Whether the fractals run across first, so that the pitch follows the columns.
bool runs_across(const Core& core, Space space) {
  return space == Space::L0B || (space == Space::L0A && !core.chip().is_a5);
}

std::int64_t fractal_pitch_of(const Core& core, const Region& region) {
  const bool is_across = runs_across(core, region.space);
  const isa::Axis& outer = is_across ? region.view.rows : region.view.cols;
  if ((is_across ? region.rows : region.cols) <= outer.fractal) return 0;
  return outer.fractal_stride / (region.space == Space::L0C ? 2 * isa::kFractalBytes : isa::kFractalBytes);
}

}  // namespace

void note_pitch(Core& core, const Region& written) {
  if (!is_in_l0(written)) return;
  const std::byte* base = core.buffer_base(written.space);
  const Region::Span span = written.span();
  core.cube.note_write(written.space,
                       {span.begin - base, span.end - base, fractal_pitch_of(core, written), core.last_site()});
}

void check_pitch(Core& core, const Region& read) {
  const std::int64_t pitch = is_in_l0(read) ? fractal_pitch_of(core, read) : 0;
  const CubeBuffers::Matrix* written =
      pitch != 0 ? core.cube.matrix_at(read.space, read.view.data - core.buffer_base(read.space)) : nullptr;
  if (written == nullptr || written->pitch == pitch || core.launch().is_plain_call) [[likely]]
    return;
  const bool is_across = runs_across(core, read.space);
  const std::int64_t unit = (is_across ? read.view.cols : read.view.rows).fractal;
  core.violate(
      {Fault::Misuse,
       fmt::format("it reads {0} as a matrix of {1} {2}, but {3} wrote one of {4} {2} there; the cube takes its "
                   "pitches from m, k and n",
                   name_of(read.space), pitch * unit, is_across ? "columns" : "rows",
                   report::line_of_call(written->site), written->pitch * unit),
       core.spelling().either(
           "use TileLeftCompact, TileRightCompact or TileAccCompact, or declare the tile as large as its valid region",
           "give the load, Mmad and Fixpipe's srcStride the same extents, rounded up to whole fractals")});
}

}  // namespace tilepod::machine
