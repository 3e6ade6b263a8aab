#include "properties/kernels/free_sizes.h"

#include <algorithm>
#include <utility>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {
namespace {

using Kind = FreeSize::Kind;

/// Filling and judging an element costs about as much as this many multiplications of a product.
constexpr double work_per_element = 64;

/// One dimension of one operand, counted from the end if it is negative.
struct Place {
  Int operand;
  Int dimension;
};

class Sizes {
 public:
  explicit Sizes(const Problem& problem) : problem_(problem), x_(problem.operands[0].shape) {
    std::visit([this](const auto& op) { add_for(op); }, problem.op);
  }

  std::vector<FreeSize> list;

 private:
  /// With `broadcasts`, an operand that has size 1 there keeps it.
  void add(Kind kind, std::vector<Place> places, bool broadcasts = false) {
    Int value = 0;
    std::erase_if(places, [&](Place place) {
      return place.operand >= std::ssize(problem_.operands) ||
             -place.dimension > rank(shape(place));
    });
    for (Place& place : places) {
      if (place.dimension < 0) place.dimension += rank(shape(place));
      value = std::max(value, shape(place)[place.dimension]);
    }
    if (broadcasts && value > 1)
      std::erase_if(places, [&](Place place) { return shape(place)[place.dimension] == 1; });
    list.push_back({kind, value, [places](Problem& problem, Int size) {
                      for (const Place& place : places)
                        problem.operands[place.operand].shape[place.dimension] = size;
                    }});
  }

  const Shape& shape(Place place) const { return problem_.operands[place.operand].shape; }

  static Kind kind_of(Int dimension) {
    return dimension == 0 ? Kind::batch : dimension == 1 ? Kind::channels : Kind::extent;
  }

  void add_batch_and_extents() {
    for (Int d = 0; d < rank(x_); ++d) {
      if (d != 1) add(kind_of(d), {{0, d}});
    }
  }

  void add_for(const Conv& conv) {
    add_batch_and_extents();
    const Shape& w = problem_.operands[1].shape;
    // The groups, and the inputs and the outputs of each.
    const Shape counts{conv.groups, w[1], w[0] / conv.groups};
    for (std::size_t i = 0; i < counts.size(); ++i) {
      // A dense convolution stays dense, and a depthwise one depthwise.
      if (i == 0 ? conv.groups == 1 : conv.groups > 1 && counts[i] == 1) continue;
      list.push_back({Kind::channels, counts[i], [counts, i](Problem& problem, Int size) {
                        Shape changed = counts;
                        changed[i] = size;
                        std::get<Conv>(problem.op).groups = changed[0];
                        problem.operands[0].shape[1] = changed[0] * changed[1];
                        problem.operands[1].shape[0] = changed[0] * changed[2];
                        problem.operands[1].shape[1] = changed[1];
                        if (problem.has_bias())
                          problem.operands[2].shape = {changed[0] * changed[2]};
                      }});
    }
  }

  void add_for(const InnerProduct&) {
    add(Kind::batch, {{0, 0}});
    for (Int d = 1; d < rank(x_); ++d) add(Kind::channels, {{0, d}, {1, d}});
    add(Kind::channels, {{1, 0}, {2, 0}});
  }

  void add_for(const MatMul& op) {
    for (Int d = -3; d >= -rank(problem_.results[0].shape); --d)
      add(Kind::batch, {{0, d}, {1, d}, {2, d}}, true);
    add(Kind::extent, {{0, op.transpose_a ? -1 : -2}, {2, -2}}, true);
    add(Kind::extent, {{1, op.transpose_b ? -2 : -1}, {2, -1}}, true);
    add(Kind::extent, {{0, op.transpose_a ? -2 : -1}, {1, op.transpose_b ? -1 : -2}});
  }

  void add_for(const Normalization& norm) {
    for (Int d = 0; d < rank(x_); ++d) {
      const Int unit = norm.kind == NormKind::group && d == 1 ? norm.groups : 1;
      const Kind kind = d == norm.channel_axis(x_) ? Kind::channels
                        : d == 0                   ? Kind::batch
                                                   : Kind::extent;
      list.push_back({kind, x_[d] / unit, [norm, d, unit](Problem& problem, Int size) {
                        problem.operands[0].shape[d] = size * unit;
                        const auto shapes = norm.operand_shapes(problem.operands[0].shape);
                        for (std::size_t i = 1; i < shapes.size(); ++i)
                          problem.operands[i].shape = shapes[i];
                      }});
    }
  }

  void add_for(const Concat& concat) {
    for (Int d = 0; d < rank(x_); ++d) {
      if (d != concat.axis) add(kind_of(d), in_all_operands(d));
    }
    for (Int i = 0; i < std::ssize(problem_.operands); ++i)
      add(kind_of(concat.axis), {{i, concat.axis}});
  }

  void add_for(const Resample& op) {
    add_batch_and_extents();
    add(Kind::channels, {{0, 1}});
    for (Int d = 0; d < rank(op.sizes); ++d) {
      list.push_back({Kind::extent, op.sizes[d], [d](Problem& problem, Int size) {
                        std::get<Resample>(problem.op).sizes[d] = size;
                      }});
    }
  }

  /// The operands of all other operators share their sizes, or broadcast.
  void add_for(const auto&) {
    const Int dimensions = rank(problem_.results[0].shape);
    for (Int d = 0; d < dimensions; ++d)
      add(dimensions == 1 ? Kind::extent : kind_of(d), in_all_operands(d - dimensions), true);
  }

  std::vector<Place> in_all_operands(Int dimension) const {
    std::vector<Place> places(problem_.operands.size());
    for (Int i = 0; i < std::ssize(places); ++i) places[i] = {i, dimension};
    return places;
  }

  const Problem& problem_;
  const Shape& x_;
};

}  // namespace

std::vector<FreeSize> free_sizes(const Problem& problem) { return Sizes(problem).list; }

bool try_edit(Problem& problem, const std::function<void(Problem&)>& edit) {
  Problem edited = problem;
  try {
    edit(edited);
    edited.derive_results();
    edited.validate();
  } catch (const InputError&) {
    return false;
  }
  problem = std::move(edited);
  return true;
}

bool try_size(Problem& problem, const FreeSize& size, Int value) {
  return value > 0 && try_edit(problem, [&](Problem& edited) { size.set(edited, value); });
}

double cost_of(const Problem& problem) {
  double elements = 0;
  for (const Argument& argument : problem.arguments())
    elements += static_cast<double>(element_count(argument.type.shape));
  const double work = KernelCase{.problem = problem}.work();
  return std::max(problem.is_product() ? work : work * work_per_element,
                  elements * work_per_element);
}

}  // namespace tensorcheck
