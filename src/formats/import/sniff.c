/* Tells a file's format by its content, and names the things that people mistake for models. */
#include <string.h>

#include "base/maths.h"
#include "base/text.h"
#include "formats/import/readers.h"
#include "formats/lines.h"

enum { HEAD = 4096 };

#define DOWNLOAD_AGAIN "The download probably failed. Get the file again."
#define UNPACK "Unpack it, and choose the model inside."
#define EXPORT "Export it as glTF or FBX."

static const struct {
    const char *start, *what, *remedy;
} strangers[] = {
    {"version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to get the real file."},
    {"/annex/objects/", "a git-annex pointer", "Run `git annex get` to get the real file."},
    {"<!doctype html", "an HTML page", DOWNLOAD_AGAIN},
    {"<html", "an HTML page", DOWNLOAD_AGAIN},
    {"<head", "an HTML page", DOWNLOAD_AGAIN},
    {"<body", "an HTML page", DOWNLOAD_AGAIN},
    {"404", "an error page", DOWNLOAD_AGAIN},
    {"PK\3\4", "a ZIP archive", UNPACK},
    {"Rar!", "a RAR archive", UNPACK},
    {"7z\xBC\xAF", "a 7-Zip archive", UNPACK},
    {"\x1F\x8B", "a gzip archive", UNPACK},
    {"BLENDER", "a Blender scene", EXPORT},
    {"\x28\xB5\x2F\xFD", "a compressed Blender scene or a Zstandard archive", EXPORT},
    {"\xD0\xCF\x11\xE0", "a 3ds Max scene or an office document", EXPORT},
    {"//Maya", "a Maya scene", EXPORT},
    {"PXR-USDC", "a USD scene", EXPORT},
    {"#usda", "a USD scene", EXPORT},
    {"\x89PNG", "a PNG picture", "Choose the model that uses it."},
    {"\xFF\xD8\xFF", "a JPEG picture", "Choose the model that uses it."},
    {"HIERARCHY", "a BVH clip", "Put it on a rigged model with `sinew animate`."},
};

static bool head_holds(const sn_source *source, const char *text) {
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= sn_min_size(source->size, HEAD); at++)
        if (memcmp(source->data + at, text, length) == 0)
            return true;
    return false;
}

/* Whether a line starts with the word and a blank. It looks no further than the first zero byte. */
static bool has_statement(const char *text, const char *word) {
    size_t length = strlen(word);
    for (; *(text += strspn(text, " \t\r\n")); text += strcspn(text, "\r\n"))
        if (strncmp(text, word, length) == 0 && sn_is_blank(text[length]))
            return true;
    return false;
}

static bool tell_by_mark(const sn_source *source, const char *start, sn_format *format) {
    if (strncmp(source->data, "glTF", 4) == 0 || *start == '{')
        *format = SN_FORMAT_GLTF;
    else if (strncmp(source->data, "Kaydara FBX", 11) == 0 || strncmp(start, "; FBX", 5) == 0 ||
             ((*start == ';' || *start == 'F') && head_holds(source, "FBXHeaderExtension")))
        *format = SN_FORMAT_FBX;
    else if (*start == '<' && head_holds(source, "<COLLADA"))
        *format = SN_FORMAT_DAE;
    else if (sn_starts_with_folded(start, "ply") && start[3] && strchr(" \t\r\n", start[3]))
        *format = SN_FORMAT_PLY;
    else
        return false;
    return true;
}

static sinew_status refuse(sinew_context *context, const char *what, const char *remedy) {
    return sn_fail(context, SINEW_ERROR_UNSUPPORTED, "it is %s, not a model that Sinew reads. %s", what, remedy);
}

sinew_status sn_tell_format(sinew_context *context, const sn_source *source, sn_format *format) {
    const char *start = source->data + strspn(source->data, " \t\r\n");
    if (start == source->data + source->size)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "the file is empty. Export or download it again.");
    *format = SN_FORMAT_STL; /* its comment may start like anything */
    if (sn_is_binary_stl(source, true) || tell_by_mark(source, start, format))
        return SINEW_OK;
    for (size_t i = 0; i < SN_COUNT(strangers); i++)
        if (*start == '<' ? sn_starts_with_folded(start, strangers[i].start)
                          : strncmp(start, strangers[i].start, strlen(strangers[i].start)) == 0)
            return refuse(context, strangers[i].what, strangers[i].remedy);
    if (sn_is_binary_stl(source, false) || sn_starts_with_folded(start, "solid"))
        *format = SN_FORMAT_STL;
    else if (*start == '<')
        return refuse(context, "an HTML page or other XML", DOWNLOAD_AGAIN);
    else if (has_statement(start, "v"))
        *format = SN_FORMAT_OBJ;
    else if (has_statement(start, "newmtl"))
        return refuse(context, "an OBJ file's materials", "Choose the .obj beside it.");
    else
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "it is not glTF, VRM, FBX, OBJ, DAE, PLY or STL, or it is cut short. Get the whole file, or "
                       "export it as one of those.");
    return SINEW_OK;
}
