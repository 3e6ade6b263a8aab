"""Products of matrices, and attention."""

import math
from functools import partial

import torch
import torch.nn.functional as F
from interface import BF16_PRODUCTS, FLOATS, Call, Kernel
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel


def matmul(call: Call, out: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return torch.matmul(a, b, out=out)


def addmm(call: Call, out: Tensor, a: Tensor, b: Tensor, bias: Tensor) -> Tensor:
    if out.ndim == 2:
        return torch.addmm(bias, a, b, out=out)
    batch = out.shape[0]
    return torch.baddbmm(bias, a.expand(batch, -1, -1), b.expand(batch, -1, -1), out=out)


def linear(call: Call, out: Tensor, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Tensor:
    return F.linear(x.flatten(1), w.flatten(1), bias)


def attend(
    backend: SDPBackend,
    call: Call,
    out: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
) -> Tensor:
    is_usual = call.scale == 1 / math.sqrt(q.shape[-1])
    with sdpa_kernel(backend):
        return F.scaled_dot_product_attention(
            q,
            k,
            v,
            mask,
            is_causal=bool(call.causal),
            scale=None if is_usual else call.scale,
            enable_gqa=q.shape[:-2] != k.shape[:-2],
        )


def flash_limits(call: Call) -> str | None:
    """`use_flash_attention_cpp`, in native/transformers/sdp_utils_cpp.cpp."""
    if any(call.inputs[i].strides[3] != 1 for i in range(3)):
        return "the last dimension must have a stride of 1"
    return None


def flash_exponential() -> str:
    """The contract of `fexp_u20` (ATen/cpu/vec/vec256/vec256_float.h, and the same in vec512).

    `_exp_reduce_sum_fusion_kernel`, in native/cpu/FlashAttentionKernel.cpp, calls it for weights
    that it stores in 16 bits. With x log2(e) = n + f, it takes 2^f to be 1 + f - p(f) for a cubic
    p, and gets the result's bits by converting 2^23 (n + f - p(f) + 127) to an integer.
    """
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return ""  # Elsewhere it is the usual exponential.
    # |(1 + f - p(f)) / 2^f - 1| is largest at f = 0, where it is p's constant term.
    of_cubic = 0.00010703434948458272
    # For x <= 0 the bits are first an f32 below 2^30, so rounded by up to 2^5 of a mantissa's 2^23.
    of_bits = 2**-18
    # The other roundings grow with |x|, and are within what any exponential is allowed.
    return f"relative_error={of_cubic + of_bits}"


def attention_kernels(features: str, dtypes: str) -> list[Kernel]:
    features += " groups scale"
    return [
        Kernel(
            "attention",
            "sdpa:flash",
            partial(attend, SDPBackend.FLASH_ATTENTION),
            dtypes=dtypes,
            layouts="strided",
            features=features,
            narrow=flash_exponential(),
            bf16=BF16_PRODUCTS,
            decline=flash_limits,
        ),
        Kernel(
            "attention",
            "sdpa:math",
            partial(attend, SDPBackend.MATH),
            dtypes=dtypes,
            ranks="2 3 4",
            layouts="strided",
            features=features + " value_size",
        ),
    ]


MATRICES = "row_major transposed strided"
MASKED = " ".join(f"{dtype} {dtype}:{dtype}:bool:{dtype}" for dtype in FLOATS.split())

KERNELS = [
    Kernel(
        "matmul",
        "matmul",
        matmul,
        ranks="2 3 4 5",
        layouts=MATRICES,
        features="broadcast empty",
        bf16=BF16_PRODUCTS,
    ),
    Kernel(
        "matmul",
        "addmm",
        addmm,
        ranks="2 3",
        layouts=MATRICES,
        features="bias broadcast empty",
        bf16=BF16_PRODUCTS,
    ),
    Kernel(
        "ip", "linear", linear, ranks="2 3 4 5", features="optional_bias empty", bf16=BF16_PRODUCTS
    ),
    # The documentation forbids a mask together with is_causal.
    *attention_kernels("optional_causal top_left", FLOATS),
    *attention_kernels("mask broadcast", MASKED),
]
