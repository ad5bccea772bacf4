#include "workload/goal.h"

#include "base/names.h"
#include "base/reader.h"

#include <inttypes.h>
#include <string.h>

enum { CPUS_MAX = 1024 };

typedef struct {
    const char *text;
    size_t length;
} word;

typedef struct {
    const ws_loader *loader;
    ws_job *job;
    ws_error *err;
    ws_reader *reader;
    const char *line, *at;
    ws_loc comment; /* where the block comment that is still open began */

    ws_step_graph *graphs;
    ws_step_graph *rank; /* whose block is open, or about to */
    ws_loc rank_loc;
    bool opened;
    ws_step_graph_builder builder;
    ws_arena label_arena;
    ws_names labels;
    uint64_t cpus[CPUS_MAX]; /* the numbers that the rank gives its processors */
    uint32_t cpu_count;
} parser;

static ws_loc loc_of(const parser *p, const char *at)
{
    ws_loc loc = ws_reader_loc(p->reader);

    loc.column = (uint32_t)(at - p->line) + 1;
    return loc;
}

#define fail_at(p, at, ...) ws_fail((p)->err, WS_EINPUT, loc_of(p, at), __VA_ARGS__)

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Skips blanks and comments, and returns the next character of the line. */
static char peek(parser *p)
{
    for (;;) {
        if (p->comment.line) {
            const char *end = strstr(p->at, "*/");
            if (!end) {
                p->at += strlen(p->at);
                return '\0';
            }
            p->at = end + 2;
            p->comment.line = 0;
        }
        while (*p->at == ' ' || *p->at == '\t')
            p->at++;
        if (p->at[0] != '/' || (p->at[1] != '/' && p->at[1] != '*'))
            return *p->at;
        if (p->at[1] == '/')
            return '\0';
        p->comment = loc_of(p, p->at);
        p->at += 2;
    }
}

static bool accept(parser *p, char c)
{
    if (peek(p) != c)
        return false;
    p->at++;
    return true;
}

/* Empty if no word comes next. */
static word take_word(parser *p)
{
    bool starts = is_letter(peek(p));
    word taken = {p->at, 0};

    while (starts && (is_letter(*p->at) || is_digit(*p->at) || *p->at == '_'))
        p->at++;
    taken.length = (size_t)(p->at - taken.text);
    return taken;
}

static bool is(word taken, const char *text)
{
    return taken.length == strlen(text) && memcmp(taken.text, text, taken.length) == 0;
}

static ws_status expect(parser *p, const char *text)
{
    word taken = take_word(p);

    return is(taken, text) ? WS_OK : fail_at(p, taken.text, "expected '%s'", text);
}

static ws_status take_number(parser *p, const char *what, uint64_t max, uint64_t *out)
{
    if (!is_digit(peek(p)))
        return fail_at(p, p->at, "expected %s, a whole number", what);

    const char *start = p->at;
    for (*out = 0; is_digit(*p->at); p->at++) {
        if (__builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, *p->at - '0', out) || *out > max)
            return fail_at(p, start, "%s can be at most %" PRIu64, what, max);
    }
    if (*p->at && strchr(".,eE", *p->at))
        return fail_at(p, start, "%s must be a whole number, in digits alone", what);
    return WS_OK;
}

static bool accept_wildcard(parser *p)
{
    if (peek(p) != '-' || p->at[1] != '1' || is_digit(p->at[2]))
        return false;
    p->at += 2;
    return true;
}

static ws_status take_message(parser *p, ws_step *step)
{
    bool receives = step->kind == WS_STEP_RECV;
    uint64_t peer = WS_ANY_PEER;

    WS_TRY(take_number(p, "the size in bytes", WS_STEP_BYTES_MAX, &step->amount));
    WS_TRY(expect(p, "b"));
    WS_TRY(expect(p, receives ? "from" : "to"));
    if (!receives || !accept_wildcard(p))
        WS_TRY(take_number(p, "the rank", p->job->rank_count - 1, &peer));
    step->peer = (uint32_t)peer;
    return WS_OK;
}

