#include "formats/fields.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "base/text.h"

enum { PATH_SIZE = 256, LIST_SIZE = 400, KEY_SIZE = 64 };

static void spell_path(const sn_field *field, char path[PATH_SIZE]) {
    path[0] = '\0';
    if (!field->parent)
        return;
    spell_path(field->parent, path);
    size_t used = strlen(path);
    if (field->key)
        snprintf(path + used, PATH_SIZE - used, "%s%s", used ? "." : "", field->key);
    else
        snprintf(path + used, PATH_SIZE - used, "[%zu]", field->index);
}

void sn_field_fail(sn_field field, const char *format, ...) {
    if (!sn_field_ok(field))
        return;
    char path[PATH_SIZE], problem[SN_MESSAGE_SIZE / 2];
    spell_path(&field, path);
    va_list values;
    va_start(values, format);
    vsnprintf(problem, sizeof problem, format, values);
    va_end(values);
    field.reader->status = sn_fail(field.reader->memory->context, SINEW_ERROR_MALFORMED, "%s %s", path, problem);
}

static bool has_type(sn_field field, json_type type, const char *description) {
    if (!sn_field_given(field))
        return false;
    if (!json_object_is_type(field.value, type) &&
        !(type == json_type_double && json_object_is_type(field.value, json_type_int)))
        sn_field_fail(field, "must be %s.", description);
    return sn_field_ok(field);
}

sn_field sn_field_member(const sn_field *object, const char *key) {
    bool readable = has_type(*object, json_type_object, "an object, in { }");
    return (sn_field){object->reader, readable ? json_object_object_get(object->value, key) : NULL, object, key};
}

sn_field sn_field_required(const sn_field *object, const char *key) {
    sn_field member = sn_field_member(object, key);
    if (!member.value)
        sn_field_fail(member, "is missing. Add it.");
    return member;
}

size_t sn_field_length(sn_field list) {
    return has_type(list, json_type_array, "a list, in [ ]") ? json_object_array_length(list.value) : 0;
}

sn_field sn_field_item(const sn_field *list, size_t index) {
    json_object *value = index < sn_field_length(*list) ? json_object_array_get_idx(list->value, index) : NULL;
    sn_field item = {list->reader, value, list, NULL, index};
    if (!value)
        sn_field_fail(item, "is missing or null. Give it a value.");
    return item;
}

void sn_field_header(const sn_field *root, const char *format, int version, bool required) {
    sn_field stated = sn_field_member(root, "format");
    if ((required || stated.value) && !sn_json_text_is(root->value, "format", format))
        sn_field_fail(stated, "must be \"%s\", so this is no %s.", format, root->reader->kind);
    stated = required ? sn_field_required(root, "version") : sn_field_member(root, "version");
    int64_t found = sn_field_integer(stated, 1, INT32_MAX, version);
    if (found > version)
        root->reader->status = sn_fail(root->reader->memory->context, SINEW_ERROR_UNSUPPORTED,
                                       "it is a %s of version %d, and this Sinew reads up to %d. Update Sinew.",
                                       root->reader->kind, (int)found, version);
}

void sn_field_expect_keys(const sn_field *object, const char *known) {
    if (!has_type(*object, json_type_object, "an object, in { }"))
        return;
    SN_JSON_EACH (object->value, member) {
        char spaced[KEY_SIZE], path[PATH_SIZE];
        snprintf(spaced, sizeof spaced, " %s ", member.key);
        if (!strchr(member.key, ' ') && strstr(known, spaced))
            continue;
        spell_path(&(sn_field){.parent = object, .key = member.key}, path);
        sn_warn(object->reader->memory->context, "unknown-field",
                "%s is not a field of a %s, and was ignored. Check its spelling.", path, object->reader->kind);
    }
}

void *sn_field_allocate(sn_field field, size_t count, size_t size) {
    if (!sn_field_ok(field))
        return NULL;
    void *memory = sn_arena_allocate(field.reader->memory, count, size, true);
    field.reader->status = sn_arena_status(field.reader->memory);
    return memory;
}

bool sn_field_flag(sn_field field, bool fallback) {
    return has_type(field, json_type_boolean, "true or false") ? json_object_get_boolean(field.value) : fallback;
}

