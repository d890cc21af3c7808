/* For one parameter set of ML-KEM or ML-DSA, the contracts of functions that macros define. */

/*@ requires is_input(data, len); */
int NAME(private_key_load)(uint8_t key[PRIVATE_LEN], const uint8_t *data, size_t len);
/*@ requires is_input(data, len); */
int NAME(seed_load)(uint8_t seed[SEED_LEN], const uint8_t *data, size_t len);
/*@ requires is_input(data, len); */
int NAME(public_key_load)(uint8_t key[PUBLIC_LEN], const uint8_t *data, size_t len);
/*@ requires is_output(out, capacity); */
int NAME(private_key_save)(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                           const uint8_t *seed, const uint8_t *key);
/*@ requires is_output(out, capacity); */
int NAME(public_key_save)(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                          const uint8_t key[PUBLIC_LEN]);

/*@ requires writable(pk, PUBLIC_LEN) && writable(sk, PRIVATE_LEN) && holds(seed, SEED_LEN);
    assigns \result, pk[0 .. PUBLIC_LEN - 1], sk[0 .. PRIVATE_LEN - 1] \from seed[0 .. SEED_LEN - 1];
    ensures holds(pk, PUBLIC_LEN) && holds(sk, PRIVATE_LEN); */
int NAME(keypair_from_seed)(uint8_t pk[PUBLIC_LEN], uint8_t sk[PRIVATE_LEN], const uint8_t seed[SEED_LEN]);

/*@ requires writable(pk, PUBLIC_LEN) && holds(sk, PRIVATE_LEN);
    assigns \result, pk[0 .. PUBLIC_LEN - 1] \from sk[0 .. PRIVATE_LEN - 1];
    ensures holds(pk, PUBLIC_LEN); */
#if SEED_LEN == 32
int NAME(public_key)(uint8_t pk[PUBLIC_LEN], const uint8_t sk[PRIVATE_LEN]);
#else
static int NAME(public_key_of)(uint8_t *pk, const uint8_t *sk);

/*@ requires holds(pk, PUBLIC_LEN); assigns \result \from pk[0 .. PUBLIC_LEN - 1]; */
static int NAME(check)(const uint8_t *pk);
#endif

#undef NAME
#undef SEED_LEN
#undef PRIVATE_LEN
#undef PUBLIC_LEN
