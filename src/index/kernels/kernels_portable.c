// The inner loops of a scan, in plain C.
#include "core/simd/vec32.h"

#include "kernels.inl"
