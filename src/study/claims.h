/* Claims: figures from a paper or a peer, each with the experiment that measures it here. */
#ifndef WS_STUDY_CLAIMS_H
#define WS_STUDY_CLAIMS_H

#include "study/plan.h"

/* For a pin that gives none. */
#define WS_PIN_TOLERANCE 0.005

/* How the runs of an experiment become one figure. Errors are distances from a ratio of 1. */
typedef enum {
    WS_REDUCE_MEAN,
    WS_REDUCE_GEOMEAN,
    WS_REDUCE_MIN,
    WS_REDUCE_MAX,
    WS_REDUCE_MEAN_ERROR,
    WS_REDUCE_MAX_ERROR,
} ws_claim_reduction;

/* A figure and its tolerance, or bounds. What is not given is NaN. */
typedef struct {
    const ws_node *node; /* NULL if there is none at all */
    double value, within, at_least, at_most;
} ws_target;

typedef struct {
    const ws_node *node;
    const char *id, *source, *kind, *metric, *note;
    ws_claim_reduction reduce;
    ws_plan plan;
    ws_settings settings, baseline_settings;
    bool has_baseline;
    WS_VEC(double) against; /* a divisor for each point; may be empty */
    ws_target published, pinned;

    /* What a check finds. */
    uint32_t first_run;          /* in the batch; the baseline's runs follow its own */
    double measured;             /* NaN if it was skipped or failed */
    const char *skipped, *error; /* the cause, or NULL */
} ws_claim;

typedef WS_VEC(ws_claim) ws_claims;

/* Reads the claims of each file in a list that ends with NULL. An id may be used once. */
ws_status ws_claims_read(ws_study *study, const char *const *names, ws_claims *claims,
                         ws_error *err);

/* Whether a target says anything, and whether a figure meets all that it says. */
bool ws_target_is_set(const ws_target *target);
bool ws_target_is_met(const ws_target *target, double figure);

static inline uint32_t ws_claim_runs(const ws_claim *claim)
{
    return ws_plan_runs(&claim->plan) * (claim->has_baseline ? 2 : 1);
}

/* Of its figure; "" for a ratio or a count. */
const char *ws_claim_unit(const ws_claim *claim);

#endif
