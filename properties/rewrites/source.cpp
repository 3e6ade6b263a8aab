#include "properties/rewrites/source.h"

#include <algorithm>

#include "properties/engine/draw.h"
#include "support/text.h"

namespace tensorcheck::rewrites {
namespace {

bool has_one_of(const std::vector<std::string>& ops, const std::string& dialect,
                const std::string& text) {
  return ops.empty() || std::ranges::any_of(ops, [&](const std::string& op) {
           const std::string whole = op.find('.') == std::string::npos ? dialect + "." + op : op;
           return text.find(whole + "\"") != std::string::npos ||
                  text.find(whole + " ") != std::string::npos;
         });
}

/// Throws InputError when no program has any of `ops`.
RewriteCase draw_rewrite(const std::vector<Pattern>& patterns, const std::string& dialect,
                         const std::vector<std::string>& ops, std::uint64_t seed, Int index) {
  constexpr Int attempts = 5000;
  constexpr std::uint64_t input_seeds = 100000;
  RewriteCase drawn{.seed = mix(seed, index) % input_seeds};
  bool found = false;
  draw::draw_case(seed, index, [&] {
    for (Int attempt = 0; attempt < attempts && !found; ++attempt) {
      drawn.pattern = &patterns[(index + attempt) % patterns.size()];
      FunctionWriter writer;
      drawn.pattern->draw(writer);
      drawn.choices = writer.choices();
      found = has_one_of(ops, dialect, writer.function("main"));
    }
  });
  if (!found) throw InputError("--op: no drawn program has " + join(ops, " or "));
  return drawn;
}

}  // namespace

CaseSource<RewriteCase> drawn_rewrites(const std::vector<Pattern>& patterns,
                                       const std::string& dialect, const CampaignOptions& options) {
  for (const std::string& op : options.ops) draw_rewrite(patterns, dialect, {op}, options.seed, 0);
  return {[&](Int number) {
    return draw_rewrite(patterns, dialect, options.ops, options.seed, number);
  }};
}

}  // namespace tensorcheck::rewrites
