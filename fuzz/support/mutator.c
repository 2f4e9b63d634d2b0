/* Mutates JSON by its values, since changed bytes rarely parse. It takes a JSON object, a .glb, or objects one
   a line. Anything else, and a share of the rest, goes to libFuzzer's own mutator. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "formats/gltf/reading.h"
#include "support/fuzzing.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t most, unsigned seed);

enum { MOST_SLOTS = 8192, LONGEST_WORD = 96, GLB_TEXT_AT = SN_GLB_HEADER + SN_GLB_CHUNK_HEADER };

/* A member or an item. `kind` hashes the keys that lead to it, so that it can be told from values of another meaning.
 */
typedef struct slot {
    json_object *owner, *value;
    const char *key;
    int index;
    uint64_t kind, owner_kind;
} slot;

typedef struct document {
    json_object *root;
    size_t start, end; /* of its text in the input */
    bool glb;
    slot slots[MOST_SLOTS];
    size_t count;
} document;

static uint64_t dice;
static document own, lent;

static size_t roll(size_t sides) { return sn_random(&dice) % sides; }

static void list_slots(document *in, json_object *owner, uint64_t kind) {
    SN_JSON_EACH (owner, member) {
        uint64_t below = sn_hash(kind, member.key, strlen(member.key));
        if (in->count < MOST_SLOTS)
            in->slots[in->count++] = (slot){owner, member.val, member.key, 0, below, kind};
        list_slots(in, member.val, below);
    }
    for (int i = 0; i < sn_json_count(owner); i++) {
        if (in->count < MOST_SLOTS)
            in->slots[in->count++] = (slot){owner, sn_json_at(owner, i), NULL, i, kind + 1, kind};
        list_slots(in, sn_json_at(owner, i), kind + 1);
    }
}

static bool parse(document *in, const uint8_t *data, size_t size) {
    in->glb = size > GLB_TEXT_AT && memcmp(data, "glTF", 4) == 0;
    size_t start = size ? roll(size) : 0;
    while (start > 0 && !(data[start] == '{' && data[start - 1] == '\n'))
        start--;
    start = in->glb ? GLB_TEXT_AT : start;
    if (size == 0 || data[start] != '{')
        return false;
    json_tokener *tokener = json_tokener_new();
    json_object_put(in->root);
    in->root = json_tokener_parse_ex(tokener, (const char *)data + start, (int)(size - start));
    in->start = start;
    in->end = start + json_tokener_get_parse_end(tokener);
    in->end -= in->end > start && data[in->end - 1] == '\n';
    in->count = 0;
    json_tokener_free(tokener);
    list_slots(in, in->root, 0);
    return in->count > 0;
}

