// The kernels of the sleep module, in plain C.
#include "core/simd/vec32.h"

#include "kernels.inl"
