#include "reference/fast/expectation.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <mutex>

#include "reference/fast/inner/sieve.h"
#include "reference/fast/outlier.h"
#include "reference/fast/product_bounds.h"
#include "reference/fast/projection.h"
#include "reference/fast/quick_accept.h"
#include "reference/fast/spot_check.h"
#include "support/spare_cores.h"

namespace tensorcheck::fast {
namespace {

/// At up to 200 bytes each.
constexpr Int most_kept_elements = 1 << 19;

/// Lets several threads take turns with a visitor, until that wants no more.
class Visits {
 public:
  explicit Visits(const Expectation::Visitor& visit) : visit_(visit) {}

  bool are_wanted() const { return wanted_; }

  void make(const std::vector<Piece>& pieces) {
    const std::scoped_lock lock(visiting_);
    for (const Piece& piece : pieces) wanted_ = wanted_ && visit_(piece);
  }
  /// With the naive kernels' pieces.
  void make(const Call& call, const OutputBox& box) {
    for (const OutputBox& part : within_memory(call.graph, box)) {
      if (wanted_) make(evaluate_box(call, part));
    }
  }

 private:
  const Expectation::Visitor& visit_;
  std::mutex visiting_;
  std::atomic<bool> wanted_ = true;
};

bool needs_probes(const Product& product) {
  return product.arithmetic.numerics().declares_precision() || product.is_dequantized() ||
         !product.has_full_bounds;
}

/// An element that is large enough to be told from zero, but is not one of the few that are huge.
Index likely_telling(const Tensor& output) {
  constexpr Int most_spots = 61;
  std::vector<Int> spots;
  for (Int i = 0; i < output.size(); i += 1 + output.size() / most_spots) spots.push_back(i);
  const auto upper_quartile = spots.begin() + std::ssize(spots) * 3 / 4;
  std::ranges::nth_element(spots, upper_quartile, {}, [&](Int i) {
    const double size = std::abs(output.at(i));
    return size < ordinary_range ? size : 0;
  });
  return unflatten(output.shape(), *upper_quartile);
}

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
  std::vector<OutputBox> boxes = independent_boxes(call.graph);
  for (const OutputBox& box : boxes) shares_.push_back({nullptr, box});
  if (options.method == Method::fast && Sieve::takes(call, options.together))
    sieve_ = std::make_unique<Sieve>(call, std::move(boxes), options.together, options.keeps);
}

Expectation::~Expectation() = default;

bool Expectation::is_naive() const {
  return std::ranges::none_of(products_, &Product::has_full_bounds);
}

TileSums& Expectation::sums_of(Share& share) const {
  if (!share.sums) share.sums.emplace(*share.product, share.output.box);
  return *share.sums;
}

bool Expectation::accepts_quickly(const Product& product, const Tensor& output) {
  if (!InnerGraph::takes(call_.graph, product.chain)) return false;
  const InnerGraph steps(call_);
  std::atomic<bool> clear = true;
  share_work(std::ssize(shares_), [&](Int i) {
    Share& share = shares_[i];
    if (share.product != &product || !clear) return;
    if (!accept_quickly(sums_of(share), steps, call_, output)) clear = false;
    if (!options_.keeps) share.sums.reset();
  });
  if (needs_probes(product) && !(options_.together && product.shows_its_sums)) return clear;
  return clear && passes_spot_check(call_, product, output, options_.together);
}

bool Expectation::clears(const std::vector<Tensor>& outputs) {
  if (products_.empty()) return false;
  probes_.clear();
  return std::ranges::all_of(products_, [&](const Product& product) {
    const Int argument = product.contraction.output;
    const Tensor& output = outputs[argument];
    // With a narrow accumulator, an element alone may have a far tighter bound than the one that
    // has cleared it.
    if (needs_probes(product) && !product.arithmetic.accumulator())
      probes_.push_back(box_around(call_.graph, argument, likely_telling(output)));
    return projection_confirms(product, output) || accepts_quickly(product, output);
  });
}

bool Expectation::clears_only_sharp_cases() const {
  return std::ranges::none_of(products_, needs_probes);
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

void Expectation::for_each_piece(const Visitor& visit) {
  Visits visits(visit);
  share_work(std::ssize(shares_), [&](Int i) {
    if (!visits.are_wanted()) return;
    Share& share = shares_[i];
    const bool has_short_cut = share.product != nullptr && share.product->has_full_bounds;
    if (!has_short_cut && !options_.keeps) return visits.make(call_, share.output);
    if (share.pieces.empty() && has_short_cut)
      share.pieces.push_back(piece_of(call_, *share.product, share.output.box, options_.together));
    if (share.pieces.empty()) {
      for (const OutputBox& part : within_memory(call_.graph, share.output))
        std::ranges::move(evaluate_box(call_, part), std::back_inserter(share.pieces));
    }
    visits.make(share.pieces);
    if (!options_.keeps) share.pieces.clear();
  });
}

bool Expectation::for_each_doubtful_piece(const std::vector<Tensor>& outputs,
                                          const Visitor& visit) {
  std::optional<Residue> residue = sieve_ ? sieve_->sift(outputs) : std::nullopt;
  if (!residue) {
    for_each_piece(visit);
    return true;
  }
  probes_ = std::move(residue->probes);
  Visits visits(visit);
  share_work(std::ssize(residue->doubtful),
             [&](Int i) { visits.make(call_, residue->doubtful[i]); });
  return false;
}

void Expectation::for_each_probe(const Visitor& visit) const {
  Visits visits(visit);
  for (const OutputBox& probe : probes_) visits.make(call_, probe);
}

}  // namespace tensorcheck::fast
