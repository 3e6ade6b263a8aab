#include "ir/tensorflow/common.h"

namespace tensorcheck::tensorflow {

Results lower_by(std::span<const Entry> table, const OperationSite& site) {
  const auto entry =
      std::ranges::find(table, site.name.substr(site.name.find('.') + 1), &Entry::name);
  if (entry == table.end()) throw Unsupported("tensorcheck does not have this operator");
  site.require_counts(entry->operands, entry->operands, entry->results);
  // The importer takes a constant itself, so one that gets here has no elements.
  if (entry->lower == nullptr) throw InputError("the attribute 'value' is missing");
  return entry->lower(site);
}

std::vector<DialectOperator> operators_in(std::span<const Entry> table, const std::string& prefix) {
  std::vector<DialectOperator> operators;
  operators.reserve(table.size());
  for (const Entry& entry : table) {
    operators.push_back({prefix + std::string(entry.name), entry.lower == nullptr
                                                               ? OperatorRole::constant
                                                               : OperatorRole::computation});
  }
  return operators;
}

void require_one_type(const GraphBuilder& builder, const std::vector<ValueId>& values) {
  const DType type = builder.dtype(values[0]);
  require(type != DType::boolean, "it takes numbers");
  for (const ValueId value : values) {
    if (builder.dtype(value) == type) continue;
    throw ShapeError("the element types " + name(type) + " and " + name(builder.dtype(value)) +
                     " differ");
  }
}

void require_float(const GraphBuilder& builder, ValueId value) {
  if (!is_float(builder.dtype(value))) throw Unsupported("it is defined here for floats only");
}

Window padded(Window window, mlir::Operation* op, const Shape& plane, const Shape& kernel) {
  const std::string padding = word_attribute(op, "padding").value_or("");
  if (padding != "SAME" && padding != "VALID") {
    throw InputError("padding is '" + padding + "', not SAME or VALID");
  }
  for (Int d = 0; padding == "SAME" && d < rank(plane); ++d) {
    WindowAxis& axis = window[d];
    const auto fits = [](Int size) { return size >= 1 && size < Int{1} << 31; };
    require(fits(axis.stride) && fits(axis.dilation) && fits(kernel[d]) && fits(plane[d]),
            "sizes, strides and dilations must be from 1 to 2^31 - 1");
    const Int last = (plane[d] - 1) / axis.stride * axis.stride;
    const Int total = std::max<Int>(last + axis.extent(kernel[d]) - plane[d], 0);
    axis.pad_before = total / 2;
    axis.pad_after = total - total / 2;
  }
  return window;
}

Int groups_of(const Shape& x, const Shape& weights) {
  if (weights[1] == 0 || x[1] == 0 || x[1] % weights[1] != 0) {
    throw ShapeError("an input of " + std::to_string(x[1]) + " channels does not fit a filter of " +
                     std::to_string(weights[1]));
  }
  return x[1] / weights[1];
}

Results lower_reshape(const OperationSite& site) {
  return {site.builder.apply(Reshape{site.list("shape", 1)}, {site.operands[0]})};
}

}  // namespace tensorcheck::tensorflow
