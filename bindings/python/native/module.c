/* burnish_crypto._native: any_key.h for Python. The library runs without the GIL. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "any_key.h"

#include <stdlib.h>
#include <string.h>

#define CAPSULE "burnish_crypto.key"

#define WITHOUT_GIL(status, call)                                                                            \
    do {                                                                                                     \
        PyThreadState *thread = PyEval_SaveThread();                                                         \
        status = call;                                                                                       \
        PyEval_RestoreThread(thread);                                                                        \
    } while (0)

static PyObject *raise_own(const char *name, const char *message) {
    PyObject *module = PyImport_ImportModule("burnish_crypto.exceptions");
    PyObject *type = module ? PyObject_GetAttrString(module, name) : NULL;
    if (type != NULL)
        PyErr_SetString(type, message);
    Py_XDECREF(type);
    Py_XDECREF(module);
    return NULL;
}

static PyObject *raise_status(int status) {
    const char *message = any_key_message(status);
    PyObject *type = PyExc_ValueError;
    switch (status) {
    case BURNISH_ERROR_BAD_SIGNATURE:
        return raise_own("InvalidSignature", message);
    case BURNISH_ERROR_UNKNOWN_HASH:
    case BURNISH_ERROR_WEAK_HASH:
    case BURNISH_ERROR_KEY_WRONG_TYPE:
    case BURNISH_ERROR_RSA_MULTI_PRIME:
    case BURNISH_ERROR_RSA_PSS_ONLY:
        return raise_own("UnsupportedAlgorithm", message);
    case BURNISH_ERROR_OUT_OF_MEMORY:
        return PyErr_NoMemory();
    case BURNISH_ERROR_NO_RANDOMNESS:
        type = PyExc_OSError;
        break;
    case BURNISH_ERROR_FAULT:
        type = PyExc_RuntimeError;
        break;
    case ANY_KEY_NO_STACK:
        type = PyExc_RecursionError;
        break;
    }
    PyErr_SetString(type, message);
    return NULL;
}

/* ---- Arguments and results ---- */

/* Any buffer but `bytes` is copied, as another thread could change it meanwhile. A message that differs
 * between Ed25519's two passes would give the key away. */
typedef struct {
    any_key_input bytes;
    uint8_t *copy;
} argument;

static void release(argument *each) {
    if (each->copy != NULL)
        burnish_wipe(each->copy, each->bytes.len);
    free(each->copy);
}

static int to_argument(PyObject *object, void *address) {
    argument *each = address;
    if (object == NULL) {
        release(each);
        return 1;
    }
    if (PyBytes_CheckExact(object)) {
        *each = (argument){{(const uint8_t *)PyBytes_AsString(object), (size_t)PyBytes_Size(object)}, NULL};
        return 1;
    }
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) != 0)
        return 0;
    uint8_t *copy = malloc((size_t)view.len + 1);
    if (copy != NULL && view.len != 0)
        memcpy(copy, view.buf, (size_t)view.len);
    *each = (argument){{copy, (size_t)view.len}, copy};
    PyBuffer_Release(&view);
    if (copy == NULL)
        PyErr_NoMemory();
    return copy != NULL ? Py_CLEANUP_SUPPORTED : 0;
}

static int to_key(PyObject *object, void *address) {
    return (*(any_key **)address = PyCapsule_GetPointer(object, CAPSULE)) != NULL;
}

static void free_key(PyObject *capsule) { any_key_free(PyCapsule_GetPointer(capsule, CAPSULE)); }

static PyObject *key_result(int status, any_key *key) {
    if (status != BURNISH_OK)
        return raise_status(status);
    PyObject *capsule = PyCapsule_New(key, CAPSULE, free_key);
    if (capsule == NULL)
        any_key_free(key);
    return capsule;
}

static PyObject *bytes_result(int status, any_key_output *out) {
    if (status != BURNISH_OK)
        return raise_status(status);
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)out->data, (Py_ssize_t)out->len);
    burnish_wipe(out->data, out->len);
    return bytes;
}

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments)

/* ---- Keys ---- */

FUNCTION(generate) {
    const char *algorithm;
    Py_ssize_t bits = 0;
    if (!PyArg_ParseTuple(arguments, "s|n", &algorithm, &bits))
        return NULL;
    any_key *key;
    int status;
    WITHOUT_GIL(status, any_key_generate(&key, algorithm, bits < 0 ? 0 : (size_t)bits));
    return key_result(status, key);
}

FUNCTION(from_raw) {
    const char *algorithm;
    int is_private, status;
    argument raw;
    if (!PyArg_ParseTuple(arguments, "spO&", &algorithm, &is_private, to_argument, &raw))
        return NULL;
    any_key *key;
    WITHOUT_GIL(status, any_key_import(&key, algorithm, is_private, raw.bytes));
    release(&raw);
    return key_result(status, key);
}

