/* burnish.jca.Native: any_key.h for Java. */
#include "any_key.h"
#include "burnish_jca_Native.h"

#include <stdlib.h>

#define METHOD(type, name, ...)                                                                              \
    JNIEXPORT type JNICALL Java_burnish_jca_Native_##name(                                                   \
        JNIEnv *env, __attribute__((unused)) jclass native, __VA_ARGS__)

static void throw_new(JNIEnv *env, const char *name, const char *message) {
    const jclass type = (*env)->FindClass(env, name);
    if (type != NULL)
        (*env)->ThrowNew(env, type, message);
}

static const char *exception_of(int status) {
    switch (status) {
    case BURNISH_ERROR_OUT_OF_MEMORY:
        return "java/lang/OutOfMemoryError";
    case ANY_KEY_NO_STACK:
        return "java/lang/StackOverflowError";
    case BURNISH_ERROR_NO_RANDOMNESS:
    case BURNISH_ERROR_FAULT:
        return "java/security/ProviderException";
    default:
        return "burnish/jca/Refusal";
    }
}

static bool succeeded(JNIEnv *env, int status) {
    if (status != BURNISH_OK && !(*env)->ExceptionCheck(env))
        throw_new(env, exception_of(status), any_key_message(status));
    return status == BURNISH_OK;
}

/* Arrays are copied: the collector goes on meanwhile, and no other thread can change what the library reads.
 */
static int copy_start(any_key_input *copy, JNIEnv *env, jbyteArray array, jint len) {
    jbyte *bytes = malloc((size_t)len + 1);
    *copy = (any_key_input){(const uint8_t *)bytes, bytes ? (size_t)len : 0};
    if (bytes == NULL)
        return BURNISH_ERROR_OUT_OF_MEMORY;
    (*env)->GetByteArrayRegion(env, array, 0, len, bytes);
    return (*env)->ExceptionCheck(env) ? ANY_KEY_WRONG_LENGTH : BURNISH_OK;
}

static int copy_whole(any_key_input *copy, JNIEnv *env, jbyteArray array) {
    return copy_start(copy, env, array, (*env)->GetArrayLength(env, array));
}

static void release(any_key_input copy) {
    burnish_wipe((void *)copy.data, copy.len);
    free((void *)copy.data);
}

static any_key *key_at(jlong address) { return (any_key *)(intptr_t)address; }

static jlong key_result(JNIEnv *env, int status, any_key *key) {
    return succeeded(env, status) ? (jlong)(intptr_t)key : 0;
}

static jbyteArray bytes_result(JNIEnv *env, int status, any_key_output *out) {
    if (!succeeded(env, status))
        return NULL;
    const jbyteArray array = (*env)->NewByteArray(env, (jsize)out->len);
    if (array != NULL)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)out->len, (const jbyte *)out->data);
    burnish_wipe(out->data, out->len);
    return array;
}

JNIEXPORT jstring JNICALL Java_burnish_jca_Native_backend(JNIEnv *env,
                                                          __attribute__((unused)) jclass native) {
    return (*env)->NewStringUTF(env, burnish_backend());
}

/* ---- Keys ---- */

METHOD(jlong, generate, jstring algorithm, jint bits) {
    const char *name = (*env)->GetStringUTFChars(env, algorithm, NULL);
    if (name == NULL)
        return 0;
    any_key *key;
    const int status = any_key_generate(&key, name, (size_t)bits);
    (*env)->ReleaseStringUTFChars(env, algorithm, name);
    return key_result(env, status, key);
}

METHOD(jlong, fromRaw, jstring algorithm, jboolean is_private, jbyteArray bytes) {
    const char *name = (*env)->GetStringUTFChars(env, algorithm, NULL);
    if (name == NULL)
        return 0;
    any_key *key = NULL;
    any_key_input raw;
    int status = copy_whole(&raw, env, bytes);
    if (status == BURNISH_OK)
        status = any_key_import(&key, name, is_private, raw);
    release(raw);
    (*env)->ReleaseStringUTFChars(env, algorithm, name);
    return key_result(env, status, key);
}

