#include "properties/kernels/near.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "properties/kernels/call_plan.h"
#include "properties/kernels/free_sizes.h"
#include "properties/kernels/generators/case_choices.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using namespace draw;

/// Multiplications in one case. The largest holds a layer of ResNet-50 at batch 1. The length
/// shares no factor with that of the value families.
constexpr std::array<double, 7> near_budgets{1 << 20, 1 << 24, 1 << 18, 1 << 22,
                                             1 << 27, 1 << 20, 1 << 22};
/// Up to this much, a case is run on the scalar reference implementations too.
constexpr double most_work_on_all = 1 << 20;

/// About half, with the same tail after whole vectors.
Int halved(Int size) { return size >= 32 ? size / 32 * 16 + size % 16 : (size + 1) / 2; }

/// The batch goes first, and the channels, which decide most about a kernel, go last.
void fit(Primitive& primitive, double budget) {
  const auto urgency = [](const FreeSize& size) {
    constexpr std::array weights{1e9, 16.0, 1.0};
    return weights.at(static_cast<std::size_t>(size.kind)) * static_cast<double>(size.value - 2) +
           (size.kind == FreeSize::Kind::batch ? 1e9 : 0);
  };
  for (bool shrunk = true; shrunk && cost_of(primitive) > budget;) {
    std::vector<FreeSize> sizes = free_sizes(primitive);
    std::ranges::stable_sort(sizes, std::greater(), urgency);
    shrunk = std::ranges::any_of(sizes, [&](const FreeSize& size) {
      return size.value > 1 && try_size(primitive, size, halved(size.value));
    });
  }
}

/// A neighbour, or one at the edge of a vector.
Int size_near(Int size) {
  const Int width = one_of<Int>({8, 16, 16, 64});
  if (size < width || percent(50))
    return size +
           one_of<Int>({-3, -2, -1, -1, 1, 1, std::min<Int>(size, 2), std::min<Int>(size, 3)});
  return (size + width / 2) / width * width + one_of<Int>({-1, -1, 0, 1, 1, -width / 2, width / 2});
}

void vary_sizes(Primitive& primitive) {
  for (Int changes = between(1, 3); changes > 0; --changes) {
    const std::vector<FreeSize> sizes = free_sizes(primitive);
    if (sizes.empty()) return;
    const FreeSize size = one_of(sizes);
    try_size(primitive, size, size_near(size.value));
  }
}

void vary_window(Primitive& primitive) {
  auto* const conv = std::get_if<Conv>(&primitive.op);
  auto* const pool = std::get_if<Pool>(&primitive.op);
  if (conv == nullptr && (pool == nullptr || !pool->adaptive.empty())) return;
  Window& window = conv != nullptr ? conv->window : pool->window;
  if (window.empty()) return;
  const Int d = between(0, std::ssize(window) - 1);
  WindowAxis& axis = window[d];
  Int& kernel = conv != nullptr ? primitive.operands[1].shape[d + 2] : pool->kernel[d];
  const Int step = one_of<Int>({-1, 1});
  switch (weighted<int>({{30, 0}, {30, 1}, {15, 2}, {10, 3}, {15, 4}})) {
    case 0: axis.pad_before = std::abs(axis.pad_before + step); break;
    case 1: axis.pad_after = std::abs(axis.pad_after + step); break;
    case 2: axis.stride += axis.stride == 1 ? 1 : step; break;
    case 3: axis.dilation += axis.dilation == 1 ? 1 : step; break;
    default: kernel += kernel == 1 ? 1 : step;
  }
}

/// Tensors that agreed still do, since the fast kernels want that.
void vary_layouts(Primitive& primitive, const std::string& isa) {
  const CaseChoices choices{
      .style = one_of({LayoutStyle::plain, LayoutStyle::channels_last, LayoutStyle::blocked,
                       LayoutStyle::any, LayoutStyle::mixed}),
      .block = isa.starts_with("avx512") ? 16 : 8};
  const TensorSpec source = primitive.operands[0];
  Layout layout = choices.layout(rank(source.shape), primitive.is_product());
  if (family_of(primitive) == Family::matmul) {
    layout = {.order = Layout().full_order(rank(source.shape))};
    std::swap(layout.order.back(), layout.order[layout.order.size() - 2]);
    TensorSpec& operand = primitive.operands[between(0, 1)];
    operand.layout = operand.layout == layout ? Layout() : layout;
    return;
  }
  const auto follow = [&](TensorSpec& tensor) {
    if (rank(tensor.shape) == rank(source.shape) && tensor.layout == source.layout)
      tensor.layout = layout;
  };
  if (family_of(primitive) != Family::reorder) follow(primitive.results[0]);
  if (primitive.is_product()) primitive.operands[1].layout = {.any = true};
  for (TensorSpec& operand :
       std::span(primitive.operands).first(primitive.is_product() ? 1 : primitive.operands.size()))
    follow(operand);
}

}  // namespace

