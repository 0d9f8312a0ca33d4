// The horizon's sweep, with 128-bit vectors.
#include "core/simd/vec128.h"
#if GSYS_HAS_SIMD_128
#include "horizon.inl"
#endif
