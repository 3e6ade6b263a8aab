// The reference BLAS (netlib's dgemm.f and dgemv.f) is the contract: IEEE 754 arithmetic in any
// order, c is not read when beta is 0, and neither are a and b when alpha is 0.

#include "optimized/blas/backend.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "optimized/blas/library.h"

namespace tensorcheck::blas {
namespace {

/// Without its memory. A leading dimension is at least 1, even in a matrix without elements.
Matrix matrix_of(const TensorSpec& tensor, const Placement& placement) {
  const Int outer = tensor.layout.full_order(2)[0];
  const Int leading = std::max({placement.strides[outer], tensor.shape[1 - outer], Int{1}});
  if (std::max(leading, tensor.shape[outer]) > std::numeric_limits<std::int32_t>::max())
    throw Unsupported("a size is past the 32 bits that a BLAS may have");
  return {nullptr, tensor.shape[0], tensor.shape[1],
          outer == 0 ? Order::row_major : Order::column_major, leading};
}

Product product_of(const Primitive& matmul, const std::vector<Placement>& placements) {
  Product product{.factors = matmul.operands[0].dtype,
                  .a = matrix_of(matmul.operands[0], placements[0]),
                  .b = matrix_of(matmul.operands[1], placements[1]),
                  .c = matrix_of(matmul.results[0], placements[2])};
  if (const Coefficients& scale = matmul.operands[1].scale; !scale.empty())
    product.alpha = static_cast<float>(scale.values[0]);
  if (matmul.has_sum_post_op()) product.beta = std::get<SumPostOp>(matmul.post_ops[0]).scale;
  return product;
}

/// One way to ask a library for a product.
struct Call {
  std::string name;
  std::function<void(const Product&)> make;
  bool unset_factors = false;  ///< It gets NaN for a and b, which it must not read.
};

class BlasBackend : public Backend {
 public:
  explicit BlasBackend(const std::string& library) : library_(library) {
    for (const DType factors : {DType::f32, DType::f64, DType::bf16}) {
      const DType result = factors == DType::f64 ? factors : DType::f32;
      if (!library_.gemm_name(factors).empty())
        scope_.signatures.push_back({factors, factors, result, result});
    }
    if (library_.has_threads()) scope_.features.push_back(Feature::threads);
  }

  BackendInfo info() const override {
    Isa isa{.validated = true};
    for (const TypeSignature& signature : scope_.signatures) isa.dtypes.push_back(signature.source);
    return {.name = "blas",
            .version = library_.version(),
            .contract = scope_.contract,
            .isas = {isa},
            .scopes = {scope_}};
  }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    const std::vector<Placement> placements = scope_.placements(problem.primitive());
    const Product product = product_of(problem.primitive(), placements);
    Numerics numerics = scope_.contract.numerics_for(problem);
    // A problem multiplies by zero where a BLAS does not read, which is the same for finite
    // numbers.
    numerics.non_finite =
        product.alpha != 0 && (product.beta != 0 || !problem.primitive().has_sum_post_op());
    for (const Call& call : calls_for(product)) {
      const auto prepare = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        const auto factor = [&](const Buffer& buffer) {
          const std::size_t element = byte_size(buffer.type.dtype);
          if (!call.unset_factors) return buffer.data;
          return workspace.allocate("unset", buffer.placement.extent(buffer.type.shape) * element,
                                    static_cast<Int>(element));
        };
        Product placed = product;
        placed.a.data = factor(buffers[0]);
        placed.b.data = factor(buffers[1]);
        placed.c.data = buffers[2].data;
        library_.set_threads(threads);
        return [&call, placed] { call.make(placed); };
      };
      const auto run = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        prepare(buffers, workspace)();
      };
      if (!visit({call.name, placements, run, prepare, {}, numerics})) return;
    }
  }

 private:
  std::vector<Call> calls_for(const Product& sizes) const {
    std::vector<Call> calls;
    for (const Order order : every<Order>()) {
      calls.push_back({library_.gemm_name(sizes.factors) + ":" + name(order),
                       [this, order](const Product& product) {
                         library_.gemm(product.c.order == order ? product : product.transposed());
                       }});
    }
    // Without terms, gemv returns before it has scaled its result.
    const std::string gemv = library_.gemv_name(sizes.factors);
    if (!gemv.empty() && (sizes.c.rows == 1 || sizes.c.columns == 1) && sizes.a.columns > 0) {
      for (const Order order : every<Order>()) {
        calls.push_back({gemv + ":" + name(order), [this, order](const Product& product) {
                           library_.gemv(product.c.columns == 1 ? product : product.transposed(),
                                         order);
                         }});
      }
    }
    for (std::size_t i = 0, count = sizes.alpha == 0 ? calls.size() : 0; i < count; ++i)
      calls.push_back({calls[i].name + ":nan_factors", calls[i].make, true});
    return calls;
  }

  Library library_;
  Scope scope_{.family = Family::matmul,
               .features = {Feature::alpha, Feature::beta, Feature::empty},
               .functions = {""},
               .ranks = {2},
               .layouts = {Arrangement::row_major, Arrangement::padded, Arrangement::transposed},
               .interface = "gemm",
               // x86's instructions for bf16 flush subnormals (Intel's manual, VDPBF16PS).
               .contract = {.bf16_flushes = true}};
};

}  // namespace

std::unique_ptr<Backend> load_backend(const std::string& library) {
  return std::make_unique<BlasBackend>(library);
}

}  // namespace tensorcheck::blas
