#include "base/json.h"

#include "base/bits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Without snprintf, which would be a tenth of a small run. */
void ws_dotted_join(const char *outer, const char *name, char *path, size_t size)
{
    const char *const parts[] = {outer, *outer ? "." : "", name};
    size_t used = 0;

    for (size_t i = 0; i < WS_LENGTH(parts); i++) {
        size_t length = strnlen(parts[i], size - 1 - used);
        memcpy(path + used, parts[i], length);
        used += length;
    }
    path[used] = '\0';
}

ws_status ws_json_put(json_t *object, const char *path, json_t *value, ws_error *err)
{
    for (const char *dot; object && (dot = strchr(path, '.')); path = dot + 1) {
        size_t length = (size_t)(dot - path);
        if (!json_object_getn(object, path, length))
            json_object_setn_new(object, path, length, json_object());
        object = json_object_getn(object, path, length);
    }
    return json_object_set_new(object, path, value) ? ws_fail_memory(err) : WS_OK;
}

static json_t *find_item(const json_t *array, const char *part, size_t length)
{
    size_t index;
    json_t *item;

    if (length && strspn(part, "0123456789") >= length)
        return json_array_get(array, strtoul(part, NULL, 10));
    json_array_foreach (array, index, item) {
        const json_t *name = json_object_get(item, "name");
        if (json_is_string(name) && json_string_length(name) == length &&
            memcmp(json_string_value(name), part, length) == 0)
            return item;
    }
    return NULL;
}

json_t *ws_json_find(const json_t *root, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *child =
        json_is_array(root) ? find_item(root, path, length) : json_object_getn(root, path, length);

    return child && path[length] ? ws_json_find(child, path + length + 1) : child;
}

const char *ws_json_text_at(const json_t *root, const char *path)
{
    const char *text = json_string_value(ws_json_find(root, path));

    return text ? text : "";
}

bool ws_json_figure(const json_t *value, double *out)
{
    if (!json_is_number(value) && !json_is_boolean(value))
        return false;
    *out = json_is_true(value) ? 1 : json_number_value(value);
    return true;
}

ws_status ws_json_write(const json_t *value, FILE *to, ws_error *err)
{
    /* Fifteen digits hold a time of 1,000 s to the picosecond, without binary noise. */
    if (json_dumpf(value, to, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) && !ferror(to))
        return ws_fail_memory(err);
    fputc('\n', to);
    return WS_OK;
}

bool ws_is_utf8(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    errno = 0;

    json_t *string = *text ? json_string(text) : json_null();
    bool valid = string || errno == ENOMEM; /* Jansson checks before it allocates */
    json_decref(string);
    return valid;
}

json_t *ws_json_text(const char *text)
{
    if (ws_is_utf8(text))
        return json_string_nocheck(text);

    char *ascii = strdup(text);
    if (!ascii)
        return NULL;
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';

    json_t *string = json_string(ascii);
    free(ascii);
    return string;
}

static void release(void *value)
{
    json_decref(value);
}

json_t *ws_json_keep(ws_arena *arena, json_t *value)
{
    return value && ws_arena_defer(arena, release, value) ? value : NULL;
}
