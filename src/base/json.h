/* What we add to Jansson: dotted paths, ownership by an arena, and one layout for output. */
#ifndef WS_BASE_JSON_H
#define WS_BASE_JSON_H

#include "base/arena.h"

#include <jansson.h>

/* Writes `outer.name`, or `name` if `outer` is empty. What does not fit in `size` is dropped. */
void ws_dotted_join(const char *outer, const char *name, char *path, size_t size);

/* Stores `value` at `path`, making the objects on the way. Takes over the reference, also on
 * failure; a NULL value stands for memory having run out. */
ws_status ws_json_put(json_t *object, const char *path, json_t *value, ws_error *err);

/* The value at `path`, or NULL, also if `root` is. In an array, a part of the path is an index or
 * an item's `name`. */
json_t *ws_json_find(const json_t *root, const char *path);

/* The text at `path`; "" if there is none. */
const char *ws_json_text_at(const json_t *root, const char *path);

/* Reads a number, or a flag as 0 or 1; false for anything else. */
bool ws_json_figure(const json_t *value, double *out);

/* Indented, for people and programs. Write errors are left in the stream. */
ws_status ws_json_write(const json_t *value, FILE *to, ws_error *err);

bool ws_is_utf8(const char *text);

/* A string from text that came from outside: bytes that are not UTF-8 become '?'. */
json_t *ws_json_text(const char *text);

/* Hands the reference to the arena, and returns `value`; or NULL, if that is or memory ran out. */
json_t *ws_json_keep(ws_arena *arena, json_t *value);

#endif
