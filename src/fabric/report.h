/* The fabric's results. */
#ifndef WS_FABRIC_REPORT_H
#define WS_FABRIC_REPORT_H

#include "stats/stats.h"

extern const ws_stat_table ws_fabric_stats;

#endif
