/* What key files call in each family. */
#ifndef BURNISH_SILVER_ENCODING_FAMILIES_H
#define BURNISH_SILVER_ENCODING_FAMILIES_H

#include "curve25519/calls.h"

/*@ predicate holds(uint8_t *p, integer len) = readable(p, len) && \initialized(p + (0 .. len - 1)); */

#define NAME(call) burnish_mlkem512_##call
#define SEED_LEN 64
#define PRIVATE_LEN 1632
#define PUBLIC_LEN 800
#include "encoding/seeded_set.h"

#define NAME(call) burnish_mlkem768_##call
#define SEED_LEN 64
#define PRIVATE_LEN 2400
#define PUBLIC_LEN 1184
#include "encoding/seeded_set.h"

#define NAME(call) burnish_mlkem1024_##call
#define SEED_LEN 64
#define PRIVATE_LEN 3168
#define PUBLIC_LEN 1568
#include "encoding/seeded_set.h"

#define NAME(call) burnish_mldsa44_##call
#define SEED_LEN 32
#define PRIVATE_LEN 2560
#define PUBLIC_LEN 1312
#include "encoding/seeded_set.h"

#define NAME(call) burnish_mldsa65_##call
#define SEED_LEN 32
#define PRIVATE_LEN 4032
#define PUBLIC_LEN 1952
#include "encoding/seeded_set.h"

#define NAME(call) burnish_mldsa87_##call
#define SEED_LEN 32
#define PRIVATE_LEN 4896
#define PUBLIC_LEN 2592
#include "encoding/seeded_set.h"

#endif
