/* Declarations of registers, variables and parameters. */
#include "kernel/ptx/parser.h"

#include "kernel/ptx/real.h"

#include <string.h>

enum {
    MAX_REGISTERS = 1 << 22,
    MAX_ALIGNMENT = 1 << 16,
    MAX_PARAMETER_BYTES = 32 * 1024,
};

typedef struct {
    ptx_token name;
    ptx_type type;
    bool untyped;
    uint32_t alignment, element_bytes;
    uint64_t bytes; /* 0 for an array of unstated size */
} declaration;

ptx_type ws_ptx_type_named(ptx_token token)
{
    static const char *const names[PTX_TYPES] = {
        ".u8",   ".u16", ".u32",  ".u64",   ".s8",     ".s16",  ".s32", ".s64",
        ".pred", ".f16", ".bf16", ".f16x2", ".bf16x2", ".tf32", ".f32", ".f64",
    };
    static const char *const untyped[] = {".b8", ".b16", ".b32", ".b64"};

    for (uint32_t type = 0; type < PTX_TYPES; type++)
        if (ws_ptx_is(token, names[type]) || (type <= PTX_U64 && ws_ptx_is(token, untyped[type])))
            return type;
    return PTX_TYPES;
}

ptx_space ws_ptx_space_named(ptx_token token)
{
    static const struct {
        const char *name;
        ptx_space space;
    } spaces[] = {
        {".global", PTX_GLOBAL},      {".shared", PTX_SHARED},     {".shared::cta", PTX_SHARED},
        {".local", PTX_LOCAL},        {".const", PTX_CONST},       {".param", PTX_PARAM},
        {".param::entry", PTX_PARAM}, {".param::func", PTX_PARAM},
    };

    for (size_t i = 0; i < WS_LENGTH(spaces); i++)
        if (ws_ptx_is(token, spaces[i].name))
            return spaces[i].space;
    return PTX_GENERIC;
}

uint64_t ws_ptx_literal_as(ptx_literal literal, ptx_type type)
{
    if (type == PTX_PRED)
        return literal.bits != 0;
    if ((type != PTX_F32 && type != PTX_F64) ||
        literal.kind == (type == PTX_F32 ? PTX_SINGLE : PTX_DOUBLE))
        return literal.bits;

    double value = literal.kind == PTX_INTEGER
                       ? (double)(int64_t)literal.bits
                       : ws_ptx_widen(literal.kind == PTX_SINGLE ? PTX_F32 : PTX_F64, literal.bits);
    return type == PTX_F32 ? ptx_from_f32((float)value) : ptx_from_f64(value);
}

static ptx_type take_type(ptx_lexer *lexer)
{
    ptx_type type = ws_ptx_type_named(lexer->token);

    if (type == PTX_TYPES) {
        ws_ptx_fail_expected(lexer, "a supported type");
        return PTX_U8;
    }
    ws_ptx_take(lexer);
    return type;
}

void ws_ptx_declare_registers(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_type type = take_type(lexer);

    do {
        ptx_token name = ws_ptx_take_name(lexer);
        uint32_t first = parser->function->registers.count;
        ptx_symbol symbol = {.kind = PTX_REGISTER_SYMBOL, .value = first, .size = 1};

        if (ws_ptx_accept(lexer, "<")) {
            symbol.kind = PTX_REGISTER_RANGE;
            symbol.size = ws_ptx_take_count(lexer, INT32_MAX);
            ws_ptx_expect(lexer, ">");
        }
        parser->declared_registers += (uint32_t)symbol.size;
        if (parser->declared_registers > MAX_REGISTERS)
            ws_ptx_fail(lexer, name, "a kernel and its functions may declare at most %d registers",
                        MAX_REGISTERS);
        for (uint64_t i = 0; i < symbol.size && lexer->status == WS_OK; i++)
            ws_ptx_new_register(parser, type);
        if (lexer->status == WS_OK)
            ws_ptx_define(parser, name, symbol);
    } while (ws_ptx_accept(lexer, ","));
    ws_ptx_expect(lexer, ";");
}

static uint32_t take_alignment(ptx_lexer *lexer)
{
    return (uint32_t)ws_ptx_take_count(lexer, MAX_ALIGNMENT);
}

