// The sweep of a block, in plain C.
#include "core/simd/vec32.h"

#include "block_sweep.inl"
