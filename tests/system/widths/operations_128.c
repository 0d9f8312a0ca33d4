// The vector operations on 128 bits.
#include "core/simd/vec128.h"

#if GSYS_HAS_SIMD_128
#include "operations.inl"
#endif
