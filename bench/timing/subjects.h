/* The calls whose time is measured, each as a function of some secret bytes. */
#ifndef BENCH_TIMING_SUBJECTS_H
#define BENCH_TIMING_SUBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_SECRET = 2400 };

typedef struct {
    const char *name;
    size_t secret_len;
    /* Returns a status, which must be 0. */
    int (*run)(const uint8_t *secret);
    /* If not null, makes any bytes into an input that `run` takes. It is not timed. */
    void (*adjust)(uint8_t *secret);
    /* It leaks on purpose, and must be caught. */
    bool is_control;
} subject;

extern const subject subjects[];
extern const size_t subject_count;

/* Makes the keys that subjects use. Returns a status. */
int prepare_subjects(void);

#endif
