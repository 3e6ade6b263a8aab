// "The backend agrees with the reference", as a RapidCheck property. The seed, the cap and the
// threads are fixed, so that it holds on any x86 machine.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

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

std::vector<std::string> backends() {
  std::vector<std::string> list{"eigen"};
  for (const std::string& prefix : split(TENSORCHECK_ONEDNN_INSTALLS, ':')) {
    if (!prefix.empty()) list.push_back("onednn:" + prefix);
  }
  return list;
}

rc::Gen<KernelCase> cases_of(const KernelGenerator& generator) {
  // RapidCheck counts its size up from 0, which walks through the strata.
  return [&generator](const rc::Random& random, int size) {
    KernelCase test;
    draw::draw_from(random, [&] { test = generator.draw_here(size, 0); });
    return shrinkable(test, simpler_cases);
  };
}

using Parameters = std::tuple<std::string, Family>;
class Kernel : public testing::TestWithParam<Parameters> {};

TEST_P(Kernel, AgreesWithTheReference) {
  const std::string op = name(std::get<Family>(GetParam()));
  Checker checker(find_backend(std::get<std::string>(GetParam())), Seconds(60));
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

  if (op == "gnorm" && backend.version.starts_with("2.")) GTEST_SKIP() << "oneDNN 2 has none";
  EXPECT_GE(counts.passed, cases_per_test / 4) << "too few cases were judged";
}

std::string test_name(const testing::TestParamInfo<Parameters>& info) {
  const auto& [backend, family] = info.param;
  std::string text = backend.starts_with("onednn:")
                         ? "onednn_" + std::filesystem::path(backend).filename().string()
                         : backend;
  if (text.starts_with("onednn_onednn")) text.erase(0, std::string("onednn_").size());
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name(family) + "_on_" + text;
}

INSTANTIATE_TEST_SUITE_P(Properties, Kernel,
                         testing::Combine(testing::ValuesIn(backends()),
                                          testing::ValuesIn(every<Family>())),
                         test_name);

}  // namespace
}  // namespace tensorcheck
