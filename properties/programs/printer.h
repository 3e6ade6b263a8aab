#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// The program as a function in the syntax of its release, after what it declares. The texts of
/// functions with different names can be joined into one module.
std::string program_text(const Program& program, std::string_view function = "f");

/// A value as the text names it.
struct Symbol {
  std::string name;
  std::string type;
};

// With commas between them: "%0, %1", "f32, i1", "%0: f32, %1: i1" and "2, 3".
std::string names_of(std::span<const Symbol> symbols);
std::string types_of(std::span<const Symbol> symbols);
std::string declarations_of(std::span<const Symbol> symbols);
std::string list_text(const List& list);

/// The text of one function while it is being written.
class Printer {
 public:
  Printer(const DrawnDialect& dialect, int release, std::string_view function)
      : dialect_(&dialect), release_(release), function_(function) {}

  std::string function_text(const Program& program);
  int release() const { return release_; }

  /// A value that has not been named yet.
  Symbol fresh(std::string type);
  void line(std::string_view text);
  /// A line that opens a region, and one that closes it. That may open another, or be a label.
  void open(std::string_view text);
  void close(std::string_view text);
  /// The line "%N = text".
  Symbol define(std::string_view text, std::string type);

  Symbol constant(const Type& type, const Numbers& values);
  /// Writes the steps of `program` with these arguments, and gives its results.
  std::vector<Symbol> body(const Program& program, const std::vector<Symbol>& arguments);
  /// Writes "operation @symbol rest" ahead of the function, and gives the symbol.
  std::string declare(std::string_view operation, std::string_view rest);

 private:
  Symbol operation(const Program& program, const Step& step, const std::vector<Symbol>& values);

  const DrawnDialect* dialect_;
  int release_;
  std::string function_;
  std::string declared_;
  std::string text_;
  Int next_name_ = 0;
  Int depth_ = 1;
};

/// One operation, to which its operator's `spell` adds the parameters.
class Statement {
 public:
  Printer& printer;
  const Program& program;
  const Step& step;
  const Type& input;  ///< The type of the first operand, or without one, of the result.
  std::string name;
  std::vector<Symbol> operands;
  std::string attributes;
  /// The first result, once the operation has been written. Of several, its name ends in "#0".
  std::optional<Symbol> written;

  int release() const { return printer.release(); }
  void attribute(std::string_view key, std::string_view value);
  void flag(std::string_view key, bool value);
  void array(std::string_view key, const List& list, std::string_view element = "i64");
  void array(const Key& key);
  /// The word of a choice, or those of the flags with commas between them.
  std::string words(const Key& key) const;

  /// Those of all results, in parentheses if there are several.
  std::string result_types() const;
  /// "%0, %1" and what follows in generic form: " {attributes} : (types) -> results".
  std::string operand_names() const { return names_of(operands); }
  std::string signature() const;
  /// Names the results and writes "%N = text". If `text` ends in '{', `Printer::close` must follow.
  void write(std::string_view text);
};

}  // namespace tensorcheck::programs
