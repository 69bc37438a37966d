// Tables as spreadsheets save them: with or without a BOM, any line ending, and commas, semicolons or tabs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilepod::table {

struct Record {
  int line;
  std::vector<std::string> cells;  // without their quotes, and the spaces around them
};

/// Leaves out empty lines. Throws std::invalid_argument.
std::vector<Record> read_csv(const std::filesystem::path& path);

}  // namespace tilepod::table
