/* `check --update`: writes measured figures into the claims files, and changes nothing else. */
#ifndef WS_STUDY_PINS_H
#define WS_STUDY_PINS_H

#include "study/claims.h"

/* Also updates the claims, and adds a row to `changes` for each pin that moved. */
ws_status ws_pins_update(ws_claims *claims, ws_table *changes, ws_error *err);

#endif
