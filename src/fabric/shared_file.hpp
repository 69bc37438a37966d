// Memory that processes share. It has no name in any file system, so a killed job leaves nothing behind.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace tilepod::fabric {

/// How another process finds the file, for as long as the process that gave the name keeps it open.
struct SharedName {
  pid_t process = 0;
  int descriptor = -1;
  std::uint64_t inode = 0;  // tells the file from a later one under the same descriptor

  std::string to_text() const;
  static SharedName from_text(const std::string& text);
};

/// Every failure throws std::system_error.
class SharedFile {
 public:
  SharedFile(const char* label, std::size_t bytes);
  explicit SharedFile(const SharedName& name);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  const SharedName& name() const { return name_; }
  int descriptor() const { return name_.descriptor; }

  /// Maps a part for the caller to own, at `address` if one is given.
  void* map(std::size_t offset, std::size_t bytes, void* address = nullptr) const;

 private:
  SharedName name_;
};

/// A shared file that holds one `Layout`, which starts as zeros. Pages that nobody touches cost nothing.
template <typename Layout>
class Shared {
 public:
  explicit Shared(const char* label) : file_(label, sizeof(Layout)) {}
  explicit Shared(const SharedName& name) : file_(name) {}
  ~Shared();

  const SharedFile& file() const { return file_; }
  Layout* operator->() const { return layout_; }
  Layout& operator*() const { return *layout_; }

 private:
  SharedFile file_;
  Layout* layout_ = static_cast<Layout*>(file_.map(0, sizeof(Layout)));
};

void unmap(void* address, std::size_t bytes);

template <typename Layout>
Shared<Layout>::~Shared() {
  unmap(layout_, sizeof(Layout));
}

}  // namespace tilepod::fabric
