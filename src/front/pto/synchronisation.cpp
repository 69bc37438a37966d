// TNOTIFY, TWAIT, TTEST and SYNCALL.
#include "front/pto/tiles.hpp"
#include "tilepod/front/comm.hpp"
#include "tilepod/front/tiles.hpp"

namespace tilepod::front {
namespace {

bool test_signals(Core& core, const TensorRef& signals, std::int32_t value, isa::Comparison comparison, bool waits) {
  check_shape(core, signals);
  return issue(core, isa::TestSignals{static_cast<const std::int32_t*>(signals.data), std::to_array(signals.shape),
                                      std::to_array(signals.stride), comparison, value, waits});
}

}  // namespace

void notify(std::int32_t* signal, std::int32_t value, bool add) {
  issue(Core::begin("TNOTIFY", TILEPOD_CALLER), isa::Notify{signal, value, add});
}

void wait(TensorRef signals, std::int32_t value, isa::Comparison comparison) {
  test_signals(Core::begin("TWAIT", TILEPOD_CALLER), signals, value, comparison, true);
}

bool test(TensorRef signals, std::int32_t value, isa::Comparison comparison) {
  return test_signals(Core::begin("TTEST", TILEPOD_CALLER), signals, value, comparison, false);
}

void sync_all(isa::CoreSet set, std::int32_t* counter, std::int32_t cores) {
  issue(Core::begin("SYNCALL", TILEPOD_CALLER), isa::CoreBarrier{set, counter, cores});
}

}  // namespace tilepod::front
