#include "tune/shape_list.hpp"

#include <fmt/format.h>

#include <regex>

#include "table/csv.hpp"

namespace tilepod::tune {
namespace {

std::string plain_name(const std::string& cell) {
  std::string name;
  for (const unsigned char letter : cell) {
    if (std::isalnum(letter) != 0) name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

template <typename Value>
void choose(Value& value, const char* column, const std::string& cell, const std::vector<std::string>& names) {
  if (cell.empty()) return;
  const auto found = std::ranges::find(names, plain_name(cell));
  if (found == names.end())
    throw ops::Error(fmt::format("{} is '{}', but must be one of {}", column, cell, fmt::join(names, ", ")));
  value = static_cast<Value>(found - names.begin());
}

Problem problem_in(const table::Record& record, const std::vector<std::string>& columns, Problem like) {
  const auto cell = [&](const char* column) {
    const auto index = static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
    return index < std::min(columns.size(), record.cells.size()) ? record.cells[index] : "";
  };
  for (std::size_t index = columns.size(); index < record.cells.size(); ++index) {
    if (!record.cells[index].empty())
      throw ops::Error(fmt::format("'{}' stands in column {}, which has no name", record.cells[index], index + 1));
  }
  choose(like.type, "dtype", cell("dtype"), kTypeNames);
  choose(like.layout_a, "layout_a", cell("layouta"), kLayoutNames);
  choose(like.layout_b, "layout_b", cell("layoutb"), kLayoutNames);
  return with_shape(like,
                    cell("shape").empty() ? fmt::format("{}x{}x{}", cell("m"), cell("n"), cell("k")) : cell("shape"));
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
  std::vector<table::Record> records = table::read_csv(file);
  std::vector<std::string> columns;
  const auto header = std::ranges::find_if(records, [&columns](const table::Record& record) {
    columns.clear();
    std::ranges::transform(record.cells, std::back_inserter(columns), plain_name);
    const auto has = [&columns](const char* name) { return std::ranges::count(columns, name) == 1; };
    return has("shape") || (has("m") && has("n") && has("k"));
  });
  if (header != records.end()) {
    records.erase(records.begin(), header + 1);  // and the titles above it
  } else {
    columns = columns.size() < 3 ? std::vector<std::string>{"shape"} : std::vector<std::string>{"m", "n", "k"};
  }
  if (records.empty()) throw std::invalid_argument(file.string() + " has no shapes");
  std::vector<Problem> problems;
  for (const table::Record& record : records) {
    try {
      problems.push_back(problem_in(record, columns, like));
    } catch (const ops::Error& error) {
      throw std::invalid_argument(fmt::format("{}:{}: {}", file.string(), record.line, error.what()));
    }
  }
  return problems;
}

}  // namespace tilepod::tune
