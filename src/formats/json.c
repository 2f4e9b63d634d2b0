#include "formats/json.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/lines.h"

static size_t line_at(sn_bytes text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset && i < text.size; i++)
        line += text.data[i] == '\n';
    return line;
}

/* json-c takes NaN and Infinity, which JSON does not have. */
static bool all_finite(const json_object *value) {
    if (json_object_is_type(value, json_type_double))
        return isfinite(json_object_get_double(value));
    for (int i = 0, count = sn_json_count(value); i < count; i++)
        if (!all_finite(sn_json_at(value, i)))
            return false;
    SN_JSON_EACH (value, member)
        if (!all_finite(member.val))
            return false;
    return true;
}

static sinew_status parse(sinew_context *context, sn_bytes text, int flags, json_object **object) {
    if (text.size > INT_MAX)
        return sn_fail(context, SINEW_ERROR_LIMIT, "its JSON is larger than 2 GB. Keep bulk data in a binary file.");
    json_tokener *tokener = json_tokener_new_ex(SN_JSON_MAX_DEPTH);
    if (!tokener)
        return sn_out_of_memory(context);
    json_tokener_set_flags(tokener, flags);
    json_object *parsed = json_tokener_parse_ex(tokener, (const char *)text.data, (int)text.size);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t line = line_at(text, error == json_tokener_success ? 0 : json_tokener_get_parse_end(tokener));
    json_tokener_free(tokener);
    if (error == json_tokener_success && !all_finite(parsed)) {
        json_object_put(parsed);
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "its JSON holds NaN or an infinite number. Mend it, or export it again.");
    }
    if (error == json_tokener_success && json_object_is_type(parsed, json_type_object)) {
        *object = parsed;
        return SINEW_OK;
    }
    json_object_put(parsed);
    if (error == json_tokener_continue)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "its JSON is cut short at line %zu. Get the whole file.", line);
    return sn_fail(context, SINEW_ERROR_MALFORMED, "its JSON is broken at line %zu: %s. Mend it, or export it again.",
                   line, error == json_tokener_success ? "an object was expected" : json_tokener_error_desc(error));
}

/* When strict, json-c 0.18 takes each byte above 127 for a control character. So the grammar is checked without them.
 */
static sinew_status check_grammar(sn_arena *scratch, sn_bytes text) {
    uint8_t *masked = SN_NEW_UNCLEARED(scratch, uint8_t, text.size);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < text.size; i++)
        masked[i] = text.data[i] > 127 ? '?' : text.data[i];
    json_object *unused = NULL;
    sinew_status status = parse(scratch->context, (sn_bytes){masked, text.size}, JSON_TOKENER_STRICT, &unused);
    json_object_put(unused);
    sn_arena_release(scratch, masked);
    return status;
}

static sinew_status parse_any_text(sn_arena *scratch, sn_bytes text, json_object **object) {
    sinew_context *context = scratch->context;
    char *plain = (char *)text.data;
    SN_TRY(sn_plain_text(scratch, &plain, &text.size));
    text.data = (const uint8_t *)plain;
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    if (bits <= 127)
        return parse(context, text, JSON_TOKENER_STRICT, object);
    SN_TRY(check_grammar(scratch, text));
    sinew_status status = parse(context, text, JSON_TOKENER_VALIDATE_UTF8, object);
    if (status != SINEW_ERROR_MALFORMED)
        return status;
    const char *widened = sn_text_as_utf8(scratch, plain, text.size); /* old exporters and editors write Latin-1 */
    SN_TRY(sn_arena_status(scratch));
    return parse(context, (sn_bytes){(const uint8_t *)widened, strlen(widened)}, JSON_TOKENER_VALIDATE_UTF8, object);
}

sinew_status sn_json_parse(sinew_context *context, sn_bytes text, json_object **object) {
    *object = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = parse_any_text(&scratch, text, object);
    sn_arena_free(&scratch);
    return status;
}

static bool is_object(const json_object *value) { return json_object_is_type(value, json_type_object); }
static bool is_array(const json_object *value) { return json_object_is_type(value, json_type_array); }
static bool is_number(const json_object *value) {
    return json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
}

json_object *sn_json_get(const json_object *object, const char *key) {
    return is_object(object) ? json_object_object_get(object, key) : NULL;
}

json_object *sn_json_at(const json_object *array, int index) {
    return index >= 0 && is_array(array) ? json_object_array_get_idx(array, (size_t)index) : NULL;
}

int sn_json_count(const json_object *array) { return is_array(array) ? (int)json_object_array_length(array) : 0; }

int sn_json_as_index(const json_object *value) {
    double number = is_number(value) ? json_object_get_double(value) : -1;
    return number >= 0 && number <= INT_MAX && number == floor(number) ? (int)number : -1;
}

