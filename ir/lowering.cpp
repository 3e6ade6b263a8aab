#include "ir/lowering.h"

#include <algorithm>
#include <numeric>

namespace tensorcheck {
namespace {

[[noreturn]] void missing(std::string_view attribute) {
  throw InputError("the attribute '" + std::string(attribute) + "' is missing");
}

}  // namespace

Int OperationSite::integer(std::string_view attribute) const {
  if (const auto value = integer_attribute(op, attribute)) return *value;
  missing(attribute);
}

bool OperationSite::flag(std::string_view attribute) const {
  return bool_attribute(op, attribute).value_or(false);
}

std::vector<Int> OperationSite::list(std::string_view attribute, std::optional<std::size_t> operand,
                                     std::optional<Int> length) const {
  std::vector<Int> values;
  if (operand && *operand < operands.size()) {
    if (is_float(dtype(*operand))) throw ShapeError(std::string(attribute) + " must hold integers");
    const Tensor* const tensor = builder.known(operands[*operand]);
    if (tensor == nullptr) throw Unsupported(std::string(attribute) + " is not a constant");
    for (Int i = 0; i < tensor->size(); ++i) values.push_back(tensor->integer_at(i));
  } else if (auto given = integers_attribute(op, attribute)) {
    values = std::move(*given);
  } else {
    missing(attribute);
  }
  if (length && std::ssize(values) != *length) {
    throw ShapeError(std::string(attribute) + " must have " + std::to_string(*length) +
                     " entries, not " + std::to_string(values.size()));
  }
  return values;
}

void OperationSite::require_rank(std::size_t operand, Int expected) const {
  if (rank(shape(operand)) != expected) {
    throw ShapeError("operand " + std::to_string(operand) + " is " + to_string(shape(operand)) +
                     ", but must have rank " + std::to_string(expected));
  }
}

void OperationSite::require_counts(std::size_t least, std::size_t most,
                                   std::size_t result_count) const {
  if (operands.size() < least || operands.size() > most) {
    throw InputError("it cannot take " + std::to_string(operands.size()) + " operand(s)");
  }
  if (results.size() != result_count) {
    throw InputError("it must have " + std::to_string(result_count) + " result(s)");
  }
}

ValueId channels_first(GraphBuilder& builder, ValueId value) {
  require(rank(builder.shape(value)) >= 2, "it needs a batch and channels");
  std::vector<Int> order(builder.shape(value).size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return builder.apply(Transpose{std::move(order)}, {value});
}

ValueId channels_last(GraphBuilder& builder, ValueId value) {
  require(rank(builder.shape(value)) >= 2, "it needs a batch and channels");
  std::vector<Int> order(builder.shape(value).size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return builder.apply(Transpose{std::move(order)}, {value});
}

}  // namespace tensorcheck
