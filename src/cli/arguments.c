#include "base/suggest.h"
#include "base/units.h"
#include "cli/command.h"

#include <inttypes.h>
#include <string.h>

static ws_status find_option(const ws_command *command, const char *word, const ws_option **out,
                             ws_error *err)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    ws_suggestion nearest = {.typed = name};

    for (*out = command->options; (*out)->name; ++*out) {
        if (name == word + 2 && strlen((*out)->name) == length &&
            strncmp((*out)->name, name, length) == 0)
            return WS_OK;
        ws_suggestion_offer(&nearest, (*out)->name, strlen((*out)->name));
    }
    ws_error_set(err, WS_EINPUT, WS_NOWHERE, "`%s` has no option %s", command->name, word);
    if (*nearest.best)
        ws_error_append(err, "; did you mean --%s?", nearest.best);
    return WS_EINPUT;
}

/* Takes `--name`, `--name=VALUE` or `--name VALUE` from the front of `*words`. */
static ws_status take_option(const ws_command *command, char ***words, ws_arguments *out,
                             ws_error *err)
{
    const char *word = *(*words)++;
    const char *equals = strchr(word, '=');
    ws_given_option given = {.value = equals ? equals + 1 : ""};

    WS_TRY(find_option(command, word, &given.option, err));
    if (!given.option->value && equals)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--%s takes no value", given.option->name);
    if (given.option->value && !equals && **words && strncmp(**words, "--", 2) != 0)
        given.value = *(*words)++;
    if (given.option->value && !*given.value)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--%s needs a value: %s", given.option->name,
                       given.option->value);
    return WS_VEC_PUSH(&out->arena, &out->options, given) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_arguments_parse(const ws_command *command, int argc, char **argv, ws_arguments *out,
                             ws_error *err)
{
    char **operands = WS_NEW(&out->arena, char *, (size_t)argc);
    bool options_ended = false;

    if (!operands)
        return ws_fail_memory(err);
    out->operands = operands;
    for (char **words = argv + 1; *words;) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1]) {
            operands[out->operand_count++] = *words++;
        } else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            out->wants_help = true;
            return WS_OK;
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
            words++;
        } else {
            WS_TRY(take_option(command, &words, out, err));
        }
    }
    if (out->operand_count < command->least_operands || out->operand_count > command->most_operands)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "usage: weftsim %s %s [OPTION]...",
                       command->name, command->operands);
    return WS_OK;
}

const char *ws_option_text(const ws_arguments *arguments, const char *name)
{
    for (uint32_t i = arguments->options.count; i-- > 0;) {
        if (strcmp(arguments->options.items[i].option->name, name) == 0)
            return arguments->options.items[i].value;
    }
    return NULL;
}

ws_status ws_option_list(ws_arguments *arguments, const char *name, const char *const **out,
                         ws_error *err)
{
    const char **values = WS_NEW(&arguments->arena, const char *, arguments->options.count + 1);

    *out = values;
    for (uint32_t i = 0; values && i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].option->name, name) == 0)
            *values++ = arguments->options.items[i].value;
    }
    return values ? WS_OK : ws_fail_memory(err);
}

ws_status ws_option_number(const ws_arguments *arguments, const char *name, uint64_t min,
                           uint64_t max, uint64_t *out, ws_error *err)
{
    const char *text = ws_option_text(arguments, name);

    if (text && (ws_quantity_parse(WS_COUNT, text, 0, out) || *out < min || *out > max))
        return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                       "--%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, name, text,
                       min, max);
    return WS_OK;
}
