/* Prints the backend's id and 0 + 1 + ... + 9, or why it cannot. */
#include <arrayfire.h>
#include <stdio.h>

int main(void) {
    const dim_t length = 10;
    af_array values = NULL;
    af_backend backend;
    double total, imaginary;
    if (af_range(&values, 1, &length, 0, f32) || af_sum_all(&total, &imaginary, values) ||
        af_get_active_backend(&backend)) {
        char* reason = NULL;
        af_get_last_error(&reason, NULL);
        puts(reason);
        af_free_host(reason);
        return 1;
    }
    printf("%d %g\n", (int)backend, total);
    return af_release_array(values);
}
