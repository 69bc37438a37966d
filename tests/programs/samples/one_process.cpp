// ACL and HCCL without MPI: each mode checks its own results, or goes wrong in one way.
#include <securec.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <vector>

#include "signal_kernels.hpp"
#include "windows.hpp"

extern "C" int32_t rtSetDevice(int32_t device);
extern "C" int32_t rtStreamCreate(void** stream, int32_t priority);
extern "C" int32_t rtStreamDestroy(void* stream);

__global__ AICORE void double_word(__gm__ int32_t* word) { *word *= 2; }

__global__ AICORE void wait_for_last_block(__gm__ int32_t* word) {
  pto::comm::Signal signal(word);
  if (get_block_idx() == get_block_num() - 1) pto::comm::TNOTIFY(signal, 1, pto::comm::NotifyOp::Set);
  pto::comm::TWAIT(signal, 1, pto::comm::WaitCmp::EQ);
}

__global__ AICORE void divide(__gm__ int32_t* words) {
  if (words[0] == 0) __builtin_trap();  // @trap
  words[1] /= words[0];
}

static aclrtEvent new_event() {
  aclrtEvent event = nullptr;
  OK(aclrtCreateEvent(&event));
  return event;
}

MODE(devices) {
  EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
  uint32_t count = 0;
  OK(aclrtGetDeviceCount(&count));
  EXPECT_EQ(count, 8);
  aclrtContext first = nullptr;
  aclrtContext second = nullptr;
  OK(aclrtGetCurrentContext(&first));
  OK(aclrtCreateContext(&second, 5));
  int32_t device = -1;
  OK(aclrtGetDevice(&device));
  EXPECT_EQ(device, 5);
  OK(aclrtSetCurrentContext(first));
  OK(aclrtDestroyContext(second));
  OK(aclrtGetDevice(&device));
  EXPECT_EQ(device, 0);
  OK(aclrtResetDevice(0));
  OK(aclFinalize());
  EXPECT_EQ(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL);
  OK(aclInit(nullptr));
  OK(rtSetDevice(0));
  void* stream = nullptr;
  OK(rtStreamCreate(&stream, 0));
  int32_t* word = device_words(1);
  add_to<<<3, nullptr, stream>>>(word, 2);
  OK(rtStreamDestroy(stream));
  EXPECT_EQ(read_word(word), 6);
}

MODE(memory) {
  size_t before = 0;
  size_t after = 0;
  size_t total = 0;
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &before, &total));
  int32_t* words = device_words(12);
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &after, &total));
  EXPECT_EQ(before - after, 48);
  const int32_t rows[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  OK(aclrtMemcpy2d(words, 16, rows, 8, 8, 3, ACL_MEMCPY_HOST_TO_DEVICE));
  OK(aclrtMemcpy(words + 2, 4, words + 9, 4, ACL_MEMCPY_DEVICE_TO_DEVICE));
  OK(aclrtMemset(words + 11, 4, 0xff, 4));
  const int32_t expected[12] = {1, 2, 6, 0, 3, 4, 0, 0, 5, 6, 0, -1};
  for (int index = 0; index < 12; ++index) EXPECT_EQ(read_word(words + index), expected[index]);
  OK(aclrtFree(words));
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &after, &total));
  EXPECT_EQ(after, before);
}

MODE(helpers) {
  EXPECT_EQ(aclFloatToFloat16(-2.5F), 0xc100);
  EXPECT_EQ(aclFloatToFloat16(2049.0F), 0x6800);  // a tie, which goes to the even neighbour
  EXPECT_EQ(aclFloat16ToFloat(0x7bff), 65504);
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2);
  char text[4] = {};
  EXPECT_EQ(strncpy_s(text, sizeof text, "four", 4), ERANGE);
  OK(memcpy_s(text, sizeof text, "abc", 4));
  OK(std::strcmp(text, "abc"));
}

