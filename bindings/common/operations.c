/* Signatures, key exchange and encryption. */
#include "algorithms.h"

enum { SIGNERS = RSA_FAMILY | ED25519 | NIST | MLDSA, LONGEST_ECDSA = 132 };

static int check(const any_key *key, int families, bool must_be_private) {
    if (((int)key->algorithm->family & families) == 0)
        return BURNISH_ERROR_KEY_WRONG_TYPE;
    if (must_be_private && !key->is_private)
        return BURNISH_ERROR_KEY_IS_PUBLIC;
    return any_key_has_stack() ? BURNISH_OK : ANY_KEY_NO_STACK;
}

static size_t output_len(const any_key *key) {
    return key->rsa_public ? burnish_rsa_size(key->rsa_public) : key->algorithm->output_len;
}

static bool has(const any_key_scheme *scheme, int flag) { return (scheme->flags & flag) != 0; }

static burnish_ecdsa_options ecdsa_options(const any_key_scheme *scheme) {
    return (burnish_ecdsa_options){.hash = scheme->hash,
                                   .is_digest = has(scheme, ANY_KEY_DIGEST),
                                   .deterministic = has(scheme, ANY_KEY_DETERMINISTIC)};
}

static burnish_mldsa_options mldsa_options(const any_key_scheme *scheme) {
    return (burnish_mldsa_options){.input =
                                       has(scheme, ANY_KEY_DIGEST) ? BURNISH_MLDSA_MU : BURNISH_MLDSA_MESSAGE,
                                   .context = scheme->context.data,
                                   .context_len = scheme->context.len,
                                   .deterministic = has(scheme, ANY_KEY_DETERMINISTIC)};
}

static int rsa_sign(any_key_output *sig, any_key_input msg, const any_key_scheme *scheme,
                    const any_key *key) {
    const bool is_digest = has(scheme, ANY_KEY_DIGEST);
    if (has(scheme, ANY_KEY_PSS))
        return (is_digest ? burnish_rsa_sign_pss_digest : burnish_rsa_sign_pss)(
            sig->data, sig->len, scheme->hash, msg.data, msg.len, scheme->salt_len, key->rsa_private);
    return (is_digest ? burnish_rsa_sign_pkcs1_digest : burnish_rsa_sign_pkcs1)(
        sig->data, sig->len, scheme->hash, msg.data, msg.len, key->rsa_private);
}

static int rsa_verify(any_key_input sig, any_key_input msg, const any_key_scheme *scheme,
                      const any_key *key) {
    const bool is_digest = has(scheme, ANY_KEY_DIGEST);
    if (has(scheme, ANY_KEY_PSS))
        return (is_digest ? burnish_rsa_verify_pss_digest : burnish_rsa_verify_pss)(
            sig.data, sig.len, scheme->hash, msg.data, msg.len, scheme->salt_len, key->rsa_public);
    return (is_digest ? burnish_rsa_verify_pkcs1_digest : burnish_rsa_verify_pkcs1)(
        sig.data, sig.len, scheme->hash, msg.data, msg.len, key->rsa_public);
}

static int ed25519_sign(uint8_t *sig, any_key_input msg, const any_key_scheme *scheme, const any_key *key) {
    const any_key_input context = scheme->context;
    if (has(scheme, ANY_KEY_DIGEST))
        return msg.len != 64
                   ? BURNISH_ERROR_DIGEST_LENGTH
                   : burnish_ed25519ph_sign_digest(sig, msg.data, context.data, context.len, key->sk);
    if (context.len != 0)
        return burnish_ed25519ctx_sign(sig, msg.data, msg.len, context.data, context.len, key->sk);
    return burnish_ed25519_sign(sig, msg.data, msg.len, key->sk);
}

static int ed25519_verify(any_key_input sig, any_key_input msg, const any_key_scheme *scheme,
                          const any_key *key) {
    const any_key_input context = scheme->context;
    if (has(scheme, ANY_KEY_DIGEST))
        return msg.len != 64
                   ? BURNISH_ERROR_DIGEST_LENGTH
                   : burnish_ed25519ph_verify_digest(sig.data, msg.data, context.data, context.len, key->pk);
    if (context.len != 0)
        return burnish_ed25519ctx_verify(sig.data, msg.data, msg.len, context.data, context.len, key->pk);
    return burnish_ed25519_verify(sig.data, msg.data, msg.len, key->pk);
}

