/* One exchange with the page: its JSON request, read through getters that check, and the reply.

   A reply is a 32-bit length, that much JSON, padding to four bytes, and then binary arrays. The JSON points to
   each array as {"$array": TYPE, "at": BYTE_OFFSET, "count": N}. All is in the machine's byte order. */
#ifndef SERVER_MESSAGE_H
#define SERVER_MESSAGE_H

#include <json.h>
#include <sinew/sinew.h>

#define SERVER_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MESSAGE_MAX_BYTES = 64 * 1024, MESSAGE_MAX_NAME = 255 };

typedef enum array_type { ARRAY_U8, ARRAY_U16, ARRAY_U32, ARRAY_F32 } array_type;

typedef struct message {
    json_object *request;
    json_object *reply;
    uint8_t *arrays;
    size_t array_bytes, array_capacity;
    bool out_of_memory;
    char error[2048]; /* the first failure, in plain words; empty if there was none */
} message;

/* Text that is no JSON object leaves the message failed, and still good for a reply. */
void message_open(message *m, const char *text, size_t size);
void message_close(message *m);

/* Keeps the first failure, and returns SINEW_ERROR_ARGUMENT. */
sinew_status message_fail(message *m, const char *format, ...) SERVER_PRINTF(2);
sinew_status message_out_of_memory(message *m);
static inline bool message_failed(const message *m) { return m->error[0] != 0; }

/* A getter that meets a missing or wrong field fails the message and gives a harmless value, so a command reads
   all its fields and then asks message_failed once. */
bool message_has(const message *m, const char *key);
bool message_flag(message *m, const char *key); /* false if it is missing */
int64_t message_integer(message *m, const char *key, int64_t low, int64_t high);
float message_number(message *m, const char *key, float low, float high);
void message_numbers(message *m, const char *key, float *numbers, size_t count);
sinew_vec3 message_point(message *m, const char *key);
sinew_vec3 message_direction(message *m, const char *key); /* of unit length */
sinew_quat message_rotation(message *m, const char *key);
const char *message_text(message *m, const char *key); /* at most MESSAGE_MAX_NAME bytes */
/* The place of the field's text among choices such as "add|subtract". */
int message_choice(message *m, const char *key, const char *choices);
/* These two leave `value` alone if the field is missing. */
void message_optional_number(message *m, const char *key, float low, float high, float *value);
void message_optional_flag(message *m, const char *key, bool *value);
size_t message_list_length(message *m, const char *key);
int64_t message_list_integer(message *m, const char *key, size_t index, int64_t low, int64_t high);

/* Adds room for an array to the reply, and names it in `object`. The pointer is good until the next array is
   added. NULL, with the message failed, if there is no memory. */
void *message_reserve_array(message *m, json_object *object, const char *key, array_type type, size_t count);
/* Adds nothing if `values` is NULL. */
void message_add_array(message *m, json_object *object, const char *key, array_type type, const void *values,
                       size_t count);
/* Adds the listed rows of a table, `width` values each. With a NULL list, its first `count`. */
void message_add_rows(message *m, json_object *object, const char *key, array_type type, const void *table,
                      size_t width, const uint32_t *rows, size_t count);

/* The whole reply, for the caller to free, or NULL. */
uint8_t *message_pack(message *m, size_t *size);

/* Fields of JSON objects. The last two return the new, empty value. */
void put_text(json_object *object, const char *key, const char *text);
void put_choice(json_object *object, const char *key, const char *choices, int index);
void put_flag(json_object *object, const char *key, bool value);
void put_integer(json_object *object, const char *key, int64_t value);
void put_number(json_object *object, const char *key, double value);
void put_numbers(json_object *object, const char *key, const float *numbers, size_t count);
void put_point(json_object *object, const char *key, sinew_vec3 point);
void put_rotation(json_object *object, const char *key, sinew_quat rotation);
json_object *put_object(json_object *object, const char *key);
json_object *put_list(json_object *object, const char *key);
/* A new, empty object at the end of a list, or under a number in an object. */
json_object *append_object(json_object *list);
json_object *put_numbered(json_object *object, uint32_t number);

/* The JSON Merge Patch (RFC 7386) that turns one object into another. `before` may be NULL. */
json_object *merge_patch(json_object *before, json_object *after);

#endif
