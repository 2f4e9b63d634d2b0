/* Plays a scene's script. Before each step it does what fell due, and tells what moves where to be at the step's end.
 */
#include "project/soft/scene.h"

enum { STEPS_PER_SECOND = 60, STEPS_PER_FRAME = 2, MOST_FRAMES = 300 };
static const float DROP = 0.05f;  /* of a body's longest side */
static const float SLACK = 1e-4f; /* seconds, by which something may be done early */

/* The step that starts now, and when the one before it started. */
typedef struct instant {
    float before, now, next;
} instant;

static bool falls_due(instant at, float time) { return time > at.before + SLACK && time <= at.now + SLACK; }

static sinew_status lay_floor(sinew_soft_scene *scene) {
    sn_script *script = &scene->script;
    if (script->floor == SN_FLOOR_NONE)
        return SINEW_OK;
    for (size_t i = 0; i < script->body_count && script->floor == SN_FLOOR_BELOW; i++) {
        const sn_actor *actor = &scene->actors[i];
        float below = sinew_soft_body_measure(actor->body).low.y - (actor->clip ? 0 : DROP * actor->body->extent);
        script->floor_height = i == 0 ? below : sn_min(script->floor_height, below);
    }
    sinew_soft_tool floor = sinew_soft_tool_defaults();
    floor.point.y = script->floor_height;
    return sinew_soft_world_set_tool(scene->memory.context, scene->world, (int)script->tool_count, &floor);
}

static sinew_status move_tools(sinew_soft_scene *scene, float time) {
    for (size_t i = 0; i < scene->script.tool_count; i++) {
        sn_script_tool *entry = &scene->script.tools[i];
        sn_path_key place = sn_follow_path(entry->path, time);
        entry->tool.point = place.point;
        entry->tool.end = place.end;
        SN_TRY(sinew_soft_world_set_tool(scene->memory.context, scene->world, (int)i, &entry->tool));
    }
    return SINEW_OK;
}

static sinew_status make_cut(sinew_soft_scene *scene, sn_script_cut *entry, instant at) {
    sinew_soft_body *body = scene->actors[entry->body].body;
    sn_path blade = entry->blade;
    if (blade.count ? at.now <= entry->time || at.before >= blade.keys[blade.count - 1].time
                    : !falls_due(at, entry->time))
        return SINEW_OK;
    if (blade.count) {
        sn_path_key from = sn_follow_path(blade, at.before), to = sn_follow_path(blade, at.now);
        entry->cut.blade_from[0] = from.point;
        entry->cut.blade_from[1] = from.end;
        entry->cut.blade_to[0] = to.point;
        entry->cut.blade_to[1] = to.end;
    }
    size_t events = body->events_made;
    SN_TRY(sinew_soft_body_cut(scene->memory.context, body, &entry->cut));
    entry->opened |= body->events_made > events;
    return SINEW_OK;
}

static void hold_pin(const sn_actor *actor, size_t index, instant at) {
    const sn_script_pin *pin = &actor->part->pins[index];
    sinew_soft_body *body = actor->body;
    bool lets_go = falls_due(at, pin->until), found = false;
    if (pin->until <= at.now + SLACK && !lets_go)
        return;
    sinew_vec3 offset = sn_add(actor->part->move, sn_follow_path(pin->offsets, at.next).point);
    for (size_t i = 0; i < body->particle_count; i++) {
        if (!sn_zone_holds(&pin->zone, body->particles[i].rest))
            continue;
        found = true;
        if (lets_go)
            sinew_soft_body_unpin(body, i);
        else
            sinew_soft_body_pin(body, i, sn_add(body->particles[i].rest, offset));
    }
    if (!found && at.now == 0)
        sn_warn(body->memory.context, "empty-pin", "pins[%zu] of the scene holds no particle. Make it larger.", index);
}

static void move_hand(const sn_actor *actor, int hand, instant at) {
    const sn_script_grab *grab = &actor->part->grabs[hand];
    const sn_path_key *first = grab->path.keys, *last = first + grab->path.count - 1;
    if (falls_due(at, first->time))
        sinew_soft_body_grab(actor->body, hand, first->point, grab->radius);
    sinew_soft_body_move_grab(actor->body, hand, sn_follow_path(grab->path, at.next).point);
    if (falls_due(at, last->time))
        sinew_soft_body_release(actor->body, hand);
}

