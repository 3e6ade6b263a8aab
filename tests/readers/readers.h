#pragma once

// Each reader of ours with what follows it, as a function of any bytes. Whatever they are, it must
// return or throw InputError or Unsupported, soon and in little memory.

#include <map>
#include <string>

namespace tensorcheck {

using Reader = void (*)(const std::string& bytes);

const std::map<std::string, Reader>& readers();

/// Lowers the limits, so that no input takes long.
void prepare_readers();
/// Returns whether `reader` took the bytes for valid.
bool feed(Reader reader, const std::string& bytes);

void read_npy_bytes(const std::string& bytes);
void read_program(const std::string& text);

}  // namespace tensorcheck
