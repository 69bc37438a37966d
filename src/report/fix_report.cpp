#include "report/fix_report.hpp"

#include <fmt/core.h>

#include "report/counted.hpp"
#include "report/profile.hpp"

namespace tilepod::report {
namespace {

std::string cost_of(const FixReport& fix) {
  if (!fix.time_with) return "its time is not predicted, since the copy does not run to its end";
  const std::string with = fmt::format("the kernels take a predicted {} with it", time_text(*fix.time_with));
  if (!fix.time_without || *fix.time_without <= 0) return with + ", and do not finish without";
  return fmt::format("{}, and {} without ({:+.1f}%)", with, time_text(*fix.time_without),
                     100 * (*fix.time_with / *fix.time_without - 1));
}

}  // namespace

std::string FixReport::text(const std::string& patch_file) const {
  if (found == 0) return "tilepod fix: there is nothing to mend\n";
  std::string text = "\n";
  for (const auto& [line, is_after, code] : insertions)
    text += fmt::format("{}: insert {}: {}\n", line.text(), is_after ? "after" : "before", code);
  for (const auto& [finding, reason] : left) {
    text += fmt::format("{}: not mended: {} [{}]\n",
                        finding.sites.empty() ? "tilepod" : finding.sites.front().source.text(), reason,
                        events::name_of(finding.kind));
  }
  if (insertions.empty()) return text + "tilepod fix: nothing is mended, so the patch is empty\n";
  const std::string verdict = !left.empty()             ? "still has " + counted(left.size(), "finding")
                              : ending == Status::Clean ? "is clean"
                                                        : fmt::format("has no finding, but {}", explanation_of(ending));
  return text +
         fmt::format("tilepod fix: a copy with the patch {}; {}\n{}", verdict, cost_of(*this),
                     patch_file == "-" ? "" : fmt::format("tilepod fix: apply it with: patch -p0 < {}\n", patch_file));
}

}  // namespace tilepod::report
