#include <acl/acl.h>
#include <stdio.h>

#define LAUNCH(kernel, ...) kernel<<<1, nullptr, nullptr>>>(__VA_ARGS__)

__global__ __aicore__ void answer(int factor) {
  printf("%d on line %d\n", 6 * factor, __LINE__);  // @in_kernel
}

int main(int argc, char** argv) {
  aclrtSetDevice(0);
  LAUNCH(answer, 7);
  aclrtSynchronizeDevice();  // @after_launch
  for (int index = 1; index < argc; ++index) printf("[%s]\n", argv[index]);
}
