#include "jobs/launcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "events/binaries.hpp"
#include "jobs/pmi_server.hpp"
#include "jobs/process_tree.hpp"
#include "jobs/rank_keeper.hpp"
#include "toolchain/mpi_installation.hpp"

namespace tilepod::jobs {
namespace {

using toolchain::Arguments;

class Launcher {
 public:
  Launcher(int ranks, std::unique_ptr<fabric::Job> job) : ranks_(ranks), job_(std::move(job)), server_(ranks) {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
      if (std::signal(signal, SIG_DFL) == SIG_IGN && signal == SIGHUP) {
        std::signal(signal, SIG_IGN);  // under nohup
      } else {
        sigaddset(&endings, signal);
      }
    }
    sigprocmask(SIG_BLOCK, &endings, nullptr);
    signals_ = signalfd(-1, &endings, SFD_CLOEXEC | SFD_NONBLOCK);
  }

  int run(const Arguments& command) {
    if (job_) setsid();  // to outlive a kill of the supervisor's group, and clean up
    // Where torch.distributed's ranks meet, since its usual store listens on every address.
    setenv("TILEPOD_TORCH_STORE",
           fmt::format("/proc/{}/fd/{}", getpid(), memfd_create("tilepod-store", MFD_CLOEXEC)).c_str(), 1);
    for (int rank = 0; rank < ranks_; ++rank) start(rank, job_ ? command_of_rank(command, rank, ranks_) : command);
    while (true) {
      server_.serve(signals_);
      for (signalfd_siginfo signal{}; read(signals_, &signal, sizeof signal) > 0;) {
        if (signal.ssi_signo != SIGCHLD)
          return stop(toolchain::exit_status_after_signal(static_cast<int>(signal.ssi_signo)));
      }
      note_endings();
      if (const std::optional<int> status = server_.abort_status()) return stop(*status);
      if (running_.empty()) return failure_;
      if (!job_ && is_past_saving()) return stop(std::max<int>(failure_, fabric::kProgramFailed));
    }
  }

 private:
  void start(int rank, const Arguments& command) {
    const int socket = server_.connect(rank);
    const auto prepare = [&] {
      setsid();  // Ctrl-C is for the launcher, which ends all ranks at once
      if (rank > 0) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      fcntl(socket, F_SETFD, 0);
      for (const auto& [name, value] : {std::pair{"PMI_FD", socket},
                                        {"PMI_RANK", rank},
                                        {"PMI_SIZE", ranks_},
                                        {"MPI_LOCALRANKID", rank},
                                        {"MPI_LOCALNRANKS", ranks_},
                                        // For torch.distributed.
                                        {"RANK", rank},
                                        {"WORLD_SIZE", ranks_},
                                        {"LOCAL_RANK", rank},
                                        {"LOCAL_WORLD_SIZE", ranks_}}) {
        setenv(name, std::to_string(value).c_str(), 1);
      }
    };
    running_[start_child(command, SIGKILL, CtrlC::Delivered, prepare)] = rank;
    close(socket);
  }

  void note_endings() {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto rank = running_.extract(ended);
      if (rank.empty()) continue;
      if (job_) {
        tell_of_ending(*job_, rank.mapped(), status);
      } else if (status != 0 && failure_ == 0) {
        failure_ = toolchain::exit_status_of(status);
        if (!WIFEXITED(status)) fmt::print(stderr, "tilepod: rank {} {}\n", rank.mapped(), describe_ending(status));
      }
    }
  }

  /// The other ranks get a moment to say why they fail too.
  bool is_past_saving() {
    constexpr auto kPatience = std::chrono::seconds(1);
    const std::optional<int> missed = server_.missed_rank();
    if (failure_ != 0 || missed) deadline_ = std::min(deadline_, fabric::Clock::now() + kPatience);
    if (fabric::Clock::now() < deadline_) return false;
    if (failure_ == 0 && missed) fmt::print(stderr, "tilepod: rank {} has exited, while others wait for it\n", *missed);
    return true;
  }