FUNCTION(load) {
    int is_private, status;
    argument file;
    if (!PyArg_ParseTuple(arguments, "pO&", &is_private, to_argument, &file))
        return NULL;
    any_key *key;
    WITHOUT_GIL(status, any_key_load(&key, is_private, file.bytes));
    if (status == BURNISH_ERROR_KEY_WRONG_CURVE) {
        char message[128];
        any_key_refuse_curve(message, sizeof message, file.bytes);
        release(&file);
        return raise_own("UnsupportedAlgorithm", message);
    }
    release(&file);
    return key_result(status, key);
}

FUNCTION(public_half) {
    any_key *key, *half;
    if (!PyArg_ParseTuple(arguments, "O&", to_key, &key))
        return NULL;
    const int status = any_key_public_half(&half, key);
    return key_result(status, half);
}

FUNCTION(describe) {
    any_key *key;
    if (!PyArg_ParseTuple(arguments, "O&", to_key, &key))
        return NULL;
    return Py_BuildValue("sn", any_key_algorithm(key), (Py_ssize_t)any_key_bits(key));
}

FUNCTION(export) {
    any_key *key;
    int format;
    if (!PyArg_ParseTuple(arguments, "O&i", to_key, &key, &format))
        return NULL;
    any_key_output out;
    return bytes_result(any_key_export(&out, format, key), &out);
}

/* ---- Operations ---- */

/* With a signature it verifies, and without one it signs. */
static PyObject *sign_or_verify(PyObject *arguments, bool verifies) {
    any_key *key;
    argument message, context, signature = {0};
    int flags, hash, status;
    Py_ssize_t salt_len;
    if (!PyArg_ParseTuple(arguments, verifies ? "O&O&iinO&O&" : "O&O&iinO&", to_key, &key, to_argument,
                          &message, &flags, &hash, &salt_len, to_argument, &context, to_argument, &signature))
        return NULL;
    const any_key_scheme scheme = {flags, (burnish_hash)hash, (size_t)salt_len, context.bytes};
    any_key_output out;
    WITHOUT_GIL(status, verifies ? any_key_verify(signature.bytes, message.bytes, &scheme, key)
                                 : any_key_sign(&out, message.bytes, &scheme, key));
    release(&message);
    release(&context);
    release(&signature);
    return verifies && status == BURNISH_OK ? Py_NewRef(Py_None) : bytes_result(status, &out);
}

FUNCTION(sign) { return sign_or_verify(arguments, false); }
FUNCTION(verify) { return sign_or_verify(arguments, true); }

FUNCTION(exchange) {
    any_key *key, *peer;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_key, &key, to_key, &peer))
        return NULL;
    any_key_output out;
    int status;
    WITHOUT_GIL(status, any_key_exchange(&out, peer, key));
    return bytes_result(status, &out);
}

FUNCTION(encapsulate) {
    any_key *key;
    if (!PyArg_ParseTuple(arguments, "O&", to_key, &key))
        return NULL;
    any_key_output out;
    uint8_t shared[32];
    int status;
    WITHOUT_GIL(status, any_key_encapsulate(&out, shared, key));
    if (status != BURNISH_OK)
        return raise_status(status);
    PyObject *pair = Py_BuildValue("y#y#", shared, (Py_ssize_t)sizeof shared, out.data, (Py_ssize_t)out.len);
    burnish_wipe(shared, sizeof shared);
    return pair;
}

FUNCTION(decapsulate) {
    any_key *key;
    argument ciphertext;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_key, &key, to_argument, &ciphertext))
        return NULL;
    any_key_output out;
    int status;
    WITHOUT_GIL(status, any_key_decapsulate(&out, ciphertext.bytes, key));
    release(&ciphertext);
    return bytes_result(status, &out);
}

static PyObject *apply_oaep(PyObject *arguments, bool encrypts) {
    any_key *key;
    argument input, label;
    int hash, mgf1_hash, status;
    if (!PyArg_ParseTuple(arguments, "O&O&iiO&", to_key, &key, to_argument, &input, &hash, &mgf1_hash,
                          to_argument, &label))
        return NULL;
    const burnish_rsa_oaep oaep = {(burnish_hash)hash, (burnish_hash)mgf1_hash, label.bytes.data,
                                   label.bytes.len};
    any_key_output out;
    WITHOUT_GIL(status, (encrypts ? any_key_encrypt : any_key_decrypt)(&out, input.bytes, &oaep, key));
    release(&input);
    release(&label);
    return bytes_result(status, &out);
}

FUNCTION(oaep_encrypt) { return apply_oaep(arguments, true); }
FUNCTION(oaep_decrypt) { return apply_oaep(arguments, false); }

static PyObject *backend(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return PyUnicode_FromString(burnish_backend());
}

#define METHOD(name) {#name, name, METH_VARARGS, NULL}

static PyMethodDef methods[] = {
    METHOD(generate),      METHOD(from_raw),
    METHOD(load),          METHOD(public_half),
    METHOD(describe),      METHOD(export),
    METHOD(sign),          METHOD(verify),
    METHOD(exchange),      METHOD(encapsulate),
    METHOD(decapsulate),   METHOD(oaep_encrypt),
    METHOD(oaep_decrypt),  {"backend", backend, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef_Slot slots[] = {
#if defined(Py_GIL_DISABLED)
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "burnish_crypto._native",
                                 .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
