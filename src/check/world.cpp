#include "check/world.hpp"

#include "check/garbage_uses.hpp"

namespace tilepod::check {

void Mailbox::send(std::uint64_t key, const Release& release) {
  const auto [entry, is_new] = sent_.try_emplace(key);
  release.past.add_to(entry->second);
  if (!is_new) return;
  keys_.push_back(key);
  if (keys_.size() <= kMaxKeys) return;
  forgotten_.join(sent_.extract(keys_.front()).mapped());
  keys_.pop_front();
}

void Mailbox::receive(std::uint64_t key, Timeline& receiver, Lane lane) const {
  const auto found = sent_.find(key);
  receiver.acquire_on(lane, found != sent_.end() ? found->second : forgotten_);
}

Allocation* World::find(std::uint32_t buffer) {
  const auto found = allocations_.find(buffer);
  return found != allocations_.end() ? &found->second : nullptr;
}

void World::carve(const events::WindowPart& part, Timeline& host) {
  Allocation* window = find(part.buffer);
  if (window == nullptr) return;
  if (part.is_release) check::report_unread_garbage(*window, findings);
  part.is_release ? conflicts.free_part(*window, {part.offset, part.offset + part.bytes}, host.act(kScalar))
                  : window->add_part(part, host.call().site);
}

void World::report_unread_garbage() {
  for (auto& [id, allocation] : allocations_) check::report_unread_garbage(allocation, findings);
}

void World::allocate(const events::Allocation& facts, Timeline& host) {
  if (!facts.is_release) {
    allocations_.insert_or_assign(facts.buffer, Allocation{facts, host.act(kScalar)});
    return;
  }
  Allocation* allocation = find(facts.buffer);
  if (allocation == nullptr) return;
  check::report_unread_garbage(*allocation, findings);
  conflicts.free(*allocation, host.act(kScalar));
  freed_.push_back(facts.buffer);
  if (freed_.size() <= kMaxFreed) return;
  allocations_.erase(freed_.front());
  freed_.pop_front();
}

}  // namespace tilepod::check
