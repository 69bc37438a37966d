// Ranks that signal each other through their windows, well and badly. -DLOAD_MPI loads MPI instead of linking it.
#include <unistd.h>

#include <csignal>

#include "signal_kernels.hpp"
#include "windows.hpp"

#ifdef LOAD_MPI
#include "loaded_mpi.hpp"
#else
#include <mpi.h>
#endif

using namespace pto::comm;

constexpr int kLine = 16;  // words in a cache line
constexpr int kTries = 1000;

static int rank;
static int ranks;
static HcclComm comm;
static aclrtStream stream;
static Windows windows;

static int32_t* own() { return windows.of_rank[rank]; }
static int32_t* next() { return windows.of_rank[(rank + 1) % ranks]; }
static void finish() { OK(aclrtSynchronizeStream(stream)); }  // @synchronize

__global__ AICORE void test_some_times(__gm__ int32_t* word, __gm__ int32_t* was_seen) {
  Signal signal(word);
  for (int tries = 0; tries < kTries && *was_seen == 0; ++tries) *was_seen = TTEST(signal, 1, WaitCmp::GE);
}

__global__ AICORE void load_some_times(__gm__ int32_t* word, __gm__ int32_t* was_seen) {
  for (int tries = 0; tries < kTries; ++tries) {
    dcci(word, SINGLE_CACHE_LINE);
    if (*static_cast<volatile __gm__ int32_t*>(word) == 0) continue;
    *was_seen = 1;
    return;
  }
}

__global__ AICORE void test_forever(__gm__ int32_t* word) {
  Signal signal(word);
  while (!TTEST(signal, 5, WaitCmp::EQ)) continue;  // @test
}

__global__ AICORE void load_forever(volatile __gm__ int32_t* word) {
  while (*word == 0) dcci(word, SINGLE_CACHE_LINE);  // @load
}

/// Computes without a single instruction that the runtime could see, for longer than any deadlock takes to be found.
__global__ AICORE void compute_for_ticks(int64_t ticks, __gm__ int32_t* result) {
  uint32_t state = 1;
  for (const int64_t end = get_sys_cnt() + ticks; get_sys_cnt() < end;) {
    for (int step = 0; step < 1 << 26; ++step) state = state * 1664525 + 1013904223;
  }
  *result = static_cast<int32_t>(state);
}

__global__ AICORE void store_to(__gm__ int32_t* word) { *word = 1; }  // @store

/// Every block of every rank adds to one counter, and what each reads of it on the way is a race.
__global__ AICORE void race_for_places(__gm__ int32_t* counter, int32_t racers, __gm__ int32_t* places) {
  Signal signal(counter);
  if (get_block_idx() % 2 == 0) TNOTIFY(signal, 1, NotifyOp::AtomicAdd);
  places[get_block_idx() * kLine] = ld_dev(counter, 0);
  if (get_block_idx() % 2 == 1) TNOTIFY(signal, 1, NotifyOp::AtomicAdd);
  while (!TTEST(signal, racers, WaitCmp::GE)) continue;
}

MODE(ring) {
  const char* text = std::getenv("RING_VALUE");
  const int32_t value = text != nullptr ? std::atoi(text) : 100;
  add_to<<<1, nullptr, stream>>>(next(), value + rank);
  wait_for<<<4, nullptr, stream>>>(own(), 1);
  OK(HcclBarrier(comm, stream));
  finish();
  say("rank " + std::to_string(rank) + " of " + std::to_string(ranks) + " got " + std::to_string(read_word(own())));
}

MODE(race) {
  constexpr int kBlocks = 4;
  int32_t* places = device_words(kBlocks * kLine);
  race_for_places<<<kBlocks, nullptr, stream>>>(windows.of_rank[0], kBlocks * ranks, places);
  finish();
  std::string line = "rank " + std::to_string(rank) + ":";
  for (int block = 0; block < kBlocks; ++block) line += " " + std::to_string(read_word(places + block * kLine));
  say(line);
}

MODE(one_signal_short) {
  add_to<<<2, nullptr, stream>>>(next(), 1);
  wait_for<<<2, nullptr, stream>>>(own(), 3);
  finish();
}

