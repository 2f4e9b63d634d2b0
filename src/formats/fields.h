/* Reads Sinew's own JSON formats field by field. The first fault is reported under the field's path. After it, every
   getter gives its fallback and every list is empty, so a reader need check the status only before it relies on a
   value. */
#ifndef SN_FORMATS_FIELDS_H
#define SN_FORMATS_FIELDS_H

#include "formats/json.h"

typedef struct sn_field_reader {
    sn_arena *memory;
    const char *kind; /* of file, for messages: "scene" */
    float largest;    /* of the numbers in vectors and matrices */
    sinew_status status;
} sn_field_reader;

typedef struct sn_field {
    sn_field_reader *reader;
    json_object *value; /* NULL if it is missing or null */
    const struct sn_field *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
} sn_field;

static inline bool sn_field_ok(sn_field field) { return field.reader->status == SINEW_OK; }
static inline bool sn_field_given(sn_field field) { return field.value && sn_field_ok(field); }

/* The text follows the path: "is singular. Give every axis some scale." */
void sn_field_fail(sn_field field, const char *format, ...) SN_PRINTF(2, 3);

sn_field sn_field_member(const sn_field *object, const char *key);
sn_field sn_field_required(const sn_field *object, const char *key);
sn_field sn_field_item(const sn_field *list, size_t index);

/* Checks the root's "format" and "version". A later version fails with SINEW_ERROR_UNSUPPORTED. */
void sn_field_header(const sn_field *root, const char *format, int version, bool required);

/* Warns of members that are not among `known`, which has a space before and after each name. */
void sn_field_expect_keys(const sn_field *object, const char *known);

/* 0 for a missing list. */
size_t sn_field_length(sn_field list);

/* Zeroed memory that lives as long as what is read. NULL after a fault. */
void *sn_field_allocate(sn_field field, size_t count, size_t size);

bool sn_field_flag(sn_field field, bool fallback);
float sn_field_number(sn_field field, float low, float high, float fallback);
int64_t sn_field_integer(sn_field field, int64_t low, int64_t high, int64_t fallback);
const char *sn_field_text(sn_field field, const char *fallback);
/* The place among `choices`, which end with NULL, in any letter case. 0 if it is missing. */
int sn_field_choice(sn_field field, const char *const *choices);

/* Each leaves its result as it was if the field is missing. */
void sn_field_numbers(sn_field field, float *numbers, size_t count);
void sn_field_vec2(sn_field field, sinew_vec2 *vector);
void sn_field_vec3(sn_field field, sinew_vec3 *vector);
void sn_field_matrix(sn_field field, sinew_matrix *matrix);

/* The index of the item of `list` whose "name" is the field's text, or the list's length. */
size_t sn_field_find_named(sn_field name, sn_field list);

/* The item's "name", which no earlier item of its list may have. */
const char *sn_field_unique_name(const sn_field *item);

#endif
