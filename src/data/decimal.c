// Decimal to binary (Clinger, "How to Read Floating Point Numbers Accurately", 1990). A short number takes
// one exact multiplication or division; any other becomes a fraction of big integers, divided out bit by bit.
#include "decimal.h"

#include "core/fp.h"

enum {
    HIGHEST_POWER = 309, // a number with more digits before its point is infinite
    LOWEST_POWER = -324, // and one with this many zeros after it is 0
    BIG_WORDS = 120      // holds 10^(GSYS_DECIMAL_DIGITS - LOWEST_POWER), doubled
};

typedef struct big {
    uint32_t words[BIG_WORDS]; // least first
    uint32_t count;            // the last is not 0
} big;

void gsys_decimal_append(gsys_decimal *decimal, uint8_t digit) {
    if (decimal->count < GSYS_DECIMAL_DIGITS) {
        if (decimal->count || digit) decimal->digits[decimal->count++] = digit;
        return;
    }
    // All that matters of further digits is whether any is not 0.
    decimal->exponent++;
    if (digit) decimal->digits[GSYS_DECIMAL_DIGITS - 1] = 1;
}

static void multiply_add(big *number, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (uint32_t i = 0; i < number->count; i++, carry >>= 32) {
        carry += (uint64_t)number->words[i] * factor;
        number->words[i] = (uint32_t)carry;
    }
    if (carry) number->words[number->count++] = (uint32_t)carry;
}

static void multiply_by_tens(big *number, int64_t power) {
    for (; power >= 9; power -= 9) multiply_add(number, 1000000000, 0);
    for (; power > 0; power--) multiply_add(number, 10, 0);
}

static void multiply_by_twos(big *number, int32_t power) {
    for (; power > 0; power -= 31) multiply_add(number, 1u << GSYS_MIN(power, 31), 0);
}

static int32_t bit_length(const big *number) {
    return number->count
               ? (int32_t)(32 * number->count - 31 + gsys_highest_bit(number->words[number->count - 1]))
               : 0;
}

static bool is_below(const big *a, const big *b) {
    if (a->count != b->count) return a->count < b->count;
    for (uint32_t i = a->count; i-- > 0;) {
        if (a->words[i] != b->words[i]) return a->words[i] < b->words[i];
    }
    return false;
}

static void subtract(big *from, const big *amount) {
    uint64_t borrow = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        uint64_t difference = from->words[i] - borrow - (i < amount->count ? amount->words[i] : 0);
        from->words[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
    while (from->count && from->words[from->count - 1] == 0) from->count--;
}

// The bits of the double nearest to a positive number within the powers above.
static uint64_t divide_out(const gsys_decimal *decimal) {
    big top = {{0}, 0}, bottom = {{1}, 1};
    for (uint32_t i = 0; i < decimal->count; i++) multiply_add(&top, 10, decimal->digits[i]);
    multiply_by_tens(&top, decimal->exponent);
    multiply_by_tens(&bottom, -decimal->exponent);

    // Scale the fraction to lie from 1 up to 2.
    int32_t twos = bit_length(&top) - bit_length(&bottom);
    multiply_by_twos(&bottom, twos);
    multiply_by_twos(&top, -twos);
    if (is_below(&top, &bottom)) {
        multiply_by_twos(&top, 1);
        twos--;
    }
    // A denormal keeps fewer bits. One more is taken to round by.
    int32_t kept = 53 - GSYS_MAX(-1022 - twos, 0);
    uint64_t bits = 0;
    for (int32_t i = 0; i <= kept; i++) {
        bool set = !is_below(&top, &bottom);
        if (set) subtract(&top, &bottom);
        multiply_by_twos(&top, 1);
        bits = bits << 1 | set;
    }
    bool rounds_up = (bits & 1) && (top.count || (bits & 2));
    // The leading bit adds one to the exponent's field, and so does a carry out of the rounding.
    bits = ((uint64_t)GSYS_MAX(twos + 1022, 0) << 52) + (bits >> 1) + rounds_up;
    return GSYS_MIN(bits, (uint64_t)0x7FF << 52);
}

GSYS_NOINLINE double gsys_decimal_to_double(const gsys_decimal *decimal) {
    int64_t power = decimal->count + decimal->exponent;
    double size = 0;
    if (decimal->count == 0 || power <= LOWEST_POWER) return decimal->negative ? -size : size;
    if (power > HIGHEST_POWER) {
        size = gsys_double_from_bits((uint64_t)0x7FF << 52);
    } else if (decimal->count <= 15 && decimal->exponent >= -22 && decimal->exponent <= 22) {
        double scale = 1;
        for (uint32_t i = 0; i < decimal->count; i++) size = size * 10 + decimal->digits[i];
        for (int64_t i = GSYS_MAX(decimal->exponent, -decimal->exponent); i > 0; i--) scale *= 10;
        size = decimal->exponent < 0 ? size / scale : size * scale;
    } else {
        size = gsys_double_from_bits(divide_out(decimal));
    }
    return decimal->negative ? -size : size;
}

bool gsys_decimal_to_integer(const gsys_decimal *decimal, int64_t *integer) {
    int64_t whole_digits = decimal->count ? decimal->count + decimal->exponent : 0;
    if (whole_digits < 0 || whole_digits > 19) return false;
    for (int64_t i = whole_digits; i < decimal->count; i++) {
        if (decimal->digits[i]) return false;
    }
    uint64_t size = 0;
    for (int64_t i = 0; i < whole_digits; i++)
        size = size * 10 + (i < decimal->count ? decimal->digits[i] : 0);
    if (size > (uint64_t)INT64_MAX + decimal->negative) return false;
    *integer = decimal->negative && size ? -(int64_t)(size - 1) - 1 : (int64_t)size;
    return true;
}
