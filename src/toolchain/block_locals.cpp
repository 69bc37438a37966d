#include "toolchain/block_locals.hpp"

#include <set>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

void rewrite_block_locals(SourceEditor& source) {
  std::set<std::string_view> names;
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] == "__BLOCK_LOCAL__") {
      source.erase({at, at + 1});
      while (at < source.size() && !is_one_of(source[at + 1], {";", "=", "{", "["})) ++at;
      names.insert(source[at]);
    } else if (names.contains(source[at]) && !is_one_of(source[at - 1], {".", "->"})) {
      std::size_t first = at;
      while (source[first - 1] == "::") first -= source.is_word(first - 2) && source[first - 2] != "return" ? 2 : 1;
      source.insert_before(first, "::tilepod::ascend_c::of_this_core(");
      source.insert_after(at, ")");
    }
  }
}

}  // namespace tilepod::toolchain
