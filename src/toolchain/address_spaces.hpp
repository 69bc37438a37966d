// `__gm__` and `__ubuf__`, which a CPU's compiler does not have.
#pragma once

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

/// Erases the marker. A cast to a `__ubuf__` pointer then turns an offset into an address in the core's UB, and a
/// template's specialisation for the space alone goes, since it would now equal the template.
void rewrite_address_space(SourceEditor& source, std::size_t marker);

}  // namespace tilepod::toolchain
