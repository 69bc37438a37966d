// What the operators of one process group keep between calls from Python. Each source here is a library of its own.
#pragma once

#include <map>
#include <optional>

#include "tilepod/ops/team.hpp"

// Python chooses it.
#ifndef OPERATOR_ELEMENT
#define OPERATOR_ELEMENT half
#endif

namespace tilepod::from_python {

class Session {
 public:
  Session(HcclComm comm, aclrtStream stream) : team_(comm, stream) {}

  /// Python has ordered the stream after the last one.
  ops::Team& team_on(aclrtStream stream) {
    team_.set_stream(stream);
    if (cached_team_) cached_team_->set_stream(stream);
    return team_;
  }

  /// For what lasts as long as the group. The cached operators lie behind that in the window, and make way.
  ops::Team& team_to_allocate_from(aclrtStream stream) {
    team_on(stream);
    forget_operators();
    return team_;
  }

  /// The operator for `key`, which `make(team)` gives the first time and which takes about `window_bytes`.
  template <typename Operator, typename Make>
  Operator& cached(aclrtStream stream, const std::vector<int64_t>& key, uint64_t window_bytes, const Make& make) {
    constexpr size_t kMostOperators = 16;
    constexpr uint64_t kSignalBytes = 64 << 10;
    team_on(stream);
    if (const auto known = operators_.find(key); known != operators_.end())
      return *static_cast<Operator*>(known->second.get());
    const bool has_room = cached_team_ && cached_team_->unused_windows().window_bytes >= window_bytes + kSignalBytes;
    if (!has_room || operators_.size() == kMostOperators) forget_operators();
    if (!cached_team_) cached_team_.emplace(team_.comm(), stream, team_.unused_windows());
    const std::shared_ptr<Operator> made = make(*cached_team_);
    operators_[key] = made;
    return *made;
  }

 private:
  void forget_operators() {
    if (!cached_team_) return;
    team_.barrier();
    operators_.clear();
    cached_team_.reset();
  }

  ops::Team team_;
  std::optional<ops::Team> cached_team_;
  std::map<std::vector<int64_t>, std::shared_ptr<void>> operators_;
};

/// Returns null, or what `call` has thrown.
template <typename Call>
const char* refusal_of(const Call& call) {
  thread_local std::string refusal;
  try {
    call();
    return nullptr;
  } catch (const ops::Error& error) {
    return (refusal = error.what()).c_str();
  }
}

}  // namespace tilepod::from_python
