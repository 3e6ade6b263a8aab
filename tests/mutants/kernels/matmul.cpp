#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

/// The last two dimensions swapped.
Array transposed(const Array& array) {
  Shape shape = array.shape;
  std::vector<Int> strides = row_major_strides(shape);
  std::swap(shape.rbegin()[0], shape.rbegin()[1]);
  std::swap(strides.rbegin()[0], strides.rbegin()[1]);
  Array result(shape);
  const std::vector<Int> places = strided_offsets(shape, strides);
  for (Int i = 0; i < result.size(); ++i) result[i] = array[places[i]];
  return result;
}

/// The terms of each sum lie side by side in both operands.
struct Product {
  const Call& call;
  Array a;
  Array b;
  Shape shape;

  /// The result from the terms `begin` to `end` alone.
  Floats part(Int begin, Int end) const {
    const Int rows = shape.rbegin()[1];
    const Int columns = shape.back();
    const Int terms = a.shape.back();
    const auto batch_of = [](const Shape& whole) { return dims(whole, 0, rank(whole) - 2); };
    const std::vector<Int> a_batches = broadcast_offsets(batch_of(a.shape), batch_of(shape));
    const std::vector<Int> b_batches = broadcast_offsets(batch_of(b.shape), batch_of(shape));
    const auto line = [&](const Array& array, Int index) {
      return std::span(array.data).subspan(index * terms + begin, end - begin);
    };

    Floats y;
    for (Int batch = 0; batch < std::ssize(a_batches); ++batch) {
      const Int b_batch = call.has("matmul-batch-modulo") ? batch % element_count(batch_of(b.shape))
                                                          : b_batches[batch];
      for (Int m = 0; m < rows; ++m) {
        for (Int n = 0; n < columns; ++n) {
          y.push_back(accumulated(call, line(a, a_batches[batch] * rows + m),
                                  line(b, b_batch * columns + n)));
        }
      }
    }
    return y;
  }
};

/// Each thread reads the result, adds its share of the terms, and writes it back. The accesses are
/// atomic only so that the lost update is no undefined behaviour.
void split_without_lock(const Product& product, Int terms, Int threads, Array& y) {
  std::latch start(threads);
  std::vector<std::jthread> team;
  team.reserve(threads);
  for (Int t = 0; t < threads; ++t) {
    team.emplace_back([&, t] {
      start.arrive_and_wait();
      Floats before(y.size());
      for (Int i = 0; i < y.size(); ++i) before[i] = std::atomic_ref(y[i]).load();
      const Floats share = product.part(t * terms / threads, (t + 1) * terms / threads);
      for (Int i = 0; i < y.size(); ++i) std::atomic_ref(y[i]).store(before[i] + share[i]);
    });
  }
}

}  // namespace

void run(const Call& call, const MatMul& op, const Arrays& in, Arrays& out) {
  Array& y = out[0];
  Product product{call, op.transpose_a ? transposed(in[0]) : in[0],
                  op.transpose_b ? in[1] : transposed(in[1]), y.shape};
  if (call.has("matmul-transpose-ignored")) product.a.data = in[0].data;
  if (call.has("matmul-tf32")) {
    for (Array* operand : {&product.a, &product.b}) {
      for (float& x : operand->data) x = with_precision(x, 11);
    }
  }

  Int terms = product.a.shape.back();
  if (call.has("matmul-race") && call.threads > 1 && is_float(call.source_type()))
    return split_without_lock(product, terms, call.threads, y);
  if (call.has("matmul-k-tail") && terms > 4) terms -= terms % 4;
  if (call.has("matmul-thread-remainder") && terms > call.threads) terms -= terms % call.threads;
  const Int rows = y.shape.rbegin()[1];
  const Int columns = y.shape.back();
  if (call.has("matmul-blocks-of-all-three") && std::min({rows, columns, terms}) > 384) terms = 384;
  y.data = product.part(0, terms);
  if (call.has("matmul-large-result") && rows * columns > 1 << 19)
    std::fill_n(y.data.rbegin(), rows % 96 * columns, 0);
}

}  // namespace tensorcheck::mutants
