// The sweep of a block, with 128-bit vectors.
#include "core/simd/vec128.h"

#if GSYS_HAS_SIMD_128
#include "block_sweep.inl"
#endif
