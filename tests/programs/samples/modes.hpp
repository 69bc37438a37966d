// A sample is one program with several modes, of which its first argument chooses one.
#pragma once

#include <acl/acl.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define EXPECT_EQ(actual, expected) expect_equal((actual), (expected), #actual, __FILE__, __LINE__)
#define OK(call) EXPECT_EQ(call, 0)

#define MODE(name)                                                           \
  static void mode_##name();                                                 \
  static const bool has_##name = modes().emplace(#name, mode_##name).second; \
  static void mode_##name()

inline void expect_equal(long long actual, long long expected, const char* text, const char* file, int line) {
  if (actual == expected) return;
  std::fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
  std::exit(1);
}

inline std::map<std::string, void (*)()>& modes() {
  static std::map<std::string, void (*)()> all;
  return all;
}

inline void say(const std::string& line) {
  std::fputs((line + "\n").c_str(), stdout);
  std::fflush(stdout);
}

inline int32_t* device_words(size_t count) {
  void* words = nullptr;
  OK(aclrtMalloc(&words, count * 4, ACL_MEM_MALLOC_HUGE_FIRST));  // @allocation
  OK(aclrtMemset(words, count * 4, 0, count * 4));
  return static_cast<int32_t*>(words);
}

inline int32_t read_word(const int32_t* word) {
  int32_t value = 0;
  OK(aclrtMemcpy(&value, 4, word, 4, ACL_MEMCPY_DEVICE_TO_HOST));
  return value;
}

inline void write_word(int32_t* word, int32_t value) { OK(aclrtMemcpy(word, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE)); }

inline aclrtStream new_stream() {
  aclrtStream stream = nullptr;
  OK(aclrtCreateStream(&stream));
  return stream;
}
