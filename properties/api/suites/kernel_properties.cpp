// "The backend agrees with the reference", as a RapidCheck property. The seed, the cap and the
// threads are fixed, so that it holds on any x86 machine.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "optimized/registry.h"
#include "properties/engine/draw.h"
#include "properties/engine/shrink.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/evidence.h"
#include "properties/kernels/features.h"
#include "properties/kernels/generator.h"
#include "properties/kernels/shrinker.h"
#include "support/text.h"

namespace tensorcheck {

void showValue(const KernelCase& test, std::ostream& out) { out << case_to_json(test); }

namespace {

constexpr int cases_per_test = 60;

struct Tested {
  std::string backend;
  std::vector<std::string> lacking;  ///< Families.
};

std::vector<Tested> backends() {
  std::vector<Tested> list;
  for (const std::string& entry : split(TESTED_BACKENDS, ',')) {
    const std::vector<std::string> parts = split(entry, '|');
    list.push_back({parts.at(0), split(parts.at(1), ' ')});
  }
  return list;
}

rc::Gen<KernelCase> cases_of(const KernelGenerator& generator) {
  // RapidCheck counts its size up from 0, which walks through the kinds of case.
  return [&generator](const rc::Random& random, int size) {
    KernelCase test;
    draw::draw_from(random, [&] { test = generator.draw_here(size, 0); });
    return shrinkable(test, simpler_cases);
  };
}

using Parameters = std::tuple<Tested, Family>;
class Kernel : public testing::TestWithParam<Parameters> {};

TEST_P(Kernel, AgreesWithTheReference) {
  const std::string op = name(std::get<Family>(GetParam()));
  const auto& tested = std::get<Tested>(GetParam());
  Checker checker(find_backend(tested.backend), Seconds(60));
  const BackendInfo& backend = checker.info();
  const bool has_avx2 = std::ranges::count(backend.isas, "avx2", &Isa::name) > 0;
  const KernelGenerator generator(
      backend, {.ops = {op}}, {.threads = 2, .isa = has_avx2 ? "avx2" : backend.isas.back().name});
  KernelEvidence evidence({shipped_known_faults()}, backend);

  Counts counts;
  const auto property = [&] {
    const KernelCase test = *cases_of(generator);
    const Outcome outcome = checker.check(test);
    counts.add(outcome.status);
    for (const Failure& failure : outcome.failures) {
      if (evidence.attributed({test, failure}, checker).fault == nullptr)
        RC_FAIL(render_terminal(facts_of(test, failure)));
    }
  };
  const rc::detail::TestParams parameters{
      .seed = 1, .maxSuccess = cases_per_test, .maxSize = cases_per_test - 1};
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{op, op}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  ASSERT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();

  if (std::ranges::count(tested.lacking, op) > 0) GTEST_SKIP() << "the backend has none";
  EXPECT_GE(counts.passed, cases_per_test / 4) << "too few cases were judged";
}

std::string test_name(const testing::TestParamInfo<Parameters>& info) {
  const auto& [tested, family] = info.param;
  const std::vector<std::string> parts = split(tested.backend, ':');
  std::string text = std::filesystem::path(parts.back()).filename();
  if (!text.starts_with(parts[0])) text = parts[0] + "_" + text;
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name(family) + "_on_" + text;
}

INSTANTIATE_TEST_SUITE_P(Properties, Kernel,
                         testing::Combine(testing::ValuesIn(backends()),
                                          testing::ValuesIn(every<Family>())),
                         test_name);

}  // namespace
}  // namespace tensorcheck
