/* Decodes branches, calls, barriers and the instructions in which lanes meet. */
#include "kernel/ptx/mnemonic.h"

/* Any operands are skipped: they do not change what is simulated. */
void ws_ptx_decode_bare(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_lexer *lexer = &parser->lexer;
    uint32_t opcode = mnemonic->instruction.form.opcode;

    while ((opcode == PTX_NOP || opcode == PTX_FENCE) && lexer->token.kind != PTX_END &&
           lexer->token.line == mnemonic->text.line && !ws_ptx_is(lexer->token, ";"))
        ws_ptx_take(lexer);
    ws_ptx_emit(parser, &mnemonic->instruction);
}

static ptx_symbol take_label(ptx_parser *parser)
{
    ptx_token name = ws_ptx_take_name(&parser->lexer);
    const ptx_symbol *symbol = ws_ptx_find(parser, name);

    if (symbol && symbol->kind == PTX_LABEL_SYMBOL)
        return *symbol;
    ws_ptx_fail(&parser->lexer, name, "there is no label '%.*s'", name.length, name.text);
    return (ptx_symbol){0};
}

static void take_target(ptx_parser *parser, ptx_instruction *branch)
{
    uint32_t label = (uint32_t)take_label(parser).value;

    ws_ptx_allocated(&parser->lexer, WS_VEC_PUSH(parser->arena, &branch->targets, label));
}

void ws_ptx_decode_branch(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    take_target(parser, &mnemonic->instruction);
    ws_ptx_emit(parser, &mnemonic->instruction);
}

void ws_ptx_decode_switch(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_instruction *branch = &mnemonic->instruction;

    branch->sources[0] = ws_ptx_take_source(parser, PTX_U32);
    ws_ptx_expect(lexer, ",");
    ptx_token list = take_label(parser).text, resume = lexer->token;
    ws_ptx_seek(lexer, list);
    ws_ptx_expect(lexer, ".branchtargets");
    do
        take_target(parser, branch);
    while (ws_ptx_accept(lexer, ","));
    ws_ptx_seek(lexer, resume);
    ws_ptx_emit(parser, branch);
}

/* A call's results or arguments, after the opening parenthesis. */
static void take_parameters(ptx_parser *parser, ptx_spans *spans)
{
    ptx_lexer *lexer = &parser->lexer;

    if (ws_ptx_accept(lexer, ")"))
        return;
    do {
        const ptx_symbol *symbol = ws_ptx_find(parser, lexer->token);

        if (!symbol || symbol->space != PTX_FRAME) {
            ws_ptx_fail_expected(lexer, "a .param variable");
            return;
        }
        ptx_span span = {.offset = (uint32_t)symbol->value, .bytes = (uint32_t)symbol->size};
        ws_ptx_allocated(lexer, WS_VEC_PUSH(parser->arena, spans, span));
        ws_ptx_take(lexer);
    } while (ws_ptx_accept(lexer, ","));
    ws_ptx_expect(lexer, ")");
}

/* Of the runtime's functions, printf does nothing, since the simulator never prints. */
static void call_runtime(ptx_parser *parser, ptx_token name, ptx_instruction *call)
{
    if (ws_ptx_is(name, "vprintf"))
        call->form = (ptx_form){.opcode = PTX_NOP};
    else if (ws_ptx_is(name, "__assertfail"))
        call->form = (ptx_form){.opcode = PTX_TRAP, .mode = PTX_TRAP_ASSERTION};
    else
        ws_ptx_fail(&parser->lexer, name, "unsupported call: '%.*s' is not defined in this file",
                    name.length, name.text);
}

void ws_ptx_decode_call(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_instruction *call = &mnemonic->instruction;

    if (ws_ptx_accept(lexer, "(")) {
        take_parameters(parser, &call->results);
        ws_ptx_expect(lexer, ",");
    }
    const ptx_symbol *callee = ws_ptx_find(parser, lexer->token);
    if (callee && callee->kind == PTX_FUNCTION_SYMBOL &&
        parser->definitions.items[callee->value].kind == PTX_END)
        call_runtime(parser, ws_ptx_take(lexer), call);
    else
        call->sources[0] = ws_ptx_take_source(parser, PTX_U64);
    while (ws_ptx_accept(lexer, ",")) {
        if (ws_ptx_accept(lexer, "("))
            take_parameters(parser, &call->arguments);
        else
            ws_ptx_take_name(lexer); /* a prototype, or a list of targets */
    }
    /* Lanes with different callees take turns at an indirect call, so it starts a block. */
    if (call->sources[0].kind == PTX_REGISTER)
        ws_ptx_emit(parser, &(ptx_instruction){.form.opcode = PTX_FALL, .line = call->line});
    ws_ptx_emit(parser, call);
}

/* Sources: the barrier, the threads expected if it says, and the predicate of a reduction. */
void ws_ptx_decode_barrier(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_instruction *barrier = &mnemonic->instruction;
    bool reduces = mnemonic->words & PTX_WORD_REDUCE;

    if (mnemonic->words & PTX_WORD_WARP)
        barrier->form.opcode = PTX_WARP_SYNC;
    if (reduces) {
        barrier->form.mode = barrier->combine == PTX_POPC  ? PTX_BAR_POPC
                             : barrier->combine == PTX_AND ? PTX_BAR_AND
                                                           : PTX_BAR_OR;
        barrier->dests[0] = ws_ptx_take_dest(parser, barrier->form.type);
        ws_ptx_expect(lexer, ",");
    }
    barrier->sources[0] = ws_ptx_take_source(parser, PTX_U32);
    if (ws_ptx_accept(lexer, ",")) {
        ptx_token second = ws_ptx_take(lexer);
        bool counts = !reduces || ws_ptx_is(lexer->token, ",");

        ws_ptx_seek(lexer, second);
        if (counts)
            barrier->sources[1] = ws_ptx_take_source(parser, PTX_U32);
        if (reduces)
            barrier->sources[2] =
                (counts ? ws_ptx_next_source : ws_ptx_take_source)(parser, PTX_PRED);
    }
    ws_ptx_emit(parser, barrier);
}

/* The lanes that take part are the last source; forms older than .sync mean all of them. */
void ws_ptx_decode_collective(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *collective = &mnemonic->instruction;

    if (collective->form.opcode == PTX_REDUX &&
        (collective->combine == PTX_MOV || collective->combine > PTX_XOR))
        ws_ptx_fail_unsupported(parser, mnemonic);
    ws_ptx_take_operands(parser, mnemonic);
    collective->sources[PTX_MEMBERS] = ws_ptx_accept(&parser->lexer, ",")
                                           ? ws_ptx_take_source(parser, PTX_U32)
                                           : ptx_immediate(PTX_ALL_LANES, false);
    ws_ptx_emit(parser, collective);
}
