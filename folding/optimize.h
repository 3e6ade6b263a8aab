#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "reference/tensor/names.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

/// The first three each apply the rules of the one before, and more. The others have only their
/// own.
enum class PassKind {
  canonicalize,
  layerwise_fold,
  fold_constants,
  cse,
  tf_optimize,
  tf_space_to_depth,
  tfl_optimize,
  tfl_quantize,
  tfl_decompose_hybrid,
  stablehlo_prepare_quantize,
  pd_op_fuse,
};
constexpr const char* spellings(PassKind) {
  return "canonicalize tosa-layerwise-constant-fold fold-constants cse "
         "tf-optimize tf-space-to-depth tfl-optimize tfl-quantize "
         "tfl-decompose-hybrid-quantization stablehlo-prepare-quantize pd-op-fuse";
}

struct ConfiguredPass {
  PassKind kind = PassKind::canonicalize;
  /// layerwise_fold: also fold a reduction of a constant that has other users.
  bool aggressive_reduce = false;
  /// fold_constants: how many more elements than its operands one operator's results may store.
  Int max_growth = Int{1} << 20;
  bool operator==(const ConfiguredPass&) const = default;
};

/// The general passes, in an order that gives each rule its turn. This is the optimizer `builtin`.
std::vector<ConfiguredPass> builtin_passes();

enum class Exactness {
  exact,    ///< The same values, up to the sign of a zero and the payload of a NaN.
  bounded,  ///< Exact on integers; on floats, within the operator's precision in TOSA.
  finite,   ///< Exact without NaN and infinity, so it fires only under `assume_finite`.
  /// As `bounded` while nothing is NaN, infinite or overflows. Asking for its pass accepts that.
  reassociated,
  lossy,  ///< Within what the scales of its quantized types allow.
};
constexpr const char* spellings(Exactness) {
  return "exact bounded assume-finite reassociated lossy";
}

struct RuleInfo {
  std::string_view name;
  PassKind pass;  ///< The first that applies it.
  Exactness exactness;
  std::string_view statement;  ///< What it does, and when.
};
/// The dialects that have rules, TOSA first.
std::vector<std::string_view> dialects_with_rules();
std::vector<RuleInfo> all_rules(std::string_view dialect = "tosa");
/// The same, in Markdown.
std::string rule_table(std::string_view dialect = "tosa");

/// How often each rule fired, by name.
using RuleCounts = std::map<std::string_view, Int>;

struct OptimizeOptions {
  std::vector<ConfiguredPass> passes;
  bool assume_finite = false;
  bool print_generic = false;
  bool allow_unregistered = false;
  /// Where to split the input into programs of their own.
  std::optional<std::string> split_at;
  /// The LLVM release whose constants to write into a file that shows no release of its own.
  int default_release = 22;
};

/// Runs the passes on `module` in place, adding to `fired`. Throws InputError.
void optimize(Module& module, const OptimizeOptions& options, RuleCounts& fired);

struct Optimized {
  std::string text;
  RuleCounts fired;
  /// "file:line:column: cause" for each piece that is not valid, and so is missing from `text`.
  std::vector<std::string> errors;
};

/// Reads, checks, optimizes and prints `source`. Any thread may call it.
Optimized optimize(const Source& source, const OptimizeOptions& options);

}  // namespace tensorcheck
