// The text of an inserted statement, in the language of its file.
#pragma once

#include "mend/project.hpp"
#include "ordering/trace.hpp"

namespace tilepod::mend {

class Code {
 public:
  explicit Code(SourceFile& file);

  /// `id` is an expression, or empty for the flag's own number.
  std::string sync(const ordering::Sync& sync, std::string_view id = {}) const;
  std::string fence() const;
  /// A dcci for what the statement loads or stores, if its text shows exactly one address.
  std::optional<std::string> clean_line(const Statement& statement, bool is_store) const;
  static std::string clean_cache() { return "dcci(static_cast<__gm__ void*>(nullptr), ENTIRE_DATA_CACHE);"; }
  /// The wait for a statement that sets a flag, or the set for one that waits.
  std::optional<std::string> twin_of(const Statement& statement) const;
  /// The last argument of a statement that is one call.
  std::optional<std::string_view> last_argument(const Statement& statement) const;

 private:
  std::size_t start_of_operand(std::size_t last, std::size_t first) const;

  const Statements& statements_;
  bool is_ascend_c_;
  std::string scope_;
};

}  // namespace tilepod::mend
