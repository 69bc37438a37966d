#include "timing/names.hpp"

namespace tilepod::timing {

std::uint32_t Names::last_write(std::uint32_t buffer, std::int64_t offset) const {
  const std::uint32_t of_word = last_post(key_of_word(buffer, offset));
  const auto next = stretches_.upper_bound({buffer, offset});
  if (next == stretches_.begin()) return of_word;
  const auto& [start, stretch] = *std::prev(next);
  return start.first == buffer && offset < stretch.end ? std::max(of_word, stretch.post) : of_word;
}

std::uint32_t Names::add_write(std::uint32_t buffer, std::int64_t offset, std::int64_t bytes) {
  const std::uint32_t post = catalogue_.add_post(last_write(buffer, offset));
  if (bytes <= kWordBytes) return last_posts_[key_of_word(buffer, offset)] = post;
  // What an older stretch has beyond this one stays.
  const std::int64_t end = offset + bytes;
  auto beyond = stretches_.lower_bound({buffer, end});
  if (beyond != stretches_.begin()) {
    const auto& [start, older] = *std::prev(beyond);
    if (start.first == buffer && older.end > end)
      beyond = stretches_.emplace_hint(beyond, std::pair(buffer, end), older);
  }
  stretches_.erase(stretches_.lower_bound({buffer, offset}), beyond);
  stretches_.emplace_hint(beyond, std::pair(buffer, offset), Stretch{end, post});
  return post;
}

}  // namespace tilepod::timing
