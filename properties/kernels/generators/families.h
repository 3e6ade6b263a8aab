#pragma once

#include <optional>
#include <vector>

#include "properties/kernels/free_sizes.h"
#include "properties/kernels/generators/case_choices.h"
#include "properties/kernels/generators/feature_set.h"
#include "properties/kernels/generators/fitting.h"
#include "properties/kernels/generators/variants.h"

namespace tensorcheck {

/// All that is particular to one family in drawing, shrinking and describing its cases.
struct FamilyGenerator {
  Family family;
  Int weight = 1;  ///< Roughly by how many implementations and features it has.
  Primitive (*draw)(const CaseChoices& choices) = nullptr;
  void (*fit)(const Fitting& fitting) = nullptr;  ///< Unless every drawn operator will do.
  void (*simplify)(Variants& variants) = nullptr;
  void (*add_features)(FeatureSet& features) = nullptr;  ///< If it has any of its own.
  void (*add_free_sizes)(SizeList& sizes) = add_shared_sizes;
  /// For a family whose real sizes are not just large ones.
  void (*enlarge)(Primitive& primitive, Growth growth) = nullptr;
  /// Limits its cases in a campaign of all families, where they would take the others' time.
  std::optional<Int> budget_among_all;
};

const FamilyGenerator& generator_of(Family family);

// One for each file.
std::vector<FamilyGenerator> window_generators();
std::vector<FamilyGenerator> product_generators();
std::vector<FamilyGenerator> elementwise_generators();
std::vector<FamilyGenerator> reduction_generators();
std::vector<FamilyGenerator> local_response_generators();
std::vector<FamilyGenerator> movement_generators();
FamilyGenerator attention_generator();
FamilyGenerator rope_generator();

/// The pass, types, layouts and fused steps of a layer with these operand shapes.
Primitive draw_product(const CaseChoices& choices, const PrimitiveOperator& op, const Shape& x,
                       const Shape& w, const Shape& bias);

}  // namespace tensorcheck
