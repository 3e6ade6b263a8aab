// Checking kernels from C++17 or later. <tensorcheck/gtest.h> joins this to GoogleTest, and
// your-kernels.md is the manual. Bad use throws std::runtime_error with the cause.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "plugin.h"

namespace tensorcheck {
inline namespace v1 {

using Sizes = std::vector<std::int64_t>;

/// The tensor type of `T`. Specialize this for your own f16, bf16 or fp8 type.
template <class T>
constexpr DLDataType element_type() {
  static_assert(std::is_arithmetic_v<T>, "specialize tensorcheck::element_type for this type");
  if (std::is_same_v<T, bool>) return {TENSORCHECK_BOOL, 8, 1};
  const DLDataTypeCode code = std::is_floating_point_v<T> ? kDLFloat
                              : std::is_signed_v<T>       ? kDLInt
                                                          : kDLUInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeof(T)), 1};
}

/// One call of a kernel under test.
struct Call : TensorcheckCall {
  /// The elements of a tensor. `T` must be its type, or std::uint16_t for the bits of a 16-bit one,
  /// or std::uint8_t for the bytes of bool, an 8-bit float or a 4-bit type.
  template <class T = float>
  const T* input(int i) const {
    return elements<T>(tensor(inputs, input_count, i));
  }
  template <class T = float>
  T* output(int i = 0) const {
    return elements<T>(tensor(outputs, output_count, i));
  }
  /// A size of an input or of the first output. Axis -1 is the last.
  std::int64_t input_size(int i, int dimension) const {
    return size(tensor(inputs, input_count, i), dimension);
  }
  std::int64_t output_size(int dimension) const { return size(outputs[0], dimension); }
  /// A size by its name in `inputs`.
  std::int64_t size(const std::string& name) const {
    const std::int64_t value = tensorcheck_size(this, name.c_str());
    if (value < 0) throw std::runtime_error("the call has no size " + name);
    return value;
  }
  std::int64_t output_elements() const {
    std::int64_t count = 1;
    for (int d = 0; d < outputs[0].ndim; ++d) count *= outputs[0].shape[d];
    return count;
  }

 private:
  static const DLTensor& tensor(const DLTensor* tensors, int count, int i) {
    if (i < 0 || i >= count)
      throw std::runtime_error("the call has no tensor " + std::to_string(i));
    return tensors[i];
  }
  static std::int64_t size(const DLTensor& tensor, int dimension) {
    if (dimension < -tensor.ndim || dimension >= tensor.ndim)
      throw std::runtime_error("the tensor has no axis " + std::to_string(dimension));
    return tensor.shape[dimension < 0 ? dimension + tensor.ndim : dimension];
  }
  template <class T>
  static T* elements(const DLTensor& tensor) {
    const DLDataType type = element_type<T>();
    const bool as_bytes = std::is_same_v<T, std::uint8_t> &&
                          (tensor.dtype.bits == 4 || tensor.dtype.code >= TENSORCHECK_BOOL);
    if (!as_bytes && (type.bits != tensor.dtype.bits ||
                      (type.code != tensor.dtype.code && !std::is_same_v<T, std::uint16_t>)))
      throw std::runtime_error("the tensor has another type than was asked for");
    return static_cast<T*>(tensor.data);
  }
};

/// What a kernel takes, in the words of TensorcheckKernel and TensorcheckPlugin, and how to test
/// it.
struct Property {
  std::string op = {};
  std::string functions = {};
  std::string dtypes = {};
  std::string ranks = {};
  std::string layouts = {};
  std::string features = {};
  std::string formula = {};
  std::string inputs = {};
  std::string where = {};
  std::string contract = {};
  /// Returns false for a call that the kernel cannot take. The tensors have no data yet.
  std::function<bool(const Call&)> accepts = {};
  std::int64_t cases = 300;                 ///< TENSORCHECK_CASES overrides it.
  std::uint64_t seed = 0;                   ///< TENSORCHECK_SEED overrides it.
  std::chrono::milliseconds timeout{5000};  ///< A longer call is a hang.
  std::string folder = "tensorcheck-out";   ///< Where a failing case is saved.
  /// Takes in the weights before the runs that share them, as TensorcheckKernel's does. Keep what
  /// it makes in a variable that the kernel captures too.
  std::function<void(const Call&)> prepare = {};
  std::string weights = {};
};