static int ecdsa_sign(any_key_output *sig, any_key_input msg, const any_key_scheme *scheme,
                      const any_key *key) {
    const burnish_ecdsa_options options = ecdsa_options(scheme);
    const int status = key->algorithm->ecdsa_sign(sig->data, msg.data, msg.len, &options, key->sk);
    if (status != BURNISH_OK || has(scheme, ANY_KEY_FIXED_WIDTH))
        return status;
    return key->algorithm->signature_to_der(sig->data, BURNISH_ECDSA_MAX_DER_SIZE, &sig->len, sig->data);
}

static int ecdsa_verify(any_key_input sig, any_key_input msg, const any_key_scheme *scheme,
                        const any_key *key) {
    uint8_t fixed[LONGEST_ECDSA];
    if (!has(scheme, ANY_KEY_FIXED_WIDTH)) {
        if (key->algorithm->signature_from_der(fixed, sig.data, sig.len) != BURNISH_OK)
            return BURNISH_ERROR_BAD_SIGNATURE;
        sig.data = fixed;
    }
    const burnish_ecdsa_options options = ecdsa_options(scheme);
    return key->algorithm->ecdsa_verify(sig.data, msg.data, msg.len, &options, key->pk);
}

int any_key_sign(any_key_output *signature, any_key_input message, const any_key_scheme *scheme,
                 const any_key *key) {
    const int status = check(key, SIGNERS, true);
    signature->len = output_len(key);
    if (status != BURNISH_OK)
        return status;
    if (key->algorithm->family == RSA_FAMILY)
        return rsa_sign(signature, message, scheme, key);
    if (key->algorithm->family == ED25519)
        return ed25519_sign(signature->data, message, scheme, key);
    if (key->algorithm->family == NIST)
        return ecdsa_sign(signature, message, scheme, key);
    const burnish_mldsa_options options = mldsa_options(scheme);
    return key->algorithm->mldsa_sign(signature->data, message.data, message.len, &options, key->sk);
}

int any_key_verify(any_key_input signature, any_key_input message, const any_key_scheme *scheme,
                   const any_key *key) {
    const int status = check(key, SIGNERS, false);
    if (status != BURNISH_OK)
        return status;
    const bool is_der = key->algorithm->family == NIST && !has(scheme, ANY_KEY_FIXED_WIDTH);
    if (!is_der && signature.len != output_len(key))
        return BURNISH_ERROR_BAD_SIGNATURE;
    if (key->algorithm->family == RSA_FAMILY)
        return rsa_verify(signature, message, scheme, key);
    if (key->algorithm->family == ED25519)
        return ed25519_verify(signature, message, scheme, key);
    if (key->algorithm->family == NIST)
        return ecdsa_verify(signature, message, scheme, key);
    const burnish_mldsa_options options = mldsa_options(scheme);
    return key->algorithm->mldsa_verify(signature.data, message.data, message.len, &options, key->pk);
}

int any_key_exchange(any_key_output *shared, const any_key *peer, const any_key *key) {
    const int status = check(key, X25519 | NIST, true);
    shared->len = key->algorithm->private_len;
    if (status != BURNISH_OK)
        return status;
    if (peer->algorithm != key->algorithm || peer->is_private)
        return ANY_KEY_OTHER_PEER;
    return key->algorithm->exchange(shared->data, key->sk, peer->pk);
}

int any_key_encapsulate(any_key_output *ciphertext, uint8_t shared[32], const any_key *key) {
    const int status = check(key, MLKEM, false);
    ciphertext->len = output_len(key);
    return status != BURNISH_OK ? status : key->algorithm->encapsulate(ciphertext->data, shared, key->pk);
}

int any_key_decapsulate(any_key_output *shared, any_key_input ciphertext, const any_key *key) {
    const int status = check(key, MLKEM, true);
    shared->len = 32;
    if (status != BURNISH_OK)
        return status;
    if (ciphertext.len != output_len(key))
        return ANY_KEY_WRONG_LENGTH;
    return key->algorithm->decapsulate(shared->data, ciphertext.data, key->sk);
}

int any_key_encrypt(any_key_output *ciphertext, any_key_input message, const burnish_rsa_oaep *oaep,
                    const any_key *key) {
    const int status = check(key, RSA_FAMILY, false);
    ciphertext->len = output_len(key);
    if (status != BURNISH_OK)
        return status;
    return burnish_rsa_encrypt_oaep(ciphertext->data, ciphertext->len, oaep, message.data, message.len,
                                    key->rsa_public);
}

int any_key_decrypt(any_key_output *message, any_key_input ciphertext, const burnish_rsa_oaep *oaep,
                    const any_key *key) {
    const int status = check(key, RSA_FAMILY, true);
    message->len = 0;
    if (status != BURNISH_OK)
        return status;
    return burnish_rsa_decrypt_oaep(message->data, output_len(key), &message->len, oaep, ciphertext.data,
                                    ciphertext.len, key->rsa_private);
}
