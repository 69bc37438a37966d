// What ACL's manual promises and forbids, and kernels that are still queued when the program is done.
#include "modes.hpp"
#include "signal_kernels.hpp"

static aclrtEvent recorded(aclrtStream stream, aclError (*create)(aclrtEvent*, uint32_t), uint32_t flags) {
  aclrtEvent event = nullptr;
  OK(create(&event, flags));
  OK(aclrtRecordEvent(event, stream));
  OK(aclrtSynchronizeEvent(event));
  return event;
}

MODE(references) {
  int32_t* word = device_words(1);
  OK(aclrtSetDevice(0));
  OK(aclrtResetDevice(0));
  write_word(word, 1);
  OK(aclrtSetDevice(0));
  OK(aclrtResetDeviceForce(0));
  OK(aclrtSetDevice(0));
  EXPECT_EQ(aclrtFree(word), ACL_ERROR_INVALID_PARAM);
}

MODE(copies) {
  int32_t* word = device_words(1);
  int32_t values[2] = {7, 0};
  OK(aclrtMemcpy(word, 4, values, 4, ACL_MEMCPY_DEVICE_TO_HOST));
  OK(aclrtMemcpy(values + 1, 4, word, 4, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_EQ(values[1], 7);
  for (const aclrtMemcpyKind kind : {ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_DEFAULT})
    EXPECT_EQ(aclrtMemcpyAsync(values, 4, values + 1, 4, kind, nullptr), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
}

MODE(event_flags) {
  aclrtStream stream = new_stream();
  aclrtEvent timed = recorded(stream, aclrtCreateEventWithFlag, ACL_EVENT_TIME_LINE);
  aclrtEvent syncing = recorded(stream, aclrtCreateEventWithFlag, ACL_EVENT_SYNC);
  aclrtEvent reusable = recorded(stream, aclrtCreateEventExWithFlag, ACL_EVENT_SYNC);
  float milliseconds = 0;
  OK(aclrtEventElapsedTime(&milliseconds, timed, timed));
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, timed, syncing), 107006);
  EXPECT_EQ(aclrtStreamWaitEvent(stream, timed), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  OK(aclrtStreamWaitEvent(stream, reusable));
  EXPECT_EQ(aclrtResetEvent(reusable, stream), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  EXPECT_EQ(aclrtResetEvent(timed, stream), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  OK(aclrtResetEvent(syncing, stream));
}

MODE(questions) {
  int64_t cores = 0;
  void* flags = nullptr;
  OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores));
  EXPECT_EQ(cores, 48);
  OK(aclrtGetHardwareSyncAddr(&flags));
  EXPECT_EQ(flags != nullptr, true);
  OK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
  EXPECT_EQ(aclrtGetDeviceInfo(8, ACL_DEV_ATTR_CUBE_CORE_NUM, &cores), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
}

MODE(forced_destruction) {
  int32_t* word = device_words(1);
  aclrtStream stream = new_stream();
  wait_for<<<1, nullptr, stream>>>(word, 1);
  OK(aclrtDestroyStreamForce(stream));
  add_to<<<1>>>(word, 1);
}

__global__ AICORE void count_up(__gm__ int32_t* word) { ++*word; }

// The last stream's wait is still queued when the stream that it waits for is destroyed.
static void outlive_a_stream(bool waits) {
  int32_t* words = device_words(64);
  aclrtStream first = new_stream();
  aclrtStream last = new_stream();
  aclrtEvent event = nullptr;
  OK(aclrtCreateEvent(&event));
  wait_for<<<1, nullptr, last>>>(words + 32, 1);
  aclrtStream opener = new_stream();
  count_up<<<1, nullptr, first>>>(words);
  OK(aclrtRecordEvent(event, first));
  if (waits) OK(aclrtStreamWaitEvent(last, event));
  count_up<<<1, nullptr, last>>>(words);
  add_to<<<1, nullptr, opener>>>(words + 32, 1);
  OK(aclrtDestroyStream(first));
  for (int index = 0; index < 300; ++index) {
    aclrtStream brief = new_stream();
    count_up<<<1, nullptr, brief>>>(words + 16);
    OK(aclrtDestroyStream(brief));
  }
}

MODE(ordered_after_a_destroyed_stream) { outlive_a_stream(true); }
MODE(racing_with_a_destroyed_stream) { outlive_a_stream(false); }

MODE(hangs) { wait_for<<<1, nullptr, new_stream()>>>(device_words(1), 1); }
MODE(overruns) { add_to<<<1, nullptr, new_stream()>>>(device_words(1) + 4096, 1); }
MODE(finishes) { add_to<<<1, nullptr, new_stream()>>>(device_words(1), 1); }

int main(int argc, char** argv) {
  OK(aclInit(nullptr));
  OK(aclrtSetDevice(0));
  modes().at(argv[1])();
  const std::string ending = argc > 2 ? argv[2] : "";
  if (ending == "reset") OK(aclrtResetDevice(0));
  if (ending == "finalize") OK(aclFinalize());
  if (ending == "abrupt") std::_Exit(0);
}
