/* Stands in for libFuzzer in the tests: gives a target each file named, once. */
#include "fuzz/support/harness.h"

#include <stdlib.h>

enum { LARGEST_CASE = 64 << 10 };

int main(int argc, char **argv)
{
    static uint8_t data[LARGEST_CASE];

    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");

        fprintf(stderr, "%s\n", argv[i]);
        if (!file)
            return EXIT_FAILURE;

        size_t size = fread(data, 1, sizeof data, file);
        if (fclose(file) || size == sizeof data)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput(data, size);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
