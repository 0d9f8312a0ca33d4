// The vector operations on 512 bits.
#include "core/simd/vec512.h"

#if GSYS_HAS_SIMD_512
#include "operations.inl"
#endif
