/* Whether two classes of secrets take different times, by the method of Reparaz, Balasch and Verbauwhede's
 * "Dude, is my code constant time?". The argument is the seconds for each comparison. */
#define _POSIX_C_SOURCE 200809L
#include "subjects.h"

#include <burnish.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 64, MOST_SAMPLES = 1 << 20, THRESHOLD = 10, FEWEST_IN_CLASS = 30 };
typedef enum { FIXED, RANDOM, SPARSE, DENSE } input_class;

typedef struct {
    double nanoseconds;
    bool is_second;
} sample;

static sample samples[MOST_SAMPLES];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static uint8_t random_byte(void) {
    static uint64_t state;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint8_t)(state >> 56);
}

/* Every class takes the same steps, so that making an input leaves no trace of it. */
static void draw(uint8_t *secret, size_t len, input_class class) {
    for (size_t i = 0; i < len; i++) {
        uint8_t rare = random_byte();
        for (int more = 0; more < 3; more++)
            rare &= random_byte();
        const uint8_t choices[] = {[FIXED] = (uint8_t)(167 * i + 13),
                                   [RANDOM] = random_byte(),
                                   [SPARSE] = rare,
                                   [DENSE] = (uint8_t)~rare};
        secret[i] = choices[class];
    }
}

static size_t measure(const subject *timed, input_class first, double seconds) {
    static _Alignas(64) uint8_t secrets[BATCH][LONGEST_SECRET], secret[LONGEST_SECRET];
    size_t count = 0;
    for (const double end = now() + seconds * 1e9; now() < end && count < MOST_SAMPLES; count += BATCH) {
        sample *const batch = samples + count;
        for (size_t i = 0; i < BATCH; i++) {
            batch[i].is_second = random_byte() >> 7;
            draw(secrets[i], timed->secret_len, first + batch[i].is_second);
            if (timed->adjust != NULL)
                timed->adjust(secrets[i]);
        }
        for (size_t i = 0; i < BATCH; i++) {
            memcpy(secret, secrets[i], timed->secret_len);
            const double start = now();
            const int status = timed->run(secret);
            batch[i].nanoseconds = now() - start;
            if (status != 0) {
                fprintf(stderr, "%s: the call failed\n", timed->name);
                exit(2);
            }
        }
    }
    return count;
}

/* |t| of the first `count` samples, or NAN if they are too few. */
static double welch(size_t count) {
    double n[2] = {0}, mean[2] = {0}, squares[2] = {0};
    for (const sample *each = samples; each < samples + count; each++) {
        const int class = each->is_second;
        const double deviation = each->nanoseconds - mean[class];
        mean[class] += deviation / ++n[class];
        squares[class] += deviation * (each->nanoseconds - mean[class]);
    }
    if (n[0] < FEWEST_IN_CLASS || n[1] < FEWEST_IN_CLASS)
        return NAN;
    return fabs(mean[0] - mean[1]) / sqrt(squares[0] / (n[0] - 1) / n[0] + squares[1] / (n[1] - 1) / n[1]);
}

static int by_time(const void *x, const void *y) {
    const double first = ((const sample *)x)->nanoseconds, second = ((const sample *)y)->nanoseconds;
    return (first > second) - (first < second);
}

/* Interrupts make a long tail, which hides small differences. */
static double largest_t(size_t count) {
    static const double shares_kept[] = {1, 0.99, 0.9, 0.75, 0.5};
    qsort(samples, count, sizeof *samples, by_time);
    double largest = NAN;
    for (size_t i = 0; i < sizeof shares_kept / sizeof *shares_kept; i++)
        largest = fmax(largest, welch((size_t)(shares_kept[i] * (double)count)));
    return largest;
}

int main(int argc, char **argv) {
    const double seconds = argc > 1 ? atof(argv[1]) : 2;
    if (!(seconds > 0) || prepare_subjects() != 0) {
        fprintf(stderr, seconds > 0 ? "the keys could not be made\n" : "usage: timing [SECONDS]\n");
        return 2;
    }
    printf("Back end %s. |t| over %d is a leak.\n\n", burnish_backend(), THRESHOLD);
    printf("%-36s %20s %20s\n", "Call, and what varies", "fixed/random (calls)", "sparse/dense (calls)");
    bool is_well = true;
    for (const subject *timed = subjects; timed < subjects + subject_count; timed++) {
        int leaks = 0, passes = 0;
        printf("%-36s", timed->name);
        for (input_class first = FIXED; first <= SPARSE; first += 2) {
            const size_t count = measure(timed, first, seconds);
            const double t = largest_t(count);
            leaks += t > THRESHOLD;
            passes += t <= THRESHOLD;
            printf(" %10.1f (%7zu)", t, count);
        }
        is_well &= (timed->is_control ? leaks : passes) == 2;
        if (timed->is_control)
            puts(leaks == 2 ? "  caught" : "  MISSED");
        else
            puts(passes == 2 ? "" : leaks != 0 ? "  LEAK" : "  TOO FEW CALLS");
        fflush(stdout);
    }
    return !is_well;
}