/// Elements that you hold: a pointer, a contiguous container, or a DLTensor on the CPU. Strides
/// count elements, and none stand for row-major.
struct View {
  template <class T>
  View(const T* first, Sizes sizes = {}, Sizes steps = {})
      : data(first), dtype(element_type<T>()), shape(std::move(sizes)), strides(std::move(steps)) {}
  template <class Container, class = decltype(std::declval<const Container&>().data())>
  View(const Container& elements, Sizes sizes = {}, Sizes steps = {})
      : View(elements.data(), std::move(sizes), std::move(steps)) {
    length = static_cast<std::int64_t>(std::size(elements));
  }
  View(const DLTensor& tensor);

  const void* data = nullptr;
  DLDataType dtype = {};
  /// When empty, that of the result for an output, and one dimension for a container as input.
  Sizes shape;
  Sizes strides;
  std::optional<std::int64_t>
      length;  ///< Of a container, whose bytes each hold two 4-bit elements.
};

/// A formula, or an operator with its parameters, which are those of TensorcheckCall. Lists may
/// stay empty.
struct Computation {
  std::string op = {};
  std::string function = {};
  Sizes window = {};  ///< pool; the size of lrn.
  Sizes strides = {};
  Sizes dilations = {};
  Sizes pad_before = {};
  Sizes pad_after = {};  ///< By default `pad_before`.
  std::int64_t groups = 1;
  std::int64_t axis = -1;  ///< softmax, concat, shuffle.
  Sizes axes = {-1};       ///< reduction.
  Sizes sizes = {};        ///< resampling: the spatial sizes of the result.
  std::optional<double> alpha = {};
  std::optional<double> beta = {};
  std::optional<double> epsilon = {};  ///< By default 1e-5, 0 for reduction, and 1 for lrn.
  double p = 2;
  std::vector<double> weights = {};
  bool has_scale = false;
  bool has_shift = false;
  std::string formula = {};
  std::string inputs = {};  ///< As a kernel's. Names are enough: "x, w".
  std::string where = {};
  std::string contract = {};
  /// The inputs are independent draws, each as likely as its negative. The errors of long sums are
  /// then judged together too, which shows lost precision that each one's bound allows.
  bool random_signs = false;
  std::int64_t result = 0;           ///< Which of a formula's results is matched.
  std::optional<double> scale = {};  ///< attention: by default 1 / sqrt(D).
  bool causal = false;
  std::int64_t sliding_window = 0;
  bool top_left = false;     ///< The first query is at the first key, not the last at the last.
  double base = 10000;       ///< rope.
  std::int64_t rotated = 0;  ///< rope: by default as many elements as the tables, or the row, have.
};

struct Judgement {
  bool passed = false;
  std::string message;
};

/// What a correct kernel may give for some inputs, of which this keeps a copy.
class ExpectedResult {
 public:
  ExpectedResult(const Computation& computation, const std::vector<View>& inputs);

  /// It does not pass when the bounds would accept anything.
  Judgement judge(const View& actual) const;
  std::string description() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

namespace detail {

/// Runs the `ordinal`-th property of a GoogleTest test. Its workers are this program, started again
/// for that test alone; in one of them, this call serves `kernel` and never returns.
Judgement check_property(const Property& property, const std::function<void(const Call&)>& kernel,
                         const std::string& test, int ordinal);

}  // namespace detail
}  // namespace v1
}  // namespace tensorcheck
