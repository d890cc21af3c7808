#include "burnish.h"

#define STATUS(status, message) {status, #status, message}

static const struct description {
    int status;
    const char *name;
    const char *message;
} descriptions[] = {
    STATUS(BURNISH_OK, "success"),
    STATUS(BURNISH_ERROR_NULL_POINTER, "a pointer that the call needs is null"),
    STATUS(BURNISH_ERROR_OUTPUT_LENGTH, "the output buffer has the wrong length"),
    STATUS(BURNISH_ERROR_DIGEST_LENGTH, "the digest's length is not that of the hash"),
    STATUS(BURNISH_ERROR_UNKNOWN_HASH, "the hash is unknown, or not one that this call takes"),
    STATUS(BURNISH_ERROR_WEAK_HASH, "SHA-1 is too weak for new signatures"),
    STATUS(BURNISH_ERROR_UNKNOWN_FORMAT, "the format is not one that this key can be saved in"),
    STATUS(BURNISH_ERROR_MESSAGE_TOO_LONG, "the message is too long for the key"),
    STATUS(BURNISH_ERROR_SALT_TOO_LONG, "the salt is too long for the key"),
    STATUS(BURNISH_ERROR_CONTEXT_LENGTH,
           "the context has more than 255 bytes, is empty for Ed25519ctx, or comes with a mu"),
    STATUS(BURNISH_ERROR_CALL_ORDER, "the state was not started, or cannot absorb after it was squeezed"),
    STATUS(BURNISH_ERROR_BAD_OPTIONS,
           "the kind of input is unknown, or a hash is named for what is no digest"),
    STATUS(BURNISH_ERROR_BAD_SIGNATURE, "the signature is not valid"),
    STATUS(BURNISH_ERROR_BAD_CIPHERTEXT, "the ciphertext is not valid"),
    STATUS(BURNISH_ERROR_LOW_ORDER_POINT,
           "the peer's key is a point of low order, so the shared secret is zero"),
    STATUS(BURNISH_ERROR_INVALID_POINT, "the public key is not the encoding of a point on the curve"),
    STATUS(BURNISH_ERROR_OUT_OF_MEMORY, "out of memory"),
    STATUS(BURNISH_ERROR_NO_RANDOMNESS, "the system's source of randomness failed"),
    STATUS(BURNISH_ERROR_FAULT,
           "the result failed its check and was withheld: a hardware fault, or a corrupt key"),
    STATUS(BURNISH_ERROR_KEY_NOT_FOUND, "no key found: the data is not DER, and has no PEM block with a key"),
    STATUS(BURNISH_ERROR_KEY_TRUNCATED, "the key is truncated"),
    STATUS(BURNISH_ERROR_KEY_BAD_PEM,
           "the key's PEM block is malformed: bad base64, or BEGIN and END differ"),
    STATUS(BURNISH_ERROR_KEY_BAD_DER, "the key's DER encoding is malformed"),
    STATUS(BURNISH_ERROR_KEY_ENCRYPTED, "the key is encrypted; decrypt it first, as with `openssl pkey`"),
    STATUS(BURNISH_ERROR_KEY_OPENSSH,
           "the key is in OpenSSH's format; convert it with `ssh-keygen -p -m PKCS8`"),
    STATUS(BURNISH_ERROR_KEY_IS_CERTIFICATE, "the data is a certificate, not a key"),
    STATUS(BURNISH_ERROR_KEY_IS_PUBLIC, "the key is a public key, and a private key is needed"),
    STATUS(BURNISH_ERROR_KEY_IS_PRIVATE, "the key is a private key, and a public key is needed"),
    STATUS(BURNISH_ERROR_KEY_WRONG_TYPE, "the key has the wrong type: it is for another algorithm"),
    STATUS(BURNISH_ERROR_KEY_TOO_SMALL, "the key is too small: RSA needs at least 2048 bits"),
    STATUS(BURNISH_ERROR_KEY_TOO_LARGE, "the key is too large: RSA takes at most 8192 bits"),
    STATUS(BURNISH_ERROR_KEY_INCONSISTENT, "the key is inconsistent: its numbers do not belong together"),
    STATUS(BURNISH_ERROR_KEY_NOT_PREPARED, "the key was never prepared, or has been wiped"),
    STATUS(BURNISH_ERROR_KEY_HAS_NO_SEED, "the file holds the expanded key alone, and not its seed"),
    STATUS(BURNISH_ERROR_KEY_OUT_OF_RANGE, "the key has a coefficient or a scalar that is out of range"),
    STATUS(BURNISH_ERROR_KEY_WRONG_CURVE, "the key is on another curve, which burnish_key_curve names"),
    STATUS(BURNISH_ERROR_RSA_EXPONENT, "the public exponent must be odd, at least 3, and below 2^256"),
    STATUS(BURNISH_ERROR_RSA_MULTI_PRIME, "multi-prime RSA keys are not supported"),
    STATUS(BURNISH_ERROR_RSA_PSS_ONLY, "the key has the type RSA-PSS, whose restrictions are not supported"),
};

static const struct description *describe(int status) {
    static const struct description unknown = {0, "unknown", "unknown status"};
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++) {
        if (descriptions[i].status == status)
            return &descriptions[i];
    }
    return &unknown;
}

const char *burnish_status_message(int status) { return describe(status)->message; }

const char *burnish_status_name(int status) { return describe(status)->name; }
