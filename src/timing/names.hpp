// From what a job's events call things to the small numbers that ops use.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "events/event.hpp"
#include "events/mix.hpp"
#include "timing/op.hpp"

namespace tilepod::timing {

/// The sites of the host's calls that have launched a kernel in Ascend C. Null for others.
using LaunchStack = std::shared_ptr<const std::vector<std::uint64_t>>;

class Names {
 public:
  struct Site {
    std::uint64_t address;  // in the job's SiteTable
    std::string instruction;
    LaunchStack launched_from = {};
  };

  static int device_of(int rank, int device) { return rank << 8 | device; }

  const Catalogue& catalogue() const { return catalogue_; }
  Catalogue& catalogue() { return catalogue_; }
  const std::vector<Site>& sites() const { return sites_; }

  std::uint32_t site(std::uint64_t address, std::string_view instruction, const LaunchStack& launched_from) {
    auto& recent = recent_sites_[(address ^ address >> 10) % recent_sites_.size()];
    if (recent.first == address) return recent.second;
    const auto [entry, is_new] = site_numbers_.try_emplace(address, sites_.size());
    if (is_new) sites_.push_back({address, std::string(instruction), launched_from});
    return (recent = *entry).second;
  }
  /// 0 for a site that no core has called.
  std::uint32_t number_of(std::uint64_t address) const {
    const auto found = site_numbers_.find(address);
    return found != site_numbers_.end() ? found->second : 0;
  }
  /// As `site`, but by name too, since one line of a script makes many calls.
  std::uint32_t host_call(std::uint64_t address, std::string_view name) {
    const auto [entry, is_new] =
        site_numbers_.try_emplace(events::key_of(address, std::hash<std::string_view>{}(name)), sites_.size());
    if (is_new) sites_.push_back({address, std::string(name)});
    return entry->second;
  }
  void note_launch(std::uint32_t site, const LaunchStack& stack) { sites_[site].launched_from = stack; }

  void add_buffer(std::uint32_t id, int device, std::uint32_t site) {
    buffers_[id] = catalogue_.add_buffer(device);
    buffer_sites_.push_back(site);
  }
  /// The site of the call that made the buffer.
  std::uint32_t site_of_buffer(std::uint32_t buffer) const { return buffer_sites_[buffer]; }
  /// 0 for memory that is on no device.
  std::uint32_t buffer(std::uint32_t id) const {
    const auto found = buffers_.find(id);
    return found != buffers_.end() ? found->second : 0;
  }

  /// The post of the latest write to a word that may be a flag, or 0.
  std::uint32_t last_write(std::uint32_t buffer, std::int64_t offset) const;
  std::uint32_t add_write(std::uint32_t buffer, std::int64_t offset, std::int64_t bytes);
  /// The same two for messages, by their keys.
  std::uint32_t add_post(std::uint64_t key) { return last_posts_[key] = catalogue_.add_post(last_post(key)); }
  std::uint32_t last_post(std::uint64_t key) const {
    const auto found = last_posts_.find(key);
    return found != last_posts_.end() ? found->second : 0;
  }

 private:
  static constexpr std::int64_t kWordBytes = 4;

  struct Stretch {
    std::int64_t end;
    std::uint32_t post;
  };

  static std::uint64_t key_of_word(std::uint32_t buffer, std::int64_t offset) {
    return events::key_of(buffer, offset / kWordBytes);
  }

  Catalogue catalogue_;
  std::vector<Site> sites_{{}};
  std::unordered_map<std::uint64_t, std::uint32_t> site_numbers_;
  std::array<std::pair<std::uint64_t, std::uint32_t>, 1024> recent_sites_{};
  std::unordered_map<std::uint32_t, std::uint32_t> buffers_;
  std::vector<std::uint32_t> buffer_sites_{0};
  std::unordered_map<std::uint64_t, std::uint32_t> last_posts_;
  std::map<std::pair<std::uint32_t, std::int64_t>, Stretch> stretches_;  // of several words, by buffer and offset
};

}  // namespace tilepod::timing
