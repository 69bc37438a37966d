// What rewritten `<<<>>>` launches and `__global__` definitions call in the runtime.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace tilepod::entry {

enum class CoreKind : std::uint8_t { Vector, Cube };

enum class Architecture : std::uint8_t { A2A3, A5 };

/// Lets a build choose the chip when the command line does not.
bool note_architecture(Architecture architecture);
/// Lets hosts run instructions, as one block.
bool allow_instructions_on_hosts();

struct KernelInfo {
  const char* unit;           // tells apart kernels of one name in different source files
  const char* signature;      // the kernel's __PRETTY_FUNCTION__
  std::uint8_t cube_cores;    // per block: 0 or 1
  std::uint8_t vector_cores;  // per block: 0, 1 or 2
  bool kind_is_stated;        // false when neither an attribute nor an arch flag chose the cores
  Architecture architecture;
  bool cleans_cache = false;         // the compiler was asked to put dcci around scalar accesses
  bool lacks_hooks = false;          // its plain loads and stores do not call the runtime
  bool keeps_cache_at_end = false;   // the compiler was asked to leave out the dcci at its end
  bool is_ascend_c = false;          // unless its kind is stated, it gets the cores that are busy in it
  bool synchronises_itself = false;  // the compiler puts flags and barriers between its calls on tensors
  bool places_tiles = false;         // PTO's automatic mode
};

/// Runs one core's share of a kernel on a private copy of the bytes that were given to `launch`.
using KernelBody = void (*)(void* arguments);

/// What `main` is called in the device's copy of a file, so that the compiler may drop it.
inline constexpr const char* kHiddenMain = "__tilepod_main";

/// The kinds of core for which a kernel's code holds instructions.
inline constexpr unsigned kBusyVector = 1;
inline constexpr unsigned kBusyCube = 2;

/// `identity` is the same in all copies of the unit, and differs between any two of its kernels.
void register_kernel(const char* unit, const char* identity, CoreKind kind, KernelBody body, unsigned busy_cores);

/// The values between `<<<` and `>>>`. The innermost live one on this thread belongs to the next `launch`.
class LaunchConfig {
 public:
  explicit LaunchConfig(std::int64_t blocks, const void* l2_control = nullptr, void* stream = nullptr);
  /// Newer programs give a size of UB in the middle. All of UB is theirs anyway.
  template <typename Size, typename = decltype(Size{} % 1)>
  __attribute__((always_inline)) LaunchConfig(std::int64_t block_count, Size /*ub_bytes*/, void* on_stream = nullptr)
      : LaunchConfig(block_count, nullptr, on_stream) {}
  ~LaunchConfig();
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

  std::int64_t blocks;
  void* stream;
  const void* site;
  LaunchConfig* outer;
};

/// Queues the kernel on its stream. With no LaunchConfig it is a plain call: a block runs it in place, and a host
/// runs it as one block and waits.
void launch(const KernelInfo& kernel, const char* identity, const void* arguments, std::size_t bytes);

}  // namespace tilepod::entry
#pragma GCC visibility pop
