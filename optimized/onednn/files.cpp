#include "optimized/onednn/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/benchdnn/lines.h"
#include "optimized/onednn/log/reader.h"

namespace tensorcheck::onednn {
namespace {

class FileReader : public ProblemReader {
 public:
  FileReader(const Reading& reading, std::optional<Family> driver)
      : reading_(reading), driver_(driver), log_(reading.max_problems) {}

  FileContents read_list(const std::string& text, const std::string& file) override {
    FileContents contents;
    contents.entries = benchdnn::read(text, file, driver_, reading_, &contents.unused);
    has_batch_ = true;
    return contents;
  }

  bool is_logged(std::string_view line) const override { return is_log_line(line); }

  void start_log(const std::string& file) override {
    file_ = file;
    picker_ = {};
    has_begun_ = false;
    log_.start_file(file);
  }

  void take_line(std::string_view line, Int number) override {
    has_begun_ = has_begun_ || is_log_line(line);
    if (has_begun_) log_.take_line(line, number);
    if (!has_begun_ || line.find("_verbose,") == std::string_view::npos)
      picker_.take_line(line, number);
  }

  FileContents finish_log() override {
    const bool has_calls = log_.has_calls();
    FileContents contents;
    contents.entries = log_.finish_file(contents.notes);
    FileContents batch =
        picker_.statements() > 0 ? read_list(picker_.text(), file_) : FileContents();
    if (!batch.empty()) {
      contents.notes.push_back(fmt::format(
          "{} mixes a log with benchdnn's lines; {} of those were told from other output, and read",
          file_, picker_.statements()));
      std::ranges::move(batch.entries, std::back_inserter(contents.entries));
      contents.unused = std::move(batch.unused);
    } else if (!has_calls) {
      contents.unused = {file_ +
                         ": the log names no primitive; ONEDNN_VERBOSE=1 prints those that run"};
    }
    return contents;
  }

  std::vector<std::string> idle_options() const override {
    if (reading_.preamble.empty() || has_batch_) return {};
    return {"--benchdnn has no effect: none of the files is benchdnn's"};
  }

 private:
  Reading reading_;
  std::optional<Family> driver_;
  bool has_batch_ = false;
  LogReader log_;
  // Of the log that is being read.
  std::string file_;
  benchdnn::LinePicker picker_;
  bool has_begun_ = false;  ///< A record before its first line is a comment of a batch file.
};

}  // namespace

std::unique_ptr<ProblemReader> make_reader(const Reading& reading, std::optional<Family> driver) {
  return std::make_unique<FileReader>(reading, driver);
}

}  // namespace tensorcheck::onednn
