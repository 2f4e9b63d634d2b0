#include "base/numbers.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum { EXACT_POWER = 22, FAR_EXPONENT = 9999 };
#define ROOM_FOR_A_DIGIT (INT64_MAX / 10)

static const char *after_sign(const char *text, bool *negative) {
    while (*text == ' ' || *text == '\t')
        text++;
    *negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

const char *sn_scan_integer(const char *text, int64_t *value) {
    bool negative;
    text = after_sign(text, &negative);
    if (!sn_is_digit(*text))
        return NULL;
    int64_t whole = 0;
    for (; sn_is_digit(*text); text++) {
        if (whole >= ROOM_FOR_A_DIGIT)
            return NULL;
        whole = whole * 10 + (*text - '0');
    }
    *value = negative ? -whole : whole;
    return text;
}

static double times_power_of_ten(double value, int64_t exponent) {
    static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > EXACT_POWER; exponent -= EXACT_POWER)
        value *= powers[EXACT_POWER];
    for (; exponent < -EXACT_POWER; exponent += EXACT_POWER)
        value /= powers[EXACT_POWER];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

const char *sn_scan_double(const char *text, double *value) {
    bool negative;
    text = after_sign(text, &negative);
    if (!sn_is_digit(*text) && !(*text == '.' && sn_is_digit(text[1])))
        return NULL;
    int64_t digits = 0, exponent = 0;
    for (; sn_is_digit(*text); text++) {
        if (digits < ROOM_FOR_A_DIGIT)
            digits = digits * 10 + (*text - '0');
        else
            exponent++;
    }
    if (*text == '.') {
        for (text++; sn_is_digit(*text); text++) {
            if (digits < ROOM_FOR_A_DIGIT) {
                digits = digits * 10 + (*text - '0');
                exponent--;
            }
        }
    }
    int64_t written = 0;
    bool has_exponent = (*text == 'e' || *text == 'E') && text[1] != ' ' && text[1] != '\t';
    const char *rest = has_exponent ? sn_scan_integer(text + 1, &written) : NULL;
    exponent += written > FAR_EXPONENT ? FAR_EXPONENT : written < -FAR_EXPONENT ? -FAR_EXPONENT : written;
    double size = times_power_of_ten((double)digits, exponent);
    if (!isfinite(size))
        return NULL;
    *value = negative ? -size : size;
    return rest ? rest : text;
}

const char *sn_scan_float(const char *text, float *value) {
    double wide;
    const char *rest = sn_scan_double(text, &wide);
    if (!rest || !isfinite((float)wide))
        return NULL;
    *value = (float)wide;
    return rest;
}

/* What the loop below writes, several times faster, for sizes from 1e-4 to 1e5. There a float times the power of ten
   is exact in a double. */
static const char *format_plain(float value, char text[SN_NUMBER_SIZE]) {
    double size = fabsf(value), whole = 0;
    int decimals = 0;
    while (times_power_of_ten(size, decimals) < 1e5)
        decimals++;
    for (int last = decimals + 3;; decimals++) {
        whole = nearbyint(times_power_of_ten(size, decimals));
        if (decimals == last || (float)times_power_of_ten(whole, -decimals) == (float)size)
            break;
    }
    uint64_t digits = (uint64_t)whole;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backward[SN_NUMBER_SIZE], *out = text;
    int count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10)
        backward[count++] = (char)('0' + digits % 10);
    if (value < 0)
        *out++ = '-';
    while (count > 0) {
        if (count == decimals)
            *out++ = '.';
        *out++ = backward[--count];
    }
    *out = '\0';
    return text;
}

const char *sn_format_float(float value, char text[SN_NUMBER_SIZE]) {
    if (fabsf(value) > 1e-4f && fabsf(value) < 1e5f)
        return format_plain(value, text);
    for (int digits = 6; digits <= 9; digits++) {
        char local[SN_NUMBER_SIZE], *out = text;
        snprintf(local, sizeof local, "%.*g", digits, (double)value);
        for (const char *in = local; *in; in++) { /* the locale's separator may be several bytes long */
            if (sn_is_digit(*in) || *in == '-' || *in == '+' || *in == 'e')
                *out++ = *in;
            else if (out > text && out[-1] != '.')
                *out++ = '.';
        }
        *out = '\0';
        float back;
        if (sn_scan_float(text, &back) && back == value)
            break;
    }
    return text;
}
