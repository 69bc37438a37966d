// Objects that a program holds by opaque handle. A handle is never given twice, so a stale one is always caught.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "host/call.hpp"

namespace tilepod::host {

template <typename Object>
class Handles {
 public:
  /// `noun` names the kind of object in messages. The table is never destroyed: static destructors may use it.
  static Handles& make(const char* noun) { return *new Handles(noun); }

  void* add(std::shared_ptr<Object> object) {
    const std::lock_guard guard(mutex_);
    void* handle = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(this) * kHandlesPerByte + ++issued_);
    objects_[handle] = std::move(object);
    return handle;
  }

  /// Throws CallError.
  std::shared_ptr<Object> at(const void* handle) {
    const std::lock_guard guard(mutex_);
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found->second;
    if (handle == nullptr) throw CallError(ACL_ERROR_RT_PARAM_INVALID, "the {} is null", noun_);
    throw CallError(ACL_ERROR_RT_PARAM_INVALID, "{} is no {}: it was never made, or has been destroyed", handle, noun_);
  }

  std::shared_ptr<Object> take(const void* handle) {
    const std::lock_guard guard(mutex_);
    std::shared_ptr<Object> object = at(handle);
    objects_.erase(handle);
    return object;
  }

  /// Null if no object satisfies `predicate`.
  template <typename Predicate>
  void* find_if(Predicate predicate) {
    const std::lock_guard guard(mutex_);
    for (const auto& [handle, object] : objects_) {
      if (predicate(*object)) return const_cast<void*>(handle);
    }
    return nullptr;
  }

 private:
  /// Tables lie apart by at least their size, so their handles do not meet.
  static constexpr std::uintptr_t kHandlesPerByte = 1 << 24;

  explicit Handles(const char* noun) : noun_(noun) {}

  const char* noun_;
  std::recursive_mutex mutex_;
  std::uintptr_t issued_ = 0;
  std::map<const void*, std::shared_ptr<Object>> objects_;
};

}  // namespace tilepod::host
