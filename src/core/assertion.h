// Assertions of the library's own invariants. They never check what a host passes in or what a file holds,
// which must give an error instead.
//
// They are on when GSYS_ASSERTS is 1, as in the tests and under sanitizers. In any other build the condition
// is type-checked but generates no code.
#ifndef GSYS_CORE_ASSERTION_H
#define GSYS_CORE_ASSERTION_H

#ifndef GSYS_ASSERTS
#define GSYS_ASSERTS 0
#endif

#if GSYS_ASSERTS

// Prints the condition and its file and line, and aborts.
_Noreturn void gsys_assertion_failed(const char *condition, const char *file, int line);

#define GSYS_ASSERT(condition) ((condition) ? (void)0 : gsys_assertion_failed(#condition, __FILE__, __LINE__))

// Names a validator in a gsys_module. Validators exist only where assertions are on.
#define GSYS_VALIDATOR(function) function

#else

#define GSYS_ASSERT(condition) ((void)(0 && (condition)))
#define GSYS_VALIDATOR(function) NULL

#endif

#endif
