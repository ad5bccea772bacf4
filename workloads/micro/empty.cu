// The rate at which CTAs are launched.
extern "C" __global__ void empty() {}
