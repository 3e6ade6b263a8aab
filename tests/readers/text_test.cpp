#include <gmock/gmock.h>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"
#include "reports/markup.h"
#include "support/unicode.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class Text : public InScratch {
 protected:
  std::vector<std::string> lines_of(const std::string& bytes) const {
    std::vector<std::string> all;
    for (TextLines lines(write("text", bytes)); const auto line = lines.next();)
      all.emplace_back(*line);
    return all;
  }
};

TEST_F(Text, LinesEndAsInGrep) {
  EXPECT_THAT(lines_of(""), ElementsAre());
  EXPECT_THAT(lines_of("a\r\n\n1%\r2%\n\uFEFFb"), ElementsAre("a\n", "\n", "1%\r2%\n", "b"));
}

TEST_F(Text, CharactersAndLineEndsMayStraddleChunks) {
  // Each line has 10 bytes, so the ends of the chunks fall between all of its code units.
  constexpr int count = 40'000;
  std::string bytes = "\xFF\xFE";
  for (int i = 0; i < count; ++i) bytes += "\xE9\0\x3D\xD8\0\xDE\r\0\n\0"s;
  const std::vector<std::string> expected(count, "\u00E9\U0001F600\n");
  EXPECT_TRUE(lines_of(bytes) == expected);
  EXPECT_TRUE(decode_text(bytes) == join(expected, ""));
}

TEST_F(Text, HalfACharacterIsMarked) {
  EXPECT_EQ(decode_text("\xFE\xFF\0a\0"s), "a\uFFFD");
  EXPECT_THAT(lines_of("\xFE\xFF\0a\0"s), ElementsAre("a\uFFFD"));
}

TEST_F(Text, OnlyALineIsHeldToTheLimitOnFiles) {
  const Int usual = limit(Limit::file_size);
  set_limit(Limit::file_size, 1000);
  EXPECT_EQ(lines_of(std::string(200'000, '\n')).size(), 200'000);
  EXPECT_THROW(lines_of(std::string(200'000, 'a')), LimitError);
  set_limit(Limit::file_size, usual);
}

TEST_F(Text, ReportsHoldOnlyWhatXmlAllows) {
  EXPECT_EQ(well_formed("\x01\t\xFF\uFFFE\uFFFF\u00E9\0"s), "\\x01\t\uFFFD\uFFFD\uFFFD\u00E9\\x00");
  EXPECT_EQ(clipped("a\u20ACb", 3), "a\u2026");
}

}  // namespace
}  // namespace tensorcheck