NearGenerator::NearGenerator(BackendInfo backend, const CampaignOptions& options, Pins pins,
                             Result& result)
    : backend_(std::move(backend)), pins_(std::move(pins)), values_(options.values) {
  // The counts are those of the drawn cases, so what cannot be read is only noted.
  Result reading;
  CampaignOptions unsharded = options;
  unsharded.schedule.shard = {};
  centres_ = read_given_cases(options.near, unsharded, reading);
  result.runs = std::move(reading.runs);
  const auto is_graph = [](const GivenCase& given) { return !given.test.problem.is_primitive(); };
  if (const auto graphs = static_cast<Int>(std::erase_if(centres_, is_graph)); graphs > 0)
    reading.not_judged["only the sizes of an operator can be varied"] = graphs;
  for (const auto& [reason, count] : reading.not_judged)
    reading.notes.push_back(fmt::format("--near left out {} problems: {}", count, reason));
  if (centres_.empty()) {
    std::vector<std::string> lines{"--near: there is no problem to draw around"};
    lines.insert(
        lines.end(), reading.input_errors.begin(),
        reading.input_errors.begin() + std::min<Int>(std::ssize(reading.input_errors), 10));
    lines.insert(lines.end(), reading.notes.begin(), reading.notes.end());
    throw InputError(join(lines, "\n"));
  }
  if (options.schedule.shard.index == 0)
    std::ranges::move(reading.input_errors, std::back_inserter(result.input_errors));
  std::ranges::move(reading.notes, std::back_inserter(result.notes));
  for (GivenCase& centre : centres_) {
    if (centre.complete) centre.test.execution.implementation.clear();
  }
  if (options.assume_finite) backend_.contract.numerics.non_finite = false;
  using enum ValueFamily;
  if (values_.empty()) values_ = {exact, real, exact, special, exact, real};
}

std::vector<Family> NearGenerator::families() const {
  std::vector<Family> families = every<Family>();
  std::erase_if(families, [&](Family family) {
    return std::ranges::none_of(centres_, [&](const GivenCase& centre) {
      return centre.test.problem.name() == name(family);
    });
  });
  return families;
}

KernelCase NearGenerator::draw(std::uint64_t seed, Int index) const {
  KernelCase test;
  draw_case(seed, index, [&] { test = draw_here(index); });
  return test;
}

KernelCase NearGenerator::draw_here(Int index) const {
  const GivenCase& centre = centres_[between(0, std::ssize(centres_) - 1)];
  Primitive primitive = centre.test.problem.primitive();
  fit(primitive, near_budgets.at(index % near_budgets.size()));
  if (percent(90)) vary_sizes(primitive);
  if (percent(35)) try_edit(primitive, vary_window);

  KernelCase test{.origin = centre.test.origin.empty() ? "" : "near " + centre.test.origin};
  test.execution = execution_of(centre, backend_, primitive.work() <= most_work_on_all);
  const Isa other = one_of(backend_.isas);
  if (percent(25) && std::ranges::count(other.dtypes, primitive.operands[0].dtype) > 0)
    test.execution.isa = other.name;
  const Int threads =
      weighted<Int>({{3, test.execution.threads}, {2, 1}, {2, 2}, {1, 3}, {2, between(4, 8)}});
  if (backend_.threaded()) test.execution.threads = threads;
  pins_.apply(test.execution);
  // Under another cap, only the scalar kernels take the blocks that suited the first.
  const bool recapped = test.execution.isa != execution_of(centre, backend_, true).isa &&
                        !primitive.operands[0].layout.blocks.empty();
  if (percent(30) || recapped)
    try_edit(primitive, [&](Primitive& edited) { vary_layouts(edited, test.execution.isa); });

  test.problem = std::move(primitive);
  draw_values_and_calls(test, values_[index % std::ssize(values_)],
                        backend_.contract.numerics_for(test.problem));
  return test;
}

}  // namespace tensorcheck
