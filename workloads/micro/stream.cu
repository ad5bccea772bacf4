// Bandwidth against occupancy. A thread handles one element and exits, so the turnover of CTAs is
// part of what is measured. All kernels take the same parameters, and ignore arrays they do not need.
#define STREAM_KERNEL(name, edge, statement)                                                       \
    extern "C" __global__ void name(double *__restrict__ a, const double *__restrict__ b,          \
                                    const double *__restrict__ c, const double *__restrict__ d,    \
                                    long long n)                                                   \
    {                                                                                              \
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;                            \
        if (i >= edge && i < n - edge)                                                             \
            statement;                                                                             \
    }

STREAM_KERNEL(init, 0, a[i] = 1.5)
STREAM_KERNEL(load, 0, if (b[i] == 1.5) a[i] = 0)
STREAM_KERNEL(scale, 0, a[i] = 1.5 * b[i])
STREAM_KERNEL(triad3, 0, a[i] = 1.5 * b[i] + c[i])
STREAM_KERNEL(triad4, 0, a[i] = b[i] * d[i] + c[i])
STREAM_KERNEL(stencil3, 1, a[i] = 0.25 * b[i - 1] + 0.5 * b[i] + 0.25 * b[i + 1])
STREAM_KERNEL(stencil5, 2,
              a[i] = 0.125 * b[i - 2] + 0.25 * b[i - 1] + 0.25 * b[i] + 0.25 * b[i + 1] +
                     0.125 * b[i + 2])
