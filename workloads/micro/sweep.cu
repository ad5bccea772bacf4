// Peak bandwidth. Each thread keeps eight 16-byte accesses in flight, past L1, while the grid sweeps
// `mask + 1` elements from round `first` on. A copy writes to the elements after those.
constexpr int IN_FLIGHT = 8;

template <bool READS, bool WRITES>
__device__ void sweep(uint4 *data, unsigned mask, unsigned first, unsigned rounds)
{
    unsigned seen = 0;
#pragma unroll 1
    for (unsigned round = first; round < first + rounds; round++) {
        unsigned start = (round * gridDim.x + blockIdx.x) * blockDim.x * IN_FLIGHT + threadIdx.x;
        uint4 held[IN_FLIGHT] = {};

        for (int i = 0; READS && i < IN_FLIGHT; i++)
            held[i] = __ldcg(&data[(start + i * blockDim.x) & mask]);
        for (int i = 0; i < IN_FLIGHT; i++) {
            if (WRITES)
                __stcg(&data[((start + i * blockDim.x) & mask) + READS * (mask + 1)], held[i]);
            else
                seen |= held[i].x | held[i].y | held[i].z | held[i].w;
        }
    }
    if (seen)
        data->x = seen;
}

#define SWEEP_KERNEL(name, reads, writes)                                                          \
    extern "C" __global__ void name(uint4 *data, unsigned mask, unsigned first, unsigned rounds)   \
    {                                                                                              \
        sweep<reads, writes>(data, mask, first, rounds);                                           \
    }

SWEEP_KERNEL(sweep_read, true, false)
SWEEP_KERNEL(sweep_write, false, true)
SWEEP_KERNEL(sweep_copy, true, true)
