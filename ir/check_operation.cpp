// Checks an operation without the rest of its function, which may hold what cannot be run.

#include "ir/importer.h"
#include "ir/tosa/import.h"

namespace tensorcheck {

void check_operation(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  if (tosa::is_plain(op)) {
    located(op, [&] { tosa::check_plain(op); });
    Importer().import_alone(op);
  } else if (name == "tosa.const" || name == "tosa.const_shape") {
    const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(constant_elements(op));
    if (!elements) fail_at(op, "the attribute 'values' is missing");
    located(op, [&] {
      require_counts(op, 0, 1);
      const DeclaredType stored = to_declared(elements.getType());
      DeclaredType declared = to_declared(op->getResult(0).getType());
      require(bit_width(declared.dtype) == bit_width(stored.dtype) &&
                  is_float(declared.dtype) == is_float(stored.dtype) &&
                  declared.admits({declared.dtype, stored.shape.value_or(Shape())}),
              "the values must have the result's type");
    });
  } else if (name == "tosa.cond_if" || name == "tosa.while_loop") {
    if (op->getNumRegions() != 2) fail_at(op, "it takes two regions");
  } else if (find_lowering(dialect_of(op)) != nullptr && !constant_elements(op) &&
             !is_terminator(op)) {
    Importer().import_alone(op);
  }
}

}  // namespace tensorcheck
