/* Text files, however they were saved. */
#ifndef SN_FORMATS_LINES_H
#define SN_FORMATS_LINES_H

#include "base/arena.h"

/* Takes off a byte-order mark, and turns UTF-16 into UTF-8 in the arena. A zero byte follows if one did before. */
sinew_status sn_plain_text(sn_arena *arena, char **text, size_t *size);

/* A copy in which each byte that is not UTF-8 is taken for Latin-1. NULL if the arena fails. */
char *sn_text_as_utf8(sn_arena *arena, const char *text, size_t size);

typedef struct sn_lines {
    char *next, *end; /* a zero byte is at `end` */
    size_t number;    /* of the last line given, from 1 */
    bool unended;     /* no line break followed it */
} sn_lines;

/* The next line without the blanks around it, ended in place by a zero byte. NULL after the last. */
char *sn_next_line(sn_lines *lines);

/* The same for OBJ and MTL, where a line that ends in a backslash goes on in the next. */
char *sn_next_statement(sn_lines *lines);

/* Tells the host how far the lines have got, once in many calls. */
sinew_status sn_lines_progress(sinew_context *context, const sn_lines *lines, size_t size);

static inline bool sn_is_blank(char c) { return c == ' ' || c == '\t'; }

static inline char *sn_skip_blanks(char *text) {
    while (sn_is_blank(*text))
        text++;
    return text;
}

/* If the text starts with this word, in any case, steps past it and the blanks after it. */
bool sn_take_word(char **text, const char *word);

/* Ends the first word in place, and steps past it. Empty if there is none. */
char *sn_cut_word(char **text);

/* Each reads whole words that are numbers, with a decimal point or comma, and steps past them. */
bool sn_take_number(char **text, double *value);
int sn_take_floats(char **text, float *values, int most); /* returns how many */

#endif
