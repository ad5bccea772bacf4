/* What all the points of a sweep or a check share. */
#ifndef WS_STUDY_STUDY_H
#define WS_STUDY_STUDY_H

#include "cluster/experiment.h"
#include "weftsim/study.h"

typedef WS_VEC(ws_setting) ws_settings;

typedef struct {
    ws_arena *arena;
    ws_study_options options;
    const char *const *preset_dirs;
    ws_registry registry;
    ws_inputs *inputs;    /* finds the sweep and claims files, and what those name */
    ws_settings settings; /* from the options */
} ws_study;

/* Registers the built-in policies and the plug-ins of `options`. */
ws_status ws_study_init(ws_study *study, ws_arena *arena, const char *const *preset_dirs,
                        const ws_study_options *options, ws_error *err);

/* Reads a sweep or claims file that the user named. Its path is made absolute, and so are those
 * found from it, so that stored points are the same from any working folder. */
ws_status ws_study_load(const ws_study *study, const char *name, const char **path, ws_node **root,
                        ws_error *err);

/* Adds a setting for each key of a mapping, which may be NULL. */
ws_status ws_settings_read(ws_arena *arena, const ws_node *mapping, ws_settings *settings,
                           ws_error *err);

/* False if memory ran out. */
bool ws_settings_append(ws_arena *arena, ws_settings *to, const ws_settings *from);

#endif
