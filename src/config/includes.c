/* Loads a YAML file, and lays it over those that it includes. */
#include "config/yaml.h"

#include <sys/stat.h>

enum { MAX_INCLUDED_FILES = 256 };

/* The chain of files that include one another, innermost first. */
typedef struct inclusion {
    const struct inclusion *outer;
    struct stat identity;
} inclusion;

typedef struct {
    ws_arena *arena;
    ws_inputs *inputs;
    ws_error *err;
    uint32_t files;
    ws_yaml_extent so_far;
} loader;

static ws_status read_file(loader *l, const char *path, ws_loc from, ws_node **root)
{
    ws_reader *reader;

    WS_TRY(ws_reader_open(path, from, &reader, l->err));
    ws_status status = ws_yaml_read(l->arena, reader, &l->so_far, root, l->err);
    uint64_t checksum = ws_reader_checksum(reader);
    ws_reader_close(reader);
    WS_TRY(status);
    if ((*root)->type != WS_MAPPING)
        return ws_fail(l->err, WS_EINPUT, (*root)->loc, "%s; expected lines of 'key: value'",
                       (*root)->type == WS_NULL ? "the file is empty" : "not a YAML mapping");
    return ws_inputs_record(l->inputs, path, checksum, l->err);
}

static ws_status load(loader *l, const char *name, ws_loc from, const inclusion *outer,
                      ws_node **root)
{
    inclusion self = {.outer = outer};
    const char *path;
    ws_node *file;

    WS_TRY(ws_inputs_find(l->inputs, name, from, &path, l->err));
    stat(path, &self.identity); /* reading the file reports any failure */
    for (; outer; outer = outer->outer)
        if (outer->identity.st_dev == self.identity.st_dev &&
            outer->identity.st_ino == self.identity.st_ino)
            return ws_fail(l->err, WS_EINPUT, from, "include cycle: '%s' includes itself", path);
    if (++l->files > MAX_INCLUDED_FILES)
        return ws_fail(l->err, WS_EINPUT, from, "more than %d included files", MAX_INCLUDED_FILES);
    WS_TRY(read_file(l, path, from, &file));

    ws_node own = {.type = WS_MAPPING};
    const ws_node *include = ws_node_find(file, "include");
    for (ws_node *child = file->first, *next; child; child = next) {
        next = child->next;
        if (child != include)
            ws_node_append(&own, child);
    }
    *file = (ws_node){.type = WS_MAPPING, .loc = file->loc, .key_loc = file->loc};

    bool single = include && include->type != WS_SEQUENCE && include->type != WS_NULL;
    const ws_node *item = single || !include ? include : include->first;
    for (; item; item = single ? NULL : item->next) {
        ws_node *included;
        if (!item->text)
            return ws_fail(l->err, WS_EINPUT, item->loc, "include: expected a file name");
        WS_TRY(load(l, item->text, item->loc, &self, &included));
        ws_node_merge(file, included);
    }
    ws_node_merge(file, &own);
    *root = file;
    return WS_OK;
}

ws_status ws_yaml_load(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                       ws_node **root, ws_error *err)
{
    return load(&(loader){.arena = arena, .inputs = inputs, .err = err}, name, from, NULL, root);
}
