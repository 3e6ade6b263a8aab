#include "reference/fast/gemm.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "reference/fast/outlier.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/gemm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The sums of a band of rows and a panel of columns fill the registers.
constexpr int band_rows = HWY_MAX_BYTES == 64 ? 8 : HWY_MAX_BYTES == 32 ? 4 : 3;
constexpr int panel_vectors = 3;
constexpr Int floats_in_line = 16;

using WideTag = hn::ScalableTag<double>;

HWY_INLINE hn::Vec<WideTag> widened(const double* from) { return hn::LoadU(WideTag(), from); }
HWY_INLINE hn::Vec<WideTag> widened(const float* from) {
  return hn::PromoteTo(WideTag(), hn::LoadU(hn::Rebind<float, WideTag>(), from));
}

template <class Number, class Element>
class PanelProduct {
 public:
  PanelProduct(const FactorOf<Element>& a, const FactorOf<Element>& b, double* sums)
      : a_(a),
        b_(b),
        sums_(sums),
        vectors_((b.matrix.columns + lanes - 1) / lanes),
        panels_(aligned_room(b.matrix.rows * vectors_ * lanes)) {}

  template <Form Taken>
  void add() const {
    if (a_.matrix.rows == 1) return add_only_row<Taken>();
    pack_panels<Taken>();
    HWY_ALIGN Band band;
    for (Int row = 0, rows = 0; row < a_.matrix.rows; row += rows) {
      rows = row + band_rows <= a_.matrix.rows ? band_rows : 1;
      for (Int i = 0; i < rows; ++i)
        convert<Taken>(a_.matrix.row(row + i), a_.matrix.columns, a_.scale, band[i]);
      rows == 1 ? add_band<1>(band, row) : add_band<band_rows>(band, row);
    }
  }

 private:
  using Tag = hn::ScalableTag<Number>;
  using ElementTag = hn::Rebind<Element, Tag>;
  using Vector = hn::Vec<Tag>;
  using Band = Number[band_rows][most_gemm_depth + floats_in_line];
  static constexpr Int lanes = hn::MaxLanes(Tag());

  /// Grows and never shrinks, so that the blocks of a thread cost no allocation.
  static Number* aligned_room(Int count) {
    thread_local std::vector<Number> buffer;
    if (std::ssize(buffer) < count + lanes) buffer.resize(count + lanes);
    void* room = buffer.data();
    std::size_t bytes = buffer.size() * sizeof(Number);
    return static_cast<Number*>(std::align(lanes * sizeof(Number), 1, room, bytes));
  }

  template <Form Taken>
  static HWY_INLINE Vector in_form(const Element* from, Number scale) {
    Vector x;
    if constexpr (std::is_same_v<Number, float>) {
      x = hn::LoadU(Tag(), from);
      x = hn::IfThenElseZero(hn::And(hn::Ge(hn::Abs(x), hn::Set(Tag(), 1 / ordinary_range)),
                                     hn::Le(hn::Abs(x), hn::Set(Tag(), ordinary_range))),
                             x);
    } else {
      x = widened(from);
    }
    if constexpr (Taken == Form::value) return x;
    if constexpr (Taken == Form::magnitude) return hn::Abs(x);
    x = hn::Mul(x, hn::Set(Tag(), scale));
    return hn::Mul(x, x);
  }

  /// Fills the vector up with zeros.
  template <Form Taken>
  static HWY_INLINE Vector first_in_form(const Element* from, Int count, Number scale) {
    Element rest[lanes] = {};
    hn::SafeCopyN(count, ElementTag(), from, rest);
    return in_form<Taken>(rest, scale);
  }

  template <Form Taken>
  static HWY_INLINE void convert(const Element* from, Int count, Number scale, Number* to) {
    Int j = 0;
    for (; j + lanes <= count; j += lanes)
      hn::Store(in_form<Taken>(from + j, scale), Tag(), to + j);
    if (j < count) hn::Store(first_in_form<Taken>(from + j, count - j, scale), Tag(), to + j);
  }

  /// Each element of `b` is used once, so packing it would only cost.
  template <Form Taken>
  void add_only_row() const {
    const MatrixOf<Element> b = b_.matrix;
    const Number scale = b_.scale;
    HWY_ALIGN Number row[most_gemm_depth + floats_in_line];
    convert<Taken>(a_.matrix.data, b.rows, a_.scale, row);
    Number* const totals = panels_;
    std::fill_n(totals, vectors_ * lanes, 0);
    for (Int k = 0; k < b.rows; ++k) {
      if (b.stride > b.columns) b.prefetch_after(k);
      const Vector factor = hn::Set(Tag(), row[k]);
      const auto add_at = [&](Int j, Vector terms) HWY_ATTR {
        hn::Store(hn::MulAdd(factor, terms, hn::Load(Tag(), totals + j)), Tag(), totals + j);
      };
      Int j = 0;
#pragma GCC unroll 2
      for (; j + lanes <= b.columns; j += lanes) add_at(j, in_form<Taken>(b.row(k) + j, scale));
      if (j < b.columns) add_at(j, first_in_form<Taken>(b.row(k) + j, b.columns - j, scale));
    }
    for (Int j = 0; j < b.columns; j += lanes)
      add_to(sums_ + j, hn::Load(Tag(), totals + j), b.columns - j);
  }

