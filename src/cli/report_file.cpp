#include "cli/report_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "report/fix_report.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

namespace fs = std::filesystem;
using toolchain::UsageError;

/// How a kind of report is recognised: by words near its start, or by the keys of its JSON object.
struct Signature {
  const char* title;
  std::string_view words;
  std::set<std::string> keys{};
};

Signature signature_of(ReportKind kind) {
  switch (kind) {
    case ReportKind::Check:
      return {"a report of tilepod check", "", {"schema", "seed", "findings"}};
    case ReportKind::Profile:
      return {"a report of tilepod profile", "", {"schema", "clock", "kernels"}};
    case ReportKind::Page:
      return {"a page of tilepod profile", "content=\"width=device-width\"><title>tilepod profile</title>"};
    case ReportKind::Trace:
      return {"a trace of tilepod profile", R"({"displayTimeUnit":"ns","otherData":{"clock":"predicted")"};
    case ReportKind::Run:
      return {"a report of tilepod run", "", {"schema", "exit_status", "message"}};
    case ReportKind::Sarif:
      return {"a SARIF log of tilepod check", "\"name\": \"tilepod\""};
    case ReportKind::CheckJunit:
      return {"a JUnit report of tilepod check", "<testsuite name=\"tilepod check\""};
    case ReportKind::Patch:
      return {"a patch of tilepod check", report::FixReport::kFirstLine};
    case ReportKind::Comparison:
      return {"a report of tilepod compare", "", {"schema", "status", "arrays"}};
    case ReportKind::Sweep:
      return {"a JSON report of tilepod sweep", "", {"schema", "smallest_failure", "points"}};
    case ReportKind::SweepJunit:
      return {"a report of tilepod sweep", "<testsuite name=\"tilepod sweep\""};
    case ReportKind::Tuning:
      return {"a report of tilepod tune", "", {"schema", "clock", "candidates"}};
    case ReportKind::Benchmark:
      return {"a report of tilepod bench", "", {"schema", "operator", "rows"}};
    case ReportKind::Validation:
      return {"a report of tilepod validate", "", {"schema", "families", "rows"}};
    case ReportKind::Chip:
      break;
  }
  return {"a chip file", "", {"schema", "name"}};
}

bool has_signature(const fs::path& path, Signature signature) {
  constexpr std::size_t kStartBytes = 256;
  std::ifstream file(path, std::ios::binary);
  if (signature.keys.empty()) {
    std::string start(kStartBytes, '\0');
    file.read(start.data(), kStartBytes);
    if (start.starts_with(signature.words)) return true;
    return start.find_first_of("<{") < sizeof "\xEF\xBB\xBF" && start.find(signature.words) != std::string::npos;
  }
  using Json = nlohmann::json;
  const auto tick_off = [&signature](int depth, Json::parse_event_t event, const Json& token) {
    if (depth == 1 && event == Json::parse_event_t::key) signature.keys.erase(token.get<std::string>());
    return depth == 0;
  };
  return Json::parse(file, tick_off, false).is_object() && signature.keys.empty();
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Closes the descriptor.
std::error_code write_all(int descriptor, std::string_view text) {
  std::FILE* file = fdopen(descriptor, "w");
  if (file == nullptr) return last_error();
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && is_written ? std::error_code() : last_error();
}

}  // namespace

ReportFile::ReportFile(std::string flag, fs::path path, ReportKind kind, const toolchain::Arguments& inputs)
    : flag_(std::move(flag)), path_(std::move(path)), kind_(kind) {
  if (path_ == "-") {
    standard_output_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  if (!is_wanted() || is_stream()) return;
  for (const std::string& input : inputs) {
    if (std::error_code is_missing; fs::equivalent(input, path_, is_missing))
      throw UsageError(fmt::format("{} {} would replace an input of this command", flag_, path_.string()));
  }
  check_replaceable();
}

bool ReportFile::is_stream() const {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  // A descriptor's name stands for whatever the shell has opened, even a file.
  return path_ == "-" || is_other(status) ||
         toolchain::starts_with_one_of(path_.string(), {"/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"});
}

/// Links stay links, also those that lead to no file yet.
fs::path ReportFile::target() const {
  std::error_code error;
  if (fs::status(path_, error).type() == fs::file_type::none) fail(error);
  fs::path file = fs::absolute(path_);
  while (is_symlink(file)) file = file.parent_path() / read_symlink(file);
  return weakly_canonical(file);
}

void ReportFile::check_replaceable() const {
  const fs::path file = target();
  if (is_directory(file)) fail(std::make_error_code(std::errc::is_a_directory));
  if (access((file.parent_path() / "").c_str(), W_OK) != 0) fail(last_error());
  if (!exists(file)) return;
  if (const Signature signature = signature_of(kind_); file_size(file) > 0 && !has_signature(file, signature)) {
    throw UsageError(fmt::format("{} {} would replace a file that is not {}; name another file, or remove this one",
                                 flag_, path_.string(), signature.title));
  }
  if (access(file.c_str(), W_OK) != 0) fail(last_error());
}

void ReportFile::refuse_same_as(const ReportFile& other) const {
  if (!is_wanted() || !other.is_wanted()) return;
  if (is_stream() || other.is_stream() ? path_ != "-" || other.path_ != "-" : target() != other.target()) return;
  throw UsageError(fmt::format("{} and {} both name {}; give each its own file", flag_, other.flag_, path_.string()));
}

void ReportFile::write(std::string_view report) const {
  if (!is_wanted()) return;
  if (is_stream()) {
    std::fflush(stdout);
    const int stream = path_ == "-" ? dup(standard_output_) : open(path_.c_str(), O_WRONLY | O_APPEND);
    if (const std::error_code error = stream < 0 ? last_error() : write_all(stream, report)) fail(error);
    return;
  }
  check_replaceable();  // again, since the program may have made the file
  const fs::path file = target();
  toolchain::ScratchFolder scratch(file.parent_path());
  const fs::path draft = scratch.new_file("report");
  std::error_code error = write_all(creat(draft.c_str(), 0666), report);
  if (!error && exists(file)) permissions(draft, status(file).permissions(), error);
  if (!error) rename(draft, file, error);
  if (error) fail(error);
}

void ReportFile::fail(std::error_code error) const {
  throw UsageError(fmt::format("cannot write '{}': {}", path_.string(), error.message()));
}

}  // namespace tilepod::cli
