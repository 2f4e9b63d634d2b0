/* Numbers in text, with a decimal point whatever the locale. */
#ifndef SN_BASE_NUMBERS_H
#define SN_BASE_NUMBERS_H

#include <stdint.h>

enum { SN_NUMBER_SIZE = 32 };

/* Each reads a decimal number after any spaces and tabs, and returns the text that follows it, or NULL if there is
   no number or it is out of range. "nan" and "inf" are not numbers. The text must end in a zero byte. */
const char *sn_scan_integer(const char *text, int64_t *value);
const char *sn_scan_double(const char *text, double *value); /* within a few units of the last place */
const char *sn_scan_float(const char *text, float *value);

/* Writes a finite float with the fewest digits, from 6 to 9, that read back as the same one. Returns `text`. */
const char *sn_format_float(float value, char text[SN_NUMBER_SIZE]);

#endif
