#include "tune/shape_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tune/problem.hpp"

namespace tilepod::tune {
namespace {

bool is_beyond_ascii(char letter) { return static_cast<unsigned char>(letter) > 0x7f; }

std::optional<Column> column_named(const std::string& title) {
  static const std::map<std::string, Column> kColumns = {{"m", Column::M},
                                                         {"n", Column::N},
                                                         {"k", Column::K},
                                                         {"shape", Column::Shape},
                                                         {"mxnxk", Column::Shape},
                                                         {"形状", Column::Shape},
                                                         {"dtype", Column::Type},
                                                         {"datatype", Column::Type},
                                                         {"数据类型", Column::Type},
                                                         {"layouta", Column::LayoutA},
                                                         {"layoutb", Column::LayoutB}};
  std::string name = plain_name(title);
  if (kColumns.contains(name)) return kColumns.at(name);
  // "M维度" is M, but "输出shape" is the shape of something else.
  if (!name.empty() && !is_beyond_ascii(name.front())) std::erase_if(name, is_beyond_ascii);
  return kColumns.contains(name) ? std::optional(kColumns.at(name)) : std::nullopt;
}

bool looks_like_layout(const std::string& cell) {
  static const std::set<std::string> kLayouts = {"col", "column", "colmajor", "columnmajor", "nz", "fractalnz"};
  return kLayouts.contains(plain_name(cell));
}

}  // namespace

std::string plain_name(const std::string& cell) {
  std::string name;
  for (const char letter : cell) {
    if (is_beyond_ascii(letter)) {
      name += letter;
    } else if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    }
  }
  return name;
}

ShapeColumns::ShapeColumns(std::size_t width) : width_(width < 3 ? 1 : 3) {
  if (width_ == 1) {
    place_of(Column::Shape) = 0;
  } else {
    places_ = {0, 1, 2};
  }
}

ShapeColumns::ShapeColumns(const table::Record& header, std::span<const table::Record> rows)
    : width_(header.cells.size()) {
  for (std::size_t place = 0; place < width_; ++place) {
    const std::optional<Column> column = column_named(header.cells[place]);
    if (!column) continue;
    if (const std::optional<std::size_t> first = std::exchange(place_of(*column), place)) {
      throw ops::Error(fmt::format("the columns '{}' and '{}' mean the same; remove or rename one",
                                   header.cells[*first], header.cells[place]));
    }
  }
  for (std::size_t place = 0; place < width_; ++place) {
    if (!column_named(header.cells[place])) judge_unnamed(header.cells[place], place, rows);
  }
}

/// A column with an unknown title is taken for a remark, unless its cells hold types or layouts.
void ShapeColumns::judge_unnamed(const std::string& title, std::size_t place, std::span<const table::Record> rows) {
  const auto holds = [&](bool (*is_one)(const std::string&)) {
    return std::ranges::any_of(rows,
                               [&](const auto& row) { return place < row.cells.size() && is_one(row.cells[place]); });
  };
  const std::string name = plain_name(title);
  if (!place_of(Column::Type) && holds(types::looks_like_type)) {
    if (name != "type" && name != "类型" && name != "precision" && name != "精度")
      throw ops::Error(fmt::format("the column '{}' holds types; name it dtype if they are those of A and B", title));
    place_of(Column::Type) = place;
  }
  const bool has_layouts = place_of(Column::LayoutA) || place_of(Column::LayoutB);
  const bool transposes = name.starts_with("trans") && (name.ends_with('a') || name.ends_with('b'));
  if (!has_layouts && (transposes || holds(looks_like_layout))) {
    throw ops::Error(
        fmt::format("the column '{}' holds layouts; name it layout_a or layout_b, with row, col or nz", title));
  }
}

bool ShapeColumns::is_header(const table::Record& record) {
  const auto has = [&record](Column column) { return std::ranges::count(record.cells, column, column_named) > 0; };
  return has(Column::Shape) || (has(Column::M) && has(Column::N) && has(Column::K));
}

std::string ShapeColumns::cell(const table::Record& row, Column column) const {
  const std::size_t place = places_[static_cast<int>(column)].value_or(SIZE_MAX);
  return place < row.cells.size() ? row.cells[place] : "";
}

}  // namespace tilepod::tune
