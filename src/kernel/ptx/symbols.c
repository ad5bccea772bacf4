/* The names that a PTX file declares, by scope. */
#include "kernel/ptx/parser.h"

#include "base/random.h"

enum { MAX_SHARED_BYTES = 1 << 24, RESERVED_SHARED_BYTES = 1024, MAX_INDEX_DIGITS = 9 };

/* Ranges have keys of their own, since `%r<4>` and `%r` may both be declared. */
static uint64_t key_of(const ptx_scope *scope, const char *name, int length, bool range)
{
    uint64_t key = ws_splitmix64((uintptr_t)scope->start * 2 + range);

    for (int i = 0; i < length; i++)
        key = ws_splitmix64(key + (unsigned char)name[i]);
    return key;
}

void ws_ptx_enter_scope(ptx_parser *parser, ptx_token start)
{
    if (parser->depth + 1 == PTX_MAX_SCOPES) {
        ws_ptx_fail(&parser->lexer, start, "braces nest more than %d deep", PTX_MAX_SCOPES - 3);
        return;
    }
    uint32_t frame_bytes = parser->scopes[parser->depth].frame_bytes;
    parser->scopes[++parser->depth] = (ptx_scope){start.text, frame_bytes};
}

void ws_ptx_leave_scope(ptx_parser *parser)
{
    parser->depth -= parser->depth > 0;
}

void ws_ptx_define(ptx_parser *parser, ptx_token name, ptx_symbol symbol)
{
    uint64_t key = key_of(&parser->scopes[parser->depth], name.text, name.length,
                          symbol.kind == PTX_REGISTER_RANGE);
    uint32_t earlier = ws_map_get(&parser->names, key);

    if (earlier != WS_ABSENT && !parser->symbols.items[earlier].external)
        ws_ptx_fail(&parser->lexer, name, "'%.*s' is declared twice", name.length, name.text);
    ws_ptx_allocated(&parser->lexer,
                     WS_VEC_PUSH(parser->arena, &parser->symbols, symbol) &&
                         ws_map_put(parser->arena, &parser->names, key, parser->symbols.count - 1));
}

static ptx_symbol *find_in(ptx_parser *parser, uint32_t depth, ptx_token name, bool range)
{
    uint32_t index =
        ws_map_get(&parser->names, key_of(&parser->scopes[depth], name.text, name.length, range));

    return index == WS_ABSENT ? NULL : &parser->symbols.items[index];
}

ptx_symbol *ws_ptx_find(ptx_parser *parser, ptx_token name)
{
    ptx_symbol *symbol = NULL;

    for (uint32_t depth = parser->depth + 1; !symbol && depth-- > 0;)
        symbol = find_in(parser, depth, name, false);
    return symbol;
}

static ptx_operand register_operand(const ptx_parser *parser, uint64_t reg)
{
    return (ptx_operand){
        .kind = PTX_REGISTER,
        .wide = ptx_bits(parser->function->registers.items[reg]) == 64,
        .reg = (uint32_t)reg,
    };
}

ptx_operand ws_ptx_find_register(ptx_parser *parser, ptx_token name)
{
    ptx_token stem = name;
    uint64_t index = 0;

    for (uint64_t scale = 1; stem.length > 1 && name.length - stem.length < MAX_INDEX_DIGITS;
         scale *= 10, stem.length--) {
        char digit = stem.text[stem.length - 1];

        if (digit < '0' || digit > '9')
            break;
        index += scale * (uint64_t)(digit - '0');
    }
    for (uint32_t depth = parser->depth; depth > 0; depth--) {
        const ptx_symbol *symbol = find_in(parser, depth, name, false);

        if (symbol)
            return symbol->kind == PTX_REGISTER_SYMBOL ? register_operand(parser, symbol->value)
                                                       : (ptx_operand){0};
        symbol = stem.length < name.length ? find_in(parser, depth, stem, true) : NULL;
        if (symbol && index < symbol->size)
            return register_operand(parser, symbol->value + index);
    }
    return (ptx_operand){0};
}

ptx_operand ws_ptx_new_register(ptx_parser *parser, ptx_type type)
{
    ptx_function *function = parser->function;

    if (!ws_ptx_allocated(&parser->lexer,
                          WS_VEC_PUSH(parser->arena, &function->registers, (uint8_t)type)))
        return (ptx_operand){0};
    return register_operand(parser, function->registers.count - 1);
}

static ptx_operand shared_address(ptx_parser *parser, ptx_token name, ptx_symbol *symbol)
{
    ptx_module *module = parser->module;

    if (symbol->external) {
        parser->dynamic_alignment = WS_MAX(parser->dynamic_alignment, symbol->alignment);
        return (ptx_operand){.kind = PTX_IMMEDIATE, .dynamic_shared = true};
    }
    if (!symbol->placed) {
        symbol->placed = true;
        symbol->value = ws_round_up(module->static_shared_bytes, symbol->alignment);
        if (symbol->value + symbol->size > MAX_SHARED_BYTES)
            ws_ptx_fail(&parser->lexer, name, "'%.*s' does not fit in any GPU's shared memory",
                        name.length, name.text);
        module->static_shared_bytes = (uint32_t)(symbol->value + symbol->size);
    }
    return ptx_immediate(symbol->value, false);
}

ptx_operand ws_ptx_reserved_shared(ptx_parser *parser, ptx_token name)
{
    parser->reserved_shared.size = parser->module->reserved_shared_bytes = RESERVED_SHARED_BYTES;
    parser->reserved_shared.alignment = WS_SECTOR_BYTES;
    return shared_address(parser, name, &parser->reserved_shared);
}

void ws_ptx_want(ptx_parser *parser, uint32_t index)
{
    ptx_function *function = &parser->module->functions.items[index];

    if (!function->used)
        ws_ptx_allocated(&parser->lexer, WS_VEC_PUSH(parser->arena, &parser->wanted, index));
    function->used = true;
}

ptx_operand ws_ptx_address_of(ptx_parser *parser, ptx_token name, ptx_symbol *symbol)
{
    if (symbol->kind == PTX_FUNCTION_SYMBOL) {
        ws_ptx_want(parser, (uint32_t)symbol->value);
        return ptx_immediate(ptx_region_base(PTX_FUNCTIONS_REGION) + symbol->value, true);
    }
    if (symbol->kind != PTX_VARIABLE_SYMBOL)
        ws_ptx_fail(&parser->lexer, name, "'%.*s' has no address", name.length, name.text);
    else if (symbol->space == PTX_SHARED)
        return shared_address(parser, name, symbol);
    else if (symbol->external)
        ws_ptx_fail(&parser->lexer, name, "'%.*s' is defined in another file", name.length,
                    name.text);
    else if (symbol->space == PTX_GLOBAL)
        return ptx_immediate(ptx_region_base(PTX_VARIABLES_REGION) + symbol->value, true);
    return ptx_immediate(symbol->value, false);
}
