// The kernels in plain C.
#include "core/simd/vec32.h"

#include "kernels.inl"
