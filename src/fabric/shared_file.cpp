#include "fabric/shared_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>
#include <system_error>

namespace tilepod::fabric {
namespace {

SharedName name_of(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return {getpid(), descriptor, status.st_ino};
}

}  // namespace

std::string SharedName::to_text() const { return fmt::format("{} {} {}", process, descriptor, inode); }

SharedName SharedName::from_text(const std::string& text) {
  SharedName name;
  std::istringstream(text) >> name.process >> name.descriptor >> name.inode;
  return name;
}

SharedFile::SharedFile(const char* label, std::size_t bytes) {
  const int descriptor = memfd_create(label, MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(bytes)) != 0) {
    const int cause = errno;
    close(descriptor);
    throw std::system_error(cause, std::generic_category(), fmt::format("cannot make {} shared bytes", bytes));
  }
  name_ = name_of(descriptor);
}

SharedFile::SharedFile(const SharedName& name) {
  const std::string path = fmt::format("/proc/{}/fd/{}", name.process, name.descriptor);
  struct stat status {};
  errno = ESTALE;
  const bool is_same_file = stat(path.c_str(), &status) == 0 && status.st_ino == name.inode;
  const int descriptor = is_same_file ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (descriptor < 0) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot reach the shared memory of process {}, which must still run, on this "
                                        "host and as this user",
                                        name.process));
  }
  name_ = name_of(descriptor);
}

SharedFile::~SharedFile() { close(name_.descriptor); }

void* SharedFile::map(std::size_t offset, std::size_t bytes, void* address) const {
  void* mapped = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (address != nullptr ? MAP_FIXED : 0),
                      name_.descriptor, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot map {} shared bytes", bytes));
  }
  return mapped;
}

void unmap(void* address, std::size_t bytes) { munmap(address, bytes); }

}  // namespace tilepod::fabric
