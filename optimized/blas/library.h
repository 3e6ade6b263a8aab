#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "optimized/worker/shared_library.h"
#include "reference/tensor/dtype.h"
#include "reference/tensor/shape.h"

namespace tensorcheck::blas {

enum class Order { row_major, column_major };
constexpr const char* spellings(Order) { return "row_major column_major"; }

struct Matrix {
  std::byte* data = nullptr;
  Int rows = 0;
  Int columns = 0;
  Order order = Order::row_major;
  Int leading = 1;  ///< Elements from one row to the next, or one column for `column_major`.

  /// The same memory.
  Matrix transposed() const;
  Int row_stride() const { return order == Order::row_major ? leading : 1; }
};

/// c = alpha a b + beta c.
struct Product {
  DType factors = DType::f32;  ///< The type of a and b. That of c is f32 unless this is f64.
  double alpha = 1;
  Matrix a;
  Matrix b;
  double beta = 0;
  Matrix c;

  /// The same work on the same memory: c^T = alpha b^T a^T + beta c^T.
  Product transposed() const;
};

/// A CBLAS, with integers of 32 or 64 bits.
class Library {
 public:
  /// Throws InputError with the cause.
  explicit Library(const std::string& name);

  /// Its maker, release and choice of kernels, as far as it tells them; or else its file.
  std::string version() const;
  bool has_threads() const { return set_threads_ != nullptr; }
  void set_threads(Int threads) const;

  /// The name of its routine for factors of that type, or "".
  std::string gemm_name(DType factors) const;
  std::string gemv_name(DType factors) const;

  /// In the order of c.
  void gemm(const Product& product) const;
  /// For a product with one column, in `order`.
  void gemv(const Product& product, Order order) const;

 private:
  template <class Function>
  Function* find(const std::string& name) const {
    return library_.find<Function>(prefix_ + name + suffix_);
  }
  std::string first_routine(const std::vector<std::string>& names) const;
  template <class... Arguments>
  void call(const std::string& routine, Arguments... arguments) const;

  SharedLibrary library_;
  std::string prefix_;  ///< Of every symbol.
  std::string suffix_;
  void (*set_threads_)(Int) = nullptr;
};

}  // namespace tensorcheck::blas
