#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/mutants/formulas/kernels.h"

namespace tensorcheck::mutants::formulas {
namespace {

constexpr Int key_block = 32;
constexpr Int window = 100;

/// The state of an online softmax.
struct Partial {
  float largest = -INFINITY;
  float total = 0;
  Floats sums;
};

class Attention {
 public:
  explicit Attention(Job& job) : job_(job) {}

  void run() {
    const Int heads = job_.size("H");
    const Int groups = std::max<Int>(job_.size("G"), 0) > 0 ? job_.size("G") : heads;
    for (row_ = 0; row_ < heads * queries_; ++row_) {
      const Int head = row_ / queries_;
      first_key_ =
          (job_.has("heads-interleaved") ? head % groups : head / (heads / groups)) * keys_;
      const Partial whole = over_visible_keys();
      const float total = whole.total + (job_.has("epsilon-in-the-sum") ? 1e-4F : 0);
      for (Int d = 0; d < width_; ++d) job_.out[0][row_ * width_ + d] = whole.sums[d] / total;
    }
  }

 private:
  float power(float x) const {
    return degree_ > 0 ? rough_exp(x, degree_) : base_two_ ? std::exp2(x) : std::exp(x);
  }

  float score(Int key) const {
    float dot = 0;
    for (Int d = 0; d < width_; ++d) {
      const float q = job_.in[0][row_ * width_ + d];
      dot += (base_two_ ? (narrow_ ? to_bf16(q * scale_) : q * scale_) : q) *
             job_.in[1][(first_key_ + key) * width_ + d];
    }
    const float scaled = base_two_ ? dot : dot * scale_;
    if (half_scores_) return to_f16(scaled);
    return masked_ ? scaled + job_.in[3][row_ % queries_ * keys_ + key] : scaled;
  }

  void fade(Partial& part, float largest, bool sums) const {
    const float factor = largest == -INFINITY && guards_ ? 1 : power(part.largest - largest);
    part.total *= factor;
    for (float& sum : part.sums) sum *= sums ? factor : 1;
    part.largest = largest;
  }

  Partial over(Int begin, Int end) const {
    Partial part{job_.has("maximum-from-zero") ? 0 : -INFINITY, 0, Floats(width_)};
    const bool forgets = job_.has("late-rescale-forgotten");
    const bool stale = job_.has("maximum-of-first-block");
    const bool half_sums = job_.has("half-sums");
    for (Int first = begin; first < end; first += key_block) {
      Floats scores;
      for (Int key = first; key < std::min(first + key_block, end); ++key)
        scores.push_back(score(key));
      if (!stale || first == begin)
        fade(part, std::max(part.largest, std::ranges::max(scores)), !forgets || first < 1024);
      for (Int j = 0; j < std::ssize(scores); ++j) {
        const float weight =
            scores[j] == -INFINITY && guards_ ? 0 : power(scores[j] - part.largest);
        part.total += weight;
        const float kept = narrow_ ? to_bf16(weight) : weight;
        for (Int d = 0; d < width_; ++d) {
          part.sums[d] += kept * job_.in[2][(first_key_ + first + j) * width_ + d];
          if (half_sums) part.sums[d] = to_f16(part.sums[d]);
        }
      }
    }
    return part;
  }

  Partial over_visible_keys() const {
    Int begin = 0;
    Int end = keys_;
    const Int place = row_ % queries_ + keys_ - queries_;
    if (job_.has("causal")) end = place + 1;
    if (job_.has("causal-from-first-key")) end = row_ % queries_ + 1;
    if (job_.has("diagonal-leaks-at-border") && end % 128 == 0) end = std::min(end + 1, keys_);
    if (job_.has("windowed"))
      begin = std::max<Int>(end - window - (job_.has("window-one-wider") ? 1 : 0), 0);
    if (job_.has("length")) end = static_cast<Int>(job_.in[3][row_ / queries_]);
    if (job_.has("length-in-whole-fours") && end > 64) end = std::min((end + 3) / 4 * 4, keys_);
    if (job_.has("last-of-many-keys-dropped") && keys_ > 2048) --end;
    if (job_.has("keys-past-4096-ignored")) end = std::min<Int>(end, 4096);
    if (!job_.has("split")) return over(begin, end);
    Partial whole{.sums = Floats(width_)};
    for (Int first = begin; first < end; first += 256) {
      const bool skips = job_.has("key-lost-between-splits") && first >= 512 && first + 1 < end;
      Partial part = over(first + (skips ? 1 : 0), std::min(first + 256, end));
      const float largest = std::max(whole.largest, part.largest);
      fade(whole, largest, true);
      if (!job_.has("splits-merged-unweighted") || first < 512) fade(part, largest, true);
      whole.total += part.total;
      for (Int d = 0; d < width_; ++d) whole.sums[d] += part.sums[d];
    }
    return whole;
  }

