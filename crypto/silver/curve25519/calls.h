/* The calls that other families make. */
#ifndef BURNISH_SILVER_CURVE25519_CALLS_H
#define BURNISH_SILVER_CURVE25519_CALLS_H

#include "burnish.h"

/*@ predicate gives(uint8_t *p, integer len) = p == \null || \initialized(p + (0 .. len - 1));
    predicate takes(uint8_t *p, integer len) = is_input(p, len) && gives(p, len); */

/*@ requires is_output(pk, 32) && takes(sk, 32);
    assigns \result, pk[0 .. 31] \from sk[0 .. 31];
    ensures gives(pk, 32); */
int burnish_x25519_public_key(uint8_t pk[32], const uint8_t sk[32]);

/*@ requires is_output(pk, 32) && is_output(sk, 32);
    assigns \result, pk[0 .. 31], sk[0 .. 31] \from \nothing;
    ensures gives(pk, 32) && gives(sk, 32); */
int burnish_x25519_keypair(uint8_t pk[32], uint8_t sk[32]);

/*@ requires is_output(shared, 32) && takes(sk, 32) && takes(peer, 32);
    assigns \result, shared[0 .. 31] \from sk[0 .. 31], peer[0 .. 31];
    ensures gives(shared, 32); */
int burnish_x25519(uint8_t shared[32], const uint8_t sk[32], const uint8_t peer[32]);

/*@ requires is_output(pk, 32) && is_output(sk, 64) && takes(seed, 32);
    assigns \result, pk[0 .. 31], sk[0 .. 63] \from seed[0 .. 31];
    ensures gives(pk, 32) && gives(sk, 64); */
int burnish_ed25519_keypair_from_seed(uint8_t pk[32], uint8_t sk[64], const uint8_t seed[32]);

#endif