MODE(stream_order) {
  aclrtStream stream = new_stream();
  int32_t* gate = device_words(1);
  int32_t* word = device_words(1);
  int32_t* pinned = nullptr;
  OK(aclrtMallocHost(reinterpret_cast<void**>(&pinned), 8));
  pinned[0] = pinned[1] = 0;
  wait_for<<<1, nullptr, stream>>>(gate, 1);
  OK(aclrtMemcpyAsync(word, 4, pinned, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  double_word<<<1, nullptr, stream>>>(word);
  OK(aclrtMemcpyAsync(pinned + 1, 4, word, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  OK(aclrtMemsetAsync(word, 4, 1, 4, stream));
  aclrtStreamStatus status{};
  OK(aclrtStreamQuery(stream, &status));
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  pinned[0] = 21;
  write_word(gate, 1);
  while (status != ACL_STREAM_STATUS_COMPLETE) OK(aclrtStreamQuery(stream, &status));
  EXPECT_EQ(pinned[1], 42);
  EXPECT_EQ(read_word(word), 0x01010101);
  OK(aclrtFreeHost(pinned));
}

MODE(streams_run_together) {
  int32_t* word = device_words(1);
  aclrtStream first = new_stream();
  aclrtStream second = new_stream();
  for (int turn = 0; turn < 100; ++turn) {
    wait_for<<<1, nullptr, (turn % 2 ? first : second)>>>(word, turn);
    add_to<<<1, nullptr, (turn % 2 ? first : second)>>>(word, 1);
  }
  OK(aclrtSynchronizeDevice());
  EXPECT_EQ(read_word(word), 100);
}

MODE(events) {
  aclrtStream first = new_stream();
  aclrtStream second = new_stream();
  aclrtEvent start = new_event();
  aclrtEvent end = new_event();
  int32_t* gate = device_words(1);
  int32_t* word = device_words(1);
  OK(aclrtRecordEvent(start, first));
  wait_for<<<1, nullptr, first>>>(gate, 1);
  add_to<<<1, nullptr, first>>>(word, 5);
  OK(aclrtRecordEvent(end, first));
  OK(aclrtStreamWaitEvent(second, end));
  double_word<<<1, nullptr, second>>>(word);
  OK(aclrtSynchronizeEvent(start));
  aclrtEventRecordedStatus status{};
  OK(aclrtQueryEventStatus(end, &status));
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  usleep(50'000);
  write_word(gate, 1);
  OK(aclrtSynchronizeStream(second));
  EXPECT_EQ(read_word(word), 10);
  float milliseconds = 0;
  OK(aclrtEventElapsedTime(&milliseconds, start, end));
  EXPECT_EQ(milliseconds >= 50, true);
  OK(aclrtDestroyEvent(end));
}

MODE(host_polls_a_kernel) {
  int32_t* word = device_words(1);
  add_to<<<48, nullptr, new_stream()>>>(word, 1);
  while (read_word(word) != 48) continue;
}

MODE(another_thread_helps) {
  int32_t* gate = device_words(1);
  std::thread helper([gate] {
    OK(aclrtSetDevice(0));
    sleep(1);
    write_word(gate, 1);
  });
  wait_for<<<1, nullptr, nullptr>>>(gate, 1);
  OK(aclrtSynchronizeStream(nullptr));
  helper.join();
}

constexpr int kDevices = 4;

static void pass_round_ring(HcclComm comm, int32_t awaited) {
  uint32_t rank = 0;
  uint32_t ranks = 0;
  OK(HcclGetRankId(comm, &rank));
  OK(HcclGetRankSize(comm, &ranks));
  EXPECT_EQ(ranks, kDevices);
  OK(aclrtSetDevice(rank));
  aclrtStream stream = new_stream();
  const Windows windows = windows_of(comm, stream);
  EXPECT_EQ(windows.rank, rank);
  OK(aclrtMemsetAsync(windows.of_rank[rank], 4, 0, 4, stream));
  OK(HcclBarrier(comm, stream));
  add_to<<<1, nullptr, stream>>>(windows.of_rank[(rank + 1) % kDevices], 10 + rank);
  wait_for<<<1, nullptr, stream>>>(windows.of_rank[rank], awaited);
  OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(read_word(windows.of_rank[rank]), 10 + (rank + kDevices - 1) % kDevices);
  OK(HcclCommDestroy(comm));
}

template <typename Body>
static void on_a_thread_each(Body body) {
  std::vector<std::thread> threads;
  threads.reserve(kDevices);
  for (int rank = 0; rank < kDevices; ++rank) threads.emplace_back(body, rank);
  for (std::thread& thread : threads) thread.join();
}

static void ring_of_all(int32_t awaited) {
  int32_t devices[kDevices] = {0, 1, 2, 3};
  HcclComm comms[kDevices];
  OK(HcclCommInitAll(kDevices, devices, comms));
  on_a_thread_each([&](int rank) { pass_round_ring(comms[rank], awaited); });
}

MODE(devices_from_init_all) { ring_of_all(1); }
MODE(devices_deadlock) { ring_of_all(13); }

MODE(devices_from_root_info) {
  for (int round = 0; round < 3; ++round) {
    HcclRootInfo root;
    OK(HcclGetRootInfo(&root));
    on_a_thread_each([&root](int rank) {
      OK(aclrtSetDevice(rank));
      HcclComm comm = nullptr;
      OK(HcclCommInitRootInfo(kDevices, &root, rank, &comm));
      pass_round_ring(comm, 1);
    });
  }
}

MODE(window_size) {
  int32_t device = 0;
  HcclComm comm = nullptr;
  OK(HcclCommInitAll(1, &device, &comm));
  say(std::to_string(windows_of(comm, new_stream()).bytes));
}

MODE(chip) { say(aclrtGetSocName()); }

MODE(failing_calls) {
  int32_t* words = device_words(2);
  void* huge = nullptr;
  int32_t host[2] = {};
  float milliseconds = 0;
  aclrtStream stream = new_stream();
  HcclRootInfo root{};
  HcclComm comm = nullptr;
  EXPECT_EQ(aclrtSetDevice(8), ACL_ERROR_RT_INVALID_DEVICEID);  // @no_device
  say(aclGetRecentErrMsg());
  EXPECT_EQ(aclrtMalloc(&huge, size_t{1} << 40, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
  EXPECT_EQ(aclrtMemcpy(words, 4, host, 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpyAsync(host, 8, words, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, new_event(), new_event()), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
  wait_for<<<1, nullptr, stream>>>(words, 1);
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 500), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  write_word(words, 1);
  OK(aclrtDestroyStream(stream));
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_PARAM_INVALID);
  OK(aclrtFree(words));
  EXPECT_EQ(aclrtFree(words), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(HcclCommInitRootInfo(1, &root, 0, &comm), HCCL_E_PARA);
  OK(HcclGetRootInfo(&root));
  EXPECT_EQ(HcclCommInitRootInfo(2, &root, 2, &comm), HCCL_E_PARA);
}

MODE(copy_beyond_allocation) {
  int32_t host[3] = {};
  aclrtMemcpy(device_words(2), sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);  // @long_copy
}

MODE(all_blocks_resident) { wait_for_last_block<<<48, nullptr, nullptr>>>(device_words(1)); }
MODE(one_block_too_many) { wait_for_last_block<<<49, nullptr, nullptr>>>(device_words(1)); }  // @launch_49
MODE(no_blocks) { double_word<<<0, nullptr, nullptr>>>(device_words(1)); }                    // @launch_0
MODE(kernel_traps) { divide<<<1, nullptr, nullptr>>>(device_words(2)); }

MODE(host_polls_forever) {
  int32_t* word = device_words(1);
  while (read_word(word) == 0) continue;
}

int main(int /*argc*/, char** argv) {
  OK(aclInit(nullptr));
  OK(aclrtSetDevice(0));
  modes().at(argv[1])();
  OK(aclrtSynchronizeDevice());
  say("done");
}
