#include "fabric/network.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <utility>

namespace tilepod::fabric {
namespace {

constexpr std::size_t kMostInBatch = 96;
constexpr std::size_t kMostNoticeBytes = 16 << 20;

Wire* load_wire(const Wire::Options& options) {
  // UCX would take the crash signals over.
  std::array<struct sigaction, SIGSEGV + 1> handlers{};
  for (int signal = 1; signal <= SIGSEGV; ++signal) sigaction(signal, nullptr, &handlers[signal]);
  void* library = dlopen("libtilepod_ucx.so", RTLD_NOW);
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
                         std::bind_front(&Network::lose, this)}));
}

void Network::introduce(std::vector<std::string> addresses) {
  peers_.resize(addresses.size());
  wire_->introduce(std::move(addresses));
}

void Network::submit(int peer, std::span<const RemoteRequest> requests) {
  std::unique_lock lock(mutex_);
  const bool is_idle = peers_[peer].queued.empty();
  peers_[peer].queued.insert(peers_[peer].queued.end(), requests.begin(), requests.end());
  lock.unlock();
  if (is_idle) wire_->interrupt();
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
  std::vector<int> ready;
  for (int peer = 0; peer < peers(); ++peer) {
    if (!peers_[peer].in_flight.empty() || peers_[peer].queued.empty()) continue;
    take_batch(peers_[peer]);
    ready.push_back(peer);
  }
  lock.unlock();
  for (Notice& notice : notices) send_text(notice.peer, notice.topic, std::move(notice.text));
  for (const int peer : ready) send_batch(peer);
  wire_->serve(patience);
  const Clock::time_point too_old = Clock::now() - kPatience;
  for (int peer = 0; peer < peers(); ++peer) {
    if (options_.spans_hosts && !peers_[peer].in_flight.empty() && peers_[peer].sent_at < too_old)
      lose(peer, fmt::format("no answer for {} s", kPatience.count()));
  }
}

std::string Network::header_of(Topic topic, std::span<const RemoteRows> requests) const {
  std::string header(sizeof(Envelope), '\0');
  new (header.data()) Envelope{options_.key, options_.own, topic};
  return header.append(reinterpret_cast<const char*>(requests.data()), requests.size_bytes());
}

void Network::send_text(int peer, Topic topic, std::string text) {
  if (peer == options_.own) return options_.on_notice(peer, topic, text);
  const auto held = std::make_shared<std::string>(std::move(text));
  if (peers_[peer].loss.empty()) wire_->send(peer, header_of(topic), std::as_bytes(std::span(*held)), held);
}

/// What has gathered while the last batch was away goes as one message.
void Network::take_batch(Peer& peer) {
  for (std::int64_t bytes = 0; !peer.queued.empty() && peer.in_flight.size() < kMostInBatch; peer.queued.pop_front()) {
    const RemoteRows& next = peer.queued.front().rows;
    const bool is_full = bytes > 0 && (next.is_direct() || peer.in_flight.front().rows.is_direct());
    if ((bytes += next.bytes()) > RemoteRows::kMostBytes && !peer.in_flight.empty()) break;
    if (is_full) break;
    peer.in_flight.push_back(peer.queued.front());
  }
  peer.sent_at = Clock::now();
}

void Network::send_batch(int peer) {
  const std::vector<RemoteRequest>& batch = peers_[peer].in_flight;
  if (!peers_[peer].loss.empty()) return lose(peer, peers_[peer].loss);
  const std::vector<RemoteRows> rows = rows_of(batch);
  const std::size_t bytes = total_of(rows, &RemoteRows::bytes_sent);
  if (batch.size() == 1) return wire_->send(peer, header_of(Topic::Request, rows), {batch[0].data, bytes}, nullptr);
  const auto packed = uninitialised_bytes(bytes);
  std::byte* next = packed.get();
  for (const RemoteRequest& request : batch) next = std::copy_n(request.data, request.rows.bytes_sent(), next);
  wire_->send(peer, header_of(Topic::Request, rows), {packed.get(), bytes}, packed);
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
  if (envelope.topic == Topic::Reply) return receive_reply(envelope.sender, bytes);
  if (envelope.topic != Topic::Request) return receive_notice(envelope, bytes);
  try {
    return receive_request(envelope.sender, header.substr(sizeof envelope), bytes);
  } catch (const std::invalid_argument& refusal) {
    send_text(envelope.sender, Topic::Refusal, refusal.what());
    return {};
  }
}

Wire::Landing Network::receive_request(int sender, std::string_view records, std::size_t bytes) {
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
              wire_->send(sender, header_of(Topic::Reply), {place, returned_bytes},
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
            wire_->send(sender, header_of(Topic::Reply), {data.get() + bytes, returned_bytes}, data);
          }};
}

Wire::Landing Network::receive_reply(int sender, std::size_t bytes) {
  std::vector<RemoteRequest>& batch = peers_[sender].in_flight;
  if (batch.empty() || bytes != total_of(rows_of(batch), &RemoteRows::bytes_returned)) return {};
  const auto packed = batch.size() > 1 ? uninitialised_bytes(bytes) : nullptr;
  return {packed ? packed.get() : batch[0].data, [this, &batch, packed] {
            std::size_t offset = 0;
            for (const RemoteRequest& request : std::exchange(batch, {})) {
              if (packed) std::copy_n(packed.get() + offset, request.rows.bytes_returned(), request.data);
              offset += request.rows.bytes_returned();
              --*request.pending;
            }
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
