// Every integer is passed as 64 bits. On x86-64 and 64-bit Arm under Linux each such argument has a
// register or eight little-endian bytes of the stack to itself, so a library with integers of 32
// bits reads the same number.

#include "optimized/blas/library.h"

#include <array>
#include <utility>

#include "reference/tensor/error.h"
#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck::blas {
namespace {

/// CblasRowMajor or CblasColMajor.
Int code_of(Order order) { return order == Order::row_major ? 101 : 102; }
/// CblasNoTrans or CblasTrans, for `matrix` in a call of that order.
Int transposition_of(const Matrix& matrix, Order order) {
  return matrix.order == order ? 111 : 112;
}

/// Calls `use` with alpha and beta in the type that the routines take.
template <class Use>
void with_factors(const Product& product, Use use) {
  if (product.factors == DType::f64) {
    use(product.alpha, product.beta);
  } else {
    use(static_cast<float>(product.alpha), static_cast<float>(product.beta));
  }
}

}  // namespace

Matrix Matrix::transposed() const {
  return {data, columns, rows, order == Order::row_major ? Order::column_major : Order::row_major,
          leading};
}

Product Product::transposed() const {
  return {factors, alpha, b.transposed(), a.transposed(), beta, c.transposed()};
}

Library::Library(const std::string& name) : library_(name) {
  // Builds with 64-bit integers often have a suffix, and those in NumPy and SciPy a prefix.
  const std::array<std::pair<std::string, std::string>, 5> affixes{
      {{"", ""}, {"", "64_"}, {"", "_64"}, {"scipy_", ""}, {"scipy_", "64_"}}};
  for (const auto& affix : affixes) {
    std::tie(prefix_, suffix_) = affix;
    if (gemm_name(DType::f32).empty() && gemm_name(DType::f64).empty()) continue;
    for (const char* setter :
         {"flexiblas_set_num_threads", "openblas_set_num_threads", "bli_thread_set_num_threads",
          "MKL_Set_Num_Threads", "omp_set_num_threads"}) {
      if (set_threads_ == nullptr) set_threads_ = find<void(Int)>(setter);
    }
    // Otherwise MKL takes no more threads than there are cores.
    if (const auto set_dynamic = find<void(int)>("MKL_Set_Dynamic")) set_dynamic(0);
    return;
  }
  throw InputError(std::string("it is no CBLAS: it exports neither cblas_sgemm nor cblas_dgemm") +
                   (library_.has("sgemm_") ? ", only the Fortran interface" : ""));
}

std::string Library::version() const {
  using Text = const char*();
  std::string text;
  if (const auto config = find<Text>("openblas_get_config")) {
    // "OpenBLAS 0.3.21", and then the options of the build.
    std::vector<std::string> words = split(config(), ' ');
    words.resize(2);
    text = join(words, " ");
    if (const auto core = find<Text>("openblas_get_corename"))
      text += std::string(" (") + core() + ")";
  } else if (const auto release = find<Text>("bli_info_get_version_str")) {
    text = std::string("BLIS ") + release();
    const auto start = find<void()>("bli_init");
    const auto configuration = find<int()>("bli_arch_query_id");
    const auto name_of = find<const char*(int)>("bli_arch_string");
    if (start != nullptr && configuration != nullptr && name_of != nullptr) {
      start();
      text += std::string(" (") + name_of(configuration()) + ")";
    }
  } else if (const auto describe = find<void(char*, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> line{};
    describe(line.data(), line.size() - 1);
    text = "MKL";
    for (const std::string& word : split(line.data(), ' ')) {
      if (matches("[0-9]*.[0-9]*", word)) text += " " + split(word, '-')[0];
    }
  } else {
    text = library_.file();
  }
  return valid_utf8(text);
}

void Library::set_threads(Int threads) const {
  if (has_threads()) set_threads_(threads);
}

std::string Library::first_routine(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (find<void()>("cblas_" + name) != nullptr) return name;
  }
  return "";
}

std::string Library::gemm_name(DType factors) const {
  // OpenBLAS and MKL give the same routine different names.
  if (factors == DType::bf16) return first_routine({"sbgemm", "gemm_bf16bf16f32"});
  return first_routine({factors == DType::f64 ? "dgemm" : "sgemm"});
}

std::string Library::gemv_name(DType factors) const {
  return first_routine({factors == DType::bf16  ? "sbgemv"
                        : factors == DType::f64 ? "dgemv"
                                                : "sgemv"});
}

template <class... Arguments>
void Library::call(const std::string& routine, Arguments... arguments) const {
  find<void(Arguments...)>("cblas_" + routine)(arguments...);
}

void Library::gemm(const Product& product) const {
  const Matrix& a = product.a;
  const Matrix& b = product.b;
  const Matrix& c = product.c;
  with_factors(product, [&](auto alpha, auto beta) {
    call(gemm_name(product.factors), code_of(c.order), transposition_of(a, c.order),
         transposition_of(b, c.order), c.rows, c.columns, a.columns, alpha, a.data, a.leading,
         b.data, b.leading, beta, c.data, c.leading);
  });
}

void Library::gemv(const Product& product, Order order) const {
  // Its sizes are those of the matrix before it is transposed.
  const Matrix stored = product.a.order == order ? product.a : product.a.transposed();
  with_factors(product, [&](auto alpha, auto beta) {
    call(gemv_name(product.factors), code_of(order), transposition_of(product.a, order),
         stored.rows, stored.columns, alpha, stored.data, stored.leading, product.b.data,
         product.b.row_stride(), beta, product.c.data, product.c.row_stride());
  });
}

}  // namespace tensorcheck::blas
