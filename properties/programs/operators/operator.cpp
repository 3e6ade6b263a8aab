#include "properties/programs/operators/operator.h"

#include <algorithm>
#include <map>

namespace tensorcheck::programs {

const Operators& all_operators() {
  static const Operators all = [] {
    Operators found;
    for (const auto family :
         {elementwise_operators(), layout_operators(), window_operators(), control_operators()}) {
      for (const OperatorInfo& op : family) found.push_back(&op);
    }
    std::ranges::sort(found, {}, &OperatorInfo::name);
    return found;
  }();
  return all;
}

const OperatorInfo& operator_named(std::string_view name) {
  static const std::map<std::string_view, std::string_view> aliases{
      {"int_div", "intdiv"},         {"reduce_prod", "reduce_product"},
      {"variable_read", "variable"}, {"variable_write", "variable"},
      {"variable.read", "variable"}, {"variable.write", "variable"}};
  std::string_view bare = name.starts_with("tosa.") ? name.substr(5) : name;
  if (const auto alias = aliases.find(bare); alias != aliases.end()) bare = alias->second;
  const auto found = std::ranges::lower_bound(all_operators(), bare, {}, &OperatorInfo::name);
  if (found != all_operators().end() && (*found)->name == bare) return **found;
  std::string message = "'" + std::string(name) + "' is not one of:";
  for (const OperatorInfo* op : all_operators()) message.append(" ").append(op->name);
  throw InputError(message);
}

TensorType same_type(Step& /*step*/, const Operands& operands) { return operands[0]; }

void fit_zero_point(Step& step, Key key, DType type) {
  if (type != DType::s8) step.parameters.erase(key);
}

}  // namespace tensorcheck::programs
