// What a kernel of these tests gets.
#pragma once

#include <cstdint>

struct Arrays {
  template <typename T>
  T* as(int index) const {
    return static_cast<T*>(at[index]);
  }

  void* at[8];
  std::int64_t bytes[8];
  int mode;
};

bool add_kernel(const char* name, void (*launch)(Arrays));
