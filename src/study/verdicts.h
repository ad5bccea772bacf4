/* Measured claims as a table, as JSON and as JUnit XML. */
#ifndef WS_STUDY_VERDICTS_H
#define WS_STUDY_VERDICTS_H

#include "study/claims.h"

/* Whether it has left its pin or could not be measured. Missing a published figure is a result. */
bool ws_claim_failed(const ws_claim *claim);

ws_status ws_verdicts_print(FILE *out, ws_arena *arena, const ws_claims *claims, ws_error *err);
ws_status ws_verdicts_write_json(FILE *out, const ws_claims *claims, ws_error *err);
void ws_verdicts_write_junit(FILE *out, const ws_claims *claims);

#endif
