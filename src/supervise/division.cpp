#include "supervise/division.hpp"

#include <cstdint>

namespace tilepod::supervise {

#ifdef __x86_64__

bool finish_division(ucontext_t& context) {
  constexpr std::uint8_t kOfWords = 0x66, kOfBytes = 0xf6, kOfOthers = 0xf7;
  greg_t* const registers = context.uc_mcontext.gregs;
  const auto* code = reinterpret_cast<const std::uint8_t*>(registers[REG_RIP]);
  if (*code == kOfWords) ++code;
  const bool is_wide = (*code & 0xf8) == 0x48;
  if ((*code & 0xf0) == 0x40) ++code;
  const std::uint8_t opcode = *code++;
  if (opcode != kOfBytes && opcode != kOfOthers) return false;

  // The divisor: a register, or an address with an optional index byte and displacement.
  const int mode = *code >> 6;
  int base = *code++ & 7;
  if (mode != 3 && base == 4) base = *code++ & 7;
  code += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;

  registers[REG_RIP] = reinterpret_cast<greg_t>(code);
  if (opcode == kOfBytes) {
    registers[REG_RAX] = (registers[REG_RAX] & ~0xffff) | (registers[REG_RAX] & 0xff) << 8 | 0xff;
  } else {
    const greg_t bits = is_wide ? -1 : 0xffffffff;
    registers[REG_RDX] = registers[REG_RAX] & bits;
    registers[REG_RAX] = bits;
  }
  return true;
}

#else

bool finish_division(ucontext_t& /*context*/) { return false; }

#endif

}  // namespace tilepod::supervise
