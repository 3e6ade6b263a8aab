#include "reference/fast/product_bounds.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/bounds/real.h"
#include "reference/bounds/sum.h"
#include "reference/fast/block_product.h"
#include "reference/fast/leeway.h"
#include "reference/fast/selection.h"
#include "reference/kernels/factors.h"

namespace tensorcheck::fast {
namespace {

/// One element's terms take about so many times as long alone as in the products of its tile.
constexpr Int slowdown_alone = 16;

bool are_many(std::span<const Int> elements, const Tile& tile) {
  return std::ssize(elements) * slowdown_alone > tile.rows() * tile.columns();
}

void add_irregular(const Product& product, float dense, float gathered, Sum& sum) {
  sum.add(unrounded_product(product.dense.seen(dense), product.gathered.seen(gathered)),
          DType::f32);
}

/// The terms of a sum whose factors are both regular.
struct RegularTerms {
  double value = 0;
  SumScale scale;
  Int zeros = 0;  ///< Only a narrow accumulator needs them.
  double radius = 0;
};

/// Adds the regular terms to a `sum` that has the others. `terms` counts both.
Sum with_regular_terms(const Product& product, Sum sum, const RegularTerms& regular, Int terms) {
  const Contraction& contraction = product.contraction;
  sum.add_summed(regular.value, regular.scale, terms == 0 ? infinity : product.grid(),
                 regular.zeros, magnitude_discount * regular.radius);
  // As in reference/kernels/conv.cpp: a kernel may multiply the padding too.
  if (!contraction.slides.empty() &&
      (contraction.slides[0].over_positions ? !product.dense.finite || !product.gathered.finite
                                            : !product.dense.finite && terms < contraction.terms()))
    sum.allow_nan();
  return sum;
}

/// The sum of one element, term by term.
Sum sum_alone(const Product& product, const Index& index) {
  const Contraction& contraction = product.contraction;
  const std::vector<Motion> taps = contraction.taps_at(index);
  const std::span<const float> dense = product.dense.view.numbers();
  const std::span<const float> gathered = product.gathered.view.numbers();
  const bool regular = product.dense.regular() && product.gathered.regular();
  const Int terms = contraction.channels * std::ssize(taps);
  Sum sum(product.arithmetic);
  RegularTerms own{.scale = {.terms = terms}};
  for (Int channel = 0; channel < contraction.channels; ++channel) {
    for (const Motion& tap : taps) {
      const float a = dense[tap.dense + channel * contraction.channel.dense];
      const float b = gathered[tap.gathered + channel * contraction.channel.gathered];
      if (!regular && (product.dense.is_irregular(a) || product.gathered.is_irregular(b))) {
        add_irregular(product, a, b, sum);
        --own.scale.terms;
        continue;
      }
      const double term = static_cast<double>(a) * b;
      own.value += term;
      own.scale.magnitude += std::abs(term);
      own.scale.squares += term * term;
      own.zeros += term == 0 ? 1 : 0;
      if (product.dense.narrowing == FloatMath::strict) continue;
      const double da = narrowing_radius(a, product.dense.narrowing);
      const double db = narrowing_radius(b, product.dense.narrowing);
      own.radius += std::abs(a) * db + da * (std::abs(b) + db);
    }
  }
  return with_regular_terms(product, sum, own, terms);
}

/// For some elements of a tile, the sums of the finite magnitudes that a late dequantization
/// multiplies.
std::vector<double> reaches_of(const Product& product, const Tile& tile,
                               std::span<const Int> elements) {
  const std::span<const float> dense = product.dense.reach();
  const std::span<const float> gathered = product.gathered.reach();
  std::vector<double> reaches;
  reaches.reserve(elements.size());
  if (are_many(elements, tile)) {
    std::vector<double> all(tile.rows() * tile.columns());
    const auto add = [&](const Block& block) {
      for (const std::span<float> copy : {block.dense_copy, block.gathered_copy})
        std::ranges::replace_if(copy, [](float number) { return !std::isfinite(number); }, 0.0F);
      add_product(Form::magnitude, SummedIn::f64, {block.dense}, {block.gathered},
                  &all[block.strip.first_row * tile.columns()]);
    };
    tile.for_each_block(dense, gathered, add, {!product.dense.finite, !product.gathered.finite});
    for (const Int element : elements) reaches.push_back(all[element]);
    return reaches;
  }
  const Contraction& contraction = product.contraction;
  for (const Int element : elements) {
    double& reach = reaches.emplace_back();
    for (const Motion& tap : contraction.taps_at(tile.index_of(element))) {
      for (Int channel = 0; channel < contraction.channels; ++channel) {
        const double a = dense[tap.dense + channel * contraction.channel.dense];
        const double term = a * gathered[tap.gathered + channel * contraction.channel.gathered];
        reach += std::isfinite(term) ? std::abs(term) : 0;
      }
    }
  }
  return reaches;
}

/// `sums` are those of `elements`, with their `bias`, if any.
void allow_stored_forms(const Product& product, const Tile& tile, std::span<const Int> elements,
                        const BoundTensor& bias, BoundTensor& sums) {
  const StoredFactor& a = product.dense.stored.get();
  const StoredFactor& b = product.gathered.stored.get();
  const std::vector<double> reaches =
      a.reach || b.reach ? reaches_of(product, tile, elements) : std::vector<double>();
  for (Int i = 0; i < sums.size(); ++i) {
    SumScale reach = sums.sums[i];
    if (!reaches.empty()) {
      const double of_bias = bias.size() > 0 && bias[i].finite() ? std::abs(bias[i].value) : 0;
      // The discount covers the two roundings that each factor has had.
      reach.magnitude = std::max(reach.magnitude, magnitude_discount * reaches[i] + of_bias);
    }
    allow_late_dequantization(a.unfolding, b.unfolding, reach, product.arithmetic, i, sums);
  }
}

/// The sums of all elements of a tile, from matrix products.
class WholeSums {
 public:
  WholeSums(const Product& product, const Tile& tile, bool with_squares)
      : product_(product),
        tile_(tile),
        terms_(tile.terms()),
        values_(tile.rows() * tile.columns()),
        magnitudes_(values_.size()),
        squares_(with_squares ? values_.size() : 0),
        radii_(product.dense.narrowing == FloatMath::strict ? 0 : values_.size()),
        counts_(product.arithmetic.accumulator() ? values_.size() : 0) {
    tile.for_each_block(product.dense.view.numbers(), product.gathered.view.numbers(),
                        [&](const Block& block) { add(block); },
                        {!product.dense.regular(), !product.gathered.regular()});
  }

