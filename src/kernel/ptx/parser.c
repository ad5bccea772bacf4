/* The structure of a PTX file. A first pass declares variables and functions. Bodies are decoded
 * only once something uses them, so an unsupported instruction in another kernel does no harm. */
#include "kernel/ptx/parser.h"

#include "kernel/ptx/file.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 28, MAX_DIRECTIVE_VALUE = 1024 };

static ws_status read_text(ws_arena *arena, ws_inputs *inputs, const char *path, ws_loc from,
                           const char **text, ws_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    ws_loc start = {path, 1, 1};
    ptx_file file;

    WS_TRY(ws_ptx_read_file(arena, inputs, path, from, MAX_FILE_BYTES, &file, err));
    if (file.bytes > MAX_FILE_BYTES)
        return ws_fail(err, WS_EINPUT, start, "a PTX file may hold at most 256 MiB");
    /* PTX that was taken from a program ends in a NUL. */
    if (strlen(file.contents) + 1 < file.bytes)
        return ws_fail(err, WS_EINPUT, start,
                       "this is binary or UTF-16, not the text that nvcc -ptx writes");
    bool marked = strncmp(file.contents, byte_order_mark, strlen(byte_order_mark)) == 0;
    *text = file.contents + (marked ? strlen(byte_order_mark) : 0);
    return WS_OK;
}

/* Declares a function, and notes where its definition starts if this is it. */
static void declare_function(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_module *module = parser->module;
    ptx_token start = ws_ptx_take(lexer);

    if (ws_ptx_accept(lexer, "("))
        ws_ptx_skip_through(lexer, ")");
    ptx_token name = ws_ptx_take_name(lexer);
    const ptx_symbol *known = ws_ptx_find(parser, name);
    bool is_new = !known || known->kind != PTX_FUNCTION_SYMBOL;
    uint64_t index = is_new ? module->functions.count : known->value;
    if (is_new) {
        ptx_function function = {
            .name = ws_arena_strndup(parser->arena, name.text, (size_t)name.length),
            .loc = {module->path, name.line, name.column},
        };
        if (!ws_ptx_allocated(
                lexer, function.name && WS_VEC_PUSH(parser->arena, &module->functions, function) &&
                           WS_VEC_PUSH(parser->arena, &parser->definitions, (ptx_token){0})))
            return;
        ws_ptx_define(parser, name, (ptx_symbol){.kind = PTX_FUNCTION_SYMBOL, .value = index});
    }
    while (lexer->token.kind != PTX_END && !ws_ptx_is(lexer->token, "{")) {
        if (ws_ptx_accept(lexer, ".pragma"))
            ws_ptx_skip_through(lexer, ";");
        else if (ws_ptx_is(ws_ptx_take(lexer), ";"))
            return;
    }
    ws_ptx_expect(lexer, "{");
    ws_ptx_skip_through(lexer, "}");
    parser->definitions.items[index] = start;
}

/* Directives that change nothing that is simulated. */
static bool skip_directive(ptx_lexer *lexer)
{
    static const char *const whole_lines[] = {".version", ".target", ".file", ".loc"};

    for (size_t i = 0; i < WS_LENGTH(whole_lines); i++)
        if (ws_ptx_is(lexer->token, whole_lines[i])) {
            ws_ptx_skip_line(lexer);
            return true;
        }
    if (ws_ptx_accept(lexer, ".section")) {
        ws_ptx_skip_through(lexer, "{");
        ws_ptx_skip_through(lexer, "}");
        return true;
    }
    if (ws_ptx_accept(lexer, ".pragma") || ws_ptx_accept(lexer, ".callprototype") ||
        ws_ptx_accept(lexer, ".calltargets") || ws_ptx_accept(lexer, ".branchtargets")) {
        ws_ptx_skip_through(lexer, ";");
        return true;
    }
    return false;
}

static void parse_declaration(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    bool external = ws_ptx_accept(lexer, ".extern");

    while (ws_ptx_accept(lexer, ".visible") || ws_ptx_accept(lexer, ".weak") ||
           ws_ptx_accept(lexer, ".common"))
        continue;
    ptx_token first = lexer->token;
    ptx_space space = ws_ptx_space_named(first);
    if (space != PTX_GENERIC) {
        ws_ptx_take(lexer);
        ws_ptx_declare_variables(parser, space, external);
    } else if (parser->function && ws_ptx_accept(lexer, ".reg")) {
        ws_ptx_declare_registers(parser);
    } else if (!parser->function && (ws_ptx_is(first, ".entry") || ws_ptx_is(first, ".func"))) {
        declare_function(parser);
    } else if (ws_ptx_accept(lexer, ".address_size")) {
        if (!ws_ptx_accept(lexer, "64"))
            ws_ptx_fail(lexer, first, "only 64-bit addresses are supported");
    } else if (!skip_directive(lexer)) {
        ws_ptx_fail_expected(lexer, "a PTX directive");
    }
}

