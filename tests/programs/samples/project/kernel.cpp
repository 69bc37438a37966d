// Built once for each kind of core. The two copies add their shares and wait for a total.
#include <pto/pto-inst.hpp>

#ifdef __DAV_C220_CUBE__
constexpr int32_t kShare = 1;
#else
constexpr int32_t kShare = 10;
#endif

static __global__ AICORE void meet(__gm__ int32_t* word, int32_t total) {
  pto::comm::Signal signal(word);
  pto::comm::TNOTIFY(signal, kShare, pto::comm::NotifyOp::AtomicAdd);
  pto::comm::TWAIT(signal, total, pto::comm::WaitCmp::EQ);  // @wait
}

void LAUNCHER(int32_t* word, int32_t total, void* stream) { meet<<<1, nullptr, stream>>>(word, total); }
