// The keys of a chip file.
#pragma once

#include <span>

#include "chip/chip.hpp"

namespace tilepod::chip {

struct Parameter {
  const char* key;
  const char* unit;
  double least;
  double most;
  bool is_whole;
  int schema;  // the first that has it
  double (*get)(const Chip&);
  void (*set)(Chip&, double);

  bool is_fitted_in(const Chip& chip) const { return chip.sources.at(key).starts_with("fitted"); }
};

std::span<const Parameter> parameters();

}  // namespace tilepod::chip
