// What the model predicts for a job, ready to be shown. Times are nanoseconds since the job's start.
#pragma once

#include <algorithm>
#include <array>

#include "report/finding.hpp"
#include "report/status.hpp"
#include "report/surplus.hpp"

namespace tilepod::report {

inline constexpr int kWaitLane = 8;
inline constexpr std::array<const char*, kWaitLane + 1> kLaneNames = {"S",    "V",   "M",   "MTE1",   "MTE2",
                                                                      "MTE3", "FIX", "DMA", "waiting"};

struct Place {
  SourceLine source;
  std::string instruction;
  SourceLine inside = {};  // the line of a header that holds the instruction, if `source` only leads to it
};

/// A stretch of work on one lane of a core. Short gaps do not end it.
struct Span {
  double start;
  double end;
  double busy;
  std::uint32_t site;  // of its first work
  int lane;
};

struct Mark {
  int rank;
  bool is_cube;
  int core;
  double at;
};

/// From a signal to the wait that it ends.
struct Arrow {
  Mark from;
  Mark to;
};

struct CoreTimeline {
  int rank;
  bool is_cube;
  int core;
  std::vector<Span> spans;
};

struct KernelRun {
  std::string name;
  int rank;
  int stream;
  std::int64_t blocks;
  double start;
  double time;
  bool is_automatic = false;                           // tilepod has placed its tiles and flags
  std::vector<std::pair<std::string, double>> busy{};  // each pipe's share of the time, averaged over its cores
  double balance = 1;                                  // the mean work of a core over the greatest
  double waiting = 0;                                  // for other cores, averaged over its cores
  double remote_bytes = 0;
  double link_bandwidth = 0;  // of its busiest link, in GB/s
  double link_share = 0;      // of that link's peak
  double lower_bound = 0;
  std::string bounded_by{};
  std::vector<std::pair<std::uint32_t, double>> critical_path{};  // by site, the longest first
};

struct Overlap {
  std::string compute_kernel;
  std::string communication_kernel;
  double compute;
  double communication;
  double total;

  double efficiency() const {
    const double hidden = compute + communication - total;
    return std::clamp(hidden / std::min(compute, communication), 0.0, 1.0);
  }
};

struct Advice {
  std::string rule;
  std::string message;
  SourceLine source;
};

struct Profile {
  std::string chip;
  Status status = Status::Clean;
  bool has_data = true;
  double total = 0;  // from the start of the first launch to the last end
  std::vector<Place> sites;
  std::vector<KernelRun> kernels;  // in the order of their starts
  std::vector<Overlap> overlaps;
  std::vector<Surplus> surplus;  // the greatest saving first
  std::vector<Advice> advice;
  std::vector<std::string> notes;

  std::vector<CoreTimeline> timelines;  // for the trace
  std::vector<Arrow> arrows;
  std::vector<CoreTimeline> focus;  // the last launches of the kernels that matter most
  double focus_start = 0;
  double focus_end = 0;

  /// The launches of one kernel.
  struct Group {
    const KernelRun* last;  // the slowest of the ranks' last launches
    int ranks;
    int launches;
    double total;
  };
  /// Those that take the most time first.
  std::vector<Group> groups() const;

  /// What a status other than clean means for the figures.
  std::string caveat() const;

  std::string text() const;
  std::string json() const;
  std::string trace() const;
  std::string html() const;
};

/// In microseconds, with the unit.
std::string time_text(double nanoseconds);

}  // namespace tilepod::report