/* Files may number processors sparsely; steps number them from 0. */
static ws_status number_cpu(parser *p, uint64_t cpu, ws_step *step)
{
    for (step->cpu = 0; step->cpu < p->cpu_count; step->cpu++) {
        if (p->cpus[step->cpu] == cpu)
            return WS_OK;
    }
    if (p->cpu_count == CPUS_MAX)
        return fail_at(p, p->line, "a rank can use at most %d cpus", CPUS_MAX);
    p->cpus[p->cpu_count++] = cpu;
    return WS_OK;
}

static ws_status take_options(parser *p, ws_step *step)
{
    bool message = step->kind != WS_STEP_COMPUTE;
    uint64_t cpu = 0;
    uint64_t nic; /* a node has one */

    for (word option = take_word(p); option.length; option = take_word(p)) {
        if (is(option, "cpu"))
            WS_TRY(take_number(p, "the cpu", UINT64_MAX, &cpu));
        else if (message && is(option, "nic"))
            WS_TRY(take_number(p, "the nic", UINT64_MAX, &nic));
        else if (!message || !is(option, "tag"))
            return fail_at(p, option.text, "expected %s or the end of the line",
                           message ? "tag, cpu, nic" : "cpu");
        else if (step->kind == WS_STEP_RECV && accept_wildcard(p))
            step->tag = WS_ANY_TAG;
        else
            WS_TRY(take_number(p, "the tag", WS_ANY_TAG - 1, &step->tag));
    }
    return number_cpu(p, cpu, step);
}

static ws_status define_label(parser *p, word label, ws_step *step)
{
    uint32_t earlier = ws_names_find(&p->labels, label.text, label.length);

    if (earlier != WS_NO_NAME)
        return fail_at(p, label.text, "the label '%.*s' is already used on line %u",
                       (int)label.length, label.text, p->builder.steps.items[earlier].line);
    step->name = ws_arena_strndup(p->loader->arena, label.text, label.length);
    if (!step->name ||
        !ws_names_add(&p->labels, &p->label_arena, step->name, p->builder.steps.count))
        return ws_fail_memory(p->err);
    return WS_OK;
}

static ws_status take_operation(parser *p, word label, word verb)
{
    enum { SEND, RECV, CALC };
    ws_loc loc = loc_of(p, label.length ? label.text : verb.text);
    ws_step step = {.line = loc.line, .column = loc.column};
    size_t type = is(verb, "send") ? SEND : is(verb, "recv") ? RECV : CALC;

    if (type != CALC) {
        step.kind = type == SEND ? WS_STEP_SEND : WS_STEP_RECV;
        WS_TRY(take_message(p, &step));
    } else if (is(verb, "calc")) {
        step.kind = WS_STEP_COMPUTE;
        WS_TRY(take_number(p, "the time in ns", WS_STEP_TIME_MAX / WS_PS_PER_NS, &step.amount));
        step.amount *= WS_PS_PER_NS;
    } else {
        return fail_at(p, verb.text, "expected send, recv or calc%s",
                       label.length ? "" : ", a label, or 'A requires B'");
    }
    WS_TRY(take_options(p, &step));
    p->job->operations[type].count++;
    step.name = p->job->operations[type].name;
    if (label.length)
        WS_TRY(define_label(p, label, &step));
    return ws_step_graph_add_step(&p->builder, step, p->err);
}

static ws_status find_label(parser *p, word label, uint32_t *step)
{
    if (!label.length)
        return fail_at(p, label.text, "expected a label");
    *step = ws_names_find(&p->labels, label.text, label.length);
    if (*step == WS_NO_NAME)
        return fail_at(p, label.text, "no operation above in this rank has the label '%.*s'",
                       (int)label.length, label.text);
    return WS_OK;
}

