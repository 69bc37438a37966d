#include "runtime/settings.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "fabric/network.hpp"

namespace tilepod::runtime {
namespace {

constexpr int kMaxWorkers = 1024;
constexpr double kMaxCount = 1e9;

const char* text_of(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0' ? text : nullptr;
}

/// MPICH's launcher, Open MPI's and torchrun tell a rank the same things under different names. Clusters set torchrun's
/// names for other purposes too.
int from_launcher(const char* mpich_name, const char* open_mpi_name, const char* torchrun_name, int otherwise) {
  const char* name = text_of("TORCHELASTIC_RUN_ID") != nullptr ? torchrun_name
                     : text_of(mpich_name) != nullptr          ? mpich_name
                                                               : open_mpi_name;
  return static_cast<int>(number_from_environment(name, otherwise, kMaxCount).value_or(otherwise));
}

int usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
}

}  // namespace

std::optional<double> number_from_environment(const char* name, double least, double most) {
  const char* text = text_of(name);
  if (text == nullptr) return std::nullopt;
  double value = 0;
  std::istringstream stream(text);
  if (!(stream >> value) || !(stream >> std::ws).eof() || value < least || value > most) {
    throw std::invalid_argument(fmt::format("{} is '{}', but must be a number from {} to {}", name, text, least, most));
  }
  return value;
}

std::optional<fabric::SharedName> supervised_job() {
  const char* job = text_of(fabric::kJobVariable);
  const char* host = text_of(fabric::kJobHostVariable);
  if (job == nullptr || (host != nullptr && host != fabric::host_identity())) return std::nullopt;
  return fabric::SharedName::from_text(job);
}

CpuShare CpuShare::among(int local_ranks) {
  const int cpus = usable_cpus();
  // A launcher that binds ranks has shared the CPUs out already.
  const bool is_bound = text_of("OMPI_MCA_orte_bound_at_launch") != nullptr && local_ranks > 1 &&
                        cpus * local_ranks <= sysconf(_SC_NPROCESSORS_ONLN);
  const int sharers = is_bound ? 1 : local_ranks;
  const int fair_share = (cpus + sharers - 1) / sharers;
  const int workers = static_cast<int>(number_from_environment("TILEPOD_THREADS", 1, kMaxWorkers).value_or(fair_share));
  return {workers, (cpus > 1 || is_bound) && workers * sharers <= cpus};
}

Settings Settings::from_environment() {
  Settings settings;
  if (const char* chip = text_of(fabric::kChipVariable)) settings.chip = &chip::chip_named(chip);
  settings.rank = from_launcher("PMI_RANK", "OMPI_COMM_WORLD_RANK", "RANK", 0);
  settings.world_size = from_launcher("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "WORLD_SIZE", 1);
  settings.job = supervised_job();
  if (settings.job) settings.world_size_in_job = settings.world_size;
  settings.has_lost_observer = !settings.job && text_of(fabric::kObservedVariable) != nullptr;
  const std::string transport =
      text_of(fabric::kTransportVariable) != nullptr ? text_of(fabric::kTransportVariable) : "auto";
  settings.wants_tcp = transport == "tcp";
  settings.may_span_hosts = transport == "hosts";
  if (!settings.wants_tcp && !settings.may_span_hosts && transport != "auto") {
    throw std::invalid_argument(
        fmt::format("{} is '{}', but must be auto, tcp or hosts", fabric::kTransportVariable, transport));
  }
  settings.ranks_on_host = from_launcher("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE", "LOCAL_WORLD_SIZE", 0);
  settings.cpu_share = CpuShare::among(std::max(settings.ranks_on_host, 1));
  settings.timeout_seconds = number_from_environment(fabric::kTimeoutVariable, 0, kMaxCount).value_or(0);
  settings.poisons = number_from_environment(fabric::kPoisonVariable, 0, 1).value_or(0) != 0;
  return settings;
}

}  // namespace tilepod::runtime
