// Fetches the operands of the next products from memory while the current one keeps the arithmetic units busy.
#pragma once

#include <array>
#include <cstdint>

namespace tilepod::simd {

/// Runs of bytes that are fetched a few cache lines at a time. A wrong address cannot fault.
class Prefetch {
 public:
  Prefetch() = default;
  /// All runs have been fetched after `advances` calls of `advance`.
  Prefetch(std::uintptr_t first, std::int64_t run_bytes, std::int64_t runs, std::int64_t pitch, std::int64_t advances)
      : run_(first & -kLineBytes),
        run_bytes_(run_bytes + static_cast<std::int64_t>((first | pitch) % kLineBytes != 0 ? kLineBytes - 1 : 0)),
        runs_left_(runs),
        pitch_(pitch),
        lines_at_once_(((run_bytes_ + kLineBytes - 1) / kLineBytes * runs + advances - 1) / advances) {
    if (pitch % kLineBytes != 0) run_ = first;
  }

  void advance() {
    for (std::int64_t lines = lines_at_once_; runs_left_ > 0 && lines > 0; --lines) {
      __builtin_prefetch(reinterpret_cast<const void*>(run_ + done_), 0, 3);
      if ((done_ += kLineBytes) < run_bytes_) continue;
      run_ += pitch_;
      done_ = 0;
      --runs_left_;
    }
  }

 private:
  static constexpr std::int64_t kLineBytes = 64;

  std::uintptr_t run_ = 0;
  std::int64_t run_bytes_ = 0;
  std::int64_t runs_left_ = 0;
  std::int64_t pitch_ = 0;
  std::int64_t lines_at_once_ = 0;
  std::int64_t done_ = 0;
};

/// Expects each address to lie as far on as the last one did.
class Stride {
 public:
  std::uintptr_t next_after(const void* first) {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    // A single jump is the start of another tile, in which the old step holds again.
    if (address - last_ == last_step_) step_ = last_step_;
    last_step_ = address - last_;
    last_ = address;
    return address + step_;
  }

 private:
  std::uintptr_t last_ = 0;
  std::uintptr_t last_step_ = 0;
  std::uintptr_t step_ = 0;
};

class Lookahead {
 public:
  /// A matrix has been copied to L1 at `site`.
  void note_load(const void* site, const void* first, std::int64_t run_bytes, std::int64_t runs, std::int64_t pitch) {
    constexpr std::int64_t kTilesBetweenLoads = 384;
    Load* load = loads_.begin();
    while (load != loads_.end() && load->site != site) ++load;
    if (load == loads_.end()) load = &loads_[replaced_++ % loads_.size()];
    load->site = site;
    load->prefetch = {load->stride.next_after(first), run_bytes, runs, pitch, kTilesBetweenLoads};
  }

  void advance() {
    a.advance();
    b.advance();
    for (unsigned load = 0; load < replaced_ && load < loads_.size(); ++load) loads_[load].prefetch.advance();
  }

  // For operands that a product reads straight from global memory.
  Stride stride_of_a;
  Stride stride_of_b;
  Prefetch a;
  Prefetch b;

 private:
  struct Load {
    const void* site = nullptr;
    Stride stride;
    Prefetch prefetch;
  };

  std::array<Load, 4> loads_{};
  unsigned replaced_ = 0;
};

}  // namespace tilepod::simd
