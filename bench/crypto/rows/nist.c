#include "peers/nist.h"

#include <burnish.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int bits;
    burnish_hash hash;
    int (*keypair)(uint8_t *pk, uint8_t *sk);
    int (*ecdh)(uint8_t *shared, const uint8_t *sk, const uint8_t *peer);
    int (*sign)(uint8_t *sig, burnish_hash hash, const uint8_t *msg, size_t len, const uint8_t *sk);
    int (*verify)(const uint8_t *sig, burnish_hash hash, const uint8_t *msg, size_t len, const uint8_t *pk);
} curve;

#define CURVE(bits, hash)                                                                                    \
    {bits,                                                                                                   \
     hash,                                                                                                   \
     burnish_p##bits##_keypair,                                                                              \
     burnish_p##bits##_ecdh,                                                                                 \
     burnish_p##bits##_sign,                                                                                 \
     burnish_p##bits##_verify}

static nist_case current;

static bool run(void *context) {
    static unsigned turn;
    const curve *const c = context;
    uint8_t result[132];
    if (current.operation == ECDH)
        return c->ecdh(result, current.sk, current.peer) == BURNISH_OK &&
               memcmp(result, current.shared, current.size) == 0;
    turn = (turn + 1) % NIST_MESSAGES;
    const uint8_t *const message = current.messages[turn];
    if (current.operation == ECDSA_SIGN)
        return c->sign(result, c->hash, message, NIST_MESSAGE_BYTES, current.sk) == BURNISH_OK;
    return c->verify(current.signatures[turn], c->hash, message, NIST_MESSAGE_BYTES, current.pk) ==
           BURNISH_OK;
}

static void new_case(const curve *c, nist_operation operation) {
    uint8_t other[66];
    current = (nist_case){.bits = c->bits, .size = ((size_t)c->bits + 7) / 8, .operation = operation};
    int failed = c->keypair(current.pk, current.sk);
    failed |= c->keypair(current.peer, other);
    failed |= c->ecdh(current.shared, other, current.pk);
    for (int i = 0; i < NIST_MESSAGES; i++) {
        current.messages[i][0] = (uint8_t)i;
        failed |=
            c->sign(current.signatures[i], c->hash, current.messages[i], NIST_MESSAGE_BYTES, current.sk);
    }
    require(!failed, "making the keys and signatures");
}

static void nist_rows(void) {
    static const char *const names[NIST_OPERATIONS] = {"sign", "verify", "ECDH"};
    static curve curves[] = {CURVE(256, BURNISH_SHA256), CURVE(384, BURNISH_SHA384),
                             CURVE(521, BURNISH_SHA512)};
    for (curve *c = curves; c < curves + sizeof curves / sizeof *curves; c++) {
        for (nist_operation operation = 0; operation < NIST_OPERATIONS; operation++) {
            char row[32];
            snprintf(row, sizeof row, "P-%d %s", c->bits, names[operation]);
            if (!is_wanted(row))
                continue;
            new_case(c, operation);
            const contender contenders[] = {
                {"burnish", run, c}, aws_lc_nist(&current), openssl_nist(&current)};
            measure_in_turns(row, contenders, 3, operation == ECDSA_VERIFY ? NIST_MESSAGES : 1);
        }
    }
}

FAMILY(nist_rows)
