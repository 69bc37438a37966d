// Messages as UCX's active messages.
#include "fabric/wire.hpp"

#include <poll.h>
#include <sched.h>
#include <ucp/api/ucp.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace tilepod::fabric {
namespace {

void require(ucs_status_t status, const char* step) {
  if (status != UCS_OK) throw std::runtime_error(std::string("UCX cannot ") + step + ": " + ucs_status_string(status));
}

class UcxWire : public Wire {
 public:
  explicit UcxWire(Options options) : options_(std::move(options)) {
    open_context();
    ucp_worker_params_t worker{};
    worker.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    worker.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    require(ucp_worker_create(context_, &worker, &worker_), "make a worker");
    require(ucp_worker_get_efd(worker_, &events_), "wait for events");
    ucp_am_handler_param_t handler{};
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    handler.cb = on_message;
    handler.arg = this;
    require(ucp_worker_set_am_recv_handler(worker_, &handler), "receive active messages");
  }
  ~UcxWire() override {
    ucp_worker_destroy(worker_);
    ucp_cleanup(context_);
  }

  std::string address() const override {
    ucp_address_t* address = nullptr;
    std::size_t bytes = 0;
    require(ucp_worker_get_address(worker_, &address, &bytes), "tell its address");
    std::string copy(reinterpret_cast<const char*>(address), bytes);
    ucp_worker_release_address(worker_, address);
    return copy;
  }

  void introduce(std::vector<std::string> addresses) override {
    addresses_ = std::move(addresses);
    endpoints_.resize(addresses_.size());
  }

  void send(int peer, std::string header, std::span<const std::byte> data, std::shared_ptr<void> owner) override {
    if (endpoints_[peer] == nullptr && !connect(peer)) return;
    auto held = std::make_unique<Outgoing>(Outgoing{std::move(header), std::move(owner)});
    ucp_request_param_t request{};
    request.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    request.user_data = held.get();
    request.cb.send = [](void* done, ucs_status_t /*status*/, void* outgoing) {
      delete static_cast<Outgoing*>(outgoing);
      ucp_request_free(done);
    };
    ucs_status_ptr_t status = ucp_am_send_nbx(endpoints_[peer], 0, held->header.data(), held->header.size(),
                                              data.data(), data.size(), &request);
    if (UCS_PTR_IS_PTR(status)) held.release();  // NOLINT(bugprone-unused-return-value): the callback has it
    if (UCS_PTR_IS_ERR(status)) options_.lose(peer, ucs_status_string(UCS_PTR_STATUS(status)));
  }

  void serve(std::chrono::milliseconds patience) override {
    constexpr std::chrono::milliseconds kSpin(5);  // messages come in bursts, and waking costs more than one
    const auto now = std::chrono::steady_clock::now();
    if (ucp_worker_progress(worker_) != 0) return void(last_activity_ = now);
    if (options_.may_spin && now - last_activity_ < kSpin) return void(sched_yield());
    if (ucp_worker_arm(worker_) != UCS_OK) return;
    pollfd watched{events_, POLLIN, 0};
    poll(&watched, 1, static_cast<int>(patience.count()));
  }

  void interrupt() override { ucp_worker_signal(worker_); }

 private:
  struct Outgoing {
    std::string header;
    std::shared_ptr<void> owner;
  };

  /// The environment is left alone, so that MPI talks as it would have.
  void open_context() {
    ucp_config_t* config = nullptr;
    require(ucp_config_read("TILEPOD", nullptr, &config), "read its settings");
    ucp_config_modify(config, "TLS", options_.is_tcp ? "tcp" : "^sm");
    ucp_config_modify(config, "WARN_UNUSED_ENV_VARS", "n");
    if (options_.is_tcp_on_one_host) ucp_config_modify(config, "NET_DEVICES", "lo");
    // Its defaults cut a message into pieces of 8 KiB, and shake hands before each large one.
    for (const auto& [key, value] : {std::pair{"TX_SEG_SIZE", "256K"},
                                     {"RX_SEG_SIZE", "256K"},
                                     {"PUT_ENABLE", "n"},
                                     {"ZCOPY_THRESH", "16K"},
                                     {"RNDV_THRESH", "1M"}}) {
      ucp_config_modify(config, key, value);
    }
    ucp_params_t wanted{};
    wanted.field_mask = UCP_PARAM_FIELD_FEATURES;
    wanted.features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;
    const ucs_status_t status = ucp_init(&wanted, config, &context_);
    ucp_config_release(config);
    require(status, "start");
  }

  bool connect(int peer) {
    ucp_ep_params_t endpoint{};
    endpoint.field_mask =
        UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    endpoint.address = reinterpret_cast<const ucp_address_t*>(addresses_[peer].data());
    endpoint.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    endpoint.err_handler.arg = this;
    endpoint.err_handler.cb = [](void* wire, ucp_ep_h failed, ucs_status_t status) {
      const UcxWire& self = *static_cast<UcxWire*>(wire);
      const auto found = std::ranges::find(self.endpoints_, failed);
      if (found != self.endpoints_.end())
        self.options_.lose(static_cast<int>(found - self.endpoints_.begin()), ucs_status_string(status));
    };
    const ucs_status_t status = ucp_ep_create(worker_, &endpoint, &endpoints_[peer]);
    if (status != UCS_OK) options_.lose(peer, ucs_status_string(status));
    return status == UCS_OK;
  }

  static ucs_status_t on_message(void* wire, const void* header, std::size_t header_bytes, void* data,
                                 std::size_t bytes, const ucp_am_recv_param_t* details) {
    const UcxWire& self = *static_cast<UcxWire*>(wire);
    Landing landing = self.options_.receive({static_cast<const char*>(header), header_bytes}, bytes);
    if (!landing.then) return UCS_OK;
    if ((details->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) == 0) {
      if (bytes > 0) std::memcpy(landing.place, data, bytes);
      landing.then();
      return UCS_OK;
    }
    ucp_request_param_t request{};
    request.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    request.user_data = new std::function(std::move(landing.then));
    request.cb.recv_am = [](void* done, ucs_status_t status, std::size_t /*bytes*/, void* then) {
      const std::unique_ptr<std::function<void()>> action(static_cast<std::function<void()>*>(then));
      if (status == UCS_OK) (*action)();
      ucp_request_free(done);
    };
    ucp_am_recv_data_nbx(self.worker_, data, landing.place, bytes, &request);
    return UCS_INPROGRESS;
  }

  Options options_;
  ucp_context_h context_ = nullptr;
  ucp_worker_h worker_ = nullptr;
  int events_ = -1;
  std::chrono::steady_clock::time_point last_activity_;
  std::vector<std::string> addresses_;
  std::vector<ucp_ep_h> endpoints_;
};

}  // namespace

extern "C" __attribute__((visibility("default"))) Wire* tilepod_make_wire(const Wire::Options& options) {
  return new UcxWire(options);
}

}  // namespace tilepod::fabric
