/* Claims files, their verdicts, and the rewriting of their pins. A file that was rewritten must
 * read again, with the new pins.
 * Seeds: configs/claims/?*.yaml */
#include "fuzz/support/harness.h"
#include "study/pins.h"
#include "study/verdicts.h"

#include <stdlib.h>
#include <string.h>

#define MEASURED 1.25

static void repin(ws_study *study, const char *path, ws_claims *claims)
{
    ws_claims again = {0};
    ws_error err;

    if (!fuzz_accepts(ws_pins_update(claims, &(ws_table){.arena = study->arena}, &err), &err))
        return;
    fuzz_require(ws_claims_read(study, (const char *[]){path, NULL}, &again, &err), &err);
    for (uint32_t i = 0; i < again.count; i++)
        if (again.count != claims->count || again.items[i].pinned.value != MEASURED)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_study study = fuzz_study(&arena);
    const char *path = fuzz_file(&arena, "claims.yaml", data, size);
    ws_claims claims = {0};
    ws_error err;

    if (fuzz_accepts(ws_claims_read(&study, (const char *[]){path, NULL}, &claims, &err), &err)) {
        for (uint32_t i = 0; i < claims.count; i++)
            claims.items[i].measured = MEASURED;
        fuzz_require(ws_verdicts_print(fuzz_sink(), &arena, &claims, &err), &err);
        fuzz_require(ws_verdicts_write_json(fuzz_sink(), &claims, &err), &err);
        ws_verdicts_write_junit(fuzz_sink(), &claims);
        /* Claims that were included from a preset must stay as they are. */
        if (strcmp(claims.items->node->loc.file, path) == 0)
            repin(&study, path, &claims);
    }
    ws_arena_free(&arena);
    return 0;
}
