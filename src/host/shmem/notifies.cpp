#include "host/shmem/notifies.hpp"

#include "acl/acl_rt.h"
#include "host/acl/streams.hpp"

namespace tilepod::host {

Handles<runtime::Notify>& notifies() {
  static auto& table = Handles<runtime::Notify>::make("notify");
  return table;
}

extern "C" __attribute__((visibility("default"))) aclError aclrtWaitAndResetNotify(aclrtNotify notify,
                                                                                   aclrtStream stream,
                                                                                   uint32_t /*timeout*/) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    stream_of(call, stream)
        ->enqueue(
            call.host(), [awaited = notifies().at(notify), site = call.site()](runtime::Actor& runner, std::uint64_t) {
              const std::uint64_t record = ++awaited->waits;
              runner.await({[&] { return awaited->records >= record; },
                            [] { return "waits in aclrtWaitAndResetNotify for a core's aclshmemx_sdma_notify_record"; },
                            site});
              runner.emit(events::Message{false, awaited->key_of(record)});
            });
  });
}

}  // namespace tilepod::host
