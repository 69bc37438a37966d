// Into how many requests a transfer between a core and L2 is cut.
#pragma once

#include "timing/op.hpp"

namespace tilepod::timing {

struct Requests {
  double count;
  double straddled_bytes;  // that come with the rows, since those do not start and end where the memory's lines do
};

/// Rows that touch each other move as one.
Op joined_rows(Op op);

/// A request is a line of L2, or a power of two of its blocks that starts at a multiple of its size.
Requests requests_of(const chip::Speeds& speeds, const Op& op);

/// For how many cycles the transfer holds its core's port, if all of it is in L2.
double port_cycles(const chip::Speeds& speeds, const Op& op, double requests);

}  // namespace tilepod::timing
