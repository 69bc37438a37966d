// peer_gemm openblas|onednn|bf16|int8 M N K: times sgemm, or oneDNN in a narrower type, with B in rows and in columns.
#include <cblas.h>

#include <dnnl.hpp>
#include <random>
#include <string>
#include <vector>

#include "timing.hpp"

namespace {

using Type = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;

struct Product {
  int m, n, k;
  std::vector<float> a, b;
  bool has_b_by_columns = false;
};

std::vector<float> random_values(std::size_t count) {
  std::minstd_rand random;
  std::uniform_real_distribution<float> draw(-100, 100);
  std::vector<float> values(count);
  for (float& value : values) value = draw(random);
  return values;
}

double sgemm_seconds(const std::string& library, const Product& product) {
  const int m = product.m, n = product.n, k = product.k;
  const int pitch = product.has_b_by_columns ? k : n;
  std::vector<float> c(std::size_t(m) * n);
  return best_seconds(kGemmTries, [&] {
    if (library == "onednn") {
      dnnl_sgemm('N', product.has_b_by_columns ? 'T' : 'N', m, n, k, 1, product.a.data(), k, product.b.data(), pitch, 0,
                 c.data(), n);
    } else {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, product.has_b_by_columns ? CblasTrans : CblasNoTrans, m, n, k, 1,
                  product.a.data(), k, product.b.data(), pitch, 0, c.data(), n);
    }
  });
}

double matmul_seconds(Type in, Type out, Product& product) {
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const auto converted = [&](const dnnl::memory::dims& shape, Order order, std::vector<float>& values) {
    dnnl::memory from({shape, Type::f32, order}, engine, values.data());
    dnnl::memory to({shape, in, order}, engine);
    dnnl::reorder(from, to).execute(stream, from, to);
    return to;
  };
  const dnnl::memory a = converted({product.m, product.k}, Order::ab, product.a);
  const dnnl::memory b = converted({product.k, product.n}, product.has_b_by_columns ? Order::ba : Order::ab, product.b);
  const dnnl::memory c({{product.m, product.n}, out, Order::ab}, engine);
  const dnnl::matmul matmul({dnnl::matmul::desc(a.get_desc(), b.get_desc(), c.get_desc()), engine});
  return best_seconds(kGemmTries, [&] {
    matmul.execute(stream, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
    stream.wait();
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const std::string peer = argv[1];
  const int m = std::stoi(argv[2]), n = std::stoi(argv[3]), k = std::stoi(argv[4]);
  Product product{m, n, k, random_values(std::size_t(m) * k), random_values(std::size_t(k) * n)};
  for (const bool by_columns : {false, true}) {
    product.has_b_by_columns = by_columns;
    print_seconds(by_columns ? "columns" : "rows", peer == "bf16"   ? matmul_seconds(Type::bf16, Type::bf16, product)
                                                   : peer == "int8" ? matmul_seconds(Type::s8, Type::s32, product)
                                                                    : sgemm_seconds(peer, product));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
