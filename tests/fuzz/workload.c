/* A libFuzzer target that runs its input as a workload on a small cluster. WS_FUZZ_FILE is the
 * scratch file to use, and its extension chooses the reader. Any error is fine but an internal one,
 * which is a failed conservation check. */
#include "weftsim/weftsim.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first report comes at once, and the second after a tenth of a second. */
static bool is_first_report(void *reports, const ws_progress *progress)
{
    (void)progress;
    return ++*(int *)reports < 2;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = getenv("WS_FUZZ_FILE");
    FILE *file = path ? fopen(path, "wb") : NULL;
    ws_simulation *simulation = NULL;
    ws_results *results = NULL;
    ws_error err;
    int reports = 0;

    if (!file || fwrite(data, 1, size, file) != size || fclose(file) ||
        ws_simulation_new(size % 2 ? "cluster-8sm.yaml" : "novo-g.yaml", &simulation, &err) ||
        ws_simulation_set(simulation, "fabric.shape", "[2, 2]", &err) ||
        ws_simulation_add_workload(simulation, path, &err))
        abort();
    ws_simulation_set_threads(simulation, 1);
    ws_simulation_set_progress(simulation, (ws_progress_hook){is_first_report, &reports});
    if (ws_simulation_run(simulation, &results, &err) == WS_EINTERNAL) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    ws_results_free(results);
    ws_simulation_free(simulation);
    return 0;
}