METHOD(jlong, load, jboolean is_private, jbyteArray bytes) {
    any_key *key = NULL;
    any_key_input file;
    int status = copy_whole(&file, env, bytes);
    if (status == BURNISH_OK)
        status = any_key_load(&key, is_private, file);
    if (status == BURNISH_ERROR_KEY_WRONG_CURVE) {
        char message[128];
        any_key_refuse_curve(message, sizeof message, file);
        throw_new(env, exception_of(status), message);
    }
    release(file);
    return key_result(env, status, key);
}

METHOD(jlong, publicHalf, jlong key) {
    any_key *half;
    const int status = any_key_public_half(&half, key_at(key));
    return key_result(env, status, half);
}

METHOD(void, free, jlong key) {
    (void)env;
    any_key_free(key_at(key));
}

METHOD(jstring, algorithm, jlong key) { return (*env)->NewStringUTF(env, any_key_algorithm(key_at(key))); }

METHOD(jbyteArray, export, jlong key, jint format) {
    any_key_output out;
    return bytes_result(env, any_key_export(&out, format, key_at(key)), &out);
}

/* ---- Operations ---- */

METHOD(jbyteArray, sign, jlong key, jbyteArray bytes, jint len, jint flags, jint hash, jint salt_len,
       jbyteArray context) {
    any_key_scheme scheme = {flags, (burnish_hash)hash, (size_t)salt_len, {0}};
    any_key_input message;
    any_key_output out;
    int status = copy_start(&message, env, bytes, len);
    if (status == BURNISH_OK && context != NULL)
        status = copy_whole(&scheme.context, env, context);
    if (status == BURNISH_OK)
        status = any_key_sign(&out, message, &scheme, key_at(key));
    release(message);
    release(scheme.context);
    return bytes_result(env, status, &out);
}

METHOD(jboolean, verify, jlong key, jbyteArray bytes, jint len, jint flags, jint hash, jint salt_len,
       jbyteArray context, jbyteArray signature_bytes) {
    any_key_scheme scheme = {flags, (burnish_hash)hash, (size_t)salt_len, {0}};
    any_key_input message, signature = {0};
    int status = copy_start(&message, env, bytes, len);
    if (status == BURNISH_OK && context != NULL)
        status = copy_whole(&scheme.context, env, context);
    if (status == BURNISH_OK)
        status = copy_whole(&signature, env, signature_bytes);
    if (status == BURNISH_OK)
        status = any_key_verify(signature, message, &scheme, key_at(key));
    release(message);
    release(scheme.context);
    free((void *)signature.data);
    return status != BURNISH_ERROR_BAD_SIGNATURE && succeeded(env, status);
}

METHOD(jbyteArray, exchange, jlong key, jlong peer) {
    any_key_output out;
    return bytes_result(env, any_key_exchange(&out, key_at(peer), key_at(key)), &out);
}

METHOD(jbyteArray, encapsulate, jlong key, jbyteArray shared_bytes) {
    any_key_output out;
    uint8_t shared[32];
    const jbyteArray ciphertext = bytes_result(env, any_key_encapsulate(&out, shared, key_at(key)), &out);
    if (ciphertext != NULL && !(*env)->ExceptionCheck(env))
        (*env)->SetByteArrayRegion(env, shared_bytes, 0, sizeof shared, (const jbyte *)shared);
    burnish_wipe(shared, sizeof shared);
    return ciphertext;
}

METHOD(jbyteArray, decapsulate, jlong key, jbyteArray bytes) {
    any_key_input ciphertext;
    any_key_output out;
    int status = copy_whole(&ciphertext, env, bytes);
    if (status == BURNISH_OK)
        status = any_key_decapsulate(&out, ciphertext, key_at(key));
    free((void *)ciphertext.data);
    return bytes_result(env, status, &out);
}
