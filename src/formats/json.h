/* Strict reading of JSON text through json-c, and access to values whose types are not known in advance. */
#ifndef SN_FORMATS_JSON_H
#define SN_FORMATS_JSON_H

#include <json.h>

#include "base/file.h"

enum { SN_JSON_MAX_DEPTH = 256 };

/* Reads one object, in UTF-8, UTF-16 or Latin-1. Errors give the line. Free with json_object_put. */
sinew_status sn_json_parse(sinew_context *context, sn_bytes text, json_object **object);

/* Getters take NULL or a value of the wrong type, and then give NULL, 0 or the fallback. */
json_object *sn_json_get(const json_object *object, const char *key);
json_object *sn_json_at(const json_object *array, int index);
int sn_json_count(const json_object *array);
int sn_json_as_index(const json_object *value); /* -1 unless it is a whole number from 0 to INT_MAX */
int sn_json_index(const json_object *object, const char *key);
double sn_json_number(const json_object *object, const char *key, double fallback);
const char *sn_json_text(const json_object *object, const char *key, const char *fallback);
bool sn_json_text_is(const json_object *object, const char *key, const char *text);
/* False, leaving `values` as they were, unless the member is an array of just `count` numbers. */
bool sn_json_floats(const json_object *object, const char *key, float *values, int count);

/* Setters own `value` and return it. If the container is NULL or of the wrong type they free it and return NULL. */
json_object *sn_json_set(json_object *object, const char *key, json_object *value);
json_object *sn_json_push(json_object *array, json_object *value);
void sn_json_set_int(json_object *object, const char *key, int64_t value);
void sn_json_set_text(json_object *object, const char *key, const char *text);
void sn_json_set_floats(json_object *object, const char *key, const float *values, int count);
void sn_json_remove(json_object *object, const char *key);
/* The member, made empty first if it is missing or of another type. */
json_object *sn_json_need_object(json_object *object, const char *key);
json_object *sn_json_need_array(json_object *object, const char *key);
/* Drops the items of the array `key` that `keep` refuses, and the member itself if none is left. */
typedef bool sn_json_keep_fn(json_object *item, int index, void *data);
void sn_json_filter(json_object *object, const char *key, sn_json_keep_fn *keep, void *data);

/* Written with the fewest digits that give the float back. What is not finite becomes 0. */
json_object *sn_json_new_float(float value);
/* Text that is not UTF-8 is taken for Latin-1. */
json_object *sn_json_new_text(const char *text);
json_object *sn_json_copy(json_object *value);

/* Steps through an object's members, or through none if it is not an object. `member` has `key` and `val`. */
#define SN_JSON_EACH(object, member)                                                                                   \
    for (json_object_iter member = {.entry = sn_json_first_entry(object)}; sn_json_next_member(&(member));)
struct lh_entry *sn_json_first_entry(const json_object *object);
bool sn_json_next_member(json_object_iter *member);

#endif
