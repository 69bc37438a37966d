#include "tune/trial.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "report/profile.hpp"
#include "toolchain/files.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::tune {
namespace {

using toolchain::Arguments;

/// One text of the file, in a folder of its own.
class Copy {
 public:
  Copy(const toolchain::Installation& installation, const Trial& trial, const std::string& text)
      : tilepod_(installation.program()),
        trial_(trial),
        source_(folder_.path() / std::filesystem::path(trial.file).filename()),
        program_(folder_.new_file("program")) {
    toolchain::write_file(source_, text);
  }

  const std::string& output() const { return output_; }

  bool builds() {
    // The copy must still find the headers that lie beside the file.
    const std::string beside = std::filesystem::absolute(trial_.file).parent_path();
    const std::string others = toolchain::variable("CPATH");
    return run(toolchain::joined({"env", "CPATH=" + beside + (others.empty() ? "" : ":") + others},
                                 words_of(trial_.build))) == 0;
  }

  /// The report of `check` or `profile`. Null if the program has not come to its end.
  nlohmann::json report_of(const char* command) {
    const std::filesystem::path json = folder_.new_file("report.json");
    run(toolchain::joined({tilepod_, command, "--chip", trial_.chip, "--json", json, "--"}, words_of(trial_.run)));
    const nlohmann::json report =
        exists(json) ? nlohmann::json::parse(toolchain::read_file(json)) : nlohmann::json::object();
    return toolchain::is_one_of(report.value("status", ""), {"clean", "findings"}) ? report : nlohmann::json();
  }

 private:
  Arguments words_of(const std::string& command) const {
    Arguments words = toolchain::split_quoted(command);
    if (!words.empty() && words[0] == "tilepod") words[0] = tilepod_;
    for (std::string& word : words) {
      boost::replace_all(word, "{program}", program_.string());
      boost::replace_all(word, "{file}", source_.string());
    }
    return words;
  }

  int run(const Arguments& command) {
    const toolchain::Redirection files{folder_.new_file("output"), folder_.new_file("errors")};
    const int status = toolchain::run(command, files);
    toolchain::DeferredSignals::throw_if_pending();
    output_ = toolchain::read_file(files.output) + toolchain::read_file(files.errors);
    return status;
  }

  std::string tilepod_;
  const Trial& trial_;
  toolchain::ScratchFolder folder_;
  std::filesystem::path source_;
  std::filesystem::path program_;
  std::string output_;
};

/// CATLASS's examples exit with 0 whatever they find, so their words must tell.
bool tells_of_failure(const std::string& output) {
  const std::regex failure(R"((^|[^0] |[1-9]0 |[^ a-z])fail(s|ed|ure)?\b)", std::regex::icase);
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line.substr(0, 1000), failure)) return true;
  }
  return false;
}

std::int64_t errors_in(const nlohmann::json& check) {
  return std::ranges::count_if(check["findings"],
                               [](const nlohmann::json& finding) { return finding["severity"] == "error"; });
}

double longest_kernel_in(const nlohmann::json& profile) {
  double longest = 0;
  for (const nlohmann::json& kernel : profile["kernels"])
    longest = std::max(longest, 1000 * kernel["time_us"].get<double>());
  return longest;
}

bool reject(const Copy& copy, const char* cause) {
  fmt::print(stderr, "{}", copy.output());
  fmt::print("\nFAILED: {}\n", cause);
  return false;
}

}  // namespace

bool try_patch(const toolchain::Installation& installation, const Trial& trial, const std::string& patched) {
  Copy before(installation, trial, toolchain::read_file(trial.file));
  Copy after(installation, trial, patched);
  const bool was_built = before.builds();
  if (!after.builds()) {
    if (was_built) return reject(after, "the patched copy does not build");
    fmt::print(stderr, "{}", before.output());
    throw toolchain::UsageError(fmt::format(
        "'{}' builds {} neither with the patch nor without; give the command in --build", trial.build, trial.file));
  }
  const nlohmann::json check = after.report_of("check");
  if (check.is_null() || check["launches"] == 0)
    return reject(after, "the patched copy has not run a kernel to its end");
  if (tells_of_failure(after.output())) return reject(after, "the patched copy says that it has failed");
  const nlohmann::json old_check = was_built && errors_in(check) > 0 ? before.report_of("check") : nlohmann::json();
  if (errors_in(check) > (old_check.is_null() ? 0 : errors_in(old_check)))
    return reject(after, "check finds errors in the patched copy");
  const nlohmann::json profile = after.report_of("profile");
  if (profile.is_null()) return reject(after, "the patched copy fails under profile");
  const nlohmann::json old_profile = was_built ? before.report_of("profile") : nlohmann::json();
  fmt::print("\nverified: the patched copy builds and runs, and check finds {}\n",
             errors_in(check) > 0 ? "no more errors than before" : "no error");
  fmt::print("profile predicts {} with the patch, and {}\n", report::time_text(longest_kernel_in(profile)),
             old_profile.is_null() ? "the file does not run without it"
                                   : report::time_text(longest_kernel_in(old_profile)) + " without");
  return true;
}

}  // namespace tilepod::tune
