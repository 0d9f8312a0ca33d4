// CPU feature detection, for choosing a SIMD path at run time.
#ifndef GSYS_CORE_CPU_H
#define GSYS_CORE_CPU_H

#include "compiler.h"

// Whether the processor and the system support all that GSYS_TARGET_AVX2 allows.
bool gsys_cpu_has_avx2(void);

#endif
