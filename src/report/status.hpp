// How a checked or profiled run has ended.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilepod::report {

enum class Status : std::uint8_t { Clean, Findings, Failed, Timeout, Interrupted, NotBuilt, NothingChecked };

constexpr std::string_view name_of(Status status) {
  constexpr std::array kNames = {"clean",       "findings",  "failed",         "timeout",
                                 "interrupted", "not-built", "nothing-checked"};
  return kNames.at(static_cast<std::size_t>(status));
}

/// Why a report with this status does not cover a whole run.
constexpr std::string_view explanation_of(Status status) {
  constexpr std::array kExplanations = {"",
                                        "tilepod has found an error",
                                        "the program did not end well",
                                        "the program was stopped before its end",
                                        "the run was cut short",
                                        "there is no program to run",
                                        "no kernel ran; only kernels that `tilepod cc` built are seen"};
  return kExplanations.at(static_cast<std::size_t>(status));
}

}  // namespace tilepod::report
