#include "tune/catlass.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tilepod::tune {
namespace {

using enum GemmFamily;
using enum GemmPolicy;

constexpr CatlassKernel kKernels[] = {
    {"BasicMatmul", "basic_matmul.hpp", Basic, PingPong, ""},
    {"BasicMatmulPreload", "basic_matmul_preload.hpp", Basic, Preload, ""},
    {"PaddingMatmul", "padding_matmul.hpp", Padding, PingPong,
     "a workspace, and the alignment and element size as arguments"},
    {"OptimizedMatmul", "optimized_matmul.hpp", Padding, Preload, "a workspace for the padded operands"},
    {"SplitkMatmul", "splitk_matmul.hpp", SplitK, PingPong, "a workspace, and the count of cores and 4 as arguments"},
    {"MatmulEpilogue", "matmul_epilogue.hpp", Epilogue, PingPong,
     "a workspace, the element size as an argument, and X in D"},
    {"BasicMatmulTla", "basic_matmul_tla.hpp", Basic, PingPong, ""},
    {"OptimizedMatmulTla", "optimized_matmul_tla.hpp", Padding, Preload, "a workspace for the padded operands"},
    {"PaddingSplitkMatmul", "padding_splitk_matmul.hpp", SplitK, PingPong, "a workspace, and which operands to pad"}};

template <typename Predicate>
const CatlassKernel* find_kernel(Predicate predicate) {
  const auto* found = std::ranges::find_if(kKernels, predicate);
  return found != std::end(kKernels) ? found : nullptr;
}

std::string swizzle_alias(const GemmConfig& config) {
  return fmt::format("using BlockScheduler = Gemm::Block::{}GemmIdentityBlockSwizzle<{}, {}>;\n",
                     config.family == SplitK ? "Splitk" : "", config.swizzle.offset, config.swizzle.direction);
}

std::string tile_aliases(const GemmConfig& config, const char* form) {
  std::string text;
  for (const auto& [level, tile] : {std::pair{1, config.l1}, {0, config.l0}}) {
    text += fmt::format("using L{}TileShape = {};\n", level, fmt::format(fmt::runtime(form), tile.m, tile.n, tile.k));
  }
  return text;
}

std::string aliases_for_950(const Problem& problem, const GemmConfig& config) {
  const bool is_basic = config.family == Basic && config.policy == PingPong;
  return fmt::format(
      "#include \"{}\"\n\nusing DispatchPolicy = {};\n{}{}"
      "using MatmulKernel = Gemm::Kernel::BasicMatmulTla<BlockMmad, void, BlockScheduler>;  // BlockMmad is a "
      "BlockMmadTla\n{}",
      catlass_kernel("BasicMatmulTla")->include(), policy_text(problem, PingPong),
      tile_aliases(config, "tla::Shape<tla::Int<{}>, tla::Int<{}>, tla::Int<{}>>"),
      swizzle_alias({.swizzle = config.swizzle}),
      is_basic ? ""
               : "// tilepod knows only this kernel of CATLASS's for the 950; tune for it with --family basic --policy "
                 "pingpong.\n");
}

/// Returns the padding's type, and adds its aliases and that of the operand.
std::string add_padded_operand(std::string& text, char name, bool is_padded) {
  if (!is_padded) {
    text += fmt::format("using {0}Type = Gemm::GemmType<Element{0}, Layout{0}>;\n", name);
    return "void";
  }
  text += fmt::format(
      "using Builder{0} = Gemm::Kernel::PaddingBuilder<Gemm::Kernel::PaddingTag::PADDING_ND, ArchTag, Element{0}, "
      "Layout{0}>;\n"
      "using {0}Type = Gemm::GemmType<Element{0}, Builder{0}::LayoutAfterPadding>;\n",
      name);
  return fmt::format("Builder{}::Padding", name);
}

}  // namespace

