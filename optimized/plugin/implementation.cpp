#include "optimized/plugin/implementation.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "optimized/plain_names.h"
#include "optimized/plugin/foreign.h"
#include "optimized/plugin/words.h"
#include "optimized/size_rules.h"

namespace tensorcheck::plugin {
namespace {

std::variant<Scope, FormulaScope> scope_of(const TensorcheckKernel& kernel,
                                           const TensorcheckPlugin& plugin) {
  const Declaration declared{text_of(kernel.op),
                             text_of(kernel.functions),
                             text_of(kernel.dtypes),
                             text_of(kernel.ranks),
                             text_of(kernel.layouts),
                             text_of(kernel.features),
                             text_of(plugin.contract) + " " + text_of(kernel.contract),
                             whole_text_of(kernel.formula),
                             whole_text_of(kernel.inputs),
                             whole_text_of(kernel.where)};
  if (declared.formula.empty()) return parse_scope(declared);
  return parse_formula_scope(declared);
}

/// Calls a step of a kernel that may return an error.
void take_step(const auto& step) {
  if (const char* error = enter(step)) throw std::runtime_error(text_of(error));
}

}  // namespace

Implementation::Implementation(const TensorcheckKernel& kernel, const TensorcheckPlugin& plugin)
    : kernel_(kernel),
      name_(line_of(text_of(kernel.name).empty() ? plugin.name : kernel.name)),
      scope_(scope_of(kernel, plugin)),
      weights_(parse_weights(text_of(kernel.weights), input_names())) {
  if (kernel.run == nullptr) throw InputError("run is null");
  if (kernel.prepare == nullptr && (kernel.release != nullptr || !weights_.empty()))
    throw InputError("it has release or weights, but prepare is null");
  if (name_ == "all" || name_ == "first" || name_ == "dispatch")
    throw InputError("the name '" + name_ + "' has a meaning of its own");
  std::visit([&](auto& own) { own.implementation = name_; }, scope_);
}

std::vector<std::string> Implementation::input_names() const {
  const DeclaredInputs declared(whole_text_of(kernel_.inputs));
  if (declared.list().empty()) return plain_input_names(std::get<Scope>(scope_).family);
  std::vector<std::string> names;
  for (const notation::TensorDeclaration& input : declared.list()) names.push_back(input.name.word);
  return names;
}

bool Implementation::computes(const Problem& problem) const {
  if (const auto* stated = std::get_if<FormulaScope>(&scope_))
    return problem.formula() != nullptr && problem.formula()->formula == stated->formula;
  return problem.is_primitive() && family_of(problem.primitive()) == std::get<Scope>(scope_).family;
}

std::string Implementation::objection(const Problem& problem) const {
  if (!computes(problem))
    return problem.is_primitive() ? "the operator is not declared" : "the formula is not declared";
  const auto* stated = std::get_if<FormulaScope>(&scope_);
  return stated != nullptr ? stated->objection(*problem.formula())
                           : std::get<Scope>(scope_).objection(problem.primitive());
}

Binding::Binding(const Implementation& implementation, const Problem& problem, Int threads)
    : implementation_(implementation),
      problem_(problem),
      threads_(threads),
      listed_(std::get_if<Scope>(&implementation.scope_)),
      placements_(listed_ == nullptr ? plain_placements(problem)
                                     : listed_->placements(problem.primitive())),
      frame_(new_frame()) {}

std::unique_ptr<CallFrame> Binding::new_frame() const {
  const TensorcheckKernel& kernel = implementation_.kernel_;
  const bool threaded =
      std::visit([](const auto& own) { return own.has(Feature::threads); }, implementation_.scope_);
  auto frame = std::make_unique<CallFrame>(
      problem_, text_of(kernel.op).empty() ? formula_name : text_of(kernel.op),
      listed_ == nullptr ? "" : *listed_->function_for(problem_.primitive().op), placements_,
      threaded ? threads_ : 1, kernel.context);
  if (listed_ != nullptr && listed_->limits_sizes()) {
    const SizeRules rules(*listed_, problem_.primitive());
    frame->name_sizes(rules.declared_names(), rules.declared_sizes());
  }
  return frame;
}

std::string Binding::objection() {
  const TensorcheckKernel& kernel = implementation_.kernel_;
  if (kernel.decline == nullptr) return "";
  const char* const reason = enter([&] { return kernel.decline(frame_->next_call()); });
  return reason != nullptr && *reason == '\0' ? "declined without a reason" : line_of(reason);
}

Preparation Binding::preparation() {
  const std::vector<std::string>& named = implementation_.weights_;
  const std::map<std::string, std::string> names =
      plain_tensor_names(problem_, listed_ == nullptr ? "" : listed_->inputs);
  std::vector<bool> weights;
  for (const Argument& argument : problem_.arguments()) {
    weights.push_back(argument.read &&
                      (named.empty() ? !weights.empty()
                                     : std::ranges::count(named, names.at(argument.name)) > 0));
  }
  const TensorcheckKernel& kernel = implementation_.kernel_;
  const auto prepare = [this, &kernel, weights](std::span<const Buffer> buffers,
                                                Workspace& workspace) {
    prepared_frame_ = new_frame();
    prepared_frame_->bind(buffers, workspace);
    prepared_frame_->keep_only(weights);
    state_ = nullptr;
    take_step([&] { return kernel.prepare(prepared_frame_->next_call(), &state_); });
    prepared_frame_->spoil();
    frame_->set_state(state_);
  };
  const auto release = [this, &kernel] {
    take_step([&]() -> const char* {
      if (kernel.release != nullptr) kernel.release(state_);
      return nullptr;
    });
  };
  return {weights, prepare, release};
}

Kernel Binding::kernel() {
  const TensorcheckKernel& own = implementation_.kernel_;
  const auto bound = [this, &own](std::span<const Buffer> buffers, Workspace& workspace) {
    frame_->bind(buffers, workspace);
    return [this, &own] { take_step([&] { return own.run(frame_->next_call()); }); };
  };
  const Contract& contract = std::visit(
      [](const auto& scope) -> const Contract& { return scope.contract; }, implementation_.scope_);
  return {.implementation = implementation_.name_,
          .placements = placements_,
          .run = [bound](std::span<const Buffer> buffers,
                         Workspace& workspace) { bound(buffers, workspace)(); },
          .prepare = bound,
          .needs = contract.needs,
          .numerics = contract.numerics,
          .preparation = own.prepare == nullptr ? std::nullopt : std::optional(preparation())};
}

}  // namespace tensorcheck::plugin
