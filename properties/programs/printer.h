#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

/// The program as a function in the syntax of its release, after the variables that it declares.
/// The texts of functions with different names can be joined into one module.
std::string program_text(const Program& program, std::string_view function = "f");

/// A value as the text names it.
struct Symbol {
  std::string name;
  std::string type;
};

/// The text of one function while it is being written.
class Printer {
 public:
  Printer(int release, std::string_view function) : release_(release), function_(function) {}

  std::string function_text(const Program& program);
  int release() const { return release_; }

  /// A value that has not been named yet.
  Symbol fresh(std::string type);
  void line(std::string_view text);
  /// A line that opens a region, and one that closes it.
  void open(std::string_view text);
  void close(std::string_view text);

  Symbol constant(const TensorType& type, const std::vector<double>& values);
  Symbol shape(const List& sizes);
  /// `tosa.NAME operands {attributes} : (types) -> type`. Of several results it gives the
  /// `part`-th.
  Symbol operation(std::string_view name, const std::vector<Symbol>& operands,
                   std::string_view attributes, const std::string& type, Int results = 1,
                   Int part = 0);
  /// Writes the steps of `program` with these arguments, and gives its results.
  std::vector<Symbol> body(const Program& program, const std::vector<Symbol>& arguments);
  /// Declares a variable, and gives its symbol.
  std::string variable(const TensorType& type, const std::vector<double>& values);

 private:
  int release_;
  std::string function_;
  std::string variables_;
  std::string text_;
  Int next_name_ = 0;
  Int depth_ = 1;
};

/// One operation, to which its operator's `spell` adds the parameters.
class Statement {
 public:
  Printer& printer;
  const Step& step;
  const TensorType& input;  ///< The type of the first operand.
  std::string name;
  std::vector<Symbol> operands;
  std::string attributes;
  Int results = 1;
  /// Set by an operator that writes its text itself.
  std::optional<Symbol> written;

  int release() const { return printer.release(); }
  void attribute(std::string_view key, std::string_view value);
  void flag(std::string_view key, bool value);
  void array(std::string_view key, const List& list, std::string_view element = "i64");
  void array(Key key);
  /// A shape operand from release `since` on, and an array before.
  void list(Key key, int since);
  /// A word of an enumeration: bare in LLVM 22, and a string before.
  void word(std::string_view key, std::string_view value);
  void axis();
  void nan_mode();
  /// A constant operand of shape 1.
  void scalar(DType type, double value);
  /// `input_zp` and `other_zp`: operands of these types, or before LLVM 21 the fields `first` and
  /// `second` of a quantization_info of this `kind`.
  void zero_points(DType first_type, DType second_type, std::string_view kind,
                   std::string_view first, std::string_view second);
};

/// "tensor<2x?xf32>", for a mask of dynamic dimensions.
std::string type_text(const TensorType& type, Int dynamic = 0);
/// A literal of MLIR, without its type.
std::string element_text(double value, DType type);

}  // namespace tensorcheck::programs
