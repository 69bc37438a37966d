// sgemm openblas|onednn M N K: times the peer, with B in rows and in columns.
#include <cblas.h>
#include <dnnl.h>

#include <random>
#include <string>
#include <vector>

#include "timing.hpp"

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string library = argv[1];
  const int m = std::stoi(argv[2]);
  const int n = std::stoi(argv[3]);
  const int k = std::stoi(argv[4]);
  std::vector<float> a(std::size_t(m) * k);
  std::vector<float> b(std::size_t(k) * n);
  std::vector<float> c(std::size_t(m) * n);
  std::minstd_rand random;
  for (std::vector<float>* operand : {&a, &b}) {
    for (float& value : *operand) value = static_cast<float>(random() % 3) - 1;
  }
  for (const bool by_columns : {false, true}) {
    const int pitch = by_columns ? k : n;
    const auto run = [&] {
      if (library == "onednn") {
        dnnl_sgemm('N', by_columns ? 'T' : 'N', m, n, k, 1, a.data(), k, b.data(), pitch, 0, c.data(), n);
      } else {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, by_columns ? CblasTrans : CblasNoTrans, m, n, k, 1, a.data(), k,
                    b.data(), pitch, 0, c.data(), n);
      }
    };
    print_seconds(by_columns ? "columns" : "rows", best_seconds(2, run));
  }
}