/* Both sides of a cut have a particle in one place, so the nearest tetrahedron says which is meant. */
static size_t particle_near(const sinew_soft_body *body, sinew_vec3 point) {
    size_t tet = 0, particle = 0;
    float least = INFINITY;
    for (size_t i = 0; i < body->tet_count; i++) {
        sn_tet_shape shape = sn_shape_of(body, i, true);
        float gap = sn_distance(point, sn_tet_nearest(&shape, point));
        tet = gap < least ? i : tet;
        least = sn_min(least, gap);
    }
    least = INFINITY;
    for (int corner = 0; corner < 4 && body->tet_count > 0; corner++) {
        float gap = sn_distance(point, body->particles[body->tets[tet].corners[corner]].rest);
        particle = gap < least ? body->tets[tet].corners[corner] : particle;
        least = sn_min(least, gap);
    }
    return particle;
}

static sinew_status direct(sinew_context *context, sn_actor *actor, instant at) {
    const sn_script_body *part = actor->part;
    for (size_t i = 0; i < part->pin_count; i++)
        hold_pin(actor, i, at);
    for (size_t i = 0; i < part->grab_count; i++)
        move_hand(actor, (int)i, at);
    for (size_t i = 0; i < part->stitch_count; i++) {
        const sn_script_stitch *stitch = &part->stitches[i];
        if (!falls_due(at, stitch->time))
            continue;
        size_t first = particle_near(actor->body, stitch->ends[0]),
               second = particle_near(actor->body, stitch->ends[1]);
        if (first == second)
            sn_warn(context, "empty-stitch", "stitches[%zu] of the scene has both ends on one particle.", i);
        else
            SN_TRY(sinew_soft_body_stitch(context, actor->body, first, second, stitch->length));
    }
    if (actor->clip) {
        /* A clip that does not end as it began would tear the flesh from the bones when it starts again. */
        float duration = sinew_clip_duration(actor->clip);
        bool restarts = duration > 0 && at.now > 0 && ceilf(at.next / duration) > ceilf(at.now / duration);
        sn_pose_actor(actor, at.next, restarts && !sinew_clip_loops(actor->clip));
    }
    return SINEW_OK;
}

static void warn_of_cuts(const sinew_soft_scene *scene) {
    sinew_context *context = scene->memory.context;
    for (size_t i = 0; i < scene->script.cut_count; i++) {
        const sn_script_cut *entry = &scene->script.cuts[i];
        if (entry->time > scene->time + SLACK)
            sn_warn(context, "late-cut", "Cut %zu comes at %g seconds, after the end at %g.", i + 1, entry->time,
                    scene->time);
        else if (!entry->opened)
            sn_warn(context, "missed-cut", "Cut %zu misses the body.", i + 1);
        else if (entry->cut.removes && scene->recording == SINEW_SOFT_RECORD_MORPHS)
            sn_warn(context, "baked-removal",
                    "Morphs cannot remove flesh, so what is cut away is gone from the start.");
    }
}

sinew_status sinew_soft_scene_play(sinew_context *context, sinew_soft_scene *scene, float seconds,
                                   sinew_soft_recording recording) {
    if (scene->played || !(seconds >= 0 && seconds <= SINEW_SOFT_MAX_SECONDS))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A scene is played once, for 0 to %d seconds.",
                       SINEW_SOFT_MAX_SECONDS);
    if ((unsigned)recording > SINEW_SOFT_RECORD_FILM)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A scene records nothing, morphs or a film.");
    scene->played = true;
    scene->recording = recording;
    for (size_t i = 0; i < scene->script.body_count; i++)
        scene->actors[i].body->keeps_births = recording == SINEW_SOFT_RECORD_MORPHS;
    int steps = (int)ceilf(seconds * STEPS_PER_SECOND - 0.01f);
    int stride = sn_max_int(STEPS_PER_FRAME, (steps + MOST_FRAMES - 1) / MOST_FRAMES);
    SN_TRY(lay_floor(scene));
    SN_TRY(move_tools(scene, 0));
    SN_TRY(sn_begin_stage(context, "Simulating"));
    instant at = {-1, 0};
    for (int step = 0; step <= steps; step++) {
        at.next = step + 1 >= steps ? seconds : seconds * (float)(step + 1) / (float)steps;
        for (size_t i = 0; i < scene->script.cut_count; i++)
            SN_TRY(make_cut(scene, &scene->script.cuts[i], at));
        for (size_t i = 0; i < scene->script.body_count; i++)
            SN_TRY(direct(context, &scene->actors[i], at));
        if (recording != SINEW_SOFT_RECORD_NOTHING && (step == steps || step % stride == 0))
            SN_TRY(sn_record_moment(scene));
        if (step == steps)
            break;
        SN_TRY(move_tools(scene, at.next));
        SN_TRY(sinew_soft_world_step(context, scene->world, seconds / (float)steps));
        scene->time = at.next;
        at = (instant){at.now, at.next};
        SN_TRY(sn_progress(context, (float)(step + 1) / (float)steps));
    }
    warn_of_cuts(scene);
    return SINEW_OK;
}