  /// Of the panel that starts at vector `first`. One vector alone would leave the adders waiting.
  Int width_at(Int first) const {
    const Int left = vectors_ - first;
    return left == panel_vectors + 1 ? 2 : std::min<Int>(left, panel_vectors);
  }

  template <Form Taken>
  void pack_panels() const {
    const MatrixOf<Element> b = b_.matrix;
    const Number scale = b_.scale;
    for (Int k = 0; k < b.rows; ++k) {
      if (b.stride > b.columns) b.prefetch_after(k);
      Int first = 0;
      // All but the last two panels are full.
      for (; first + Int{2} * panel_vectors <= vectors_; first += panel_vectors)
        convert<Taken>(b.row(k) + first * lanes, panel_vectors * lanes, scale,
                       panels_ + (first * b.rows + k * panel_vectors) * lanes);
      for (Int width = 0; first < vectors_; first += width) {
        width = width_at(first);
        convert<Taken>(b.row(k) + first * lanes, std::min(width * lanes, b.columns - first * lanes),
                       scale, panels_ + (first * b.rows + k * width) * lanes);
      }
    }
  }

  template <int Rows>
  void add_band(const Band& band, Int row) const {
    for (Int first = 0; first < vectors_; first += width_at(first)) {
      switch (width_at(first)) {
        case 1: add_panel<Rows, 1>(band, row, first); break;
        case 2: add_panel<Rows, 2>(band, row, first); break;
        default: add_panel<Rows, panel_vectors>(band, row, first);
      }
    }
  }

  template <int Rows, int Width>
  HWY_NOINLINE void add_panel(const Band& band, Int row, Int first) const {
    Vector sums[Rows][Width];
#pragma GCC unroll 24
    for (int i = 0; i < Rows * Width; ++i) sums[i / Width][i % Width] = hn::Zero(Tag());
    const MatrixOf<Element> a = a_.matrix;
    const Number* panel = panels_ + first * a.columns * lanes;
    const Element* const next = a.row(first == 0 && row + Rows + Rows <= a.rows ? row + Rows : row);
#pragma GCC unroll 4
    for (Int k = 0; k < a.columns; ++k, panel += Width * lanes) {
      // The next band arrives meanwhile.
      __builtin_prefetch(next + k % Rows * a.stride + k);
      Vector terms[Width];
#pragma GCC unroll 8
      for (int v = 0; v < Width; ++v) terms[v] = hn::Load(Tag(), panel + v * lanes);
#pragma GCC unroll 8
      for (int i = 0; i < Rows; ++i) {
        const Vector factor = hn::Set(Tag(), band[i][k]);
#pragma GCC unroll 8
        for (int v = 0; v < Width; ++v) sums[i][v] = hn::MulAdd(factor, terms[v], sums[i][v]);
      }
    }
    const Int columns = b_.matrix.columns;
    double* const to = sums_ + row * columns + first * lanes;
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
      for (int v = 0; v < Width; ++v)
        add_to(to + i * columns + v * lanes, sums[i][v],
               v + 1 < Width ? lanes : columns - (first + v) * lanes);
    }
  }

  static HWY_INLINE void add_to(double* to, Vector sums, Int count) {
    HWY_ALIGN Number done[lanes];
    hn::Store(sums, Tag(), done);
    if (count < lanes) return add_rest(to, done, count);
    for (Int j = 0; j < lanes; j += hn::MaxLanes(WideTag()))
      hn::StoreU(hn::Add(widened(to + j), widened(done + j)), WideTag(), to + j);
  }

  static HWY_NOINLINE void add_rest(double* to, const Number* rest, Int count) {
    for (Int lane = 0; lane < count; ++lane) to[lane] += rest[lane];
  }

  FactorOf<Element> a_;
  FactorOf<Element> b_;
  double* sums_;
  Int vectors_;
  Number* panels_;
};

template <class Number>
void add_in_form(Form form, const GemmFactor& a, const GemmFactor& b, double* sums) {
  const PanelProduct<Number, float> product(a, b, sums);
  switch (form) {
    case Form::value: return product.template add<Form::value>();
    case Form::magnitude: return product.template add<Form::magnitude>();
    case Form::square: return product.template add<Form::square>();
  }
}

void add_doubles(const MatrixOf<double>& a, const MatrixOf<double>& b, double* sums) {
  PanelProduct<double, double>({a}, {b}, sums).add<Form::value>();
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

void add_product(Form form, SummedIn type, const GemmFactor& a, const GemmFactor& b, double* sums) {
  (type == SummedIn::f32 ? TENSORCHECK_DISPATCH(add_in_form<float>)
                         : TENSORCHECK_DISPATCH(add_in_form<double>))(form, a, b, sums);
}

void add_product(const MatrixOf<double>& a, const MatrixOf<double>& b, double* sums) {
  TENSORCHECK_DISPATCH(add_doubles)(a, b, sums);
}

}  // namespace tensorcheck::fast
#endif
