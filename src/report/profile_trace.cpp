// A profile in Chrome's trace format, which Perfetto opens: a process for each rank, and a thread for each lane.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/profile.hpp"

namespace tilepod::report {
namespace {

class Trace {
 public:
  static std::string quoted(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  int stream(int rank, int number) { return thread(rank, number, fmt::format("stream {}", number)); }

  int lane(int rank, bool is_cube, int core, int lane, const char* name) {
    constexpr int kFirst = 1'000'000;
    return thread(rank, kFirst + (is_cube ? 0 : 10'000) + 16 * core + lane,
                  fmt::format("{} {} {}", is_cube ? "cube" : "vector", core, name));
  }

  void slice(int rank, int thread, const std::string& quoted_name, double start, double end) {
    add(R"({{"ph":"X","pid":{},"tid":{},"name":{},"ts":{:.3f},"dur":{:.3f}}})", rank, thread, quoted_name, start / 1000,
        (end - start) / 1000);
  }

  /// An arrow's ends must lie in slices, so each gets a short one on a lane of its own.
  void arrow_end(const Mark& mark, std::size_t number, bool is_start) {
    const int thread = lane(mark.rank, mark.is_cube, mark.core, kWaitLane + 1, "signals");
    slice(mark.rank, thread, is_start ? R"("notify")" : R"("wait")", mark.at, mark.at + 2);
    add(R"({{"ph":"{}","bp":"e","cat":"signal","name":"signal","id":{},"pid":{},"tid":{},"ts":{:.3f}}})",
        is_start ? 's' : 'f', number, mark.rank, thread, mark.at / 1000);
  }

  std::string finish(const std::string& chip, Status status) const {
    return fmt::format(
        "{{\"displayTimeUnit\":\"ns\",\"otherData\":{{\"clock\":\"predicted\",\"chip\":{},\"status\":\"{}\"}},"
        "\"traceEvents\":[\n{}\n]}}"
        "\n",
        quoted(chip), name_of(status), events_);
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    if (!events_.empty()) events_ += ",\n";
    fmt::format_to(std::back_inserter(events_), format, std::forward<Values>(values)...);
  }

  int thread(int rank, int number, const std::string& name) {
    if (named_.emplace(rank, -1).second) {
      add(R"j({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {0} (predicted)"}}}})j", rank);
    }
    if (named_.emplace(rank, number).second) {
      add(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})", rank, number, name);
    }
    return number;
  }

  std::string events_;
  std::set<std::pair<int, int>> named_;
};

}  // namespace

std::string Profile::trace() const {
  Trace trace;
  std::vector<std::string> names;
  names.reserve(sites.size());
  for (const Place& place : sites) names.push_back(Trace::quoted(place.instruction + " " + place.source.text()));
  for (const KernelRun& run : kernels) {
    trace.slice(run.rank, trace.stream(run.rank, run.stream), Trace::quoted(run.name), run.start, run.start + run.time);
  }
  for (const CoreTimeline& core : all_launches.cores) {
    for (const Span& span : core.spans) {
      const int thread = trace.lane(core.rank, core.is_cube, core.core, span.lane, kLaneNames.at(span.lane));
      trace.slice(core.rank, thread, names[span.site], span.start, span.end);
    }
  }
  const std::vector<Arrow>& arrows = all_launches.arrows;
  for (std::size_t number = 0; number < arrows.size(); ++number) {
    trace.arrow_end(arrows[number].from, number + 1, true);
    trace.arrow_end(arrows[number].to, number + 1, false);
  }
  return trace.finish(chip, status);
}

}  // namespace tilepod::report
