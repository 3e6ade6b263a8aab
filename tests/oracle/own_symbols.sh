#!/usr/bin/env bash
# Usage: own_symbols.sh NM LIBRARY
# The linker keeps one copy of each inline function. One that was compiled for AVX-512 must never
# stand in for the portable one, so each needs a name that only its own variant has.
set -euo pipefail

"$1" --demangle --defined-only "$2" | awk '
  /\.o:$/ { variant = /^gemm_variant/; variants += variant; next }
  variant && $2 == "W" && !/eigen_(portable|avx2|avx512)::/ { print "shared between variants: " $0; shared++ }
  END { exit shared > 0 || variants == 0 }'
