/* The C interface: every call returns a code, and every handle is released. */
#include <arrayfire.h>
#include <stdio.h>
#include <stdlib.h>

static void check(af_err code) {
    if (code != AF_SUCCESS) {
        char* message = NULL;
        af_get_last_error(&message, NULL);
        fprintf(stderr, "%s\n", message);
        af_free_host(message);
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    const dim_t count = 100000;
    af_array numbers = NULL;
    af_array squares = NULL;
    double total = 0;

    /* These two only describe the work. The sum does it all in one pass, and stores no array. */
    check(af_range(&numbers, 1, &count, 0, s64));
    check(af_mul(&squares, numbers, numbers, false));
    check(af_sum_all(&total, NULL, squares));

    check(af_release_array(squares));
    check(af_release_array(numbers));

    const dim_t expected = (count - 1) * count * (2 * count - 1) / 6;
    printf("The squares of the numbers below %lld sum to %.0f\n", count, total);
    return total == (double)expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
