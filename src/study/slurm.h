/* A sweep's pending runs as one Slurm job array. Each task runs the same sweep command for a share
 * of them and stores its results in the same folder, which the nodes must therefore share. */
#ifndef WS_STUDY_SLURM_H
#define WS_STUDY_SLURM_H

#include "study/batch.h"

/* Submits the array, and waits for it. `site` is the sweep file's `slurm` mapping, or NULL. */
ws_status ws_slurm_run(const char *sweep_path, const ws_node *site, const ws_sweep_options *options,
                       const ws_batch *batch, ws_error *err);

/* In a task: leaves the batch only this task's requests. */
ws_status ws_slurm_take_share(const ws_sweep_options *options, ws_batch *batch, ws_error *err);

#endif
