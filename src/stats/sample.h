/* The mean of a few independent measurements, and how far it can be trusted. */
#ifndef WS_STATS_SAMPLE_H
#define WS_STATS_SAMPLE_H

#include <stdint.h>

/* Zeroed means empty. */
typedef struct {
    uint32_t count;
    double mean;
    double squares; /* of the distances from the mean, summed */
} ws_sample;

void ws_sample_add(ws_sample *sample, double value);

/* Half the width of the mean's 95% confidence interval, by Student's t; 0 for one measurement. */
double ws_sample_ci95(const ws_sample *sample);

#endif
