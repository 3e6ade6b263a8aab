#pragma once

#include <gmock/gmock.h>

#include "reports/render.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {

/// Campaigns on a library.
class OnLibrary : public InScratch {
 protected:
  /// `environment` has assignments for the shell.
  Ran fuzz(const std::string& backend, const std::string& flags,
           const std::string& environment = "") const {
    return run(environment + " tensorcheck fuzz --seed 1 --jobs 1 --shrink-time 50ms --out out " +
               "--backend " + shell_quote(backend) + " " + flags);
  }

  Result result() const {
    return result_from_json(read_text(directory / "out/result.json"), "result.json");
  }

  /// That it found nothing, and judged nine cases in ten.
  void expect_clean(const Ran& ran) const {
    ASSERT_EQ(ran.status, 0) << ran.output;
    const Counts counts = result().counts;
    EXPECT_EQ(counts.unsupported, 0) << ran.output;
    EXPECT_GE(10 * counts.passed, 9 * counts.total()) << ran.output;
  }

  void expect_refusal(const std::string& backend, const std::string& cause) const {
    const Ran ran = fuzz(backend, "--cases 1");
    EXPECT_EQ(ran.status, 2) << ran.output;
    EXPECT_THAT(ran.output, testing::HasSubstr(cause));
  }
};

}  // namespace tensorcheck
