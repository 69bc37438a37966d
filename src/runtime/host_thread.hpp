// A thread of the program, while it is inside an ACL, HCCL or MPI call.
#pragma once

#include "runtime/actor.hpp"

namespace tilepod::runtime {

class Device;

class HostThread : public Actor {
 public:
  static HostThread& current();

  int rank() const override;
  std::string name() const override { return "host"; }
  bool is_resumed() const { return is_resumed_; }
  pid_t thread() const { return thread_; }
  /// Whether this is the main thread, and no other thread that has called the runtime is alive.
  bool has_outlived_other_hosts() const;

  /// Null until the thread has chosen one.
  Device* device() const { return device_; }
  void set_device(Device* device);

  /// What the host interface keeps from one call of this thread to the next.
  struct CallHistory {
    std::string failure;
    bool has_untold_failure = false;
    int last_error = 0;
    const void* read_site = nullptr;
    const std::byte* read_address = nullptr;
    std::vector<std::byte> read_bytes;
  };
  CallHistory& history() { return history_; }

  /// Counts the thread as waiting for as long as it lives, while the thread does the waiting by other means.
  class ExternalWait {
   public:
    ExternalWait(HostThread& host, std::function<std::string()> describe, const void* site);
    ~ExternalWait();
    ExternalWait(const ExternalWait&) = delete;
    ExternalWait& operator=(const ExternalWait&) = delete;

   private:
    HostThread& host_;
    Wait wait_;
  };

 private:
  HostThread();
  static void end(void* host);
  void suspend() override;
  void resume() override;

  pid_t thread_;
  CallHistory history_;
  Device* device_ = nullptr;
  std::atomic<bool> is_resumed_ = false;
  fabric::Doorbell doorbell_;
  fabric::Patience patience_;
};

}  // namespace tilepod::runtime
