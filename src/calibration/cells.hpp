// A record of a table of measurements, by the names of its columns. A bad cell is thrown as std::invalid_argument.
#pragma once

#include "table/csv.hpp"

namespace tilepod::calibration {

using Numbers = std::vector<std::int64_t>;

class Cells {
 public:
  Cells(const std::filesystem::path& file, const table::Record& header, const table::Record& record,
        const std::string& own_chip)
      : file_(file), header_(header.cells), record_(record), own_chip_(own_chip) {}

  const std::filesystem::path& file() const { return file_; }
  /// Empty if there is no such column.
  std::string operator[](std::string_view column) const;
  std::string text(std::string_view column) const;
  double positive(std::string_view column) const;
  /// "128x256" has two.
  Numbers numbers(std::string_view column, std::size_t count) const;
  std::int64_t whole(std::string_view column) const { return numbers(column, 1)[0]; }
  /// The pattern's groups, each a number in decimal or with 0x. Empty if the cell does not hold it.
  Numbers find(std::string_view column, const char* pattern) const;
  std::int64_t choice(std::string_view column, const std::vector<std::string_view>& choices) const;
  /// The same, but an empty cell is the first choice.
  std::int64_t optional_choice(std::string_view column, const std::vector<std::string_view>& choices) const {
    return (*this)[column].empty() ? 0 : choice(column, choices);
  }
  /// Where a source names only the family, the count of cube cores tells the chip.
  std::string chip(std::int64_t cube_cores = 0) const;

  [[noreturn]] void refuse(std::string_view column, std::string_view wanted) const;

 private:
  const std::filesystem::path& file_;
  const std::vector<std::string>& header_;
  const table::Record& record_;
  const std::string& own_chip_;
};

}  // namespace tilepod::calibration
