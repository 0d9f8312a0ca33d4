// The check that a function answers after a restore or a load just as it did before.
#ifndef MISUSE_RESTORES_H
#define MISUSE_RESTORES_H

#include "trial.h"

// Returns what went wrong, or NULL.
const char *check_restores(const api_function *function);

#endif
