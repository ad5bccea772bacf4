/* Asks what the TLB is worth to a stream of puts.
 *   cc embed.c $(pkg-config --cflags --libs weftsim) */
#include <weftsim/weftsim.h>

int main(void)
{
    const char *const settings[] = {"false", "true"};
    ws_simulation *simulation = NULL;
    ws_error err;
    bool failed = ws_simulation_new("apenet.yaml", &simulation, &err) ||
                  ws_simulation_add_workload(simulation, "bandwidth.yaml", &err);

    for (int i = 0; i < 2 && !failed; i++) {
        ws_results *results = NULL;
        double rate = 0;

        failed = ws_simulation_set(simulation, "nic.tlb.enabled", settings[i], &err) ||
                 ws_simulation_run(simulation, &results, &err) ||
                 ws_results_number(results, "jobs.0.bytes_per_s", &rate, &err);
        if (!failed)
            printf("TLB %s: %.2f GB/s\n", settings[i], rate / 1e9);
        ws_results_free(results);
    }
    if (failed)
        fprintf(stderr, "%s:%u: %s\n", err.file, err.line, err.message);
    ws_simulation_free(simulation);
    return failed;
}