/* Everything between the state space and the name. */
static declaration take_attributes(ptx_lexer *lexer)
{
    declaration declared = {0};
    uint32_t elements = 1;

    for (;;) {
        if (ws_ptx_accept(lexer, ".attribute"))
            ws_ptx_skip_through(lexer, ")");
        else if (ws_ptx_accept(lexer, ".align"))
            declared.alignment = take_alignment(lexer);
        else if (ws_ptx_accept(lexer, ".v2"))
            elements = 2;
        else if (ws_ptx_accept(lexer, ".v4"))
            elements = 4;
        else
            break;
    }
    declared.untyped = strncmp(lexer->token.text, ".b", 2) == 0;
    declared.type = take_type(lexer);
    declared.element_bytes = elements * ptx_bytes(declared.type);
    declared.alignment = WS_MAX(declared.alignment, declared.element_bytes);
    /* What a pointer parameter says of its target changes nothing here. */
    if (ws_ptx_accept(lexer, ".ptr")) {
        if (ws_ptx_space_named(lexer->token) != PTX_GENERIC)
            ws_ptx_take(lexer);
        if (ws_ptx_accept(lexer, ".align"))
            take_alignment(lexer);
    }
    return declared;
}

static void take_declarator(ptx_lexer *lexer, declaration *declared)
{
    declared->name = ws_ptx_take_name(lexer);
    declared->bytes = declared->element_bytes;
    while (ws_ptx_accept(lexer, "[")) {
        uint64_t count = ws_ptx_is(lexer->token, "]") ? 0 : ws_ptx_take_count(lexer, INT64_MAX);

        if (count > WS_BUFFER_MAX_BYTES / WS_MAX(declared->bytes, 1))
            ws_ptx_fail(lexer, declared->name, "'%.*s' is larger than the limit of 4 GiB",
                        declared->name.length, declared->name.text);
        else
            declared->bytes *= count;
        ws_ptx_expect(lexer, "]");
    }
}

/* `name`, or `generic(name)`, and an optional offset. */
static uint64_t take_initial_address(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    bool generic = ws_ptx_accept(lexer, "generic");

    if (generic)
        ws_ptx_expect(lexer, "(");
    ptx_token name = ws_ptx_take_name(lexer);
    ptx_symbol *symbol = ws_ptx_find(parser, name);
    if (!symbol) {
        ws_ptx_fail(lexer, name, "'%.*s' is not declared", name.length, name.text);
        return 0;
    }
    uint64_t address = ws_ptx_address_of(parser, name, symbol).value;
    if (generic) {
        address += ptx_space_base(symbol->space);
        ws_ptx_expect(lexer, ")");
    }
    return address + (ws_ptx_accept(lexer, "+") ? ws_ptx_take_literal(lexer).bits : 0);
}

static uint64_t take_initial_value(ptx_parser *parser, ptx_type type)
{
    ptx_lexer *lexer = &parser->lexer;

    if (lexer->token.kind == PTX_NAME)
        return take_initial_address(parser);
    ptx_literal literal = ws_ptx_take_literal(lexer);
    if (!literal.bits || !ws_ptx_accept(lexer, "("))
        return ws_ptx_literal_as(literal, type);

    /* `0xFF00(name)` picks a byte of an address. */
    uint64_t address = take_initial_address(parser);
    ws_ptx_expect(lexer, ")");
    return (address & literal.bits) >> ws_lowest(literal.bits);
}

