#include "folding/driver.h"

#include <mlir/IR/PatternMatch.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <exception>

#include "folding/rules/rule.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr RuleInfo dead_code{"dead-code", PassKind::canonicalize, Exactness::exact,
                             "drops an operator without users, unless it touches a variable or is "
                             "custom or unknown"};
constexpr RuleInfo common_subexpression{
    "common-subexpression", PassKind::cse, Exactness::exact,
    "merges operators of one block that have the same operands and attributes, and no state"};

struct DialectRules {
  std::string_view dialect;
  /// In the order in which they are tried: an evaluation ends all other work on an operator.
  std::vector<Rule> rules;
};

const std::vector<DialectRules>& dialect_rules() {
  const auto of = [](std::initializer_list<std::vector<Rule>> families) {
    std::vector<Rule> all;
    for (const auto& family : families) all.insert(all.end(), family.begin(), family.end());
    return all;
  };
  static const std::vector<DialectRules> dialects{
      {"tosa", of({constant_rules(), identity_rules(), chain_rules(), window_rules()})},
      {"tf", tf_rules()},
      {"tfl", of({tfl_rules(), tfl_quantization_rules()})},
      {"pd", paddle_rules()},
      {"stablehlo", stablehlo_rules()},
  };
  return dialects;
}

llvm::ArrayRef<const Rule*> rules_for(mlir::Operation* op) {
  static const auto by_operator = [] {
    llvm::StringMap<std::vector<const Rule*>> map;
    for (const auto& [dialect, rules] : dialect_rules()) {
      for (const Rule& rule : rules) {
        for (const auto& name : split(rule.operators, ' ')) {
          const bool whole = name.find('.') != std::string::npos;
          map[whole ? name : std::string(dialect) + "." + name].push_back(&rule);
        }
      }
    }
    return map;
  }();
  const auto found = by_operator.find(name_of(op));
  if (found == by_operator.end()) return {};
  return found->second;
}

bool applies(PassKind pass, const RuleInfo& rule) {
  return pass <= PassKind::fold_constants ? rule.pass <= pass : rule.pass == pass;
}

/// Puts all our rules before MLIR's greedy driver as one pattern.
class RulePattern : public mlir::RewritePattern {
 public:
  RulePattern(mlir::MLIRContext* context, const PassSettings& settings, RuleCounts& fired,
              std::exception_ptr& error)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        settings_(settings),
        fired_(fired),
        error_(error) {}

  mlir::LogicalResult matchAndRewrite(mlir::Operation* op,
                                      mlir::PatternRewriter& rewriter) const override {
    // MLIR is built without exceptions, so none may pass through its frames.
    try {
      return mlir::success(!error_ && located(op, [&] { return rewrite(op, rewriter); }));
    } catch (...) {
      error_ = std::current_exception();
      return mlir::failure();
    }
  }

 private:
  bool rewrite(mlir::Operation* op, mlir::PatternRewriter& rewriter) const {
    if (op->use_empty() && (is_pure(op) || effects_of(op) == SideEffects::reads)) {
      // The operands that another rule has just freed are part of that rule's work.
      if (!is_constant(op)) ++fired_[dead_code.name];
      rewriter.eraseOp(op);
      return true;
    }
    Site site(op, rewriter, settings_);
    for (const Rule* rule : rules_for(op)) {
      if (!applies(settings_.pass.kind, rule->info)) continue;
      if (rule->info.exactness == Exactness::finite && !settings_.assume_finite) continue;
      if (rule->apply(site)) {
        ++fired_[rule->info.name];
        return true;
      }
    }
    return false;
  }

  const PassSettings& settings_;
  RuleCounts& fired_;
  std::exception_ptr& error_;
};

void apply_rules(mlir::Operation* root, const PassSettings& settings, RuleCounts& fired) {
  std::exception_ptr error;
  mlir::RewritePatternSet patterns(root->getContext());
  patterns.add<RulePattern>(root->getContext(), settings, fired, error);
  mlir::GreedyRewriteConfig config;
  config.setUseTopDownTraversal()
      .setRegionSimplificationLevel(mlir::GreedySimplifyRegionLevel::Disabled)
      .enableFolding(false)
      .enableConstantCSE(false);
  // Each step is sound, so a program that has not settled within the driver's rounds is too.
  std::ignore = mlir::applyPatternsGreedily(root, std::move(patterns), config);
  if (error) std::rethrow_exception(error);
}

/// Equal for operations without regions that compute the same.
std::vector<const void*> identity_of(mlir::Operation* op) {
  std::vector<const void*> key{op->getName().getAsOpaquePointer(),
                               op->getRawDictionaryAttrs().getAsOpaquePointer(),
                               op->getPropertiesAsAttribute().getAsOpaquePointer()};
  for (const mlir::Value operand : op->getOperands()) key.push_back(operand.getAsOpaquePointer());
  for (const mlir::Type type : op->getResultTypes()) key.push_back(type.getAsOpaquePointer());
  return key;
}

/// Merges the equal operations among those that `eligible` picks, and counts those that went.
/// Blocks are kept apart, because TOSA wants regions that use nothing from outside.
Int merge_equal(mlir::Block& block, bool (*eligible)(mlir::Operation*)) {
  std::map<std::vector<const void*>, mlir::Operation*> seen;
  Int merged = 0;
  for (mlir::Operation& op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() > 0 || !eligible(&op)) continue;
    const auto [first, is_new] = seen.emplace(identity_of(&op), &op);
    if (is_new) continue;
    op.replaceAllUsesWith(first->second);
    op.erase();
    ++merged;
  }
  return merged;
}

/// As in mlir-opt's output, each constant stands once, at the top of its block.
Int gather_constants(mlir::Block& block) {
  const Int merged = merge_equal(block, is_constant);
  const auto first_other = llvm::find_if_not(block, [](auto& op) { return is_constant(&op); });
  for (auto& op : llvm::make_early_inc_range(llvm::make_range(first_other, block.end()))) {
    if (is_constant(&op)) op.moveBefore(&*first_other);
  }
  return merged;
}

}  // namespace

std::vector<std::string_view> dialects_with_rules() {
  std::vector<std::string_view> names;
  for (const DialectRules& entry : dialect_rules()) names.push_back(entry.dialect);
  return names;
}

std::vector<RuleInfo> all_rules(std::string_view dialect) {
  std::vector<RuleInfo> infos;
  for (const DialectRules& entry : dialect_rules()) {
    if (entry.dialect != dialect) continue;
    for (const Rule& rule : entry.rules) infos.push_back(rule.info);
  }
  if (dialect == "tosa") infos.insert(infos.end(), {dead_code, common_subexpression});
  return infos;
}

void run_pass(mlir::Operation* root, const PassSettings& settings, RuleCounts& fired) {
  if (settings.pass.kind == PassKind::cse) {
    root->walk([&](mlir::Block* block) {
      if (const Int merged = merge_equal(*block, is_pure)) {
        fired[common_subexpression.name] += merged;
      }
    });
    return;
  }
  // Merged constants can make two operands the same value, which some rules look for.
  for (Int merged = 1; merged > 0;) {
    apply_rules(root, settings, fired);
    merged = 0;
    root->walk([&](mlir::Block* block) { merged += gather_constants(*block); });
  }
}

}  // namespace tensorcheck
