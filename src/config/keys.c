#include "config/keys.h"

#include "base/suggest.h"
#include "base/units.h"

#include <string.h>

enum { PATH_BYTES = 256 };

typedef struct {
    const char *const *paths;
    size_t count;
    const char *title;
    ws_error *err;
} known_keys;

bool ws_key_explain(const ws_node *node, ws_error *err)
{
    const char *key = node->key;
    const char *cause = strstr(key, WS_NO_BREAK_SPACE)
                            ? "it holds a no-break space, where YAML needs a plain one"
                        : !node->text && !node->first && strspn(key, "0123456789")
                            ? "a comma ends a value here, so write a decimal point"
                        : strchr(key, ':') ? "YAML needs a space after the colon"
                        : strchr(key, '.') ? "in a file, write a path as nested keys"
                                           : NULL;

    if (cause)
        ws_error_append(err, "; %s", cause);
    return cause != NULL;
}

/* What follows `start` in `path`, or NULL if that starts otherwise. */
static const char *after(const char *path, const char *start)
{
    for (; *start; start++, path++)
        if (*path != *start)
            return NULL;
    return path;
}

/* `prefix` is empty, or ends in a dot. */
static ws_status refuse(const known_keys *known, const char *prefix, const ws_node *node)
{
    ws_suggestion nearest = {.typed = node->key};

    for (size_t i = 0; i < known->count; i++) {
        const char *rest = after(known->paths[i], prefix);
        if (rest)
            ws_suggestion_offer(&nearest, rest, strcspn(rest, "."));
    }
    ws_error_set(known->err, WS_EINPUT, node->key_loc, "unknown key '%s%s'%s%s", prefix, node->key,
                 *known->title ? " in " : "", known->title);
    if (!ws_key_explain(node, known->err))
        ws_suggestion_append(&nearest, known->err);
    return WS_EINPUT;
}

static ws_status check(const known_keys *known, const char *prefix, const ws_node *mapping)
{
    if (mapping->type != WS_MAPPING && mapping->type != WS_NULL)
        return ws_fail(known->err, WS_EINPUT, mapping->loc, "%.*s: expected 'key: value' pairs",
                       (int)(*prefix ? strlen(prefix) - 1 : strlen(known->title)),
                       *prefix ? prefix : known->title);
    WS_EACH_CHILD (child, mapping) {
        bool well_formed =
            strlen(prefix) + strlen(child->key) + 1 < PATH_BYTES && !strchr(child->key, '.');
        bool is_value = false, is_section = false;
        char path[PATH_BYTES];

        if (!well_formed)
            return refuse(known, prefix, child);

        char *end = stpcpy(stpcpy(path, prefix), child->key);
        for (size_t i = 0; !is_value && i < known->count; i++) {
            const char *rest = after(known->paths[i], path);
            is_value = rest && *rest == '\0';
            is_section |= rest && *rest == '.';
        }
        stpcpy(end, ".");
        if (!is_value)
            WS_TRY(is_section ? check(known, path, child) : refuse(known, prefix, child));
    }
    return WS_OK;
}

ws_status ws_keys_check(const ws_node *mapping, const char *title, const char *const *paths,
                        size_t count, ws_error *err)
{
    return check(&(known_keys){paths, count, title, err}, "", mapping);
}
