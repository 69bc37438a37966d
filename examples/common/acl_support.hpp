// Checked calls and owned device memory.
#pragma once

#include <acl/acl.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                                        \
  do {                                                                                     \
    if (const int code = (call); code != 0) {                                              \
      std::fprintf(stderr, "%s:%d: %s failed with %d\n", __FILE__, __LINE__, #call, code); \
      std::exit(1);                                                                        \
    }                                                                                      \
  } while (false)

template <typename T>
void upload(T* device, const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  CHECK(aclrtMemcpy(device, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
}

template <typename T>
std::vector<T> download(const T* device, size_t count) {
  std::vector<T> values(count);
  CHECK(aclrtMemcpy(values.data(), count * sizeof(T), device, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST));
  return values;
}

template <typename T>
void clear(T* device, size_t count) {
  CHECK(aclrtMemset(device, count * sizeof(T), 0, count * sizeof(T)));
}

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    CHECK(aclrtMalloc(reinterpret_cast<void**>(&data_), count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST));
    clear(data_, count);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { upload(data_, values); }
  ~DeviceArray() { aclrtFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  T* data() const { return data_; }
  size_t size() const { return count_; }
  std::vector<T> read() const { return download(data_, count_); }

 private:
  T* data_ = nullptr;
  size_t count_;
};
