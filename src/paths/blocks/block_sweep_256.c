// The sweep of a block, with 256-bit vectors.
#include "core/simd/vec256.h"

#if GSYS_HAS_SIMD_256
#include "block_sweep.inl"
#endif