static void parse_parameters(ptx_parser *parser, ptx_space space, ptx_spans *spans)
{
    ptx_lexer *lexer = &parser->lexer;

    if (!ws_ptx_accept(lexer, "(") || ws_ptx_accept(lexer, ")"))
        return;
    do {
        ws_ptx_expect(lexer, ".param");
        ptx_span span = ws_ptx_declare_parameter(parser, space);
        ws_ptx_allocated(lexer, WS_VEC_PUSH(parser->arena, spans, span));
    } while (ws_ptx_accept(lexer, ","));
    ws_ptx_expect(lexer, ")");
}

static uint32_t take_product(ptx_lexer *lexer)
{
    uint32_t product = 1;

    for (uint32_t axis = 0; axis == 0 || (axis < 3 && ws_ptx_accept(lexer, ",")); axis++)
        product *= (uint32_t)ws_ptx_take_count(lexer, MAX_DIRECTIVE_VALUE);
    return product;
}

static void parse_tuning(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;

    while (lexer->token.kind == PTX_DIRECTIVE) {
        if (ws_ptx_accept(lexer, ".maxntid"))
            parser->module->max_threads = take_product(lexer);
        else if (ws_ptx_accept(lexer, ".reqntid"))
            parser->module->required_threads = take_product(lexer);
        else if (ws_ptx_accept(lexer, ".maxnreg"))
            parser->module->max_registers = take_product(lexer);
        else if (ws_ptx_accept(lexer, ".minnctapersm"))
            parser->module->least_ctas = take_product(lexer);
        else if (ws_ptx_accept(lexer, ".maxclusterrank"))
            take_product(lexer);
        else if (!ws_ptx_accept(lexer, ".noreturn") && !skip_directive(lexer))
            ws_ptx_fail(lexer, lexer->token, "unsupported directive '%.*s'", lexer->token.length,
                        lexer->token.text);
    }
}

/* Branches may go forward, so labels are declared before the body is decoded. */
static void declare_labels(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_token start = lexer->token;
    uint32_t outside = parser->depth;

    do {
        ptx_token token = ws_ptx_take(lexer);

        if (ws_ptx_is(token, "{"))
            ws_ptx_enter_scope(parser, token);
        else if (ws_ptx_is(token, "}"))
            ws_ptx_leave_scope(parser);
        else if (token.kind == PTX_NAME && ws_ptx_accept(lexer, ":"))
            ws_ptx_define(parser, token,
                          (ptx_symbol){.kind = PTX_LABEL_SYMBOL,
                                       .value = parser->function->labels++,
                                       .text = lexer->token});
    } while (parser->depth > outside && lexer->token.kind != PTX_END);
    ws_ptx_seek(lexer, start);
}

static bool parse_label(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_token name = ws_ptx_take(lexer);
    const ptx_symbol *symbol = ws_ptx_accept(lexer, ":") ? ws_ptx_find(parser, name) : NULL;

    if (!symbol || symbol->kind != PTX_LABEL_SYMBOL) {
        ws_ptx_seek(lexer, name);
        return false;
    }
    ptx_instruction label = {.form.opcode = PTX_LABEL, .label = (uint32_t)symbol->value};
    if (ws_ptx_accept(lexer, ".pragma")) {
        label.form.mode = ws_ptx_is(lexer->token, "\"nounroll\"") ? PTX_NO_UNROLL : 0;
        ws_ptx_skip_through(lexer, ";");
    }
    ws_ptx_emit(parser, &label);
    return true;
}

static void parse_body(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    uint32_t outside = parser->depth;
    ptx_token token;

    if (!ws_ptx_is(lexer->token, "{"))
        ws_ptx_fail_expected(lexer, "'{'");
    declare_labels(parser);
    do {
        token = lexer->token;
        if (ws_ptx_accept(lexer, "{"))
            ws_ptx_enter_scope(parser, token);
        else if (ws_ptx_accept(lexer, "}"))
            ws_ptx_leave_scope(parser);
        else if (token.kind == PTX_DIRECTIVE)
            parse_declaration(parser);
        else if (!parse_label(parser))
            ws_ptx_decode(parser);
    } while (parser->depth > outside && lexer->status == WS_OK);

    ptx_instruction end = {.form.opcode = PTX_RETURN, .line = token.line, .column = token.column};
    ws_ptx_emit(parser, &end);
}