  Sum at(Int i) const {
    const Int terms = terms_[i % tile_.columns()];
    const bool regular = irregular_.empty();
    const SumScale scale{terms - (regular ? 0 : irregular_[i].terms), magnitudes_[i],
                         squares_.empty() ? 0 : squares_[i]};
    const Int zeros = counts_.empty() ? 0 : scale.terms - static_cast<Int>(counts_[i]);
    return with_regular_terms(product_, regular ? Sum(product_.arithmetic) : irregular_[i].sum,
                              {values_[i], scale, zeros, radii_.empty() ? 0 : radii_[i]}, terms);
  }

 private:
  struct IrregularTerms {
    Sum sum;
    Int terms = 0;
  };

  void add(const Block& block) {
    if (!product_.gathered.regular()) take_out_of_gathered(block);
    if (!product_.dense.regular()) take_out_of_dense(block);
    const Int first = block.strip.first_row * tile_.columns();
    add_block(Form::value, product_, block, &values_[first]);
    add_block(Form::magnitude, product_, block, &magnitudes_[first]);
    if (!squares_.empty()) add_block(Form::square, product_, block, &squares_[first]);
    if (!radii_.empty()) add_radii(block, product_.dense.narrowing, SummedIn::f64, &radii_[first]);
    if (!counts_.empty()) count_terms(block, &counts_[first]);
  }