static ws_status take_statement(parser *p)
{
    word first = take_word(p);

    if (first.length && accept(p, ':'))
        return take_operation(p, first, take_word(p));

    word second = take_word(p);
    if (is(second, "requires") || is(second, "irequires")) {
        ws_step_edge edge = {.at_start = is(second, "irequires")};
        WS_TRY(find_label(p, first, &edge.to));
        WS_TRY(find_label(p, take_word(p), &edge.from));
        return ws_step_graph_add_edge(&p->builder, edge, p->err);
    }
    if (is(first, "rank"))
        return fail_at(p, first.text, "the block opened on line %u has no '}'", p->rank_loc.line);
    p->at = second.text;
    return take_operation(p, (word){0}, first);
}

static ws_status take_rank_count(parser *p)
{
    uint64_t count;

    WS_TRY(expect(p, "num_ranks"));
    peek(p);
    ws_loc loc = loc_of(p, p->at);
    WS_TRY(take_number(p, "the number of ranks", UINT32_MAX, &count));
    return ws_job_make_ranks(p->loader, p->job, count, loc, &p->graphs, p->err);
}

static ws_status take_rank(parser *p)
{
    uint64_t rank;

    p->rank_loc = loc_of(p, p->at);
    WS_TRY(expect(p, "rank"));
    WS_TRY(take_number(p, "the rank", p->job->rank_count - 1, &rank));
    p->rank = &p->graphs[rank];
    if (p->rank->file)
        return ws_fail(p->err, WS_EINPUT, p->rank_loc, "rank %" PRIu64 " already has a block",
                       rank);
    return WS_OK;
}

static ws_status close_rank(parser *p)
{
    WS_TRY(ws_step_graph_build(&p->builder, p->loader->arena, p->rank, p->err));
    ws_arena_free(&p->label_arena);
    p->labels = (ws_names){0};
    p->cpu_count = 0;
    p->rank = NULL;
    p->opened = false;
    return WS_OK;
}

static ws_status take_line(parser *p)
{
    while (peek(p)) {
        if (!p->graphs) {
            WS_TRY(take_rank_count(p));
        } else if (!p->rank) {
            WS_TRY(take_rank(p));
        } else if (!p->opened) {
            p->opened = accept(p, '{');
            if (!p->opened)
                return fail_at(p, p->at, "expected '{'");
        } else if (accept(p, '}')) {
            WS_TRY(close_rank(p));
        } else {
            WS_TRY(take_statement(p));
            if (peek(p) && *p->at != '}')
                return fail_at(p, p->at, "expected the end of the line");
        }
    }
    return WS_OK;
}

static ws_status take_file(parser *p, const char *path)
{
    for (;;) {
        char *line;
        WS_TRY(ws_reader_line(p->reader, &line, p->err));
        if (!line)
            break;
        p->line = p->at = line;
        if (strchr(line, '\r'))
            return fail_at(p, strchr(line, '\r'),
                           "a lone carriage return; end lines with LF or CRLF");
        WS_TRY(take_line(p));
    }
    if (p->comment.line)
        return ws_fail(p->err, WS_EINPUT, p->comment, "the file ends inside this comment");
    if (p->rank)
        return ws_fail(p->err, WS_EINPUT, p->rank_loc, "the file ends inside this rank's block");
    if (!p->graphs)
        return ws_fail(p->err, WS_EINPUT, ((ws_loc){path, 1, 1}), "expected 'num_ranks'");
    return WS_OK;
}

ws_status ws_goal_read(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                       ws_error *err)
{
    parser p = {.loader = loader, .job = job, .err = err, .builder = {.file = path}};

    job->operations[0].name = "send";
    job->operations[1].name = "recv";
    job->operations[2].name = "calc";
    WS_TRY(ws_reader_open(path, from, &p.reader, err));
    ws_status status = take_file(&p, path);
    if (status == WS_OK)
        status = ws_inputs_record(loader->inputs, path, ws_reader_checksum(p.reader), err);
    ws_reader_close(p.reader);
    ws_arena_free(&p.builder.scratch);
    ws_arena_free(&p.label_arena);
    return status;
}
