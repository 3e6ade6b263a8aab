#include "ir/core/iteration_space.h"

#include <algorithm>
#include <numeric>

namespace tensorcheck::core {
namespace {

struct Term {
  Int loop;
  Int stride;
};

struct LinearForm {
  std::vector<Term> terms;
  Int offset = 0;
};

/// Adds `factor` times the expression. Returns whether it is linear, with modest numbers.
bool add_linear(mlir::AffineExpr expression, Int factor, LinearForm& form) {
  const auto modest = [](mlir::AffineExpr one) -> std::optional<Int> {
    const auto constant = mlir::dyn_cast<mlir::AffineConstantExpr>(one);
    if (!constant || constant.getValue() > max_parameter || constant.getValue() < -max_parameter)
      return std::nullopt;
    return constant.getValue();
  };
  if (std::abs(factor) > max_parameter || std::abs(form.offset) > max_parameter) return false;
  if (const auto loop = mlir::dyn_cast<mlir::AffineDimExpr>(expression)) {
    form.terms.push_back({loop.getPosition(), factor});
    return true;
  }
  if (const std::optional<Int> constant = modest(expression)) {
    form.offset += factor * *constant;
    return true;
  }
  const auto binary = mlir::dyn_cast<mlir::AffineBinaryOpExpr>(expression);
  if (expression.getKind() == mlir::AffineExprKind::Add)
    return add_linear(binary.getLHS(), factor, form) && add_linear(binary.getRHS(), factor, form);
  return expression.getKind() == mlir::AffineExprKind::Mul && modest(binary.getRHS()) &&
         add_linear(binary.getLHS(), factor * *modest(binary.getRHS()), form);
}

/// Nothing unless each result is a sum of at most two loops, and no loop comes twice.
std::optional<std::vector<LinearForm>> windows_of(mlir::AffineMap map, const Shape& extents) {
  std::vector<LinearForm> forms(map.getNumResults());
  std::set<Int> seen;
  for (unsigned axis = 0; axis < forms.size(); ++axis) {
    std::vector<Term>& terms = forms[axis].terms;
    if (!add_linear(map.getResult(axis), 1, forms[axis])) return std::nullopt;
    std::erase_if(terms, [&](const Term& term) { return extents[term.loop] == 1; });
    const auto is_new = [&](const Term& term) { return seen.insert(term.loop).second; };
    if (terms.size() > 2 || !std::ranges::all_of(terms, is_new)) return std::nullopt;
    std::ranges::stable_sort(terms, {}, [&](const Term& term) { return extents[term.loop]; });
  }
  return forms;
}

Results indices_of(const Emitter& emit, mlir::AffineMap map, const Shape& extents) {
  Results point;
  for (Int loop = 0; loop < rank(extents); ++loop) point.push_back(emit.coordinates(extents, loop));
  Results indices;
  for (const mlir::AffineExpr result : map.getResults())
    indices.push_back(affine_value(emit, result, point));
  return indices;
}

Shape extents_at(const Shape& extents, const std::vector<Int>& loops) {
  Shape sizes;
  for (const Int loop : loops) sizes.push_back(extents[loop]);
  return sizes;
}

/// The order that sorts `loops`.
std::vector<Int> ascending_order(const std::vector<Int>& loops) {
  std::vector<Int> order(loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Int k) { return loops[k]; });
  return order;
}

}  // namespace

Shape loop_extents(llvm::ArrayRef<mlir::AffineMap> maps, const std::vector<Shape>& shapes) {
  Shape extents(maps.front().getNumDims(), dynamic_size);
  for (std::size_t k = 0; k < maps.size(); ++k) {
    if (maps[k].getNumSymbols() > 0) throw Unsupported("an indexing map has symbols");
    for (unsigned axis = 0; axis < maps[k].getNumResults(); ++axis) {
      const auto loop = mlir::dyn_cast<mlir::AffineDimExpr>(maps[k].getResult(axis));
      if (!loop) continue;
      Int& extent = extents[loop.getPosition()];
      require(extent == dynamic_size || extent == shapes[k][axis],
              "its operands disagree on the size of a loop");
      extent = shapes[k][axis];
    }
  }
  if (std::ranges::count(extents, dynamic_size) > 0) throw Unsupported("no operand bounds a loop");
  return extents;
}

