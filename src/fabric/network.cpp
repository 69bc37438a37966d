#include "fabric/network.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <utility>

#include "fabric/own_libraries.hpp"

namespace tilepod::fabric {
namespace {

constexpr std::size_t kMostInBatch = 96;
constexpr std::size_t kMostBatchesInFlight = 4;
constexpr std::int64_t kWorthAMessage = 128 << 10;
constexpr std::size_t kMostNoticeBytes = 16 << 20;

Wire* load_wire(const Wire::Options& options) {
  // UCX would take the crash signals over.
  std::array<struct sigaction, SIGSEGV + 1> handlers{};
  for (int signal = 1; signal <= SIGSEGV; ++signal) sigaction(signal, nullptr, &handlers[signal]);
  void* library = load_own_library("libtilepod_ucx.so", RTLD_NOW);
  for (int signal = 1; signal <= SIGSEGV; ++signal) sigaction(signal, &handlers[signal], nullptr);
  if (library == nullptr) throw std::runtime_error(fmt::format("{}; the network needs the package libucx0", dlerror()));
  return reinterpret_cast<WireMaker*>(dlsym(library, kWireMakerSymbol))(options);
}

std::size_t total_of(std::span<const RemoteRows> requests, std::int64_t (RemoteRows::*bytes)() const) {
  return std::transform_reduce(requests.begin(), requests.end(), std::size_t{0}, std::plus(), std::mem_fn(bytes));
}

std::vector<RemoteRows> rows_of(const std::vector<RemoteRequest>& requests) {
  std::vector<RemoteRows> rows(requests.size());
  std::ranges::transform(requests, rows.begin(), &RemoteRequest::rows);
  return rows;
}

}  // namespace

std::string host_identity() {
  std::string identity;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> identity;
  for (std::error_code ignored; const char* space : {"/proc/self/ns/pid", "/proc/self/ns/net"})
    identity += std::filesystem::read_symlink(space, ignored);
  return identity;
}

Network::Network(Options options) : options_(std::move(options)) {
  static_assert(sizeof(Envelope) + kMostInBatch * sizeof(RemoteRows) <= Wire::kMostHeaderBytes);
  wire_.reset(load_wire({!options_.spans_hosts, options_.is_tcp, std::bind_front(&Network::receive, this),
                         std::bind_front(&Network::lose, this), options_.has_spare_cpus}));
}

void Network::introduce(std::vector<std::string> addresses) {
  peers_.resize(addresses.size());
  wire_->introduce(std::move(addresses));
}

void Network::submit(int peer, std::span<const RemoteRequest> requests) {
  std::unique_lock lock(mutex_);
  Peer& to = peers_[peer];
  const std::int64_t before = to.queued_bytes;
  for (const RemoteRequest& request : requests) to.queued_bytes += to.queued.emplace_back(request).rows.bytes();
  const bool may_be_due = before == 0 || (before < kWorthAMessage && to.queued_bytes >= kWorthAMessage);
  lock.unlock();
  if (may_be_due) wire_->interrupt();
}

void Network::tell(int peer, Topic topic, std::string text) {
  std::unique_lock lock(mutex_);
  notices_.push_back({peer, topic, std::move(text)});
  lock.unlock();
  wire_->interrupt();
}

void Network::serve(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  std::vector<Notice> notices = std::exchange(notices_, {});
  std::vector<std::pair<int, std::uint64_t>> ready;
  for (int number = 0; number < peers(); ++number) {
    // While a batch is away, small requests gather to go as one message.
    for (Peer& peer = peers_[number]; peer.queued_bytes >= (peer.in_flight.empty() ? 1 : kWorthAMessage) &&
                                      peer.in_flight.size() < kMostBatchesInFlight;) {
      if (peer.in_flight.empty()) peer.awaited_since = Clock::now();
      peer.in_flight[++tickets_] = take_batch(peer);
      ready.emplace_back(number, tickets_);
    }
  }
  lock.unlock();
  for (Notice& notice : notices) send_text(notice.peer, notice.topic, std::move(notice.text));
  for (const auto& [peer, ticket] : ready) send_batch(peer, ticket);
  wire_->serve(patience);
  const Clock::time_point too_old = Clock::now() - kPatience;
  for (int peer = 0; peer < peers(); ++peer) {
    if (options_.spans_hosts && !peers_[peer].in_flight.empty() && peers_[peer].awaited_since < too_old)
      lose(peer, fmt::format("no answer for {} s", kPatience.count()));
  }
}

std::string Network::header_of(Topic topic, std::uint64_t ticket, std::span<const RemoteRows> requests) const {
  std::string header(sizeof(Envelope), '\0');
  new (header.data()) Envelope{options_.key, options_.own, topic, ticket};
  return header.append(reinterpret_cast<const char*>(requests.data()), requests.size_bytes());
}

void Network::send_text(int peer, Topic topic, std::string text) {
  if (peer == options_.own) return options_.on_notice(peer, topic, text);
  const auto held = std::make_shared<std::string>(std::move(text));
  if (peers_[peer].loss.empty()) wire_->send(peer, header_of(topic), std::as_bytes(std::span(*held)), held);
}

Network::Batch Network::take_batch(Peer& peer) {
  Batch batch;
  for (std::int64_t bytes = 0; !peer.queued.empty() && batch.size() < kMostInBatch; peer.queued.pop_front()) {
    const RemoteRows& next = peer.queued.front().rows;
    bytes += next.bytes();
    if (!batch.empty() && (bytes > RemoteRows::kMostBytes || next.is_direct() || batch.front().rows.is_direct())) break;
    peer.queued_bytes -= next.bytes();
    batch.push_back(peer.queued.front());
  }
  return batch;
}

void Network::send_batch(int peer, std::uint64_t ticket) {
  const Batch& batch = peers_[peer].in_flight.at(ticket);
  if (!peers_[peer].loss.empty()) return lose(peer, peers_[peer].loss);
  const std::vector<RemoteRows> rows = rows_of(batch);
  const std::size_t bytes = total_of(rows, &RemoteRows::bytes_sent);
  if (batch.size() == 1)
    return wire_->send(peer, header_of(Topic::Request, ticket, rows), {batch[0].data, bytes}, nullptr);
  const auto packed = uninitialised_bytes(bytes);
  std::byte* next = packed.get();
  for (const RemoteRequest& request : batch) next = std::copy_n(request.data, request.rows.bytes_sent(), next);
  wire_->send(peer, header_of(Topic::Request, ticket, rows), {packed.get(), bytes}, packed);
}

void Network::lose(int peer, const std::string& cause) {
  if (peers_[peer].loss.empty()) peers_[peer].loss = cause;
  options_.on_loss(peer, cause, !peers_[peer].in_flight.empty());
}

Wire::Landing Network::receive(std::string_view header, std::size_t bytes) {
  Envelope envelope{};
  header.copy(reinterpret_cast<char*>(&envelope), sizeof envelope);
  if (header.size() < sizeof envelope || envelope.key != options_.key || envelope.sender < 0 ||
      envelope.sender >= peers()) {
    options_.on_stranger();
    return {};
  }
  if (envelope.topic == Topic::Reply) return receive_reply(envelope, bytes);
  if (envelope.topic != Topic::Request) return receive_notice(envelope, bytes);
  try {
    return receive_request(envelope, header.substr(sizeof envelope), bytes);
  } catch (const std::invalid_argument& refusal) {
    send_text(envelope.sender, Topic::Refusal, refusal.what());
    return {};
  }
}

Wire::Landing Network::receive_request(const Envelope& envelope, std::string_view records, std::size_t bytes) {
  std::vector<RemoteRows> requests(records.size() / sizeof(RemoteRows));
  records.copy(reinterpret_cast<char*>(requests.data()), requests.size() * sizeof(RemoteRows));
  const WindowServer::Windows windows = windows_.check(requests);
  if (requests.empty() || bytes != total_of(requests, &RemoteRows::bytes_sent))
    throw std::invalid_argument("the data does not match the requests");
  const std::size_t returned_bytes = total_of(requests, &RemoteRows::bytes_returned);

  if (requests.size() == 1 && requests[0].is_direct()) {
    std::byte* place = windows[0]->data + requests[0].offset;
    return {place, [=, this] {
              WindowServer::wake_watchers(*windows[0], requests[0], options_.job());
              wire_->send(envelope.sender, header_of(Topic::Reply, envelope.ticket), {place, returned_bytes},
                          std::const_pointer_cast<Buffer>(windows[0]));
            }};
  }
  const auto data = uninitialised_bytes(bytes + returned_bytes);
  return {data.get(), [=, this] {
            const std::byte* sent = data.get();
            std::byte* returned = data.get() + bytes;
            for (std::size_t index = 0; index < requests.size(); ++index) {
              WindowServer::serve(*windows[index], requests[index], sent, returned);
              WindowServer::wake_watchers(*windows[index], requests[index], options_.job());
            }
            wire_->send(envelope.sender, header_of(Topic::Reply, envelope.ticket), {data.get() + bytes, returned_bytes},
                        data);
          }};
}

Wire::Landing Network::receive_reply(const Envelope& envelope, std::size_t bytes) {
  Peer& peer = peers_[envelope.sender];
  const auto found = peer.in_flight.find(envelope.ticket);
  if (found == peer.in_flight.end() || bytes != total_of(rows_of(found->second), &RemoteRows::bytes_returned))
    return {};
  const auto packed = found->second.size() > 1 ? uninitialised_bytes(bytes) : nullptr;
  return {packed ? packed.get() : found->second[0].data, [this, &peer, found, packed] {
            std::size_t offset = 0;
            for (const RemoteRequest& request : found->second) {
              if (packed) std::copy_n(packed.get() + offset, request.rows.bytes_returned(), request.data);
              offset += request.rows.bytes_returned();
              --*request.pending;
            }
            peer.in_flight.erase(found);
            peer.awaited_since = Clock::now();
            options_.on_completion();
          }};
}

Wire::Landing Network::receive_notice(const Envelope& envelope, std::size_t bytes) {
  if (bytes > kMostNoticeBytes) return {};
  const auto text = std::make_shared<std::string>(bytes, '\0');
  return {reinterpret_cast<std::byte*>(text->data()), [this, envelope, text] {
            if (envelope.topic != Topic::LetGo) return options_.on_notice(envelope.sender, envelope.topic, *text);
            windows_.let_go(std::strtoul(text->c_str(), nullptr, 10));
          }};
}

}  // namespace tilepod::fabric
