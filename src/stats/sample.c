#include "stats/sample.h"

#include "base/bits.h"

#include <math.h>

/* Welford's update, which stays exact when all the values are equal. */
void ws_sample_add(ws_sample *sample, double value)
{
    double distance = value - sample->mean;

    sample->mean += distance / ++sample->count;
    sample->squares += distance * (value - sample->mean);
}

/* The 97.5th percentile of Student's t. Past the table, the Cornish-Fisher expansion (Abramowitz
 * and Stegun, 26.7.5) is within 0.01%. */
static double t_quantile(uint32_t freedom)
{
    static const double table[] = {12.7062, 4.30265, 3.18245, 2.77645, 2.57058,
                                   2.44691, 2.36462, 2.30600, 2.26216, 2.22814};
    double n = freedom;

    if (freedom <= WS_LENGTH(table))
        return table[freedom - 1];
    return 1.959964 + 2.372271 / n + 2.822499 / (n * n) + 2.555850 / (n * n * n);
}

double ws_sample_ci95(const ws_sample *sample)
{
    if (sample->count < 2)
        return 0;
    return t_quantile(sample->count - 1) *
           sqrt(sample->squares / (sample->count - 1) / sample->count);
}