ValueId at_points(const Emitter& emit, ValueId x, mlir::AffineMap map, const Shape& extents) {
  const auto forms = windows_of(map, extents);
  // Each tap of a window takes a few nodes.
  const auto is_long = [&](const LinearForm& form) {
    return form.terms.size() == 2 && extents[form.terms[0].loop] > 1024;
  };
  if (!forms || std::ranges::any_of(*forms, is_long))
    return emit.gathered(x, indices_of(emit, map, extents));
  std::vector<Int> loops;
  for (Int axis = 0; axis < std::ssize(*forms); ++axis) {
    const auto& [terms, offset] = (*forms)[axis];
    const Int count = terms.empty() ? 1 : extents[terms.back().loop];
    const Term taps = terms.size() == 2 ? terms[0] : Term{dynamic_size, 0};
    Results parts;
    for (Int tap = 0; tap < (terms.size() == 2 ? extents[taps.loop] : 1); ++tap) {
      parts.push_back(emit.strided(x, axis, offset + tap * taps.stride, count,
                                   terms.empty() ? 1 : terms.back().stride));
    }
    x = emit.joined_along(parts, axis);
    for (const Term& term : terms) loops.push_back(term.loop);
  }
  return ungrouped(emit, x, loops, extents);
}

Shape extents_of_output(mlir::AffineMap map, const Shape& extents) {
  Shape own = extents;
  for (unsigned loop = 0; loop < own.size(); ++loop) {
    if (!map.isFunctionOfDim(loop)) own[loop] = 1;
  }
  return own;
}

ValueId written(const Emitter& emit, ValueId x, ValueId output, mlir::AffineMap map,
                const Shape& extents) {
  const Shape own = extents_of_output(map, extents);
  const Shape shape = emit.builder.shape(output);
  const auto forms = windows_of(map, extents);
  const auto overlaps = [](const LinearForm& form) { return form.terms.size() > 1; };
  if (!forms || std::ranges::any_of(*forms, overlaps))
    throw Unsupported("several points may write one element of an output");
  std::vector<std::vector<Int>> groups;
  bool covers = true;
  for (Int axis = 0; axis < rank(shape); ++axis) {
    const auto& [terms, offset] = (*forms)[axis];
    groups.push_back(terms.empty() ? Shape() : Shape{terms[0].loop});
    covers = covers && offset == 0 && (terms.empty() || terms[0].stride == 1) &&
             element_count(extents_at(extents, groups.back())) == shape[axis];
  }
  return covers ? grouped(emit, x, own, groups)
                : emit.scattered(output, indices_of(emit, map, own), emit.broadcast(x, own));
}

ValueId grouped(const Emitter& emit, ValueId x, const Shape& shape,
                const std::vector<std::vector<Int>>& groups) {
  std::vector<Int> loops;
  Shape result;
  for (const std::vector<Int>& group : groups) {
    loops = joined(loops, group);
    result.push_back(element_count(extents_at(shape, group)));
  }
  const std::vector<Int> order = ascending_order(loops);
  x = emit.builder.reshape(emit.broadcast(x, shape), extents_at(shape, extents_at(loops, order)));
  return emit.builder.reshape(emit.transposed(x, ascending_order(order)), result);
}

ValueId ungrouped(const Emitter& emit, ValueId x, const std::vector<Int>& loops,
                  const Shape& extents) {
  Shape shape(extents.size(), 1);
  for (const Int loop : loops) shape[loop] = extents[loop];
  x = emit.builder.reshape(x, extents_at(extents, loops));
  return emit.builder.reshape(emit.transposed(x, ascending_order(loops)), shape);
}

}  // namespace tensorcheck::core
