// The libFuzzer target. TENSORCHECK_READER names the reader; ci/fuzz-readers runs them all.

#include <cstdint>
#include <cstdlib>

#include "tests/readers/readers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tensorcheck::Reader reader = [] {
    tensorcheck::prepare_readers();
    const char* const name = std::getenv("TENSORCHECK_READER");
    return tensorcheck::readers().at(name == nullptr ? "case" : name);
  }();
  tensorcheck::feed(reader, {reinterpret_cast<const char*>(data), size});
  return 0;
}