/* 0 if the result is too long. */
static size_t print(const document *in, uint8_t *data, size_t size, size_t most) {
    size_t length;
    const char *text = json_object_to_json_string_length(in->root, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    size_t total = size - (in->end - in->start) + length;
    if (total > most)
        return 0;
    memmove(data + in->start + length, data + in->end, size - in->end);
    memcpy(data + in->start, text, length);
    for (size_t at = 8; in->glb && at <= SN_GLB_HEADER; at += 4) { /* the lengths of the file and of its text */
        uint32_t stated;
        memcpy(&stated, data + at, sizeof stated);
        memcpy(data + at, &(uint32_t){(uint32_t)(stated + total - size)}, sizeof stated);
    }
    return total;
}

static void put(const slot *at, json_object *value) {
    if (at->key)
        sn_json_set(at->owner, at->key, value);
    else
        json_object_array_put_idx(at->owner, (size_t)at->index, value);
}

static double odd_number(double old) {
    static const double odd[] = {0, 1, -1, 0.5, 1e-7, 1e-20, 1e-40, 255, 65536, 1e6, 1e12, 1e20, 3e38, -3e38, 1e300};
    const double near[] = {old + 1, old - 1, -old, old * 2, old / 2, (double)roll(20), odd[roll(SN_COUNT(odd))]};
    return near[sn_min_size(roll(SN_COUNT(near) + 2), SN_COUNT(near) - 1)];
}

/* Changes a few words of the data, as floats or as bytes. */
static json_object *change_data(const char *uri) {
    sn_arena scratch = sn_arena_make(fuzz_context());
    sn_bytes bytes, text;
    json_object *changed = NULL;
    if (sn_uri_decode_data(&scratch, uri, &bytes) == SINEW_OK && bytes.size >= sizeof(float)) {
        uint8_t *word = (uint8_t *)bytes.data + roll(bytes.size / sizeof(float)) * sizeof(float);
        float value;
        memcpy(&value, word, sizeof value);
        value = roll(16) ? (float)odd_number((double)value) : NAN;
        if (roll(3))
            memcpy(word, &value, sizeof value);
        else
            word[roll(4)] = (uint8_t)roll(20);
        if (sn_base64_encode(&scratch, &bytes, 1, &text) == SINEW_OK)
            changed = json_object_new_string(sn_arena_format(&scratch, "data:;base64,%.*s", (int)text.size, text.data));
    }
    sn_arena_free(&scratch);
    sinew_context_destroy(scratch.context);
    return changed;
}

static json_object *change_text(const char *text) {
    if (sn_uri_is_data(text))
        return change_data(text);
    char word[LONGEST_WORD] = {0};
    size_t length = sn_min_size(strlen(text), sizeof word - 1);
    memcpy(word, text, length);
    word[LLVMFuzzerMutate((uint8_t *)word, length, sizeof word - 1)] = '\0';
    return sn_json_new_text(word);
}

static void change_value(const slot *at) {
    if (json_object_is_type(at->value, json_type_string)) {
        put(at, change_text(json_object_get_string(at->value)));
    } else if (json_object_is_type(at->value, json_type_boolean)) {
        put(at, json_object_new_boolean(!json_object_get_boolean(at->value)));
    } else if (json_object_is_type(at->value, json_type_int) || json_object_is_type(at->value, json_type_double)) {
        double number = odd_number(json_object_get_double(at->value));
        put(at, fabs(number) < 1e15 && number == floor(number) ? json_object_new_int64((int64_t)number)
                                                               : json_object_new_double(number));
    } else if (sn_json_count(at->value) > 0) {
        sn_json_push(at->value, sn_json_copy(sn_json_at(at->value, (int)roll((size_t)sn_json_count(at->value)))));
    }
}

/* Copies a value of `from` to a place of the same meaning, in place of what is there or beside it. */
static void borrow_value(const document *from) {
    const slot *source = &from->slots[roll(from->count)];
    for (size_t i = 0, first = roll(own.count); i < own.count; i++) {
        const slot *at = &own.slots[(first + i) % own.count];
        if (at->owner_kind != source->owner_kind)
            continue;
        if (source->key)
            sn_json_set(at->owner, source->key, sn_json_copy(source->value));
        else if (roll(2))
            sn_json_push(at->owner, sn_json_copy(source->value));
        else
            put(at, sn_json_copy(source->value));
        return;
    }
}

static void mutate(void) {
    const slot *at = &own.slots[roll(own.count)];
    bool wants_data = roll(6) == 0; /* it is one slot, and most of the model */
    for (size_t i = 0; wants_data && i < own.count; i++)
        if (own.slots[i].key && strcmp(own.slots[i].key, "uri") == 0 && roll(4))
            at = &own.slots[i];
    size_t way = wants_data ? 0 : roll(10);
    if (way < 5)
        change_value(at);
    else if (way < 7)
        borrow_value(&own);
    else if (way < 8)
        put(at, sn_json_copy(own.slots[roll(own.count)].value));
    else if (at->key)
        sn_json_remove(at->owner, at->key);
    else
        json_object_array_del_idx(at->owner, (size_t)at->index, 1);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    dice = seed;
    if (!parse(&own, data, size) || roll(own.glb ? 3 : 16) == 0)
        return LLVMFuzzerMutate(data, size, most);
    mutate();
    size_t total = print(&own, data, size, most);
    return total ? total : size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t most, unsigned seed) {
    dice = seed;
    size = sn_min_size(size, most);
    memcpy(out, data, size);
    bool both = parse(&own, data, size) && parse(&lent, other, other_size);
    if (both && (own.glb || (own.start == 0 && own.end + 1 >= size) || roll(4) == 0)) {
        borrow_value(&lent);
        return print(&own, out, size, most);
    }
    /* The start of one and the end of the other, which keeps lines whole. */
    size_t kept = both ? own.start : roll(size + 1), from = both ? lent.start : roll(other_size + 1);
    size_t added = sn_min_size(other_size - from, most - kept);
    memcpy(out + kept, other + from, added);
    return kept + added;
}
