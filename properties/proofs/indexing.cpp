// Operators whose operands say which elements they read or write.

#include "properties/proofs/operators.h"
#include "reference/kernels/axis_rows.h"

namespace tensorcheck::proofs {
namespace {

/// Element `i` of `indices` as a place among `size`. It is unpredictable where it names none.
Element place_named(const SymbolicTensor& indices, Int i, Int size, bool from_end = false) {
  const Number index = indices.number(i);
  const Term outside = index.outside(from_end ? -size : 0, size - 1);
  Term place = index.low_bits(index.like(size).bits() + 1);
  if (from_end) {
    const Term counted_back = place + place.like(size);
    place = choose(negative(place), counted_back, place);
  }
  return {place, indices[i].unpredictable | outside};
}

Element taken_from(const Elements& row, Element place, const Application& at) {
  return row.empty() ? at.anything() : spoiled_if(place.unpredictable, picked(row, place.value));
}

/// Where any of `places` is unpredictable.
Term any_unnamed(const Elements& places, const Application& at) {
  Term unnamed = at.terms.truth(false);
  for (const Element& place : places) unnamed |= place.unpredictable;
  return unnamed;
}

/// Where two of `places` are one.
Term any_repeated(const Elements& places, const Application& at) {
  Term repeated = at.terms.truth(false);
  for (std::size_t i = 0; i < places.size(); ++i) {
    at.terms.spend(static_cast<double>(i));
    for (std::size_t j = 0; j < i; ++j) repeated |= equal(places[i].value, places[j].value);
  }
  return repeated;
}

/// What the element `old` at `place` becomes when each of `updates` goes to its one of `places`.
Element updated(Meeting meeting, Element old, Int place, const Elements& places,
                const Elements& updates, const Application& at) {
  at.terms.spend(static_cast<double>(places.size()));
  const Element neutral = meeting == Meeting::sum       ? predictable(at.constant(0))
                          : meeting == Meeting::product ? predictable(at.constant(1))
                                                        : old;
  Elements met{old};
  for (std::size_t k = 0; k < places.size(); ++k) {
    const Term arrives = equal(places[k].value, place);
    if (meeting == Meeting::replace) {
      met[0] = choose(arrives, updates[k], met[0]);
    } else if (!arrives.is_zero()) {
      met.push_back(choose(arrives, updates[k], neutral));
    }
  }
  switch (meeting) {
    case Meeting::sum: return reduced(ReduceKind::sum, met, at.type, at);
    case Meeting::product: return reduced(ReduceKind::product, met, at.type, at);
    case Meeting::max: return reduced(ReduceKind::max, met, at.type, at);
    case Meeting::min: return reduced(ReduceKind::min, met, at.type, at);
    default: return met[0];
  }
}

}  // namespace

Elements encode(const Gather&, Application& at) {
  at.require_own_type(0);
  const Int rows = at[0].shape()[1];
  const Int channels = at.shape[2];
  at.terms.spend(static_cast<double>(at.size()) * static_cast<double>(rows));
  Elements y;
  for (Int i = 0; i < at.size(); ++i) {
    const Int batch = i / channels / at.shape[1];
    Elements column;
    for (Int k = 0; k < rows; ++k)
      column.push_back(at[0][(batch * rows + k) * channels + i % channels]);
    y.push_back(taken_from(column, place_named(at[1], i / channels, rows), at));
  }
  return y;
}

Elements encode(const Scatter&, Application& at) {
  at.require_own_type(0);
  at.require_own_type(2);
  const Int rows = at.shape[1];
  const Int picks = at[1].shape()[1];
  const Int channels = at.shape[2];
  Elements y = at[0].elements;
  for (Int batch = 0; batch < at.shape[0]; ++batch) {
    Elements places;
    for (Int w = 0; w < picks; ++w) places.push_back(place_named(at[1], batch * picks + w, rows));
    Term spoiled = any_unnamed(places, at);
    spoiled |= any_repeated(places, at);
    for (Int c = 0; c < channels; ++c) {
      Elements updates;
      for (Int w = 0; w < picks; ++w) updates.push_back(at[2][(batch * picks + w) * channels + c]);
      for (Int k = 0; k < rows; ++k) {
        Element& x = y[(batch * rows + k) * channels + c];
        x = spoiled_if(spoiled, updated(Meeting::replace, x, k, places, updates, at));
      }
    }
  }
  return y;
}

Elements encode(const Take& op, Application& at) {
  at.require_own_type(0);
  const Int size = at[0].shape()[op.axis];
  const AxisRows values(at[0].shape(), op.axis, at.shape);
  const AxisRows indices(at[1].shape(), op.axis, at.shape);
  const AxisRows results(at.shape, op.axis, at.shape);
  at.terms.spend(static_cast<double>(results.count()) * static_cast<double>(size));
  Elements y(at.size());
  for (Int row = 0; row < results.count(); ++row) {
    Elements choices;
    for (Int k = 0; k < size; ++k) choices.push_back(at[0][values.offset(row, k)]);
    for (Int i = 0; i < at.shape[op.axis]; ++i) {
      const Element place = place_named(at[1], indices.offset(row, i), size, op.from_end);
      y[results.offset(row, i)] = taken_from(choices, place, at);
    }
  }
  return y;
}

Elements encode(const Put& op, Application& at) {
  at.require_own_type(0);
  at.require_own_type(2);
  const Int size = at.shape[op.axis];
  const AxisRows indices(at[1].shape(), op.axis, at.shape);
  const AxisRows values(at[2].shape(), op.axis, at.shape);
  const AxisRows results(at.shape, op.axis, at.shape);
  Elements y = at[0].elements;
  for (Int row = 0; row < results.count(); ++row) {
    Elements places;
    Elements updates;
    for (Int i = broadcast_shape(at[1].shape(), at[2].shape())[op.axis] - 1; i >= 0; --i) {
      places.push_back(place_named(at[1], indices.offset(row, i), size, op.from_end));
      updates.push_back(at[2][values.offset(row, i)]);
    }
    const Term spoiled = any_unnamed(places, at);
    // Either of two updates may stay.
    if (op.meeting == Meeting::replace) {
      const Term repeated = any_repeated(places, at);
      at.open |= repeated & ~spoiled;
    }
    for (Int k = 0; k < size; ++k) {
      Element& x = y[results.offset(row, k)];
      x = spoiled_if(spoiled, updated(op.meeting, x, k, places, updates, at));
    }
  }
  return y;
}

}  // namespace tensorcheck::proofs
