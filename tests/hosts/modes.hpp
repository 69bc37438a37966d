#pragma once

#include <cstdio>
#include <tilepod/ops/team.hpp>

int use_every_instruction(tilepod::ops::Team& team);
int pass_messages(tilepod::ops::Team& team);
int print_sums(tilepod::ops::Team& team);

/// In one write, so that the ranks' lines do not mix.
template <typename... Values>
void say(const char* format, Values... values) {
  dprintf(1, format, values...);
}
