// The inner loops of a scan, on 128-bit vectors.
#include "core/simd/vec128.h"

#if GSYS_HAS_SIMD_128
#include "kernels.inl"
#endif