  // These two add the irregular terms one by one, as the reference does, and leave zeros in their
  // place.
  void take_out_of_gathered(const Block& block) {
    for (Int i = 0; i < std::ssize(block.gathered_copy); ++i) {
      if (!product_.gathered.is_irregular(block.gathered_copy[i])) continue;
      block.gathered_copy[i] = 0;
      const Int k = i / tile_.columns();
      for (Int row = 0; row < block.strip.rows; ++row) {
        if (!product_.dense.is_irregular(block.dense.row(row)[k]))
          add_irregular_term(block, row, k, i % tile_.columns());
      }
    }
  }

  void take_out_of_dense(const Block& block) {
    for (Int i = 0; i < std::ssize(block.dense_copy); ++i) {
      if (!product_.dense.is_irregular(block.dense_copy[i])) continue;
      for (Int column = 0; column < tile_.columns(); ++column)
        add_irregular_term(block, i / block.depth, i % block.depth, column);
      block.dense_copy[i] = 0;
    }
  }

  void add_irregular_term(const Block& block, Int row, Int k, Int column) {
    const Int cell = block.cells[k % block.taps * tile_.columns() + column];
    if (cell < 0) return;
    if (irregular_.empty()) irregular_.resize(values_.size(), {Sum(product_.arithmetic)});
    IrregularTerms& element = irregular_[(block.strip.first_row + row) * tile_.columns() + column];
    add_irregular(product_, block.dense.row(row)[k],
                  product_.gathered.view.numbers()[tile_.term_start(block, k).gathered + cell],
                  element.sum);
    ++element.terms;
  }

  const Product& product_;
  const Tile& tile_;
  std::vector<Int> terms_;
  // Over the regular terms.
  std::vector<double> values_;
  std::vector<double> magnitudes_;
  std::vector<double> squares_;
  std::vector<double> radii_;
  std::vector<double> counts_;             ///< Of those that are not zero.
  std::vector<IrregularTerms> irregular_;  ///< Empty when there are none.
};

}  // namespace

BoundTensor bounds_of(const Call& call, const Product& product, const Tile& tile,
                      std::span<const Int> elements, bool with_squares) {
  std::optional<WholeSums> whole;
  if (are_many(elements, tile))
    whole.emplace(product, tile, with_squares && product.shows_its_sums);
  const Selection selection(call, product.chain, product.contraction.output, tile, elements);
  BoundTensor sums(TensorType{product.arithmetic.type(), {1, std::ssize(elements)}});
  for (Int i = 0; i < sums.size(); ++i) {
    Sum sum = whole ? whole->at(elements[i]) : sum_alone(product, tile.index_of(elements[i]));
    if (selection.bias().size() > 0) sum.add(selection.bias()[i], DType::f32);
    store(sums, i, sum);
  }
  if (product.is_dequantized()) allow_stored_forms(product, tile, elements, selection.bias(), sums);
  BoundTensor bounds = selection.completed(std::move(sums));
  if (!product.shows_its_sums) bounds.sums.clear();
  return bounds;
}

Piece piece_of(const Call& call, const Product& product, const Box& box, bool with_squares) {
  const Tile tile(product.contraction, box);
  const Offsets places = tile.offsets(row_major_strides(box.size));
  const Int origin = places.rows[0] + places.columns[0];
  std::vector<Int> elements(element_count(box.size));
  Int next = 0;
  for (const Int row : places.rows) {
    for (const Int column : places.columns) elements[row + column - origin] = next++;
  }
  BoundTensor bounds = bounds_of(call, product, tile, elements, with_squares);
  bounds.type.shape = box.size;
  return {product.contraction.output, box, std::move(bounds)};
}

}  // namespace tensorcheck::fast
