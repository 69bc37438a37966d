#include "toolchain/strict_kernels.hpp"

#include <fmt/core.h>

#include <sstream>
#include <utility>

#include "toolchain/device_object.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/files.hpp"
#include "toolchain/source_editor.hpp"
#include "toolchain/strict_names.hpp"

namespace tilepod::toolchain {
namespace {

constexpr std::int64_t kStackBytes = 32 << 10;

/// SHMEM's other calls are the host's alone, or lie in tilepod's namespace.
bool is_shmem_call_of_both_sides(std::string_view symbol) {
  return is_one_of(symbol, {"aclshmem_my_pe", "aclshmem_n_pes", "aclshmem_team_my_pe", "aclshmem_team_n_pes",
                            "aclshmem_team_translate_pe", "aclshmem_team_pe_mapping", "aclshmem_ptr",
                            "aclshmemx_instance_ctx_set", "aclshmemi_get_state"}) ||
         (symbol.starts_with("aclshmemx_set_") && symbol.ends_with("_config"));
}

/// The instructions, the few C functions that the chip has too, and what a compiler calls by itself.
bool exists_on_device(std::string_view symbol) {
  const bool is_arithmetic = symbol.starts_with("__") && symbol.back() >= '2' && symbol.back() <= '4';  // as __divti3
  return is_arithmetic || is_shmem_call_of_both_sides(symbol) || belongs_to_tooling(symbol) ||
         starts_with_one_of(symbol, {"_ZN7tilepod", "_ZNK7tilepod", "__tsan_", "__sanitizer_cov_", "__asan_",
                                     "__ubsan_", "__stack_chk_", "__aarch64_"}) ||
         is_one_of(symbol, {"memcpy", "memmove", "memset", "printf", "clock", "sqrt", "sqrtf", "_Unwind_Resume",
                            "__gxx_personality_v0", "_GLOBAL_OFFSET_TABLE_"});
}

/// The body's symbol holds the kernel's name, as the scope of its KernelInfo.
std::string kernel_name(const std::string& body) {
  std::string name = demangled(body);
  name.erase(std::min(name.find("::__tilepod_kernel"), name.size()));
  return name.substr(name.find_first_not_of("&(", name.find('&')));
}

/// Each function has a section to itself, so the relocations between sections are the call graph.
class KernelCheck {
 public:
  KernelCheck(Build& build, const Source& source, const std::filesystem::path& object)
      : build_(build), source_(source), object_(object), file_(read_elf_files(object).at(0)) {
    nodes_.resize(file_.sections.size());
    const std::map<std::string, Frame> frames = build.compiler.read_frames(object);
    for (const ElfSymbol& symbol : file_.symbols) {
      const auto frame = frames.find(symbol.name);
      if (frame != frames.end() && symbol.section != 0) nodes_[symbol.section] = {symbol.name, frame->second};
      // clang's answer to an exception in a destructor, which no kernel has asked for.
      if (symbol.name == "__clang_call_terminate") nodes_[symbol.section].is_seen = true;
    }
  }

  void run() {
    for (const ElfSymbol& symbol : file_.symbols) {
      if (!is_kernel_body(symbol.name)) continue;
      kernel_ = kernel_name(symbol.name);
      if (visit(symbol.section) > kStackBytes) refuse_stack(symbol.section);
    }
  }

 private:
  struct Node {
    std::string function;
    Frame frame{};
    bool is_seen = false;
    std::int64_t depth = 0;  // with its deepest callees
    std::size_t deepest_callee = 0;
  };
  struct Call {
    std::size_t section;
    std::uint64_t offset;
  };

  /// Returns the bytes of stack. A call back into the chain counts as none, since a jump table looks the same.
  std::int64_t visit(std::size_t section) {
    Node& node = nodes_[section];
    if (std::exchange(node.is_seen, true)) return node.depth;
    if (node.frame.is_unbounded) {
      refuse(
          fmt::format("{} has an array of variable length or calls alloca, so it may not fit the {} bytes of a "
                      "core's stack",
                      name_of(section), kStackBytes));
    }
    std::int64_t deepest = 0;
    for (const ElfReference& reference : file_.sections[section].references) {
      const ElfSymbol& target = file_.symbols[reference.symbol];
      chain_.push_back({section, reference.offset});
      if (!target.is_defined && !target.name.empty() && !exists_on_device(target.name)) {
        refuse(
            fmt::format("kernel {} uses '{}', which this file does not define; a core cannot reach the host's "
                        "libraries",
                        kernel_, demangled(target.name)));
      }
      if (const std::int64_t depth = visit(target.section); depth > deepest) {
        deepest = depth;
        node.deepest_callee = target.section;
      }
      chain_.pop_back();
    }
    return node.depth = node.frame.bytes + deepest;
  }

  std::string name_of(std::size_t section) const {
    const std::string& function = nodes_[section].function;
    return is_kernel_body(function) ? "kernel " + kernel_ : demangled(function);
  }

  [[noreturn]] void refuse_stack(std::size_t body) {
    std::size_t largest = body;
    for (std::size_t section = body; section != 0; section = nodes_[section].deepest_callee) {
      if (nodes_[section].frame.bytes > nodes_[largest].frame.bytes) largest = section;
    }
    refuse(fmt::format("kernel {} needs {} bytes of stack, but a core has {}; {} of them are in {}", kernel_,
                       nodes_[body].depth, kStackBytes, nodes_[largest].frame.bytes, name_of(largest)));
  }

  /// The innermost line of the chain that the user wrote.
  std::string place() {
    for (auto call = chain_.rbegin(); call != chain_.rend(); ++call) {
      const std::filesystem::path output = build_.scratch.new_file("lines");
      toolchain::run({"addr2line", "-i", "-e", object_, "-j", file_.sections[call->section].name,
                      fmt::format("{:x}", call->offset)},
                     {.output = output});
      std::istringstream lines(read_file(output));
      for (std::string line; std::getline(lines, line);) {
        const bool is_users = line.find("/include/c++/") == std::string::npos && line.find('?') == std::string::npos &&
                              !is_interface_header(line, build_.installation);
        if (is_users) return line.substr(0, line.find(" (discriminator"));
      }
    }
    return source_.path;
  }

  [[noreturn]] void refuse(const std::string& cause) {
    throw SourceError(fmt::format("{}: error: {} [--strict]", place(), cause));
  }

  Build& build_;
  const Source& source_;
  const std::filesystem::path& object_;
  ElfFile file_;
  std::vector<Node> nodes_;  // by section
  std::vector<Call> chain_;
  std::string kernel_;
};

}  // namespace

void check_kernels(Build& build, const Source& source, const std::filesystem::path& object) {
  KernelCheck(build, source, object).run();
}

}  // namespace tilepod::toolchain
