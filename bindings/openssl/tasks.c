/* A call of the library needs more stack than a small thread has, or one of OpenSSL's asynchronous jobs. */
#define _POSIX_C_SOURCE 200809L
#include "provider.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { STACK = 1024 * 1024 };

typedef struct {
    task *work;
    void *argument;
    int status;
} errand;

static void *run_errand(void *argument) {
    errand *job = argument;
    job->status = job->work(job->argument);
    return NULL;
}

static int run_in_thread(errand *job) {
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all, before;
    int cancellation;
    if (pthread_attr_init(&attributes) != 0)
        return ANY_KEY_NO_STACK;
    /* The thread must get none of the program's signals, and must not outlive this frame. */
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_attr_setstacksize(&attributes, STACK) == 0 &&
                             pthread_create(&thread, &attributes, run_errand, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_join(thread, NULL);
    pthread_setcancelstate(cancellation, &cancellation);
    pthread_attr_destroy(&attributes);
    return job->status;
}

int run_task(task *work, void *argument) {
    /* The task's own frame may be what leaves too little. */
    const int status = any_key_has_stack() && !any_key_is_in_coroutine() ? work(argument) : ANY_KEY_NO_STACK;
    return status == ANY_KEY_NO_STACK ? run_in_thread(&(errand){work, argument, status}) : status;
}

int sign_task(void *argument) {
    const signing *job = argument;
    any_key_output signature;
    const int status = any_key_sign(&signature, job->message, &job->scheme, job->key);
    if (status == BURNISH_OK) {
        memcpy(job->out, signature.data, signature.len);
        *job->out_len = signature.len;
    }
    return status;
}

int verify_task(void *argument) {
    const signing *job = argument;
    return any_key_verify(job->signature, job->message, &job->scheme, job->key);
}
