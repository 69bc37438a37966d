#include "tune/shape_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "tune/shape_columns.hpp"

namespace tilepod::tune {
namespace {

void choose_layout(MatrixLayout& layout, const char* column, const std::string& cell) {
  if (cell.empty()) return;
  const auto found = std::ranges::find(kLayoutNames, plain_name(cell));
  if (found == kLayoutNames.end())
    throw ops::Error(fmt::format("{} is '{}', but must be one of {}", column, cell, fmt::join(kLayoutNames, ", ")));
  layout = static_cast<MatrixLayout>(found - kLayoutNames.begin());
}

Problem problem_in(const table::Record& row, const ShapeColumns& columns, Problem like) {
  const auto cell = [&](Column column) { return columns.cell(row, column); };
  for (std::size_t index = columns.width(); index < row.cells.size(); ++index) {
    if (!row.cells[index].empty())
      throw ops::Error(fmt::format("'{}' stands in column {}, which has no name", row.cells[index], index + 1));
  }
  if (!cell(Column::Type).empty()) like.type = types::type_named("dtype", cell(Column::Type), types::kGemmTypes);
  choose_layout(like.layout_a, "layout_a", cell(Column::LayoutA));
  choose_layout(like.layout_b, "layout_b", cell(Column::LayoutB));
  const std::string extents = fmt::format("{}x{}x{}", cell(Column::M), cell(Column::N), cell(Column::K));
  if (cell(Column::Shape).empty()) return with_shape(like, extents);
  const Problem problem = with_shape(like, cell(Column::Shape));
  if (!cell(Column::K).empty() && with_shape(like, extents).shape_text() != problem.shape_text())
    throw ops::Error(fmt::format("the shape is {}, but M, N and K say {}", problem.shape_text(), extents));
  return problem;
}

bool is_labelled_as_totals(const table::Record& row) {
  static const std::set<std::string> kLabels = {"total", "totals", "subtotal", "grandtotal",
                                                "合计",  "总计",   "小计",     "汇总"};
  return std::ranges::any_of(row.cells, [](const std::string& cell) { return kLabels.contains(plain_name(cell)); });
}

/// Whether the last row sums the others. Shapes with M = N = K are let through: 1024, 2048 and 3072 is a usual list.
bool ends_with_sums(const std::vector<Problem>& problems) {
  const auto is_summed = [&problems](std::int64_t ops::GemmProblem::*extent) {
    std::int64_t sum = 0;
    for (const Problem& problem : problems) sum += problem.*extent;
    return sum == 2 * (problems.back().*extent);
  };
  return problems.size() > 2 && is_summed(&Problem::m) && is_summed(&Problem::n) && is_summed(&Problem::k) &&
         !std::ranges::all_of(problems, [](const Problem& one) { return one.m == one.n && one.n == one.k; });
}

}  // namespace

Problem with_shape(Problem like, const std::string& shape) {
  // A spreadsheet may write 4096.0, but 4.000 and 4,000 could mean either of two numbers.
  const std::string number = R"( *([-+]?\d{1,18})(?:\.00?)? *)";
  static const std::regex kShape(fmt::format("{0}(?:[xX*]|\xc3\x97){0}(?:[xX*]|\xc3\x97){0}", number));
  std::smatch parts;
  if (shape.size() > 100 || !std::regex_match(shape, parts, kShape)) {
    throw ops::Error(
        fmt::format("the shape is '{}', but must be MxNxK in whole numbers of up to 18 digits, with no separators",
                    shape.substr(0, 100)));
  }
  like.m = std::stoll(parts[1]);
  like.n = std::stoll(parts[2]);
  like.k = std::stoll(parts[3]);
  like.check();
  return like;
}

std::vector<Problem> read_shapes(const std::filesystem::path& file, const Problem& like) {
  const std::vector<table::Record> records = table::read_csv(file);
  const auto header = std::ranges::find_if(records, ShapeColumns::is_header);
  const bool has_header = header != records.end();
  const std::span rows(has_header ? header + 1 : records.begin(), records.end());
  std::vector<Problem> problems;
  int line = has_header ? header->line : 0;
  try {
    const ShapeColumns columns =
        has_header ? ShapeColumns(*header, rows) : ShapeColumns(rows.empty() ? 0 : rows.back().cells.size());
    for (const table::Record& row : rows) {
      const bool is_comment = row.cells.front().starts_with('#') && columns.cell(row, Column::Shape).empty() &&
                              (columns.cell(row, Column::K).empty() || columns.cell(row, Column::M).starts_with('#'));
      if (is_comment || columns.cell(row, Column::Shape).starts_with('#') || is_labelled_as_totals(row)) continue;
      line = row.line;
      problems.push_back(problem_in(row, columns, like));
    }
    if (ends_with_sums(problems))
      throw ops::Error("this row holds the sums of those above it; remove it, or move it up if it is a shape");
  } catch (const std::exception& error) {
    const bool may_be_header = !has_header && line == rows.front().line;
    throw std::invalid_argument(fmt::format("{}:{}: {}{}", file.string(), line, error.what(),
                                            may_be_header ? "; a header needs the columns M, N and K, or shape" : ""));
  }
  if (problems.empty()) throw std::invalid_argument(file.string() + " has no shapes");
  return problems;
}

}  // namespace tilepod::tune
