// Load latency. `link_nodes` joins a power-of-two number of 128-byte nodes into one scattered cycle,
// and `chase` follows it with one thread.
struct alignas(128) Node {
    const Node *next;
};

// The node at each position of the cycle. Each step can be undone, so no node comes twice.
__device__ unsigned node_at(unsigned position, unsigned count)
{
    unsigned mixed = position * 0x9e3779b1u & (count - 1);
    return (mixed ^ mixed >> 5) * 0x85ebca6bu & (count - 1);
}

// One thread for each node. The cycle's start is written first, so it is the first to leave L2.
extern "C" __global__ void link_nodes(Node *nodes, unsigned count)
{
    unsigned position = blockIdx.x * blockDim.x + threadIdx.x;
    nodes[node_at(position, count)].next = &nodes[node_at(position + 1, count)];
}

// `hops` is a multiple of 32.
extern "C" __global__ void chase(Node *nodes, unsigned count, unsigned first, unsigned hops)
{
    const Node *node = &nodes[node_at(first, count)];
#pragma unroll 1
    for (unsigned hop = 0; hop < hops; hop += 32)
#pragma unroll
        for (int i = 0; i < 32; i++)
            node = (const Node *)__ldca((const unsigned long long *)&node->next);
    if (!node)
        nodes->next = node;
}
