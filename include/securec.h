/* Copies that check the size of their destination. Each returns EOK, or an errno value and writes nothing. */
#pragma once

#include <errno.h>
#include <stddef.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

/* NOLINTBEGIN: this is a C interface */
typedef int errno_t;

static inline errno_t memcpy_s(void* dst, size_t dst_bytes, const void* src, size_t bytes) {
  if (!dst || !src) return EINVAL;
  if (bytes > dst_bytes) return ERANGE;
  memcpy(dst, src, bytes);
  return EOK;
}

static inline errno_t memset_s(void* dst, size_t dst_bytes, int value, size_t bytes) {
  if (!dst) return EINVAL;
  if (bytes > dst_bytes) return ERANGE;
  memset(dst, value, bytes);
  return EOK;
}

static inline errno_t strncpy_s(char* dst, size_t dst_bytes, const char* src, size_t count) {
  size_t length = 0;
  if (!dst || !src) return EINVAL;
  while (length < count && src[length] != '\0') ++length;
  if (length >= dst_bytes) return ERANGE;
  memcpy(dst, src, length);
  dst[length] = '\0';
  return EOK;
}
/* NOLINTEND */
