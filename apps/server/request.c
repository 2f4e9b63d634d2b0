/* Reads a request. Nothing that the page sends is trusted. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/message.h"

enum { MAX_DEPTH = 8 };
/* Beyond any model, and small enough that sums of squares stay finite. */
static const double LARGEST_NUMBER = 1e12;

void message_open(message *m, const char *text, size_t size) {
    *m = (message){.reply = json_object_new_object()};
    json_tokener *tokener = size <= MESSAGE_MAX_BYTES ? json_tokener_new_ex(MAX_DEPTH) : NULL;
    if (tokener) {
        /* Not strict: json-c 0.18 then refuses all text that is not ASCII. */
        json_tokener_set_flags(tokener, JSON_TOKENER_VALIDATE_UTF8);
        m->request = json_tokener_parse_ex(tokener, text, (int)size);
        json_tokener_free(tokener);
    }
    if (!json_object_is_type(m->request, json_type_object))
        message_fail(m, "The page sent a message that is not a JSON object. Reload the page.");
}

void message_close(message *m) {
    json_object_put(m->request);
    json_object_put(m->reply);
    free(m->arrays);
}

sinew_status message_fail(message *m, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!message_failed(m))
        vsnprintf(m->error, sizeof m->error, format, values);
    va_end(values);
    return SINEW_ERROR_ARGUMENT;
}

sinew_status message_out_of_memory(message *m) {
    m->out_of_memory = true;
    message_fail(m, "There is not enough memory. Close other programs and try again.");
    return SINEW_ERROR_MEMORY;
}

static json_object *field(const message *m, const char *key) {
    json_object *value = NULL;
    json_object_object_get_ex(m->request, key, &value);
    return value;
}

static void refuse(message *m, const char *key) {
    message_fail(m, "The value of \"%s\" is missing or out of range. Enter another, or reload the page.", key);
}

static double number_between(message *m, const char *key, json_object *value, double low, double high) {
    bool numeric = json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    double number = numeric ? json_object_get_double(value) : NAN;
    if (number >= low && number <= high)
        return number;
    refuse(m, key);
    return low;
}

static int64_t integer_between(message *m, const char *key, json_object *value, int64_t low, int64_t high) {
    double number = number_between(m, key, value, (double)low, (double)high);
    if (number != floor(number))
        refuse(m, key);
    return (int64_t)number;
}

bool message_has(const message *m, const char *key) { return field(m, key) != NULL; }

bool message_flag(message *m, const char *key) {
    json_object *value = field(m, key);
    if (value && !json_object_is_type(value, json_type_boolean))
        refuse(m, key);
    return json_object_get_boolean(value);
}

int64_t message_integer(message *m, const char *key, int64_t low, int64_t high) {
    return integer_between(m, key, field(m, key), low, high);
}

float message_number(message *m, const char *key, float low, float high) {
    /* A bound such as 0.1f is not the double that the page means by 0.1. */
    float number = (float)number_between(m, key, field(m, key), -LARGEST_NUMBER, LARGEST_NUMBER);
    if (number >= low && number <= high)
        return number;
    refuse(m, key);
    return low;
}

void message_optional_number(message *m, const char *key, float low, float high, float *value) {
    if (message_has(m, key))
        *value = message_number(m, key, low, high);
}

void message_optional_flag(message *m, const char *key, bool *value) {
    if (message_has(m, key))
        *value = message_flag(m, key);
}

size_t message_list_length(message *m, const char *key) {
    if (json_object_is_type(field(m, key), json_type_array))
        return json_object_array_length(field(m, key));
    refuse(m, key);
    return 0;
}

static json_object *list_item(message *m, const char *key, size_t index) {
    return index < message_list_length(m, key) ? json_object_array_get_idx(field(m, key), index) : NULL;
}

int64_t message_list_integer(message *m, const char *key, size_t index, int64_t low, int64_t high) {
    return integer_between(m, key, list_item(m, key, index), low, high);
}

void message_numbers(message *m, const char *key, float *numbers, size_t count) {
    if (message_list_length(m, key) != count)
        refuse(m, key);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)number_between(m, key, list_item(m, key, i), -LARGEST_NUMBER, LARGEST_NUMBER);
}

static void unit_numbers(message *m, const char *key, float *numbers, size_t count) {
    message_numbers(m, key, numbers, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)numbers[i] * numbers[i];
    if (squares == 0)
        refuse(m, key);
    for (size_t i = 0; squares > 0 && i < count; i++)
        numbers[i] = (float)(numbers[i] / sqrt(squares));
}

sinew_vec3 message_point(message *m, const char *key) {
    float n[3];
    message_numbers(m, key, n, 3);
    return (sinew_vec3){n[0], n[1], n[2]};
}

sinew_vec3 message_direction(message *m, const char *key) {
    float n[3];
    unit_numbers(m, key, n, 3);
    return (sinew_vec3){n[0], n[1], n[2]};
}

sinew_quat message_rotation(message *m, const char *key) {
    float n[4];
    unit_numbers(m, key, n, 4);
    return (sinew_quat){n[0], n[1], n[2], n[3]};
}

const char *message_text(message *m, const char *key) {
    json_object *value = field(m, key);
    if (json_object_is_type(value, json_type_string)) {
        const char *text = json_object_get_string(value);
        size_t length = strlen(text);
        if (length > MESSAGE_MAX_NAME)
            message_fail(m, "That name is longer than %d bytes. Choose a shorter one.", MESSAGE_MAX_NAME);
        else if (length == (size_t)json_object_get_string_len(value))
            return text;
    }
    refuse(m, key);
    return "";
}

int message_choice(message *m, const char *key, const char *choices) {
    const char *text = message_text(m, key);
    for (int index = 0; *choices; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(text) && memcmp(choices, text, length) == 0)
            return index;
        choices += length + (choices[length] == '|');
    }
    refuse(m, key);
    return 0;
}
