// A profile as one page, with no script and nothing to fetch.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "report/markup.hpp"
#include "report/profile.hpp"

namespace tilepod::report {
namespace {

constexpr int kColumns = 480;
constexpr int kColumnWidth = 2;
constexpr int kLabelWidth = 170;
constexpr int kRowHeight = 11;
constexpr int kShades = 10;

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 1160px; margin: 24px auto; padding: 0 16px }
h1 { font-size: 24px; margin: 0 } h2 { font-size: 17px; margin: 22px 0 8px } p { margin: 4px 0 } .quiet { color: #5b6675 }
.figures { display: flex; gap: 12px; flex-wrap: wrap; margin-top: 8px }
.figures div { background: #f2f5f9; border-radius: 6px; padding: 8px 16px } .figures b { display: block; font-size: 21px }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 5px 12px 5px 0; border-bottom: 1px solid #dde3ea }
code { font-size: 13px; overflow-wrap: anywhere } li { margin: 4px 0 } .key { padding: 0 6px; border-radius: 3px; color: white }
svg { width: 100% } svg text { font-size: 10px; fill: #5b6675 } svg .rank { font-size: 12px; font-weight: 600; fill: #1c2430 }
.cube { fill: #1f66c1; background: #1f66c1 } .vector { fill: #d9640d; background: #d9640d }
.waiting { fill: #8792a1; background: #6b7685 } .track { fill: #f2f5f9 } line { stroke: #c5cdd8 }
)";

/// For each lane of each rank, the share of its cores that are busy in each column.
class Occupancy {
 public:
  struct Key {
    int rank;
    bool is_vector;
    int lane;

    auto operator<=>(const Key&) const = default;
  };
  using Row = std::array<double, kColumns>;

  explicit Occupancy(const Profile& profile) {
    const double column_time = (profile.focus_end - profile.focus_start) / kColumns;
    std::map<std::pair<int, bool>, std::set<int>> cores;
    for (const CoreTimeline& core : profile.focus) cores[{core.rank, core.is_cube}].insert(core.core);
    for (const CoreTimeline& core : profile.focus) {
      const auto count = static_cast<double>(cores[{core.rank, core.is_cube}].size());
      for (const Span& span : core.spans) {
        add(rows[{core.rank, !core.is_cube, span.lane}], (span.start - profile.focus_start) / column_time,
            (span.end - profile.focus_start) / column_time, std::min(span.busy / (span.end - span.start), 1.0) / count);
      }
    }
    // The scalar unit's own work is mostly too little to see.
    std::erase_if(rows, [](const auto& row) { return row.first.lane == 0 && std::ranges::max(row.second) < 0.5; });
  }

  std::map<Key, Row> rows;

 private:
  static void add(Row& row, double from, double to, double weight) {
    for (int column = std::max(static_cast<int>(from), 0); column < kColumns && column < to; ++column) {
      row[column] += weight * (std::min<double>(to, column + 1) - std::max<double>(from, column));
    }
  }
};

std::string draw_row(const Occupancy::Key& key, const Occupancy::Row& row, int top) {
  const char* kind = key.is_vector ? "vector" : "cube";
  std::string svg = fmt::format(
      R"(<text x="{}" y="{}" text-anchor="end">{} {}</text><rect class="track" x="{}" y="{}" width="{}" height="{}"/><g class="{}">)",
      kLabelWidth - 6, top + kRowHeight - 2, kind, kLaneNames.at(key.lane), kLabelWidth, top, kColumns * kColumnWidth,
      kRowHeight - 1, key.lane == kWaitLane ? "waiting" : kind);
  // The root keeps a pipe that few cores use in sight.
  const auto shade = [&row](int column) { return std::lround(std::sqrt(std::min(row[column], 1.0)) * kShades); };
  for (int first = 0, end = 0; first < kColumns; first = end) {
    while (end < kColumns && shade(end) == shade(first)) ++end;
    if (shade(first) == 0) continue;
    svg +=
        fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" opacity="{}"/>)", kLabelWidth + first * kColumnWidth,
                    top, (end - first) * kColumnWidth, kRowHeight - 1, static_cast<double>(shade(first)) / kShades);
  }
  return svg + "</g>\n";
}

std::string draw_axis(double duration, int height) {
  double step = std::pow(10, std::floor(std::log10(duration / 4)));
  while (duration / step > 12) step *= 2;
  std::string svg;
  for (int tick = 0; tick * step < duration * 0.97; ++tick) {
    const double x = kLabelWidth + tick * step / duration * kColumns * kColumnWidth;
    svg +=
        fmt::format(R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="4" y2="{1}"/><text x="{2:.1f}" y="12">{3:g} &#181;s</text>)",
                    x, height, x + 3, tick * step / 1000);
  }
  return svg;
}

std::string draw_timeline(const Profile& profile) {
  std::string rows;
  int top = 8;
  int last_rank = -1;
  for (const auto& [key, row] : Occupancy(profile).rows) {
    if (std::exchange(last_rank, key.rank) != key.rank) {
      top += 10;
      rows += fmt::format(R"(<text class="rank" x="0" y="{}">rank {}</text>)", top + kRowHeight, key.rank);
    }
    rows += draw_row(key, row, top);
    top += kRowHeight;
  }
  return fmt::format(
      R"(<h2>Timeline</h2><p class="quiet">The darker, the more of a rank's <span class="key cube">cube</span> or )"
      R"(<span class="key vector">vector</span> cores keep that pipe busy, or are <span class="key waiting">waiting</span> )"
      R"(for a signal.</p><svg role="img" aria-label="timeline" shape-rendering="crispEdges" viewBox="0 0 {} {}">{}{}</svg>)",
      kLabelWidth + kColumns * kColumnWidth, top, draw_axis(profile.focus_end - profile.focus_start, top), rows);
}

std::string kernel_table(const Profile& profile) {
  std::string table =
      "<h2>Kernels</h2><table><tr><th>Kernel<th>Last launch<th>Lower bound<th>Busy<th>Balance<th>Waiting<th>Busiest "
      "link<th>Critical path";
  for (const Profile::Group& group : profile.groups()) {
    const KernelRun& run = *group.last;
    std::string busy;
    for (const auto& [pipe, share] : run.busy) {
      if (share >= 0.05) busy += fmt::format("{}&nbsp;{:.0f}%<br>", pipe, 100 * share);
    }
    std::string path;
    for (const auto& [site, time] : run.critical_path) {
      if (time < 0.05 * run.time) break;
      path += fmt::format("{:.0f}% {} <code>{}</code><br>", 100 * time / run.time,
                          escaped(profile.sites[site].instruction), escaped(profile.sites[site].source.text()));
    }
    const std::string link =
        fmt::format("{:.1f} GB/s<br>{:.0f}% of its peak", run.link_bandwidth, 100 * run.link_share);
    table += fmt::format("\n<tr><td>{}<td>{}<td>{}<br>{}<td>{}<td>{:.0f}%<td>{}<td>{}<td>{}", escaped(run.name),
                         time_text(run.time), time_text(run.lower_bound), run.bounded_by, busy, 100 * run.balance,
                         time_text(run.waiting), run.remote_bytes > 0 ? link : "", path);
  }
  return table + "</table>\n";
}

}  // namespace

std::string Profile::html() const {
  std::string page = fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width\">"
      "<title>tilepod profile</title><style>{}</style>\n<h1>tilepod profile</h1>"
      "<p class=\"quiet\">Every time is predicted by a model of the {}. None was measured on an NPU.</p>\n",
      kStyle, escaped(chip));
  if (status != Status::Clean) page += fmt::format("<p><b>{}.</b></p>\n", escaped(caveat()));
  if (kernels.empty()) return page;
  for (const Overlap& overlap : overlaps) {
    page += fmt::format(
        R"(<h2>{} with {}</h2><div class="figures"><div><b>{}</b>compute</div><div><b>{}</b>communication</div>)"
        R"(<div><b>{}</b>total</div><div><b>{:.0f}%</b>overlap efficiency</div></div>)",
        escaped(overlap.compute_kernel), escaped(overlap.communication_kernel), time_text(overlap.compute),
        time_text(overlap.communication), time_text(overlap.total), 100 * overlap.efficiency());
  }
  page += advice.empty() ? "<h2>Advice</h2><p>No rule applies to this run.</p><ul>" : "<h2>Advice</h2><ul>";
  for (const Advice& one : advice) {
    page += fmt::format("<li><b>{}</b> <code>{}</code><br>{}\n", one.rule, escaped(one.source.text()),
                        escaped(one.message));
  }
  if (!surplus.empty()) page += "</ul><h2>Synchronisation that this run did not need</h2><ul>";
  for (const Surplus& one : surplus)
    page += fmt::format("<li><code>{}</code> {}\n", escaped(one.lines.front().text()), escaped(one.message()));
  page += "</ul>" + kernel_table(*this);
  if (focus_end > focus_start) page += draw_timeline(*this);
  for (const std::string& note : notes) page += fmt::format("<p class=\"quiet\">Note: {}.</p>", escaped(note));
  return page + "</html>\n";
}

}  // namespace tilepod::report