float sn_field_number(sn_field field, float low, float high, float fallback) {
    if (!has_type(field, json_type_double, "a number"))
        return fallback;
    double number = json_object_get_double(field.value);
    if (number >= low && number <= high)
        return (float)number;
    sn_field_fail(field, "is %g. Make it a number from %g to %g.", number, low, high);
    return fallback;
}

int64_t sn_field_integer(sn_field field, int64_t low, int64_t high, int64_t fallback) {
    if (!has_type(field, json_type_double, "a whole number"))
        return fallback;
    double number = json_object_get_double(field.value);
    if (number >= (double)low && number <= (double)high && number == floor(number))
        return (int64_t)number;
    sn_field_fail(field, "is %.15g, which is out of range. Make it a whole number from %lld to %lld.", number,
                  (long long)low, (long long)high);
    return fallback;
}

const char *sn_field_text(sn_field field, const char *fallback) {
    if (!has_type(field, json_type_string, "text, in quotes"))
        return fallback;
    const char *copy = sn_arena_text(field.reader->memory, json_object_get_string(field.value));
    field.reader->status = sn_arena_status(field.reader->memory);
    return copy ? copy : fallback;
}

int sn_field_choice(sn_field field, const char *const *choices) {
    if (!has_type(field, json_type_string, "text, in quotes"))
        return 0;
    char listed[LIST_SIZE] = "";
    for (int i = 0; choices[i]; i++) {
        if (sn_equals_folded(choices[i], json_object_get_string(field.value)))
            return i;
        size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s\"%s\"", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    sn_field_fail(field, "is \"%.60s\". Make it %s.", json_object_get_string(field.value), listed);
    return 0;
}

void sn_field_numbers(sn_field field, float *numbers, size_t count) {
    if (field.value && sn_field_length(field) != count)
        sn_field_fail(field, "must be a list of %zu numbers.", count);
    for (size_t i = 0; i < count && sn_field_given(field); i++)
        numbers[i] = sn_field_number(sn_field_item(&field, i), -field.reader->largest, field.reader->largest, 0);
}

void sn_field_vec2(sn_field field, sinew_vec2 *vector) {
    float numbers[2] = {vector->x, vector->y};
    sn_field_numbers(field, numbers, 2);
    *vector = (sinew_vec2){numbers[0], numbers[1]};
}

void sn_field_vec3(sn_field field, sinew_vec3 *vector) {
    float numbers[3] = {vector->x, vector->y, vector->z};
    sn_field_numbers(field, numbers, 3);
    *vector = sn_vec3(numbers[0], numbers[1], numbers[2]);
}

void sn_field_matrix(sn_field field, sinew_matrix *matrix) {
    if (!sn_field_given(field))
        return;
    if (sn_field_length(field) != 4)
        sn_field_fail(field, "must be four rows of four numbers.");
    float last[4] = {0};
    for (size_t row = 0; row < 4; row++)
        sn_field_numbers(sn_field_item(&field, row), row < 3 ? matrix->rows[row] : last, 4);
    sinew_matrix inverse;
    if (!sn_matrix_invert(matrix, &inverse))
        sn_field_fail(field, "is singular. Give every axis some scale.");
    if (fabsf(last[0]) + fabsf(last[1]) + fabsf(last[2]) + fabsf(last[3] - 1) > 1e-5f)
        sn_field_fail(field, "must end with the row [0, 0, 0, 1]. The translation goes in the last column.");
}

size_t sn_field_find_named(sn_field name, sn_field list) {
    size_t count = sn_field_length(list);
    if (!has_type(name, json_type_string, "a name, in quotes"))
        return count;
    for (size_t i = 0; i < count; i++)
        if (json_object_equal(json_object_object_get(json_object_array_get_idx(list.value, i), "name"), name.value))
            return i;
    return count;
}

const char *sn_field_unique_name(const sn_field *item) {
    sn_field field = sn_field_required(item, "name");
    const char *name = sn_field_text(field, "");
    if (sn_field_find_named(field, *item->parent) != item->index)
        sn_field_fail(field, "is \"%s\", as is an earlier one. Rename one of them.", name);
    return name;
}
