#include <algorithm>

#include "properties/programs/arith/dialect.h"
#include "properties/programs/dialect.h"
#include "properties/programs/linalg/dialect.h"
#include "properties/programs/paddle/dialect.h"
#include "properties/programs/stablehlo/dialect.h"
#include "properties/programs/tensorflow/dialect.h"
#include "properties/programs/tosa/dialect.h"

namespace tensorcheck::programs {

const std::vector<const DrawnDialect*>& drawn_dialects() {
  static const std::vector<const DrawnDialect*> all{
      &tosa::dialect(),      &tensorflow::tf_dialect(), &tensorflow::tfl_dialect(),
      &stablehlo::dialect(), &paddle::dialect(),

      &arith::dialect(),     &linalg::dialect(),
  };
  return all;
}

const DrawnDialect& drawn_dialect(std::string_view name) {
  std::string message = "--dialect: '" + std::string(name) + "' is not one of:";
  for (const DrawnDialect* dialect : drawn_dialects()) {
    if (dialect->name == name) return *dialect;
    message.append(" ").append(dialect->name);
  }
  throw InputError(message);
}

std::string syntax_name(const DrawnDialect& dialect, int release) {
  const std::string title(dialect.title);
  return dialect.probe == nullptr ? title : "the " + title + " of LLVM " + std::to_string(release);
}

Operators operators_of(std::initializer_list<std::span<const OperatorInfo>> tables) {
  Operators all;
  for (const auto table : tables) {
    for (const OperatorInfo& op : table) all.push_back(&op);
  }
  std::ranges::sort(all, {}, &OperatorInfo::name);
  return all;
}

const OperatorInfo& DrawnDialect::operator_named(std::string_view wanted) const {
  const std::string prefix = std::string(name) + ".";
  const auto own_name = [&](std::string_view whole) {
    return whole.substr(whole.starts_with(prefix) ? prefix.size() : 0);
  };
  std::string_view bare = own_name(wanted);
  for (const auto& [alias, meant] : aliases) bare = alias == bare ? own_name(meant) : bare;
  for (const OperatorInfo* op : operators) {
    if (own_name(op->name) == bare) return *op;
  }
  for (const OperatorInfo* op : operators) {
    if (op->name.substr(op->name.find('.') + 1) == wanted) return *op;
  }
  std::string message = "'" + std::string(wanted) + "' is not one of:";
  for (const OperatorInfo* op : operators) message.append(" ").append(own_name(op->name));
  throw InputError(message);
}

}  // namespace tensorcheck::programs