int sn_json_index(const json_object *object, const char *key) { return sn_json_as_index(sn_json_get(object, key)); }

double sn_json_number(const json_object *object, const char *key, double fallback) {
    const json_object *value = sn_json_get(object, key);
    return is_number(value) ? json_object_get_double(value) : fallback;
}

const char *sn_json_text(const json_object *object, const char *key, const char *fallback) {
    json_object *value = sn_json_get(object, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : fallback;
}

bool sn_json_text_is(const json_object *object, const char *key, const char *text) {
    const char *found = sn_json_text(object, key, NULL);
    return found && strcmp(found, text) == 0;
}

bool sn_json_floats(const json_object *object, const char *key, float *values, int count) {
    const json_object *array = sn_json_get(object, key);
    if (sn_json_count(array) != count)
        return false;
    for (int i = 0; i < count; i++)
        if (!is_number(sn_json_at(array, i)))
            return false;
    for (int i = 0; i < count; i++)
        values[i] = (float)json_object_get_double(sn_json_at(array, i));
    return true;
}

json_object *sn_json_set(json_object *object, const char *key, json_object *value) {
    if (is_object(object) && json_object_object_add(object, key, value) == 0)
        return value;
    json_object_put(value);
    return NULL;
}

json_object *sn_json_push(json_object *array, json_object *value) {
    if (is_array(array) && json_object_array_add(array, value) == 0)
        return value;
    json_object_put(value);
    return NULL;
}

void sn_json_set_int(json_object *object, const char *key, int64_t value) {
    sn_json_set(object, key, json_object_new_int64(value));
}

void sn_json_set_text(json_object *object, const char *key, const char *text) {
    sn_json_set(object, key, sn_json_new_text(text));
}

void sn_json_set_floats(json_object *object, const char *key, const float *values, int count) {
    json_object *array = sn_json_set(object, key, json_object_new_array_ext(count));
    for (int i = 0; i < count; i++)
        sn_json_push(array, sn_json_new_float(values[i]));
}

void sn_json_remove(json_object *object, const char *key) {
    if (is_object(object))
        json_object_object_del(object, key);
}

json_object *sn_json_need_object(json_object *object, const char *key) {
    json_object *found = sn_json_get(object, key);
    return is_object(found) ? found : sn_json_set(object, key, json_object_new_object());
}

json_object *sn_json_need_array(json_object *object, const char *key) {
    json_object *found = sn_json_get(object, key);
    return is_array(found) ? found : sn_json_set(object, key, json_object_new_array());
}

void sn_json_filter(json_object *object, const char *key, sn_json_keep_fn *keep, void *data) {
    json_object *array = sn_json_get(object, key);
    if (!is_array(array))
        return;
    int count = sn_json_count(array), kept = 0;
    for (int i = 0; i < count; i++) {
        json_object *item = sn_json_at(array, i);
        if (keep(item, i, data))
            json_object_array_put_idx(array, (size_t)kept++, json_object_get(item));
    }
    if (kept == 0)
        sn_json_remove(object, key);
    else if (kept < count)
        json_object_array_del_idx(array, (size_t)kept, (size_t)(count - kept));
}

json_object *sn_json_new_float(float value) {
    char text[SN_NUMBER_SIZE];
    float finite = isfinite(value) ? value : 0;
    return json_object_new_double_s(finite, sn_format_float(finite, text));
}

static bool is_utf8(const char *text) {
    while (*text && sn_utf8_length(text) > 0)
        text += sn_utf8_length(text);
    return !*text;
}

json_object *sn_json_new_text(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (is_utf8(text))
        return json_object_new_string(text);
    char widened[SN_MESSAGE_SIZE];
    size_t length = 0;
    for (; *bytes && length + 2 <= sizeof widened; bytes++) {
        if (*bytes >= 0x80)
            widened[length++] = (char)(0xC0 | *bytes >> 6);
        widened[length++] = (char)(*bytes >= 0x80 ? 0x80 | (*bytes & 0x3F) : *bytes);
    }
    return json_object_new_string_len(widened, (int)length);
}

json_object *sn_json_copy(json_object *value) {
    json_object *copy = NULL;
    return value && json_object_deep_copy(value, &copy, NULL) == 0 ? copy : NULL;
}

struct lh_entry *sn_json_first_entry(const json_object *object) {
    return is_object(object) ? json_object_get_object(object)->head : NULL;
}

bool sn_json_next_member(json_object_iter *member) {
    if (!member->entry)
        return false;
    member->key = lh_entry_k(member->entry);
    member->val = lh_entry_v(member->entry);
    member->entry = member->entry->next; /* so that the member may be removed */
    return true;
}
