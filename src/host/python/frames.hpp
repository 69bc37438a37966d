// The lines of a Python program that have led to a call.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilepod::host::python {

bool is_running();

/// Code that only passes a script's calls on, so that its own address tells nothing.
enum class Bridge : std::uint8_t { None, Ctypes, Torch };
Bridge bridge_at(const void* return_address);

/// The sites of the calling thread's last few lines outside libraries, the innermost first. It takes the interpreter's
/// lock, so hold none of the runtime's.
std::vector<const void*> calling_lines();
const void* calling_line(const void* otherwise);

/// Files in it count as a library's.
void hide_folder(std::string folder);

}  // namespace tilepod::host::python