static void decode_function(ptx_parser *parser, uint32_t index)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_function *function = &parser->module->functions.items[index];
    ptx_token start = parser->definitions.items[index];

    if (start.kind == PTX_END)
        return;
    parser->function = function;
    parser->in_entry = index == parser->module->entry;
    parser->carry = ws_ptx_new_register(parser, PTX_U32);
    parser->depth = 0;
    ws_ptx_seek(lexer, start);
    ws_ptx_enter_scope(parser, ws_ptx_take(lexer));
    parse_parameters(parser, PTX_FRAME, &function->results);
    ws_ptx_take(lexer);
    parse_parameters(parser, parser->in_entry ? PTX_PARAM : PTX_FRAME, &function->parameters);
    parse_tuning(parser);
    parse_body(parser);
}

bool ws_ptx_mangles(const char *mangled, const char *name)
{
    char part[WS_ERROR_FILE_MAX];

    (void)snprintf(part, sizeof part, "%zu%s", strlen(name), name);
    const char *found = strncmp(mangled, "_Z", 2) == 0 ? strstr(mangled, part) : NULL;
    return found && (found == mangled + 2 || mangled[2] == 'N' || mangled[2] == 'L');
}

static bool is_entry(const ptx_parser *parser, uint32_t index)
{
    ptx_token start = parser->definitions.items[index];

    return start.kind != PTX_END && ws_ptx_is(start, ".entry");
}

static ws_status choose_entry(ptx_parser *parser, const char *name, ws_loc from, ws_error *err)
{
    ptx_module *module = parser->module;
    uint32_t matches = 0, listed = 0;

    for (uint32_t i = 0; i < parser->definitions.count; i++) {
        const char *candidate = module->functions.items[i].name;

        if (!is_entry(parser, i))
            continue;
        bool exact = name && strcmp(candidate, name) == 0;
        if (exact || !name || ws_ptx_mangles(candidate, name)) {
            module->entry = i;
            matches++;
        }
        if (exact)
            return WS_OK;
    }
    if (matches == 1)
        return WS_OK;
    if (matches == 0)
        ws_error_set(err, WS_EINPUT, from, "%s has no entry%s%s", module->path, name ? " " : "",
                     name ? name : "");
    else
        ws_error_set(err, WS_EINPUT, from, "entry must name one kernel of %s", module->path);
    for (uint32_t i = 0; i < parser->definitions.count; i++)
        if (is_entry(parser, i))
            ws_error_append(err, "%s%s", listed++ ? ", " : "; it has ",
                            module->functions.items[i].name);
    return WS_EINPUT;
}

static void place_dynamic_shared(ptx_module *module, uint32_t alignment)
{
    module->static_shared_bytes = (uint32_t)ws_round_up(module->static_shared_bytes, alignment);
    for (uint32_t f = 0; f < module->functions.count; f++) {
        ptx_function *function = &module->functions.items[f];

        for (uint32_t i = 0; i < function->code.count; i++)
            for (uint32_t s = 0; s < PTX_MAX_SOURCES; s++) {
                ptx_operand *source = &function->code.items[i].sources[s];

                source->value += source->dynamic_shared ? module->static_shared_bytes : 0;
                source->dynamic_shared = false;
            }
    }
}

ws_status ws_ptx_parse(ws_arena *arena, ws_inputs *inputs, const char *path, const char *entry,
                       ws_loc from, ptx_module *module, ws_error *err)
{
    const char *text;

    *module = (ptx_module){.path = path};
    WS_TRY(read_text(arena, inputs, path, from, &text, err));
    ptx_parser parser = {
        .lexer = ws_ptx_lexer(path, text, err),
        .arena = arena,
        .module = module,
        .dynamic_alignment = 1,
    };
    while (parser.lexer.token.kind != PTX_END)
        parse_declaration(&parser);
    WS_TRY(parser.lexer.status);
    WS_TRY(choose_entry(&parser, entry, from, err));
    ws_ptx_want(&parser, module->entry);
    for (uint32_t i = 0; i < parser.wanted.count && parser.lexer.status == WS_OK; i++)
        decode_function(&parser, parser.wanted.items[i]);
    place_dynamic_shared(module, parser.dynamic_alignment);
    return parser.lexer.status;
}
