/* Text and the spelling of paths, whatever the locale. Letter case is folded in ASCII only. */
#ifndef SN_BASE_TEXT_H
#define SN_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

static inline bool sn_is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static inline bool sn_is_lower(char c) { return c >= 'a' && c <= 'z'; }
static inline bool sn_is_letter(char c) { return sn_is_upper(c) || sn_is_lower(c); }
static inline bool sn_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline char sn_to_lower(char c) { return (char)(sn_is_upper(c) ? c - 'A' + 'a' : c); }
static inline char sn_to_upper(char c) { return (char)(sn_is_lower(c) ? c - 'a' + 'A' : c); }

bool sn_starts_with_folded(const char *text, const char *start);
bool sn_ends_with_folded(const char *text, const char *end);
bool sn_equals_folded(const char *a, const char *b);

/* The bytes in the UTF-8 character at `text`, or 0 if none starts there. */
size_t sn_utf8_length(const char *text);

/* The part after the last slash. */
const char *sn_path_name(const char *path);

/* The name's last dot, or the path's end. A dot that starts the name does not count. */
const char *sn_path_ending(const char *path);

#endif
