#include "properties/verify/npy.h"

#include <gtest/gtest.h>

#include "properties/values/fill.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string header(const std::string& type, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }";
}

TEST(Npy, WritesWhatNumPyWrites) {
  std::string padded = header("<i2", "(2,)");
  padded.resize(117, ' ');
  EXPECT_EQ(encode_npy(Tensor({DType::s16, {2}}, {1, -2})), npy(padded + "\n", "\1\0\xFE\xFF"s));
}

TEST(Npy, ReadsEitherByteOrderAndElementOrder) {
  EXPECT_EQ(decode_npy(npy(header(">f4", "()"), "\x3F\xC0\0\0"s)), Tensor({DType::f32, {}}, {1.5}));
  EXPECT_EQ(decode_npy(npy(header("|u1", "(2, 3)", true), "\1\4\2\5\3\6")),
            Tensor({DType::u8, {2, 3}}, {1, 2, 3, 4, 5, 6}));
}

TEST(Npy, ReadsVersionTwoAndReorderedKeys) {
  const std::string text = R"({"shape":(1L,),"fortran_order":False,"descr":"|b1"})";
  const std::string bytes =
      "\x93NUMPY\2\0"s + static_cast<char>(text.size()) + "\0\0\0"s + text + "\2";
  EXPECT_EQ(decode_npy(bytes), Tensor({DType::boolean, {1}}, {1}));
}

TEST(Npy, EveryTypeSurvivesAFile) {
  const std::string file = testing::TempDir() + "every-type.npy";
  for (const DType dtype : every<DType>()) {
    const Tensor tensor = materialize(Fill::literal(special_values(dtype, {})), {dtype, {7, 6}});
    write_file(file, encode_npy(tensor));
    EXPECT_EQ(read_npy(file, dtype), tensor) << name(dtype);
  }
  write_file(file, encode_npy(Tensor({DType::u64, {1}})));
  EXPECT_THROW(read_npy(file, DType::f32), InputError);
}

TEST(Npy, RefusesWhatIsMalformed) {
  const std::string good = npy(header("<i2", "(2,)"), "abcd");
  for (std::size_t length = 0; length < good.size(); ++length) {
    EXPECT_THROW(decode_npy(good.substr(0, length)), InputError) << length;
  }
  for (const std::string& bad :
       {good + "e", npy(header("<c8", "(1,)"), "abcdefgh"), npy(header("|O", "(1,)"), "a"),
        npy(header("|i1", "(-1,)"), ""), npy(header("|i1", "(x,)"), ""),
        npy(header("|i1", "1"), "a"), npy(header("|i1", "(4294967296, 4294967296)"), ""),
        npy("{'descr': '|i1'}", "a")}) {
    EXPECT_THROW(decode_npy(bad), InputError) << bad;
  }
}

}  // namespace
}  // namespace tensorcheck
