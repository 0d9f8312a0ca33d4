// The kernels of the bucket sort, in plain C.
#include "core/simd/vec32.h"

#include "kernels.inl"
