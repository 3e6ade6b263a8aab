#include "tests/readers/readers.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "support/files.h"

namespace tensorcheck {
namespace {

/// inputs/READER holds the fuzzer's seeds, and what once broke that reader. The name of a file says
/// whether it is valid.
TEST(Readers, TakeTheValidInputsAndRefuseTheOthers) {
  prepare_readers();
  for (const auto& [name, reader] : readers()) {
    int files = 0;
    for (const auto& file : std::filesystem::directory_iterator(INPUTS_DIR "/" + name)) {
      EXPECT_EQ(feed(reader, read_bytes(file)),
                file.path().filename().string().starts_with("valid"))
          << file.path();
      ++files;
    }
    EXPECT_GT(files, 0) << name;
  }
}

}  // namespace
}  // namespace tensorcheck
