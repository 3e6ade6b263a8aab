#pragma once

// Cases for a listed scope: its family's generator gives the sizes, and the lists the rest.

#include <optional>
#include <string>

#include "optimized/scope.h"
#include "properties/kernels/generators/case_choices.h"
#include "properties/kernels/generators/real_size.h"

namespace tensorcheck {

/// A drawn problem whose operator and shapes are being edited towards a scope. What cannot be
/// edited, such as a rank, is drawn again.
struct Fitting {
  const Scope& scope;
  const CaseChoices& choices;
  Primitive& primitive;
  std::string function;  ///< The one of the scope's that it is to compute.

  template <class Op>
  Op& op() const {
    return std::get<Op>(primitive.op);
  }
  /// The operator that `function` names.
  template <class Op>
  Op declared() const {
    return std::get<Op>(operator_for(scope.family, function));
  }
  Shape& shape(Int operand) const { return primitive.operands[operand].shape; }
  bool wants(Feature always, Feature optional) const;
  /// Gives a product this bias or none, as the scope wants.
  void set_bias(const Shape& bias) const;
};

/// `base` is row_major or channels_last.
Layout draw_layout(const std::vector<Arrangement>& offered, Arrangement base,
                   const Argument& argument);

Primitive draw_within(const Scope& scope, CaseChoices choices, std::optional<Growth> growth = {});

}  // namespace tensorcheck
