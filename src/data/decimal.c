// Decimal to binary (Clinger, "How to Read Floating Point Numbers Accurately", 1990). A short number takes
// Clinger's fast path: one multiplication or division of exact doubles. That makes a file with many numbers
// about twice as fast to read. Any other number becomes a fraction of big integers, which is divided bit by
// bit.
#include "decimal.h"

#include "core/fp.h"

enum {
    HIGHEST_POWER = 309, // a number with more digits before its point is infinite
    LOWEST_POWER = -324, // and one with this many zeros after it is 0
    BIG_WORDS = 120      // holds 10^(GSYS_DECIMAL_DIGITS - LOWEST_POWER), doubled
};

// Properties of a double.
enum {
    MANTISSA_BITS = 52, // without the implicit leading 1
    MIN_NORMAL_EXPONENT = -1022,
    MAX_EXACT_DIGITS = 15,
    MAX_EXACT_POWER = 22 // of ten
};

#define INFINITY_BITS ((uint64_t)0x7FF << MANTISSA_BITS)

typedef struct bignum {
    uint32_t words[BIG_WORDS]; // least significant first
    uint32_t count;            // of words; the last is not 0
} bignum;

void gsys_decimal_append(gsys_decimal *decimal, uint8_t digit) {
    if (decimal->count < GSYS_DECIMAL_DIGITS) {
        if (decimal->count || digit) decimal->digits[decimal->count++] = digit;
        return;
    }
    // Further digits affect rounding only by whether any of them is non-zero.
    decimal->exponent++;
    if (digit) decimal->digits[GSYS_DECIMAL_DIGITS - 1] = 1;
}

static void multiply_add(bignum *number, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (uint32_t i = 0; i < number->count; i++, carry >>= 32) {
        carry += (uint64_t)number->words[i] * factor;
        number->words[i] = (uint32_t)carry;
    }
    GSYS_ASSERT(carry == 0 || number->count < BIG_WORDS);
    if (carry) number->words[number->count++] = (uint32_t)carry;
}

// This and the next function do nothing for a negative power.
static void multiply_by_power_of_ten(bignum *number, int64_t power) {
    for (; power >= 9; power -= 9) multiply_add(number, 1000000000, 0);
    for (; power > 0; power--) multiply_add(number, 10, 0);
}

static void multiply_by_power_of_two(bignum *number, int32_t power) {
    for (; power > 0; power -= 31) multiply_add(number, 1u << GSYS_MIN(power, 31), 0);
}

static int32_t bit_length(const bignum *number) {
    if (number->count == 0) return 0;
    uint32_t last = number->count - 1;
    return (int32_t)(32 * last + gsys_highest_bit(number->words[last]) + 1);
}

static bool is_less(const bignum *a, const bignum *b) {
    if (a->count != b->count) return a->count < b->count;
    for (uint32_t i = a->count; i-- > 0;) {
        if (a->words[i] != b->words[i]) return a->words[i] < b->words[i];
    }
    return false;
}

static void subtract(bignum *from, const bignum *amount) {
    uint64_t borrow = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        uint64_t difference = from->words[i] - borrow - (i < amount->count ? amount->words[i] : 0);
        from->words[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
    GSYS_ASSERT(borrow == 0);
    while (from->count && from->words[from->count - 1] == 0) from->count--;
}

// The bits of the double nearest to a positive number between LOWEST_POWER and HIGHEST_POWER.
static uint64_t long_division(const gsys_decimal *decimal) {
    bignum numerator = {{0}, 0}, denominator = {{1}, 1};
    for (uint32_t i = 0; i < decimal->count; i++) multiply_add(&numerator, 10, decimal->digits[i]);
    multiply_by_power_of_ten(&numerator, decimal->exponent);
    multiply_by_power_of_ten(&denominator, -decimal->exponent);

    // Scale the fraction into the range [1, 2).
    int32_t binary_exponent = bit_length(&numerator) - bit_length(&denominator);
    multiply_by_power_of_two(&denominator, binary_exponent);
    multiply_by_power_of_two(&numerator, -binary_exponent);
    if (is_less(&numerator, &denominator)) {
        multiply_by_power_of_two(&numerator, 1);
        binary_exponent--;
    }
    // A denormal has fewer significant bits. The loop computes one extra bit, for rounding.
    int32_t precision = MANTISSA_BITS + 1 - GSYS_MAX(MIN_NORMAL_EXPONENT - binary_exponent, 0);
    uint64_t bits = 0;
    for (int32_t i = 0; i <= precision; i++) {
        bool is_set = !is_less(&numerator, &denominator);
        if (is_set) subtract(&numerator, &denominator);
        multiply_by_power_of_two(&numerator, 1);
        bits = bits << 1 | is_set;
    }
    uint64_t mantissa = bits >> 1;
    bool has_half = bits & 1, has_remainder = numerator.count > 0, is_odd = mantissa & 1;
    bool rounds_up = has_half && (has_remainder || is_odd); // ties go to even
    // The mantissa's leading 1 adds one to the exponent field, and so does a carry out of the rounding.
    uint64_t exponent_field = (uint64_t)GSYS_MAX(binary_exponent - MIN_NORMAL_EXPONENT, 0);
    bits = (exponent_field << MANTISSA_BITS) + mantissa + rounds_up;
    return GSYS_MIN(bits, INFINITY_BITS);
}

GSYS_NOINLINE double gsys_decimal_to_double(const gsys_decimal *decimal) {
    int64_t power = decimal->count + decimal->exponent;
    double magnitude = 0;
    if (decimal->count == 0 || power <= LOWEST_POWER) return decimal->negative ? -magnitude : magnitude;
    int64_t scale_power = GSYS_MAX(decimal->exponent, -decimal->exponent);
    if (power > HIGHEST_POWER) {
        magnitude = gsys_double_from_bits(INFINITY_BITS);
    } else if (decimal->count <= MAX_EXACT_DIGITS && scale_power <= MAX_EXACT_POWER) {
        double scale = 1;
        for (uint32_t i = 0; i < decimal->count; i++) magnitude = magnitude * 10 + decimal->digits[i];
        for (int64_t i = 0; i < scale_power; i++) scale *= 10;
        magnitude = decimal->exponent < 0 ? magnitude / scale : magnitude * scale;
    } else {
        magnitude = gsys_double_from_bits(long_division(decimal));
    }
    return decimal->negative ? -magnitude : magnitude;
}

bool gsys_decimal_to_integer(const gsys_decimal *decimal, int64_t *integer) {
    int64_t whole_digits = decimal->count ? decimal->count + decimal->exponent : 0;
    const int64_t max_digits = 19; // of INT64_MAX
    if (whole_digits < 0 || whole_digits > max_digits) return false;
    for (int64_t i = whole_digits; i < decimal->count; i++) {
        if (decimal->digits[i]) return false;
    }
    uint64_t magnitude = 0;
    for (int64_t i = 0; i < whole_digits; i++)
        magnitude = magnitude * 10 + (i < decimal->count ? decimal->digits[i] : 0);
    if (magnitude > (uint64_t)INT64_MAX + decimal->negative) return false;
    // Negating magnitude - 1 avoids an overflow for INT64_MIN.
    *integer = decimal->negative && magnitude ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}
