#pragma once

#include <gmock/gmock.h>

#include "tests/kernels/scratch.h"

namespace tensorcheck {

class Limits : public InScratch {
 protected:
  void expect_refused(const std::string& command, const std::string& option) const {
    const Ran ran = run("tensorcheck " + command);
    EXPECT_EQ(ran.status, 2) << command << "\n" << ran.output.substr(0, 2000);
    EXPECT_THAT(ran.output, testing::ContainsRegex("past the limit of [0-9]+ .*" + option))
        << command;
  }

  /// Refused as it stands, and done with `option` set to `value`.
  void expect_raised(const std::string& command, const std::string& option,
                     const std::string& value) const {
    expect_refused(command, option);
    const Ran ran = run("tensorcheck " + command + " " + option + " " + value);
    EXPECT_EQ(ran.status, 0) << command << "\n" << ran.output.substr(0, 2000);
  }

  static std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
  }
};

}  // namespace tensorcheck