static void signal_rank_0_after_barrier(bool rank_0_synchronises_first) {
  if (rank == 0) wait_for<<<1, nullptr, stream>>>(own(), 1);
  if (rank_0_synchronises_first) finish();
  MPI_Barrier(MPI_COMM_WORLD);  // @barrier
  if (rank == 1) add_to<<<1, nullptr, stream>>>(windows.of_rank[0], 1);
  finish();
}

MODE(synchronise_before_barrier) { signal_rank_0_after_barrier(true); }
MODE(synchronise_after_barrier) { signal_rank_0_after_barrier(false); }

MODE(skip_hccl_barrier) {
  if (rank != 1) OK(HcclBarrier(comm, stream));  // @hccl_barrier
  finish();
}

static void poll_for_rank_1(void (*poll)(int32_t*, int32_t*), bool is_signalled) {
  int32_t* was_seen = device_words(1);
  if (rank == 0) poll<<<1, nullptr, stream>>>(own(), was_seen);
  if (rank == 1) usleep(200'000);
  if (rank == 1 && is_signalled) add_to<<<1, nullptr, stream>>>(windows.of_rank[0], 1);
  finish();
  if (rank == 0) say(read_word(was_seen) != 0 ? "seen" : "gave up");
}

MODE(test_late_peer) { poll_for_rank_1(test_some_times, true); }
MODE(load_late_peer) { poll_for_rank_1(load_some_times, true); }
MODE(test_silent_peer) { poll_for_rank_1(test_some_times, false); }
MODE(load_silent_peer) { poll_for_rank_1(load_some_times, false); }

MODE(poll_forever) {
  (rank == 0 ? test_forever<<<1, nullptr, stream>>>(own()) : load_forever<<<1, nullptr, stream>>>(own()));
  finish();
}

/// Rank 1 does something while the others wait for it in a kernel, and signals them if it survives.
template <typename Deed>
static void others_wait_while(Deed deed) {
  if (rank == 1) {
    deed();
    for (int peer = 0; peer < ranks; ++peer) add_to<<<1, nullptr, stream>>>(windows.of_rank[peer], 1);
  }
  wait_for<<<1, nullptr, stream>>>(own(), 1);
  finish();
}

constexpr int64_t kTicksPerSecond = 50'000'000;

MODE(slow_kernel) {
  others_wait_while([] { compute_for_ticks<<<1, nullptr, stream>>>(4 * kTicksPerSecond, device_words(1)); });
}
MODE(slow_host) {
  others_wait_while([] { sleep(2); });
}
MODE(host_crash) {
  others_wait_while([] { std::raise(SIGSEGV); });  // @crash
}
MODE(kernel_crash) {
  others_wait_while([] { store_to<<<1, nullptr, stream>>>(nullptr); });
}
MODE(exit_with_7) {
  others_wait_while([] { std::exit(7); });
}
MODE(exit_with_0) {
  others_wait_while([] { std::exit(0); });
}
MODE(mpi_abort) {
  others_wait_while([] { MPI_Abort(MPI_COMM_WORLD, 9); });  // @abort
}
MODE(pause) {
  others_wait_while([] {
    say("rank 1 is process " + std::to_string(getpid()));
    while (true) pause();
  });
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  OK(aclInit(nullptr));
  OK(aclrtSetDevice(rank));
  stream = new_stream();
  HcclRootInfo root{};
  if (rank == 0) OK(HcclGetRootInfo(&root));
  MPI_Bcast(&root, HCCL_ROOT_INFO_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
  OK(HcclCommInitRootInfo(ranks, &root, rank, &comm));
  windows = windows_of(comm, stream);
  EXPECT_EQ(windows.rank, rank);
  EXPECT_EQ(windows.ranks, ranks);
  OK(aclrtMemset(own(), windows.bytes, 0, 4096));
  MPI_Barrier(MPI_COMM_WORLD);

  modes().at(argv[1])();

  MPI_Barrier(MPI_COMM_WORLD);
  OK(HcclCommDestroy(comm));
  OK(aclrtDestroyStream(stream));
  OK(aclrtResetDevice(rank));
  OK(aclFinalize());
  return MPI_Finalize();
}
