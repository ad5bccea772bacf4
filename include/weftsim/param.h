/* Parameter tables. A parameter is declared once, beside its component; parsing, validation,
 * defaults, `weftsim params` and the resolved configuration all walk the same table. */
#ifndef WEFTSIM_PARAM_H
#define WEFTSIM_PARAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A place in an input file. */
typedef struct {
    const char *file;
    uint32_t line, column; /* from 1; 0 if unknown */
} ws_loc;

/* A parsed YAML value. */
typedef struct ws_node ws_node;

enum { WS_LIST_MAX = 16 };

typedef struct {
    uint32_t count;
    uint64_t items[WS_LIST_MAX];
} ws_list;

typedef enum {
    WS_COUNT,     /* uint32_t or uint64_t: a whole number */
    WS_BYTES,     /* uint32_t or uint64_t: `64 KiB`; a bare number is bytes */
    WS_TIME,      /* uint64_t picoseconds: `124 ns` */
    WS_CYCLES,    /* uint32_t or uint64_t: `28 cycles`, or a time, rounded to the section's clock */
    WS_FREQUENCY, /* uint64_t hertz: `1132 MHz` */
    WS_RATE,      /* uint64_t bytes a second: `2.4 GB/s`, `34 Gbit/s` */
    WS_REAL,      /* double: `0.8` or `80%` */
    WS_BOOL,      /* bool */
    WS_CHOICE,    /* an enum or uint32_t: the index of a name in `choices` */
    WS_TEXT,      /* const char * */
    WS_POLICY,    /* const ws_policy *: a registered policy of the kind `policy_kind` */
    WS_NODE,      /* const ws_node *: a value whose structure the component reads itself */
} ws_param_kind;

typedef enum {
    WS_AS_U32,
    WS_AS_U64,
    WS_AS_DOUBLE,
    WS_AS_BOOL,
    WS_AS_LIST, /* a ws_list of a whole-number kind, written `[4, 4, 4]` */
    WS_AS_TEXT,
    WS_AS_POLICY,
    WS_AS_NODE,
} ws_storage;

struct ws_policy;

typedef struct {
    const char *name; /* within its section; may hold dots: `tlb.entries` */
    size_t offset;
    ws_storage storage;
    ws_param_kind kind;
    /* Defaults and bounds are text and take the same path as user input. A parameter with no
     * fallback must be given, unless it is `optional`, which leaves the field as it was. */
    const char *fallback, *min, *max;
    bool optional;
    const char *choices;     /* WS_CHOICE: `torus|mesh|ideal` */
    const char *policy_kind; /* WS_POLICY */
    const char *doc;
} ws_param;

/* Gives a field's offset and storage; a field of an unsupported type does not compile. */
#define WS_FIELD(type, field)                                                                      \
    offsetof(type, field), _Generic(((type *)0)->field, uint32_t                                   \
                                    : WS_AS_U32, uint64_t                                          \
                                    : WS_AS_U64, double                                            \
                                    : WS_AS_DOUBLE, bool                                           \
                                    : WS_AS_BOOL, ws_list                                          \
                                    : WS_AS_LIST, const char *                                     \
                                    : WS_AS_TEXT, const struct ws_policy *                         \
                                    : WS_AS_POLICY, const ws_node *                                \
                                    : WS_AS_NODE)

typedef struct {
    const char *section; /* the dotted path that holds the parameters: `gpu.l1` */
    size_t size;         /* of the struct that they fill */
    const ws_param *params;
    size_t count;
} ws_schema;

#define WS_SCHEMA(section, type, params)                                                           \
    {                                                                                              \
        section, sizeof(type), params, sizeof(params) / sizeof((params)[0])                        \
    }

#endif