const CatlassKernel* catlass_kernel(std::string_view name) {
  return find_kernel([name](const CatlassKernel& kernel) { return kernel.name == name; });
}

const CatlassKernel* catlass_kernel(const GemmConfig& config) {
  return find_kernel(
      [&](const CatlassKernel& kernel) { return kernel.family == config.family && kernel.policy == config.policy; });
}

std::string unmodelled_work(const CatlassKernel& kernel, const Problem& problem) {
  const std::string_view name = kernel.name;
  if (name == "PaddingSplitkMatmul" && problem.is_off_512_bytes()) return "pads its operands first";
  const bool pads_needlessly = problem.line_bytes_of_a() % 512 == 0 || problem.line_bytes_of_b() % 512 == 0;
  return name == "PaddingMatmul" && pads_needlessly ? "also copies an operand that needs no padding" : "";
}

std::string policy_text(const Problem& problem, GemmPolicy policy) {
  const bool uses_unit_flag = problem.type != Type::I8;
  if (problem.chip->is_a5) return fmt::format("Gemm::MmadPingpong<Arch::Ascend950, {}>", uses_unit_flag);
  return fmt::format("Gemm::MmadAtlasA2{}<{}{}>", policy == Preload ? "Preload" : "Pingpong", uses_unit_flag,
                     policy == Preload ? ", true" : "");
}

std::string aliases_for(const Problem& problem, const GemmConfig& config) {
  if (problem.chip->is_a5) return aliases_for_950(problem, config);
  const CatlassKernel* kernel = catlass_kernel(config);
  if (kernel == nullptr) return "// CATLASS has no kernel of this family with preload; tilepod's ops::Gemm runs it.\n";
  if (!problem.is_in_catlass(config))
    return "// CATLASS's PaddingMatmul takes no operand in NZ; tilepod's ops::Gemm runs it.\n";
  std::string text = fmt::format("#include \"{}\"\n\nusing DispatchPolicy = {};\n{}", kernel->include(),
                                 policy_text(problem, config.policy), tile_aliases(config, "GemmShape<{}, {}, {}>"));
  std::string arguments = "BlockMmad, void, BlockScheduler";
  if (config.family == Padding && config.policy == Preload) {
    const std::string of_a = add_padded_operand(text, 'A', problem.line_bytes_of_a() % 512 != 0);
    arguments =
        fmt::format("{}, {}, {}", of_a, add_padded_operand(text, 'B', problem.line_bytes_of_b() % 512 != 0), arguments);
  } else if (config.family == SplitK) {
    text += fmt::format(
        "using CType = Gemm::GemmType<{0}, LayoutC>;\nusing ReduceAdd = Gemm::Kernel::SplitkReduceAdd<ArchTag, {0}, "
        "ElementC, 1, 49152>;\n",
        problem.type == Type::I8 ? "int32_t" : "float");
    arguments += ", ReduceAdd";
  } else if (config.family == Epilogue) {
    text += fmt::format(
        "using BlockEpilogue = Epilogue::Block::BlockEpilogue<Epilogue::EpilogueAtlasA2ElemWiseOneSource, CType, "
        "XType, DType,\n"
        "    Epilogue::Tile::TileElemWiseAdd<ArchTag, CType, {}>, Epilogue::Tile::TileCopy<ArchTag, CType, XType, "
        "DType>>;\n",
        compute_length_for(config.l1));
    arguments = "BlockMmad, BlockEpilogue, BlockScheduler";
  }
  text += "using BlockMmad = Gemm::Block::BlockMmad<DispatchPolicy, L1TileShape, L0TileShape, AType, BType, CType>;\n";
  text += fmt::format("{}using MatmulKernel = Gemm::Kernel::{}<{}>;\n", swizzle_alias(config), kernel->name, arguments);
  return *kernel->host_needs == '\0'
             ? text
             : text + fmt::format("// The host code must change too: this kernel takes {}.\n", kernel->host_needs);
}

}  // namespace tilepod::tune
