// remote MODE: the ways in which a job across hosts may end. The last rank is the one at fault.
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <tilepod/ops/mpi_world.hpp>
#include <tilepod/ops/parts.hpp>

#include "modes.hpp"

using namespace tilepod::ops;

__global__ __vector__ AICORE void touch(int32_t* word) {
  *word = 1;  // @plain
}

__global__ __vector__ AICORE void wait_for(int32_t* word) {
  await_signal(word, WaitCmp::EQ, 1);  // @wait
}

__global__ __vector__ AICORE void poll_briefly(int32_t* word) {
  for (int tries = 0; !test_signal(word, WaitCmp::EQ, 1); ++tries) {
    if (tries == 1000) trap();
  }
}

__global__ __vector__ AICORE void notify(int32_t* word) { set_signal(word, 1); }

int count_threads_named(const std::string& wanted) {
  int count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    count += name == wanted ? 1 : 0;
  }
  return count;
}

int run_mode(const std::string& mode, Team& team) {
  const bool is_last = team.rank() == team.size() - 1;
  int32_t* word = team.allocate_signals(1);
  int32_t* first_ranks_word = on_peer(team.peers(), word, 0);
  team.barrier();
  if (mode == "instructions") return use_every_instruction(team);
  if (mode == "messages") return pass_messages(team);
  if (mode == "sums") return print_sums(team);
  if (mode == "threads") say("%d\n", count_threads_named("tilepod-network"));
  if (mode == "plain" && is_last) touch<<<1, nullptr, team.stream()>>>(first_ranks_word);
  if (mode == "neighbour" && team.rank() == 1) touch<<<1, nullptr, team.stream()>>>(first_ranks_word);
  if (mode == "deadlock" && is_last) wait_for<<<1, nullptr, team.stream()>>>(word);
  if (mode == "killed" && is_last) std::raise(SIGKILL);
  if (mode == "fails" && is_last) std::exit(3);
  if (mode == "late" && team.rank() == 0) poll_briefly<<<1, nullptr, team.stream()>>>(word);
  if (mode == "late" && is_last && sleep(6) == 0) notify<<<1, nullptr, team.stream()>>>(first_ranks_word);
  if (mode == "endless" && is_last) std::ofstream("started").put('\n');
  while (mode == "endless") team.barrier();
  team.barrier();
  return 0;
}

int main(int argc, char** argv) {
  return run_in_world(argc, argv, [&](Team& team) { return run_mode(argv[1], team); });
}
