// The HTML page in headless Chromium.

#include <gmock/gmock.h>

#include "tests/kernels/scratch.h"
#include "tests/reports/samples.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using Page = InScratch;

TEST_F(Page, ShowsFiltersAndKeepsTextAsText) {
  if (run("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not on PATH";
  write("page.html", render_html(sample_diff(hostile, 1000)) + "<script>" +
                         read_text(TEST_DIR "/use_page.js") + "</script>");
  const Ran ran =
      run(std::string("chromium --headless --disable-gpu --disable-quic --no-first-run "
                      "--disable-background-networking --disable-component-update --disable-sync "
                      "--user-data-dir=profile --dump-dom page.html") +
          (geteuid() == 0 ? " --no-sandbox" : ""));
  ASSERT_EQ(ran.status, 0) << ran.output;
  for (const char* seen :
       {"[opens with: 334 regressions]", "[findings: 1000]", "[tail: 32 to 35 of 35]",
        "[histogram paths: 2]", "[typed pool: 500]", "[without fixed: 333]", "[typed -pool: 334]",
        "[typed nonsense: 0]", "[injected: 0]", "[hostile text is text: true]", "[requests: 0]"})
    EXPECT_THAT(ran.output, HasSubstr(seen));
}

}  // namespace
}  // namespace tensorcheck
