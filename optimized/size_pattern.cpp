#include "optimized/size_pattern.h"

#include <algorithm>

#include "support/text.h"

namespace tensorcheck {
namespace {

using Axes = std::vector<std::string>;

Axes operator+(Axes head, const Axes& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

Axes last_of(const Axes& axes, Int count) { return {axes.end() - count, axes.end()}; }

/// Axes that have no name of their own.
Axes numbered(const std::string& stem, Int count) {
  Axes axes;
  for (Int d = 0; d < count; ++d) axes.push_back(stem + std::to_string(d));
  return axes;
}

std::string product_of(const Axes& axes) { return axes.empty() ? "1" : join(axes, " * "); }

class PatternWriter {
 public:
  PatternWriter(const Scope& scope, Int operands, Int dimensions)
      : scope_(scope), operands_(operands), dimensions_(dimensions) {}

  SizePattern operator()(const MatMul&) const {
    const Axes batch = numbered("B", dimensions_ - 2);
    return {.names = "M N K B",
            .operands = {{batch + Axes{"M", "K"}, true},
                         {batch + Axes{"K", "N"}, true},
                         {batch + Axes{"M", "N"}, true}},
            .aliases = {{"B", product_of(batch)}}};
  }

  SizePattern operator()(const InnerProduct&) const {
    const Axes terms = numbered("K", dimensions_ - 1);
    return {.names = "M N K",
            .operands = {{Axes{"M"} + terms}, {Axes{"N"} + terms}, {{"N"}}},
            .aliases = {{"K", product_of(terms)}}};
  }

  SizePattern operator()(Conv& op) const {
    return {.names = "N C O G D H W KD KH KW",
            .operands = {{image()}, {Axes{"O", "C / G"} + spatial("K")}, {{"O"}}},
            .parameters = {{"G", &op.groups}},
            .conditions = {"C % G == 0", "O % G == 0", unless(Feature::groups, "G == 1")}};
  }

  SizePattern operator()(Pool& op) const {
    return {"N C D H W KD KH KW", {{image()}}, spatial_parameters("K", op.kernel)};
  }

  SizePattern operator()(Resample& op) const {
    return {"N C D H W OD OH OW", {{image()}}, spatial_parameters("O", op.sizes)};
  }

  SizePattern operator()(Normalization& op) const {
    SizePattern pattern{"N C D H W", {{image()}}};
    Axes channels{"C"};
    Axes statistics = channels;
    if (op.kind == NormKind::layer) {
      pattern = rows(1);
      channels = {"N"};
      statistics = numbered("M", dimensions_ - 1);
    } else if (op.kind == NormKind::group) {
      pattern = {"N C G D H W", {{image()}}, {{"G", &op.groups}}, {}, {"C % G == 0"}};
      statistics = {"N", "G"};
    }
    pattern.operands.resize(op.mean_operand(), {channels});
    if (op.statistics == Statistics::given)
      pattern.operands.resize(op.variance_operand() + 1, {statistics});
    return pattern;
  }

  SizePattern operator()(const LocalResponse&) const { return {"N C D H W", {{image()}}}; }

  SizePattern operator()(Shuffle& op) const {
    SizePattern pattern = rows(1);
    pattern.names += " G";
    pattern.parameters = {{"G", &op.groups}};
    pattern.conditions = {pattern.operands[0].axes[op.axis] + " % G == 0"};
    return pattern;
  }

  SizePattern operator()(const Concat& op) const {
    SizePattern pattern = rows(operands_);
    const Axes lengths = numbered("L", operands_);
    for (Int i = 1; i < operands_; ++i) pattern.operands[i].axes[op.axis] = lengths[i];
    return pattern;
  }

  SizePattern operator()(const Attention& op) const {
    const auto axes = [&](const Axes& all) { return last_of(all, dimensions_); };
    SizePattern pattern{.names = "B H G T S D Dv",
                        .operands = {{axes({"B", "H", "T", "D"})},
                                     {axes({"B", "G", "S", "D"})},
                                     {axes({"B", "G", "S", "Dv"})},
                                     {axes({"B", "H", "T", "S"}), true}},
                        .conditions = {unless(Feature::value_size, "Dv == D")}};
    if (dimensions_ > 2)
      pattern.conditions.emplace_back(scope_.has(Feature::groups) ? "H % G == 0" : "H == G");
    if (op.window != 0 || (op.causal && !op.top_left)) pattern.conditions.emplace_back("T <= S");
    return pattern;
  }

  SizePattern operator()(Rope& op) const {
    const Axes x = last_of({"B", "H", "T", "D"}, dimensions_);
    Axes angles(x.begin(), x.end() - 1);
    if (dimensions_ == 4) angles[1] = "1";
    if (operands_ == 3) angles.emplace_back("R / 2");
    return {.names = "B H T D R",
            .operands = {{x}, {angles}, {angles}},
            .parameters = {{"R", &op.rotated}},
            .conditions = {"R % 2 == 0", scope_.has(Feature::partial) ? "R <= D" : "R == D"}};
  }

  SizePattern operator()(const WeightedSum&) const { return rows(operands_); }
  SizePattern operator()(const Binary&) const { return rows(2, true); }
  SizePattern operator()(const Select&) const { return rows(3, true); }
  SizePattern operator()(const Unary&) const { return rows(1); }
  SizePattern operator()(const Cast&) const { return rows(1); }
  SizePattern operator()(const Softmax&) const { return rows(1); }
  SizePattern operator()(const Reduce&) const { return rows(1); }

 private:
  std::string unless(Feature feature, const char* condition) const {
    return scope_.has(feature) ? "" : condition;
  }
  Axes spatial(const std::string& stem) const {
    return last_of({stem + "D", stem + "H", stem + "W"}, dimensions_ - 2);
  }
  Axes image() const { return Axes{"N", "C"} + spatial(""); }

  std::map<std::string, Int*> spatial_parameters(const std::string& stem, Shape& sizes) const {
    sizes.resize(dimensions_ - 2, 1);
    std::map<std::string, Int*> parameters;
    for (Int d = 0; d < rank(sizes); ++d) parameters[spatial(stem)[d]] = &sizes[d];
    return parameters;
  }

  /// M rows of N elements, which people also call C and D.
  SizePattern rows(Int operands, bool broadcasts = false) const {
    const Axes outer = numbered("M", dimensions_ - 1);
    return {
        .names = "M N C D",
        .operands = std::vector<SizePattern::Operand>(operands, {outer + Axes{"N"}, broadcasts}),
        .aliases = {{"M", product_of(outer)}, {"C", "N"}, {"D", "N"}}};
  }

  const Scope& scope_;
  Int operands_;
  Int dimensions_;
};

}  // namespace

SizePattern size_pattern(const Scope& scope, Primitive& primitive, Int dimensions) {
  SizePattern pattern =
      std::visit(PatternWriter(scope, std::ssize(primitive.operands), dimensions), primitive.op);
  pattern.operands.resize(std::min(pattern.operands.size(), primitive.operands.size()));
  std::erase(pattern.conditions, "");
  return pattern;
}

}  // namespace tensorcheck
