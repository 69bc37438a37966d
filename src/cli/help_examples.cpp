#include "cli/help_examples.hpp"

namespace tilepod::cli {

void add_help_examples(CLI::App& app) {
  static constexpr std::pair<const char*, const char*> kExamples[] = {
      {"env", R"sh(
  eval "$(tilepod env)" && cmake -S . -B build && cmake --build build)sh"},
      {"clangd", R"(
  tilepod clangd -I include --npu-arch=dav-3510 kernels/*.cpp > .clangd)"},
      {"skill", R"(
  tilepod skill > SKILL.md)"},
      {"run", R"(
  tilepod run -n 8 program.cpp
  tilepod run -n 16 --hosts a,b ./program 4096
  tilepod run --timeout 60 ./test.sh
  tilepod run --reorder --seed 3 -n 8 ./program
  tilepod run -n 2 --gdb 1 --break kernel.cpp:20 --block 3 kernel.cpp)"},
      {"check", R"(
  tilepod check -n 8 program.cpp
  tilepod check -n 2 --schedules 20 --json findings.json ./program
  tilepod check --fix fix.diff kernel.cpp
  tilepod check --werror --sarif findings.sarif python test.py)"},
      {"profile", R"(
  tilepod profile -n 8 program.cpp
  tilepod profile -n 8 --chip 910b3 --no-data --html profile.html ./program
  tilepod profile -n 8 --baseline before.json --max-slowdown 5 program.cpp)"},
      {"bench", R"(
  tilepod bench allreduce -g 8 -b 8 -e 128M -f 2
  tilepod bench gemm_allreduce --shape 5416x1408x6144 --layout-b col --predict
  tilepod bench moe_dispatch --tokens 64 --hidden 7168 --topk 8 --experts 256 -d i8 --predict
  tilepod bench atomic --predict --chip 950)"},
      {"tune", R"(
  tilepod tune --shape 1024x576x6144 --chip 910b3 --layout-b col
  tilepod tune gemm_reducescatter -n 8 --shape 4096x4096x1792 --dtype bf16
  tilepod tune --shapes model.csv --json winners.json
  tilepod tune --shape 32x1024x1024 --file catlass_kernel.asc | patch -p0)"},
      {"golden", R"(
  tilepod golden allreduce -n 8 --count 5000 --dtype f16 -o golden
  tilepod golden gemm_allreduce -n 2 --shape 256x128x64 --pattern extreme -o golden
  tilepod golden moe_dispatch -n 4 --tokens 64 --hidden 512 --topk 4 --experts 16 -o golden)"},
      {"compare", R"(
  tilepod compare output.bin golden.bin --dtype f16 --shape 256x128
  tilepod compare outputs golden)"},
      {"sweep", R"(
  tilepod sweep ./program {blocks}
  tilepod sweep --set count=1,5000 --junit sweep.xml program.cpp {blocks} {count}
  tilepod sweep --predict -n 8 --blocks 8,24,48 --set tile=64,256 -DTILE={tile} program.cpp {blocks})"},
      {"chip", R"(
  tilepod chip 910b3 > mine.json)"},
      {"system", R"(
  tilepod system 910c > mine.json)"},
      {"validate", R"(
  tilepod validate --family gemm)"},
      {"calibrate", R"(
  tilepod calibrate --chip 910b3 --measurements my_tables -o mine.json)"},
  };
  for (const auto& [name, examples] : kExamples) app.get_subcommand(name)->footer(std::string("Examples:") + examples);
  app.footer(R"(Examples:
  tilepod run -n 8 program.cpp        build one file, and run it on 8 ranks
  tilepod check -n 8 program.cpp      find its deadlocks, races and missing flags
  tilepod profile -n 8 program.cpp    predict its time on the chip
  tilepod tune --shape 1024x576x6144  choose a GEMM's tiles
  tilepod check --help                the options of one command

Exit status: 0 clean; 1 the program or a comparison failed; 2 bad usage or input; 3 an error found in the program.)");
}

}  // namespace tilepod::cli