  static int stop(int status) {
    kill_descendants();
    return status;
  }

  int ranks_;
  std::unique_ptr<fabric::Job> job_;
  PmiServer server_;
  int signals_;
  std::map<pid_t, int> running_;
  int failure_ = 0;
  fabric::Clock::time_point deadline_ = fabric::kNever;
};

/// The job of the `tilepod run -n` that has started this process.
std::unique_ptr<fabric::Job> job_to_keep() {
  const char* name = std::getenv(fabric::kJobVariable);
  if (name == nullptr) return nullptr;
  auto job = std::make_unique<fabric::Job>(fabric::SharedName::from_text(name));
  if ((*job)->ranks_kept == 0 || (*job)->supervisor != getppid()) return nullptr;
  return job;
}

/// The count of ranks, if the arguments and the environment ask for nothing else.
std::optional<int> plain_rank_count(const Arguments& arguments) {
  if (arguments.size() < 3 || !toolchain::is_one_of(arguments[0], {"-n", "-np"})) return std::nullopt;
  if (arguments[2].starts_with('-') || std::ranges::count(arguments, ":") > 0) return std::nullopt;
  for (const char* hosts : {"HYDRA_HOST_FILE", "SLURM_NODELIST", "PBS_NODEFILE", "LSB_MCPU_HOSTS", "PE_HOSTFILE"}) {
    if (std::getenv(hosts) != nullptr) return std::nullopt;
  }
  const int ranks = std::atoi(arguments[1].c_str());
  return ranks > 0 && std::to_string(ranks) == arguments[1] ? std::optional(ranks) : std::nullopt;
}

bool is_built_on_open_mpi(const std::string& word) {
  const auto program = toolchain::find_program(word);
  return program && toolchain::linked_mpi(*program) == toolchain::MpiFlavour::OpenMpi;
}

}  // namespace

Arguments open_mpi_launcher(const toolchain::Installation& installation, bool spans_hosts) {
  Arguments launcher{toolchain::mpi_launcher(toolchain::MpiFlavour::OpenMpi)};
  toolchain::append(launcher, {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--quiet"});
  if (spans_hosts) return launcher;
  const std::string preloaded = toolchain::variable("LD_PRELOAD");
  // By its descriptor, since LD_PRELOAD cannot name a path with a space.
  const std::string library = events::hold_open(installation.library_folder() / "libtilepod_loopback.so");
  launcher.insert(launcher.begin(), {"env", fmt::format("LD_PRELOAD={}:{}", library, preloaded)});
  toolchain::append(launcher, {"--mca", "oob_tcp_disable_ipv6_family", "1", "-x", "LD_PRELOAD=" + preloaded});
  return launcher;
}

int launch_ranks(const toolchain::Installation& installation, const Arguments& arguments) {
  std::unique_ptr<fabric::Job> job = job_to_keep();
  if (job) setenv(fabric::kKeptVariable, "1", 1);
  const std::optional<int> ranks = job ? (*job)->ranks_kept : plain_rank_count(arguments);
  if (!job && std::ranges::any_of(arguments, is_built_on_open_mpi)) {
    if (!ranks) become(toolchain::joined({toolchain::mpi_launcher(toolchain::MpiFlavour::OpenMpi)}, arguments));
    // This process stays, since it holds the library that the launcher preloads.
    const Arguments command = toolchain::joined(open_mpi_launcher(installation, false), arguments);
    int status = 0;
    waitpid(start_child(command, SIGTERM, CtrlC::Delivered), &status, 0);
    return toolchain::exit_status_of(status);
  }
  if (!ranks) become(toolchain::joined({toolchain::mpi_launcher(toolchain::MpiFlavour::Mpich)}, arguments));
  return Launcher(*ranks, std::move(job)).run({arguments.begin() + 2, arguments.end()});
}

}  // namespace tilepod::jobs
