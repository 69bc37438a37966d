#include "host/python/frames.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "events/binaries.hpp"

// From Python's stable interface. They are null in other programs.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] void* PyThreadState_GetFrame(void* thread);
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] void* PyUnicode_EncodeFSDefault(void* text);
[[gnu::weak]] const char* PyBytes_AsString(void* bytes);
[[gnu::weak]] void PyErr_Fetch(void** type, void** value, void** traceback);
[[gnu::weak]] void PyErr_Restore(void* type, void* value, void* traceback);
[[gnu::weak]] void Py_IncRef(void* object);
[[gnu::weak]] void Py_DecRef(void* object);
}
#pragma GCC visibility pop

namespace tilepod::host::python {
namespace {

constexpr std::size_t kMostLines = 4;

using Reference = std::unique_ptr<void, void (*)(void*)>;

Reference owned(void* object) { return {object, Py_DecRef}; }

/// A tensor may be freed while an exception is under way, which must stay as it is.
class InterpreterLock {
 public:
  InterpreterLock() : state_(PyGILState_Ensure()) { PyErr_Fetch(&type_, &value_, &traceback_); }
  ~InterpreterLock() {
    PyErr_Restore(type_, value_, traceback_);
    PyGILState_Release(state_);
  }
  InterpreterLock(const InterpreterLock&) = delete;
  InterpreterLock& operator=(const InterpreterLock&) = delete;

 private:
  int state_;
  void* type_ = nullptr;
  void* value_ = nullptr;
  void* traceback_ = nullptr;
};

struct Script {
  const std::byte* site = nullptr;  // null for a library
  bool runs_tests = false;          // so nothing further out is of interest
};

/// The interpreter's lock guards it.
struct Scripts {
  std::vector<std::string> hidden_folders;
  std::unordered_map<void*, Script> by_code;

  Script at(const std::string& path) const {
    const auto has = [&path](std::string_view part) { return path.find(part) != std::string::npos; };
    const bool is_standard = path.starts_with("<frozen ") || (has("/lib/python3.") && !has("-packages/"));
    if (has("-packages/_pytest/") || (is_standard && has("/unittest/"))) return {.runs_tests = true};
    const auto holds = [&path](const std::string& folder) { return path.starts_with(folder); };
    return is_standard || std::ranges::any_of(hidden_folders, holds) ? Script{} : Script{events::site_of_script(path)};
  }

  Script of(void* frame) {
    const Reference code = owned(PyFrame_GetCode(frame));
    if (const auto known = by_code.find(code.get()); known != by_code.end()) return known->second;
    Py_IncRef(code.get());  // so that no other code gets its address
    const Reference path =
        owned(PyUnicode_EncodeFSDefault(owned(PyObject_GetAttrString(code.get(), "co_filename")).get()));
    return by_code[code.get()] = path ? at(PyBytes_AsString(path.get())) : Script{};
  }
};

Scripts& scripts() {
  static Scripts& instance = *new Scripts;
  return instance;
}

std::vector<const void*> last_lines(std::size_t most) {
  std::vector<const void*> lines;
  void* thread = is_running() ? PyGILState_GetThisThreadState() : nullptr;
  if (thread == nullptr) return lines;
  const InterpreterLock lock;
  for (Reference frame = owned(PyThreadState_GetFrame(thread)); frame; frame = owned(PyFrame_GetBack(frame.get()))) {
    const Script script = scripts().of(frame.get());
    if (script.site != nullptr) lines.push_back(script.site + std::max(PyFrame_GetLineNumber(frame.get()), 0));
    if (script.runs_tests || lines.size() == most) break;
  }
  return lines;
}

}  // namespace

bool is_running() { return PyFrame_GetBack != nullptr && Py_IsInitialized() != 0; }

Bridge bridge_at(const void* return_address) {
  if (PyFrame_GetBack == nullptr) return Bridge::None;
  static std::mutex mutex;
  static auto& known = *new std::unordered_map<const void*, Bridge>;
  {
    const std::lock_guard guard(mutex);
    if (const auto found = known.find(return_address); found != known.end()) return found->second;
  }
  const std::string path = events::segment_at(reinterpret_cast<std::uintptr_t>(return_address)).file.path;
  const std::string name = path.substr(path.rfind('/') + 1);
  const bool is_ctypes = name.starts_with("libffi") || name.starts_with("_ctypes");
  const std::lock_guard guard(mutex);
  return known[return_address] = is_ctypes                              ? Bridge::Ctypes
                                 : name.starts_with("libtilepod_torch") ? Bridge::Torch
                                                                        : Bridge::None;
}

std::vector<const void*> calling_lines() { return last_lines(kMostLines); }

const void* calling_line(const void* otherwise) {
  const std::vector<const void*> lines = last_lines(1);
  return lines.empty() ? otherwise : lines.front();
}

void hide_folder(std::string folder) {
  const InterpreterLock lock;
  scripts().hidden_folders.push_back(std::move(folder) + "/");
}

}  // namespace tilepod::host::python
