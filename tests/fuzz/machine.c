/* Machine files, with their units and --set.
 * Seeds: configs/?*.yaml configs/gpu/?*.yaml configs/nic/?*.yaml configs/fabric/?*.yaml */
#include "cluster/machine.h"
#include "config/yaml.h"
#include "fuzz/support/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_study study = fuzz_study(&arena);
    const char *path = fuzz_file(&arena, "machine.yaml", data, size);
    ws_machine machine;
    ws_node *root;
    ws_error err;

    if (fuzz_accepts(ws_yaml_load(&arena, study.inputs, path, WS_NOWHERE, &root, &err), &err) &&
        fuzz_accepts(fuzz_apply_settings(&arena, data, size, root, &err), &err))
        fuzz_accepts(ws_machine_read(&arena, &study.registry, root, &machine, &err), &err);
    ws_arena_free(&arena);
    return 0;
}
