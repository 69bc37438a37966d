// Fetches the operands of the next products from memory while the current one keeps the arithmetic units busy.
#pragma once

#include <array>
#include <cstdint>

namespace tilepod::simd {

class Lookahead {
 public:
  /// A matrix has been loaded at `site`. The next from there is expected to lie as far on as this one did.
  void note_load(const void* site, const void* first, std::int64_t run_bytes, std::int64_t runs, std::int64_t pitch) {
    Stream* stream = streams_.begin();
    while (stream != streams_.end() && stream->site != site) ++stream;
    if (stream == streams_.end()) stream = &streams_[replaced_++ % streams_.size()];
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    const std::uintptr_t step = address - stream->last;
    const bool is_steady = step == stream->step;
    *stream = {site, address, step, address + step, 0, run_bytes, is_steady ? runs : 0, pitch};
  }

  /// Asks for a few more lines. A wrong guess cannot fault.
  void advance() {
    for (Stream& stream : streams_) {
      if (stream.runs_left == 0) continue;
      for (int line = 0; line < kLinesAtOnce && stream.done < stream.run_bytes; ++line, stream.done += kLineBytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(stream.run + stream.done), 0, 2);
      }
      if (stream.done < stream.run_bytes) continue;
      stream.run += stream.pitch;
      stream.done = 0;
      --stream.runs_left;
    }
  }

 private:
  static constexpr int kLinesAtOnce = 8;
  static constexpr std::int64_t kLineBytes = 64;

  struct Stream {
    const void* site;
    std::uintptr_t last;
    std::uintptr_t step;
    std::uintptr_t run;
    std::int64_t done;
    std::int64_t run_bytes;
    std::int64_t runs_left;
    std::int64_t pitch;
  };

  std::array<Stream, 4> streams_{};
  unsigned replaced_ = 0;
};

}  // namespace tilepod::simd
