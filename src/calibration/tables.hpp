// From a record of each table to its row. Nothing for one that no probe expresses.
#pragma once

#include <optional>

#include "calibration/cells.hpp"
#include "calibration/rows.hpp"

namespace tilepod::calibration {

/// The probes of single instructions time this many in a row. It is their last argument.
inline constexpr int kProbeRounds = 64;

// instruction_tables.cpp
std::optional<Row> copy_row(const Cells& cells);
std::optional<Row> bank_conflict_row(const Cells& cells);
std::optional<Row> vector_cycles_row(const Cells& cells);
std::optional<Row> vector_fit_row(const Cells& cells);

// kernel_tables.cpp
std::optional<Row> memory_row(const Cells& cells);
std::optional<Row> sample_row(const Cells& cells);
std::optional<Row> gemm_row(const Cells& cells);
std::optional<Row> atomics_row(const Cells& cells);
std::optional<Row> get_row(const Cells& cells);
std::optional<Row> moe_row(const Cells& cells);

}  // namespace tilepod::calibration
