#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {

/// A test with a directory of its own, in which it can run commands.
class InScratch : public testing::Test {
 protected:
  struct Ran {
    int status;
    std::string output;  ///< Both streams.
  };

  void SetUp() override { std::filesystem::create_directories(directory); }
  void TearDown() override { std::filesystem::remove_all(directory); }

  std::string write(const std::string& name, const std::string& content) const {
    write_file(directory / name, content);
    return directory / name;
  }

  /// `tensorcheck` is on the path.
  Ran run(const std::string& command) const {
    const std::string script = "cd " + shell_quote(directory.string()) +
                               " && PATH=" + shell_quote(program_directory().string()) +
                               ":$PATH && (" + command + ") >output 2>&1 </dev/null";
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are the test.
    const int status = std::system(script.c_str());
    return {WEXITSTATUS(status), read_bytes(directory / "output")};
  }

  const std::filesystem::path directory =
      std::filesystem::temp_directory_path() / ("tensorcheck test " + std::to_string(getpid()));
};

}  // namespace tensorcheck
