// Decimal numbers as text writes them, and their exact conversion.
#ifndef GSYS_DATA_DECIMAL_H
#define GSYS_DATA_DECIMAL_H

#include "core/compiler.h"

// No double, and no point halfway between two, has more than 768 significant digits.
enum {
    GSYS_DECIMAL_DIGITS = 780
};

// digits * 10^exponent. Start one with gsys_decimal_start.
typedef struct gsys_decimal {
    uint8_t digits[GSYS_DECIMAL_DIGITS];
    uint32_t count; // the first is not 0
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

// Whether the number is whole and fits, and then its value.
bool gsys_decimal_to_integer(const gsys_decimal *decimal, int64_t *integer);

#endif
