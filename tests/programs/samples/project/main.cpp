#include "../modes.hpp"

#ifdef __CCE_AICORE__
#error "a host file gets no device macros"
#endif

void launch_cube(int32_t* word, int32_t total, void* stream);
void launch_vec(int32_t* word, int32_t total, void* stream);

int main(int /*argc*/, char** argv) {
  OK(aclrtSetDevice(0));
  int32_t* word = device_words(1);
  launch_cube(word, std::atoi(argv[1]), new_stream());
  launch_vec(word, std::atoi(argv[1]), new_stream());
  OK(aclrtSynchronizeDevice());
  say(std::to_string(read_word(word)));
}
