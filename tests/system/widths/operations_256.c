// The vector operations on 256 bits.
#include "core/simd/vec256.h"

#if GSYS_HAS_SIMD_256
#include "operations.inl"
#endif