static void take_initialiser(ptx_parser *parser, ptx_type type, ptx_variable *variable)
{
    ptx_lexer *lexer = &parser->lexer;
    uint32_t depth = 0, bytes = ptx_bytes(type);

    do {
        while (ws_ptx_accept(lexer, "{"))
            depth++;
        uint64_t value = take_initial_value(parser, type);
        for (uint32_t i = 0; i < bytes; i++)
            ws_ptx_allocated(
                lexer, WS_VEC_PUSH(parser->arena, &variable->initial, (char)(value >> 8 * i)));
        while (depth > 0 && ws_ptx_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && ws_ptx_accept(lexer, ","));
    if (depth > 0)
        ws_ptx_expect(lexer, "}");
}

static ptx_symbol symbol_for(const declaration *declared, ptx_space space, uint64_t offset)
{
    return (ptx_symbol){
        .kind = PTX_VARIABLE_SYMBOL,
        .space = space,
        .value = offset,
        .size = declared->bytes,
        .alignment = declared->alignment,
    };
}

static void declare_in_module(ptx_parser *parser, const declaration *declared, ptx_space space)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_module *module = parser->module;
    ptx_token name = declared->name;
    ptx_variable variable = {
        .name = ws_arena_strndup(parser->arena, name.text, (size_t)name.length),
        .space = space,
        .offset = ws_round_up(module->variable_bytes, declared->alignment),
    };

    ws_ptx_define(parser, name, symbol_for(declared, space, variable.offset));
    if (ws_ptx_accept(lexer, "="))
        take_initialiser(parser, declared->type, &variable);
    variable.bytes = declared->bytes ? declared->bytes : variable.initial.count;
    module->variable_bytes = variable.offset + variable.bytes;
    if (variable.initial.count > variable.bytes)
        ws_ptx_fail(lexer, name, "'%.*s' has more values than elements", name.length, name.text);
    if (module->variable_bytes > WS_BUFFER_MAX_BYTES)
        ws_ptx_fail(lexer, name, "the file's variables take more than 4 GiB");
    ws_ptx_allocated(lexer,
                     variable.name && WS_VEC_PUSH(parser->arena, &module->variables, variable));
}

/* Puts the variable after the `*used` bytes of the frame or of the kernel's parameters. */
static ptx_span declare_after(ptx_parser *parser, const declaration *declared, ptx_space space,
                              uint32_t *used, uint32_t most)
{
    uint64_t offset = ws_round_up(*used, declared->alignment);

    if (offset + declared->bytes > most) {
        ws_ptx_fail(&parser->lexer, declared->name, "'%.*s' ends past the limit of %u bytes",
                    declared->name.length, declared->name.text, most);
        return (ptx_span){0};
    }
    *used = (uint32_t)(offset + declared->bytes);
    ws_ptx_define(parser, declared->name, symbol_for(declared, space, offset));
    ptx_holding holds = declared->untyped             ? PTX_ANYTHING
                        : ptx_is_real(declared->type) ? PTX_A_REAL
                                                      : PTX_AN_INTEGER;
    return (ptx_span){(uint32_t)offset, (uint32_t)declared->bytes, holds, declared->name.line,
                      declared->name.column};
}

static ptx_span declare_in_frame(ptx_parser *parser, const declaration *declared, ptx_space space)
{
    uint32_t *used = &parser->scopes[parser->depth].frame_bytes;
    ptx_span span = declare_after(parser, declared, space, used, PTX_MAX_LOCAL_BYTES);

    parser->function->frame_bytes = WS_MAX(parser->function->frame_bytes, *used);
    return span;
}

ptx_span ws_ptx_declare_parameter(ptx_parser *parser, ptx_space space)
{
    declaration declared = take_attributes(&parser->lexer);

    take_declarator(&parser->lexer, &declared);
    if (space == PTX_FRAME)
        return declare_in_frame(parser, &declared, space);
    return declare_after(parser, &declared, space, &parser->module->parameter_bytes,
                         MAX_PARAMETER_BYTES);
}

void ws_ptx_declare_variables(ptx_parser *parser, ptx_space space, bool external)
{
    ptx_lexer *lexer = &parser->lexer;
    declaration declared = take_attributes(lexer);

    do {
        take_declarator(lexer, &declared);
        if (space == PTX_SHARED || external) {
            ptx_symbol symbol = symbol_for(&declared, space, 0);
            symbol.external = external;
            ws_ptx_define(parser, declared.name, symbol);
        } else if (space == PTX_GLOBAL || space == PTX_CONST) {
            declare_in_module(parser, &declared, space);
        } else if (parser->function) {
            declare_in_frame(parser, &declared, space == PTX_PARAM ? PTX_FRAME : space);
        } else {
            ws_ptx_fail(lexer, declared.name, "'%.*s' must be declared inside a function",
                        declared.name.length, declared.name.text);
        }
    } while (ws_ptx_accept(lexer, ","));
    ws_ptx_expect(lexer, ";");
}
