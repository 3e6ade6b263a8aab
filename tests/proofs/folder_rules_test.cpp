// Each rule of our own folder that takes integers is proved on its samples.

#include <gtest/gtest.h>

#include <set>

#include "folding/optimize.h"
#include "properties/verify/compare.h"
#include "tests/proofs/folder_samples.h"

namespace tensorcheck::proofs {
namespace {

std::string with_word(std::string text, const std::string& word, const std::string& value) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += value.size())
    text.replace(at, word.size(), value);
  return text;
}

Words programs_of(Sample sample) {
  const Words types =
      sample.choices.contains("$T") ? sample.choices["$T"] : Words{"i8", "i16", "i32"};
  sample.choices.erase("$T");
  const std::string result = sample.body.substr(sample.body.rfind("-> ") + 3);
  Words texts{
      "!t = tensor<2x3x$T>\n!b = tensor<2x3xi1>\n!one = tensor<1x$T>\n"
      "!image = tensor<1x2x3x1x$T>\n!s = !tosa.shape<2>\n!s4 = !tosa.shape<4>\n"
      "func.func @f(%x: !t, %y: !t, %p: !b, %image: !image) -> " +
      result + " {\n" + sample.body + "\nreturn %r : " + result + "\n}\n"};
  for (const auto& [word, values] : sample.choices) {
    for (const std::string& text : std::exchange(texts, {})) {
      for (const std::string& value : values) texts.push_back(with_word(text, word, value));
    }
  }
  Words programs;
  for (const std::string& type : types) {
    const Int half = Int{1} << (std::stoi(type.substr(1)) - 1);
    for (const std::string& text : texts) {
      programs.push_back(
          with_word(with_word(with_word(text, "$T", type), "$least", std::to_string(-half)),
                    "$most", std::to_string(half - 1)));
    }
  }
  return programs;
}

TEST(FolderRules, AreProvedOnIntegers) {
  std::set<std::string> proved;
  for (const auto samples : {identity_samples, chain_samples, window_samples, constant_samples}) {
    for (const Sample& sample : samples()) {
      bool fired = false;
      for (const std::string& program : programs_of(sample)) {
        const Optimized after = optimize(Source{program}, {.passes = builtin_passes()});
        ASSERT_TRUE(after.errors.empty()) << after.errors[0] << "\n" << program;
        const FunctionOutcome outcome =
            compare_programs({program}, {after.text}, {.cases = 1}).at(0);
        EXPECT_TRUE(outcome.proved) << name(outcome.status) << " " << outcome.reason << "\n"
                                    << program << after.text;
        fired = fired || after.fired.contains(sample.rule);
      }
      EXPECT_TRUE(fired) << sample.rule << " does not fire on\n" << sample.body;
      proved.insert(sample.rule);
    }
  }
  for (const RuleInfo& rule : all_rules()) {
    const bool needs_floats =
        rule.exactness == Exactness::finite || rule.name == "constant-reciprocal";
    EXPECT_TRUE(needs_floats || proved.contains(std::string(rule.name)))
        << rule.name << " has no sample";
  }
}

}  // namespace
}  // namespace tensorcheck::proofs
