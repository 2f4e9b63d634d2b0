/* sinew-import fbx|dae SECONDS MEGABYTES: reads the file from stdin, within those limits of processor time and
   memory. Its stdout is a .glb, or else the cause of the failure in words. */
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "import.h"

static void limit(int resource, rlim_t most) { (void)setrlimit(resource, &(struct rlimit){most, most}); }

static void set_limits(rlim_t seconds, rlim_t megabytes) {
    (void)setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1}); /* the first sends SIGXCPU, which tells why */
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 0); /* so that no reference in the file can be followed */
#ifdef SINEW_SANITIZED
    megabytes = RLIM_INFINITY >> 20; /* AddressSanitizer reserves terabytes */
#endif
    limit(RLIMIT_AS, megabytes << 20);
}

static char *read_input(size_t *size) {
    char *bytes = NULL;
    *size = 0;
    for (size_t room = 1 << 20; !feof(stdin) && !ferror(stdin); room *= 2) {
        bytes = resize(bytes, room, 1);
        *size += fread(bytes + *size, 1, room - *size, stdin);
    }
    bytes[*size] = '\0';
    return bytes;
}

/* assimp leaves out an object that it cannot read, and says so only in its log. */
static void watch_log(const char *line, char *root) {
    const char *text = strstr(line, ": ");
    if (strncmp(line, "Error", 5) != 0 || !text || strstr(text, "no material assigned"))
        return;
    if (strstr(text, "out of range") || strstr(text, "out of bounds") || strstr(text, "FBX-Parser"))
        fail(text + 2);
    json_object_array_add(need_list((json_object *)root, "skipped"), new_text(text + 2));
}

typedef enum reading { BY_NAME, BY_ID, WITH_PIVOTS } reading;

/* Clips come out wrong with pivots. */
static const struct aiScene *import(const char *bytes, size_t size, const char *format, reading way) {
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, way == WITH_PIVOTS);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, way == BY_NAME);
    const struct aiScene *scene =
        aiImportFileFromMemoryWithProperties(bytes, (unsigned)size, aiProcess_Triangulate, format, settings);
    if (!scene || !scene->mRootNode)
        fail(aiGetErrorString());
    return scene;
}

/* A DAE's nodes have an id, and usually a better name too. Without one, assimp makes up a new name at each use. */
static bool needs_ids(const struct aiScene *scene) {
    bool lost = false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        for (unsigned k = 0; k < scene->mMeshes[i]->mNumBones; k++)
            lost |= is_made_up(scene->mMeshes[i]->mBones[k]->mName.data);
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        for (unsigned k = 0; k < scene->mAnimations[i]->mNumChannels; k++)
            lost |= is_made_up(scene->mAnimations[i]->mChannels[k]->mNodeName.data);
    return lost;
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("Sinew runs this program to read FBX and DAE files. Use `sinew convert` instead.\n", stderr);
        return 2;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* for new_text */
    set_limits(strtoul(words[2], NULL, 10), strtoul(words[3], NULL, 10));
    size_t size;
    char *bytes = read_input(&size);
    conversion job = {.fbx = strcmp(words[1], "fbx") == 0, .root = json_object_new_object()};
    if (job.fbx) {
        find_morph_channels(&job, bytes, size);
        bytes = number_clusters(&job, bytes, &size);
    }
    if (job.fbx && may_have_pivots(bytes, size)) {
        const struct aiScene *pivoted = import(bytes, size, words[1], WITH_PIVOTS);
        find_pivots(&job, pivoted->mRootNode);
        aiReleaseImport(pivoted);
    }
    aiAttachLogStream(&(struct aiLogStream){watch_log, (char *)job.root});
    job.scene = import(bytes, size, words[1], BY_NAME);
    reading way = needs_ids(job.scene) ? BY_ID : BY_NAME;
    if (way == BY_ID)
        job.scene = import(bytes, size, words[1], way);
    if (!job.fbx && lacks_parent_binds(job.scene)) {
        clear_bind_shapes(bytes, size);
        add_parent_binds(job.scene, import(bytes, size, words[1], way));
    }
    convert_nodes(&job);
    convert_materials(&job);
    convert_meshes(&job);
    write_skins(&job);
    convert_clips(&job);
    write_glb(&job);
    _exit(fflush(stdout) != 0);
}
