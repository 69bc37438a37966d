// What the checker found, ready to be shown.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "events/fault.hpp"

namespace tilepod::report {

struct SourceLine {
  std::string file;  // without line tables, the binary and an offset
  int line = 0;
  /// For a line in a header: the calls that lead to it, the innermost first, as far as a line that is in none.
  std::vector<SourceLine> callers = {};

  bool is_in_library = false;  // of tilepod's own operators
  /// For the user's call of such a library: the line in there, if any.
  std::vector<SourceLine> inside = {};

  bool is_in_header() const;
  /// Makes a line of the library that of the user's call, if the callers have one.
  void leave_library();
  /// The last of the callers, or the line itself.
  const SourceLine& outermost() const { return callers.empty() ? *this : callers.back(); }
  /// Goes on with a call further out, unless the callers are complete.
  void add_caller(const SourceLine& caller);
  std::string text() const { return line > 0 ? file + ":" + std::to_string(line) : file; }
  /// A line of text for each of `inside` and `callers`.
  std::string text_of_callers() const;
  auto operator<=>(const SourceLine& other) const { return std::tie(file, line) <=> std::tie(other.file, other.line); }
  bool operator==(const SourceLine& other) const { return file == other.file && line == other.line; }
};

/// One side of a finding.
struct Site {
  SourceLine source;
  int rank = 0;
  int block = -1;     // -1 outside kernels
  std::string actor;  // "block 3 of gemm", "host"
  std::string pipe;
  std::string op;
  std::string detail;                          // completes a sentence about `op`: "writes bytes 0 to 63"
  std::vector<SourceLine> launched_from = {};  // the lines of a Python program, the innermost first
};

/// What `check --fix` can do about a finding.
struct Remedy {
  enum Kind : std::uint8_t {
    None,
    Balance,  // the sets and the waits of a flag
    Order,    // the first site after the second, on one core
    Drain,    // the site's pipe before the core's next signal
    CleanBefore,
    CleanAfter,
    Fence,  // before the site
  };

  Kind kind = None;
  std::size_t site = 0;
};

struct Finding {
  events::Fault kind;
  bool is_error = true;
  std::string message;
  std::string hint;
  std::vector<Site> sites;
  /// Where the same two lines met with the same result.
  std::set<int> ranks = {};
  std::set<int> blocks = {};
  std::set<std::uint64_t> seeds = {};
  bool has_failed_test = false;  // pytest has shown it already, with the test that it failed
  Remedy remedy = {};
};

/// Repeats become one finding each. The result is sorted, errors first.
std::vector<Finding> merged(std::vector<Finding> findings);

}  // namespace tilepod::report
