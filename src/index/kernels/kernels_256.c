// The inner loops of a scan, on 256-bit vectors.
#include "core/simd/vec256.h"

#if GSYS_HAS_SIMD_256
#include "kernels.inl"
#endif
