// Holds the readers of L0A, L0B and L0C to the pitch that the writer used.
#pragma once

#include "machine/core.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// These ignore regions of other buffers. A region without fractals says nothing of its pitch.
void note_pitch(Core& core, const Region& written);
void check_pitch(Core& core, const Region& read);

}  // namespace tilepod::machine
