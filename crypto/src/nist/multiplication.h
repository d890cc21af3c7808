/* Multiples of points. docs/nist.md argues that each is right for every scalar. */
#ifndef BURNISH_NIST_MULTIPLICATION_H
#define BURNISH_NIST_MULTIPLICATION_H

#include "nist/point.h"

enum { NIST_MOST_MULTIPLES = 16 };

/* The table gets the affine points P, 3 P, 5 P and so on. Its first entry is P already. */
void burnish_nist_odd_multiples(const nist_group *group, uint64_t *table, size_t count);

/* In constant time, for a k from 1 to n - 1. `point` is affine, and `product` Jacobian. */
void burnish_nist_multiply(const nist_group *group, uint64_t *product, const uint64_t *k,
                           const uint64_t *point);
void burnish_nist_multiply_base(const nist_group *group, uint64_t *product, const uint64_t *k);

/* sum = u G + v point, for public scalars below n. False if that is at infinity. */
bool burnish_nist_combine(const nist_group *group, uint64_t *sum, const uint64_t *u, const uint64_t *v,
                          const uint64_t *point);

#endif
