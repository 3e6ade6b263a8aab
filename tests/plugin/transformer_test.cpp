// The operators of language models, as a user's own tests state them.

#include <gmock/gmock.h>
#include <tensorcheck/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

namespace {

using tensorcheck::Call;
using tensorcheck::is_result_of;
using testing::HasSubstr;
using testing::Not;

enum class Slip { none, sees_one_key_ahead, groups_in_turn, stops_at_4096_keys };

/// With an online softmax.
void attend_row(const Call& call, Slip slip, std::int64_t head, std::int64_t query) {
  const std::int64_t heads = call.input_size(0, 1);
  const std::int64_t keys = call.input_size(1, 2);
  const std::int64_t depth = call.input_size(0, 3);
  const std::int64_t group = slip == Slip::groups_in_turn ? head % heads % call.groups
                                                          : head % heads / (heads / call.groups);
  const std::int64_t first = (head / heads * call.groups + group) * keys * depth;
  const std::int64_t row = (head * call.input_size(0, 2) + query) * depth;
  std::int64_t end = call.causal != 0 ? call.first_position + query + 1 : keys;
  if (slip == Slip::sees_one_key_ahead) end = std::min(end + 1, keys);
  if (slip == Slip::stops_at_4096_keys) end = std::min<std::int64_t>(end, 4096);
  const float* const q = call.input(0) + row;
  std::vector<float> sums(depth);
  float largest = -HUGE_VALF;
  float total = 0;
  for (std::int64_t key = 0; key < end; ++key) {
    const float* const k = call.input(1) + first + key * depth;
    const float* const v = call.input(2) + first + key * depth;
    const float score = std::inner_product(q, q + depth, k, 0.0F) * static_cast<float>(call.scale);
    const float rescale = std::exp(largest - std::max(largest, score));
    largest = std::max(largest, score);
    const float weight = std::exp(score - largest);
    total = total * rescale + weight;
    for (std::int64_t d = 0; d < depth; ++d) sums[d] = sums[d] * rescale + weight * v[d];
  }
  std::ranges::transform(sums, call.output() + row, [&](float sum) { return sum / total; });
}

testing::AssertionResult attends(Slip slip) {
  const std::string directory = testing::TempDir() + "tensorcheck-" + std::to_string(getpid());
  const testing::AssertionResult result = tensorcheck::holds(
      {.op = "attention",
       .features = "optional_causal groups scale",
       .where = "D % 8 == 0, D <= 64",
       .contract = "finite_only",
       .cases = 100,
       .folder = directory},
      [slip](const Call& call) {
        ASSERT_EQ(tensorcheck_size(&call, "D"), call.input_size(0, 3));
        for (std::int64_t head = 0; head < call.input_size(0, 0) * call.input_size(0, 1); ++head) {
          for (std::int64_t query = 0; query < call.input_size(0, 2); ++query)
            attend_row(call, slip, head, query);
        }
      });
  std::filesystem::remove_all(directory);
  return result;
}

TEST(Transformer, AnOnlineAttentionHolds) { EXPECT_TRUE(attends(Slip::none)); }

TEST(Transformer, FaultsOfAttentionAreFoundAndShrunkWithinItsWhere) {
  EXPECT_THAT(attends(Slip::sees_one_key_ahead).message(),
              HasSubstr("H = 1, G = 1, T = 2, S = 2, D = 8"));
  EXPECT_THAT(attends(Slip::groups_in_turn).message(),
              HasSubstr("H = 4, G = 2, T = 1, S = 1, D = 8"));
}

TEST(Transformer, AFaultThatNeedsALongContextIsFound) {
  EXPECT_THAT(attends(Slip::stops_at_4096_keys).message(), HasSubstr("wrong"));
}

TEST(Transformer, TheMatcherKnowsItsOperators) {
  using Floats = std::vector<float>;
  const Floats ones{1, 1};
  const Floats values{2, 4};
  const auto attention = [&](bool causal) {
    return is_result_of({.op = "sdpa", .causal = causal},
                        {{ones, {2, 1}}, {ones, {2, 1}}, {values, {2, 1}}});
  };
  EXPECT_THAT((Floats{2, 3}), attention(true));
  EXPECT_THAT((Floats{2, 3}), Not(attention(false)));

  const std::vector<std::int32_t> position{3};
  EXPECT_THAT((Floats{std::cos(3.0F) - std::sin(3.0F), std::cos(3.0F) + std::sin(3.0F)}),
              is_result_of({.op = "rope", .function = "halves"}, {{ones, {1, 2}}, position}));
  EXPECT_THAT(values, is_result_of({.op = "rms_norm", .epsilon = 0}, {{ones, {1, 2}}, values}));
  EXPECT_THAT(Floats(2, 1 / (1 + std::exp(-1.0F))), is_result_of({.op = "silu"}, {ones}));
}

}  // namespace
