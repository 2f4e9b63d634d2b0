/* What a soft scene's file says: its bodies, and what happens to them when. Times are seconds. */
#ifndef SN_FORMATS_SOFT_SCRIPT_H
#define SN_FORMATS_SOFT_SCRIPT_H

#include "base/file.h"
#include "sinew/soft_files.h"
#include "sinew/soft_world.h"

typedef struct sn_path_key {
    float time;
    sinew_vec3 point, end;
} sn_path_key;

/* At least one key, at rising times. */
typedef struct sn_path {
    sn_path_key *keys;
    size_t count;
} sn_path;

/* A box in rest space, grown by a radius. */
typedef struct sn_zone {
    sinew_vec3 low, high;
    float radius;
} sn_zone;

typedef struct sn_script_region {
    int index;
    bool zoned; /* the tetrahedra in the zone join it */
    sn_zone zone;
    sinew_soft_material material;
} sn_script_region;

typedef struct sn_script_pin {
    sn_zone zone;
    sn_path offsets;
    float until;
} sn_script_pin;

typedef struct sn_script_grab {
    sn_path path;
    float radius;
} sn_script_grab;

typedef struct sn_script_stitch {
    sinew_vec3 ends[2]; /* at rest */
    float length, time;
} sn_script_stitch;

typedef struct sn_script_rig {
    const char *clip; /* NULL: not tied */
    sinew_soft_tie_options options;
    const char **loose;
    size_t loose_count;
} sn_script_rig;

typedef struct sn_script_body {
    const char *model; /* as the file spells it; NULL for the one that the caller names */
    sinew_soft_options options;
    sinew_vec3 move, velocity;
    bool has_material, has_velocity;
    sinew_soft_material material;
    sn_script_region *regions;
    sn_script_pin *pins;
    sn_script_grab *grabs;
    sn_script_stitch *stitches;
    size_t region_count, pin_count, grab_count, stitch_count;
    sn_script_rig rig;
} sn_script_body;

typedef struct sn_script_tool {
    sinew_soft_tool tool;
    sn_path path;
} sn_script_tool;

typedef struct sn_script_cut {
    sinew_cut cut;
    float time;
    sn_path blade; /* no keys: the cut is made all at once */
    size_t body;
    bool opened; /* something, once it is played */
} sn_script_cut;

typedef enum sn_floor { SN_FLOOR_BELOW, SN_FLOOR_NONE, SN_FLOOR_AT_HEIGHT } sn_floor;

typedef struct sn_script {
    float seconds; /* negative if it is not given */
    sinew_soft_world_options world;
    sn_floor floor;
    float floor_height;
    sn_script_body *bodies;
    sn_script_tool *tools;
    sn_script_cut *cuts;
    size_t body_count, tool_count, cut_count;
} sn_script;

/* Text with NULL data gives the script of a plain drop. The script lives in the arena. */
sinew_status sn_parse_script(sn_arena *arena, sn_bytes text, sn_script *script);

/* Before its first key and after its last, it holds still. */
sn_path_key sn_follow_path(sn_path path, float time);
bool sn_zone_holds(const sn_zone *zone, sinew_vec3 point);

#endif
