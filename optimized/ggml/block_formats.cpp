// The members of each block are those of src/ggml-common.h, and their meaning is that of its
// `dequantize_row` in src/ggml-quants.c.

#include "optimized/ggml/block_formats.h"

#include <utility>

namespace tensorcheck::ggml {

/// Appends the members of one block after another. Each input is named by its position.
class BlockWriter {
 public:
  BlockWriter(std::span<const Buffer> members, Int blocks) : blocks_(blocks) {
    for (const Buffer& member : members) members_.push_back(member.gather());
  }

  std::vector<std::byte> write_all(void (*write)(BlockWriter&)) && {
    for (; block_ < blocks_; ++block_) write(*this);
    return std::move(bytes_);
  }

  void copy(Int input) {
    const std::span share = share_of(input);
    bytes_.insert(bytes_.end(), share.begin(), share.end());
  }

  /// Some bits of each quant.
  struct Plane {
    int width;
    /// So many bytes take the first quants in their lowest bits, and the next ones above those.
    std::size_t lanes;
    int lowest_bit = 0;
  };
  /// `zero` is the code of the quant 0.
  void quants(const Plane& plane, int zero = 0) {
    const std::span share = share_of(0);
    const std::size_t slots = 8 / plane.width;
    const std::size_t start = bytes_.size();
    bytes_.resize(start + share.size() / slots);
    for (std::size_t i = 0; i < share.size(); ++i) {
      const int code = std::to_integer<int>(share[i]) + zero;
      const int bits = code >> plane.lowest_bit & ((1 << plane.width) - 1);
      const std::size_t row = i / plane.lanes;
      bytes_[start + row / slots * plane.lanes + i % plane.lanes] |=
          static_cast<std::byte>(bits << (row % slots * plane.width));
    }
  }

  /// Eight numbers of six bits from each of two inputs, as `get_scale_min_k4` reads them.
  void scales_and_minima(Int scales, Int minima) {
    for (const Int input : {scales, minima}) {
      const std::span share = share_of(input);
      for (std::size_t j = 0; j < 4; ++j) bytes_.push_back(share[j] | share[j + 4] >> 4 << 6);
    }
    for (std::size_t j = 4; j < 8; ++j)
      bytes_.push_back((share_of(scales)[j] & std::byte{0x0F}) | share_of(minima)[j] << 4);
  }

 private:
  std::span<const std::byte> share_of(Int input) const {
    const std::span all = members_[input].bytes();
    const std::size_t length = all.size() / blocks_;
    return all.subspan(block_ * length, length);
  }

  std::vector<Tensor> members_;
  Int blocks_;
  Int block_ = 0;
  std::vector<std::byte> bytes_;
};

namespace {

void write_q8_0(BlockWriter& block) {
  block.copy(1);
  block.copy(0);
}

void write_q4_0(BlockWriter& block) {
  block.copy(1);
  block.quants({4, 16}, 8);
}

void write_q5_0(BlockWriter& block) {
  block.copy(1);
  block.quants({1, 1, 4}, 16);
  block.quants({4, 16}, 16);
}

void write_q4_1(BlockWriter& block) {
  block.copy(1);
  block.copy(2);
  block.quants({4, 16});
}

void write_q5_1(BlockWriter& block) {
  block.copy(1);
  block.copy(2);
  block.quants({1, 1, 4});
  block.quants({4, 16});
}

void write_mxfp4(BlockWriter& block) {
  block.copy(1);
  block.quants({4, 16});
}

void write_k_scales(BlockWriter& block) {
  block.copy(1);
  block.copy(3);
  block.scales_and_minima(2, 4);
}

void write_q4_k(BlockWriter& block) {
  write_k_scales(block);
  block.quants({4, 32});
}

void write_q5_k(BlockWriter& block) {
  write_k_scales(block);
  block.quants({1, 32, 4});
  block.quants({4, 32});
}

void write_q6_k(BlockWriter& block) {
  block.quants({4, 64});
  block.quants({2, 32, 4});
  block.copy(2);
  block.copy(1);
}

}  // namespace

std::vector<std::byte> BlockFormat::packed(std::span<const Buffer> members) const {
  return BlockWriter(members, element_count(members[0].type.shape) / block).write_all(write);
}

const std::vector<BlockFormat>& block_formats() {
  static const std::vector<BlockFormat> formats = [] {
    const std::string d = ", d: f16[N, K / 32]";
    const std::string m = ", m: f16[N, K / 32]";
    const std::string scaled = "w * repeat_interleave(d, 32, 1)";
    const std::string k_scales =
        ", d: f16[N, K / 256], scales: u8[N, K / 32] in [0, 63], "
        "dmin: f16[N, K / 256], mins: u8[N, K / 32] in [0, 63]";
    const std::string k_weights =
        "w * repeat_interleave(repeat_interleave(d, 8, 1) * scales, 32, 1) - "
        "repeat_interleave(repeat_interleave(dmin, 8, 1) * mins, 32, 1)";
    return std::vector<BlockFormat>{
        {"q8_0", Type::q8_0, 32, "w: s8[N, K]" + d, scaled, write_q8_0},
        {"q4_0", Type::q4_0, 32, "w: s4[N, K]" + d, scaled, write_q4_0},
        {"q5_0", Type::q5_0, 32, "w: s8[N, K] in [-16, 15]" + d, scaled, write_q5_0},
        {"q4_1", Type::q4_1, 32, "w: u4[N, K]" + d + m, scaled, write_q4_1},
        {"q5_1", Type::q5_1, 32, "w: u8[N, K] in [0, 31]" + d + m, scaled, write_q5_1},
        {"mxfp4", Type::mxfp4, 32, "w: f4_e2m1[N, K], d: e8m0[N, K / 32]", scaled, write_mxfp4},
        {"q4_K", Type::q4_k, 256, "w: u4[N, K]" + k_scales, k_weights, write_q4_k},
        {"q5_K", Type::q5_k, 256, "w: u8[N, K] in [0, 31]" + k_scales, k_weights, write_q5_k},
        // With AVX2, the share of the 32 is a sum of its own (ggml-cpu/arch/x86/quants.c).
        {"q6_K", Type::q6_k, 256,
         "w: u8[N, K] in [0, 63], d: f16[N, K / 256], scales: s8[N, K / 16]",
         "(w - 32) * repeat_interleave(repeat_interleave(d, 16, 1) * scales, 16, 1)", write_q6_k},
    };
  }();
  return formats;
}

}  // namespace tensorcheck::ggml
