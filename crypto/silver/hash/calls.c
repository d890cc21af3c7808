/* The public calls, and the two functions that take messages for other families. Lengths are unbounded. */
#include "common/any.h"
#include "hash/digest.h"
#include "hash/hash.h"
#include "keccak/sponge.h"

/*@ requires is_input(msg, len); */
static int digest(const uint8_t *msg, size_t len) {
    /* Each hash, and each range of numbers that are none. */
    const uint32_t starts[] = {0,    160,  161,  224,  225,  256,  257,  384,  385,  512,  513,  3224,
                               3225, 3256, 3257, 3384, 3385, 3512, 3513, 4128, 4129, 4256, 4257, 0};
    const size_t range = any_word() % (sizeof starts / sizeof *starts - 1), out_len = any_len();
    const uint32_t hash = any_word();
    /*@ split range; */
    if (hash < starts[range] || hash > starts[range + 1] - 1)
        return 0;
    const size_t size = burnish_digest_size(hash);
    /*@ split out_len < size; */
    /*@ split out_len > size; */;
    uint8_t *const out = any_output(out_len);
    /*@ split out == \null; */
    return burnish_digest(out, out_len, hash, msg, len);
}

/*@ requires is_input(msg, len); */
static void add(const uint8_t *msg, size_t len) {
    burnish_hasher hasher;
    any_contents(&hasher, sizeof hasher);
    /*@ split hasher.hash > BURNISH_SHA256; */
    if (msg != NULL || len == 0)
        burnish_hasher_add(&hasher, msg, len);
}

/*@ requires is_input(msg, len); */
static void absorb(const uint8_t *msg, size_t len) {
    keccak_sponge sponge;
    any_contents(&sponge, sizeof sponge);
    if ((msg != NULL || len == 0) && sponge.rate <= 200 && sponge.used < sponge.rate)
        burnish_sponge_absorb(&sponge, msg, len);
}

int main(void) {
    const size_t len = any_len();
    burnish_shake blank, shake;
    any_contents(&shake, sizeof shake);
    switch (any_word()) {
    case 0:
        return digest(any_input(len), len);
    case 1:
        return burnish_shake_start(OR_NULL(&blank), any_word());
    case 2:
        return burnish_shake_absorb(OR_NULL(&shake), any_input(len), len);
    case 3:
        return burnish_shake_squeeze(any_output(len), len, OR_NULL(&shake));
    case 4:
        add(any_input(len), len);
        return 0;
    case 5:
        absorb(any_input(len), len);
        return 0;
    default:
        return burnish_hash_arc(any_word()) + burnish_hasher_takes(any_word());
    }
}
