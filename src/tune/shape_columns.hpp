// What each column of a table of shapes means.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "table/csv.hpp"

namespace tilepod::tune {

enum class Column : std::uint8_t { M, N, K, Shape, Type, LayoutA, LayoutB };

/// Lower case, with no spaces or punctuation. Letters beyond ASCII stay.
std::string plain_name(const std::string& cell);

class ShapeColumns {
 public:
  /// Of a table with no header.
  explicit ShapeColumns(std::size_t width);
  /// Throws ops::Error if a column would be misread or passed over although it changes the problem.
  ShapeColumns(const table::Record& header, std::span<const table::Record> rows);

  static bool is_header(const table::Record& record);

  std::size_t width() const { return width_; }
  /// Empty if the table or the row has none.
  std::string cell(const table::Record& row, Column column) const;

 private:
  std::optional<std::size_t>& place_of(Column column) { return places_[static_cast<int>(column)]; }
  void judge_unnamed(const std::string& title, std::size_t place, std::span<const table::Record> rows);

  std::size_t width_;
  std::array<std::optional<std::size_t>, 7> places_;
};

}  // namespace tilepod::tune