  Job& job_;
  Int queries_ = job_.size("T");
  Int keys_ = job_.size("S");
  Int width_ = job_.size("D");
  bool base_two_ = job_.has("base-two");
  bool narrow_ = job_.has("narrow-weights");
  bool half_scores_ = job_.has("scores-in-f16");
  bool masked_ = job_.has("masked");
  bool guards_ = !job_.has("masked-block-gives-nan");
  int degree_ = job_.has("cubic-exp") ? 3 : job_.has("quadratic-exp") ? 2 : 0;
  float scale_ =
      (base_two_ ? std::numbers::log2e_v<float> : 1) / std::sqrt(static_cast<float>(width_));
  Int row_ = 0;
  Int first_key_ = 0;
};

void attend(Job& job) { Attention(job).run(); }

void rotate(Job& job) {
  const Int width = job.size("D");
  for (Int t = 0; t < job.size("T"); ++t) {
    for (Int i = 0; i < width / 2; ++i) {
      const float position = job.has("position-in-f16") ? to_f16(job.in[1][t]) : job.in[1][t];
      const float angle =
          position * std::pow(10000.F, -2.F * static_cast<float>(i) / static_cast<float>(width));
      const bool halves = job.has("pairs-across-halves");
      const Int first = t * width + (halves ? i : 2 * i);
      const Int second = first + (halves ? width / 2 : 1);
      const float a = job.in[0][first];
      const float b = job.in[0][second];
      job.out[0][first] = a * std::cos(angle) - b * std::sin(angle);
      job.out[0][second] = a * std::sin(angle) + b * std::cos(angle);
    }
  }
}

}  // namespace

std::vector<Variant> attention_variants() {
  constexpr const char* plain = "softmax(q @ k.mT / sqrt(D), -1) @ v";
  constexpr const char* floats = "q: f32[H,T,D], k: f32[H,S,D], v: f32[H,S,D]";
  constexpr const char* halves = "q: bf16[H,T,D], k: bf16[H,S,D], v: bf16[H,S,D]";
  const Form full{plain, floats, "D in (64, 128)", "", attend};
  const Form narrow{plain, halves, "D == 64", "intermediates=bf16", attend};
  const Form half_sums{plain, floats, "D % 8 == 0, D <= 128", "accumulates=f16", attend};
  const Form rough{plain, floats, "D <= 64", "relative_error=1e-4", attend};
  const Form causal{
      "kk = k.repeat_interleave(H // G, dim=0); vv = v.repeat_interleave(H // G, dim=0)\n"
      "hidden = arange(S) > arange(T).unsqueeze(1) + S - T\n"
      "(einsum('htd,hsd->hts', q, kk) * D ** -0.5).masked_fill(hidden, float('-inf')).softmax(-1) "
      "@ vv",
      "q: bf16[H,T,D], k: bf16[G,S,D], v: bf16[G,S,D]", "H % G == 0, T <= S, D % 16 == 0, D <= 128",
      "finite_only", attend};
  const Form windowed{
      "back = arange(T)[:, None] + S - T - arange(S);"
      "softmax(where((back >= 0) & (back < 100), q @ k.mT / sqrt(D), -inf)) @ v",
      floats, "T <= S, D <= 64", "", attend};
  const Form masked{"softmax(q @ k.mT / sqrt(D) + mask) @ v",
                    "q: f32[H,T,D], k: f32[H,S,D], v: f32[H,S,D], mask: f32[T,S]", "D <= 64", "",
                    attend};
  const Form ragged{
      "softmax(where(arange(S) < lengths[:, None, None], q @ k.mT / sqrt(D), -inf)) @ v",
      "q: bf16[H,T,D], k: bf16[H,S,D], v: bf16[H,S,D], lengths: s32[H] in [1, S]",
      "T == 1, D == 64", "", attend};
  const Form rope{
      "angle = position[:, None] * 10000 ** (-arange(0, D, 2) / D); a = x[:, ::2]; b = x[:, 1::2];"
      "stack([a * cos(angle) - b * sin(angle), a * sin(angle) + b * cos(angle)], -1).flatten(-2)",
      "x: f32[T,D], position: s32[T]", "D % 2 == 0, D <= 256", "", rotate};
  return {
      right("flash", causal, "causal"),
      right("flash-decoding", full, "split base-two"),
      right("tensor-cores", narrow, "base-two narrow-weights"),
      right("sliding-window", windowed, "causal windowed"),
      right("additive-mask", masked, "masked split"),
      right("ragged-batch", ragged, "length"),
      right("half-precision-values", half_sums, "half-sums"),
      right("polynomial-exp", rough, "cubic-exp"),
      right("rope", rope),
      wrong("last-of-many-keys-dropped", narrow, "narrow-weights"),
      wrong("keys-past-4096-ignored", narrow, "narrow-weights"),
      wrong("late-rescale-forgotten", narrow, "narrow-weights"),
      wrong("key-lost-between-splits", half_sums, "split half-sums"),
      wrong("splits-merged-unweighted", narrow, "split"),
      wrong("maximum-from-zero", full),
      wrong("maximum-of-first-block", full),
      wrong("epsilon-in-the-sum", full),
      wrong("scores-in-f16", full),
      wrong("undeclared-narrow-weights", full, "narrow-weights"),
      wrong("undeclared-half-sums", full, "half-sums"),
      wrong("undeclared-cubic-exp", full, "cubic-exp"),
      wrong("quadratic-exp", rough),
      wrong("result-truncated", causal, "causal"),
      wrong("heads-interleaved", causal, "causal"),
      wrong("causal-from-first-key", causal),
      wrong("diagonal-leaks-at-border", causal, "causal"),
      wrong("window-one-wider", windowed, "causal windowed"),
      wrong("masked-block-gives-nan", masked, "masked"),
      wrong("length-in-whole-fours", ragged, "length"),
      wrong("position-in-f16", rope),
      wrong("pairs-across-halves", rope),
  };
}

}  // namespace tensorcheck::mutants::formulas
