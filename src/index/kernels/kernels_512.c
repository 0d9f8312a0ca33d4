// The inner loops of a scan, on 512-bit vectors.
#include "core/simd/vec512.h"

#if GSYS_HAS_SIMD_512
#include "kernels.inl"
#endif
