// Converting decimal digits to a correctly rounded double or an exact integer. It replaces strtod, which
// depends on the locale.
#ifndef GSYS_DATA_DECIMAL_H
#define GSYS_DATA_DECIMAL_H

#include "core/compiler.h"

// No double, and no point halfway between two, has more than 768 significant digits.
enum {
    GSYS_DECIMAL_DIGITS = 780
};

// The number digits * 10^exponent. Initialise it with gsys_decimal_start.
typedef struct gsys_decimal {
    uint8_t digits[GSYS_DECIMAL_DIGITS];
    uint32_t count; // of digits; there are no leading zeros
    int64_t exponent;
    bool negative;
} gsys_decimal;

static inline void gsys_decimal_start(gsys_decimal *decimal, bool negative) {
    decimal->count = 0;
    decimal->exponent = 0;
    decimal->negative = negative;
}

// Multiplies by ten and adds a digit.
void gsys_decimal_append(gsys_decimal *decimal, uint8_t digit);

// The nearest double, ties to even; an infinity if it is too large. Needs the default floating-point mode.
double gsys_decimal_to_double(const gsys_decimal *decimal);

// Returns whether the number is whole and fits in 64 bits, and if so sets `integer`.
bool gsys_decimal_to_integer(const gsys_decimal *decimal, int64_t *integer);

#endif
