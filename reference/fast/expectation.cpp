#include "reference/fast/expectation.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "reference/fast/product_bounds.h"
#include "reference/fast/projection.h"
#include "reference/fast/quick_accept.h"
#include "reference/fast/spot_check.h"
#include "support/spare_cores.h"

namespace tensorcheck::fast {
namespace {

/// At up to 200 bytes each.
constexpr Int most_kept_elements = 1 << 19;

}  // namespace

Expectation::Expectation(const Call& call, const Options& options)
    : call_(call), options_(options) {
  const Argument& output = call.graph.arguments[call.graph.main_output()];
  if (element_count(output.type.shape) > most_kept_elements) options_.keeps = false;
  if (options.method == Method::fast) products_ = products_of(call);
  for (const Product& product : products_) {
    for (Box& box : gemm_boxes(product))
      shares_.push_back({&product, {product.contraction.output, std::move(box)}});
  }
  if (!products_.empty()) return;
  for (OutputBox& box : independent_boxes(call.graph)) shares_.push_back({nullptr, std::move(box)});
}

TileSums& Expectation::sums_of(Share& share) const {
  if (!share.sums) share.sums.emplace(*share.product, share.output.box);
  return *share.sums;
}

bool Expectation::accepts_quickly(const Product& product, const Tensor& output) {
  if (!product.steps || call_.numerics.to_float == Rounding::toward_zero ||
      output.dtype() == DType::boolean)
    return false;
  const FloatView view(output);
  std::atomic<bool> clear = true;
  share_work(std::ssize(shares_), [&](Int i) {
    Share& share = shares_[i];
    if (share.product != &product || !clear) return;
    if (!accept_quickly(sums_of(share), call_, {output, view.numbers()})) clear = false;
    if (!options_.keeps) share.sums.reset();
  });
  return clear && passes_spot_check(call_, product, output, options_.together);
}

bool Expectation::clears(const std::vector<Tensor>& outputs) {
  return !products_.empty() && std::ranges::all_of(products_, [&](const Product& product) {
    const Tensor& output = outputs[product.contraction.output];
    return projection_confirms(product, output) || accepts_quickly(product, output);
  });
}

std::vector<BoundTensor> Expectation::whole() {
  std::vector<BoundTensor> tensors;
  tensors.reserve(call_.graph.arguments.size());
  for (const Argument& argument : call_.graph.arguments)
    tensors.push_back(argument.written ? BoundTensor(argument.type) : BoundTensor());
  for_each_piece([&](const Piece& piece) {
    BoundTensor& tensor = tensors[piece.argument];
    if (!piece.bounds.sums.empty()) tensor.sums.resize(tensor.size());
    const std::vector<Int> offsets = piece.box.offsets_in(tensor.shape());
    for (Int i = 0; i < piece.bounds.size(); ++i) {
      tensor[offsets[i]] = piece.bounds[i];
      if (!piece.bounds.sums.empty()) tensor.sums[offsets[i]] = piece.bounds.sums[i];
    }
    return true;
  });
  return tensors;
}

void Expectation::for_each_piece(const std::function<bool(const Piece&)>& visit) {
  std::mutex visiting;
  std::atomic<bool> wanted = true;
  share_work(std::ssize(shares_), [&](Int i) {
    if (!wanted) return;
    Share& share = shares_[i];
    if (share.pieces.empty() && share.product == nullptr)
      share.pieces = evaluate_box(call_, share.output);
    if (share.pieces.empty())
      share.pieces.push_back(piece_of(call_, *share.product, share.output.box, options_.together));
    {
      const std::scoped_lock lock(visiting);
      for (const Piece& piece : share.pieces) wanted = wanted && visit(piece);
    }
    if (!options_.keeps) share.pieces.clear();
  });
}

}  // namespace tensorcheck::fast
