#include <sstream>

#include "ir/source.h"
#include "properties/verify/npy.h"
#include "properties/verify/run_program.h"
#include "tests/readers/readers.h"

namespace tensorcheck {

void read_npy_bytes(const std::string& bytes) { encode_npy(decode_npy(bytes)); }

void read_program(const std::string& text) {
  std::ostringstream ignored;
  if (run_program({text}, {.split = true, .print_limit = 4}, nullptr, ignored, ignored) ==
      ExitStatus::bad_input)
    throw InputError("the program is not valid");
}

}  // namespace tensorcheck
