#include "host/group/rendezvous.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <filesystem>
#include <optional>
#include <thread>

namespace tilepod::host {
namespace {

/// The kernel tells who listens, so the listener need not answer. Its meeting is the file of the same label.
std::optional<fabric::SharedName> meeting_behind(const Socket& connection, const std::string& label) {
  ucred listener{};
  socklen_t bytes = sizeof listener;
  getsockopt(connection.descriptor(), SOL_SOCKET, SO_PEERCRED, &listener, &bytes);
  if (listener.uid != geteuid())
    throw std::system_error(EACCES, std::generic_category(), "another user's process holds the meeting's name");
  std::error_code gone;
  for (const auto& file : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", listener.pid), gone)) {
    struct stat status {};
    if (read_symlink(file, gone).string().starts_with("/memfd:" + label) && stat(file.path().c_str(), &status) == 0)
      return fabric::SharedName{listener.pid, std::stoi(file.path().filename()), status.st_ino};
  }
  return std::nullopt;
}

}  // namespace

Rendezvous::Rendezvous(const std::string& name, const fabric::SharedName& job) {
  using namespace std::chrono_literals;
  const std::string label = fmt::format("tilepod-{}-{:016x}", geteuid(), std::hash<std::string>()(name));
  sockaddr_un abstract{AF_UNIX, {}};
  label.copy(abstract.sun_path + 1, sizeof abstract.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&abstract);
  // The first may be between its bind and its listen, or may just have left.
  for (const auto deadline = fabric::Clock::now() + 10s; fabric::Clock::now() < deadline;
       std::this_thread::sleep_for(1ms)) {
    Socket own(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (bind(own.descriptor(), address, sizeof abstract) == 0) {
      const fabric::Shared<Meeting> page(label.c_str());
      page->job = job;
      place_ = open_meeting(page.file().name());
      claim_ = std::move(own);
      break;
    }
    if (connect(own.descriptor(), address, sizeof abstract) != 0) continue;
    if (const std::optional<fabric::SharedName> meeting = meeting_behind(own, label)) {
      place_ = open_meeting(*meeting);
      return;
    }
  }
  if (!claim_.is_open() || listen(claim_.descriptor(), SOMAXCONN) != 0)
    throw std::system_error(EADDRINUSE, std::generic_category(), "the process that has come first cannot be reached");
}

}  // namespace tilepod::host
