#include "properties/verify/shrink_inputs.h"

#include <cmath>
#include <utility>

namespace tensorcheck {
namespace {

class Shrinker {
 public:
  using Fails = std::function<bool(const std::vector<Tensor>&)>;
  Shrinker(std::vector<Tensor>& inputs, Int budget, const Fails& fails)
      : inputs_(&inputs), budget_(budget), fails_(&fails) {}

  /// Clears the whole range, or failing that, each half.
  void clear(Tensor& tensor, Int begin, Int end) {
    if (budget_ <= 0 || begin == end) return;
    if (try_value(tensor, begin, end, 0) || try_value(tensor, begin, end, 1)) return;
    if (end - begin == 1) return shorten(tensor, begin);
    clear(tensor, begin, (begin + end) / 2);
    clear(tensor, (begin + end) / 2, end);
  }

 private:
  bool try_value(Tensor& tensor, Int begin, Int end, double value) {
    if (budget_ <= 0) return false;
    Tensor old = tensor;
    for (Int i = begin; i < end; ++i) tensor.set(i, value);
    if (tensor == old) return true;
    --budget_;
    if ((*fails_)(*inputs_)) return true;
    tensor = std::move(old);
    return false;
  }

  void shorten(Tensor& tensor, Int i) {
    const double value = tensor.at(i);
    if (try_value(tensor, i, i + 1, -1) || !std::isfinite(value) || value == 0) return;
    const double power_of_two = std::copysign(std::exp2(std::ilogb(value)), value);
    for (const double simpler :
         {2.0, power_of_two, std::nearbyint(value), std::nearbyint(4 * value) / 4}) {
      if (try_value(tensor, i, i + 1, simpler)) return;
    }
  }

  std::vector<Tensor>* inputs_;
  Int budget_;
  const Fails* fails_;
};

}  // namespace

void shrink_inputs(std::vector<Tensor>& inputs, Int budget,
                   const std::function<bool(const std::vector<Tensor>&)>& fails) {
  Shrinker shrinker(inputs, budget, fails);
  // What one argument gives up may free another.
  for (int pass = 0; pass < (inputs.size() > 1 ? 2 : 1); ++pass) {
    for (Tensor& tensor : inputs) shrinker.clear(tensor, 0, tensor.size());
  }
}

}  // namespace tensorcheck
