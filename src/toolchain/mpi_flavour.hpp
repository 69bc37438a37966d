#pragma once

#include <cstdint>

namespace tilepod::toolchain {

/// The two binary interfaces of MPI.
enum class MpiFlavour : std::uint8_t { Mpich, OpenMpi };

}  // namespace tilepod::toolchain
