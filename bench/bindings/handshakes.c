/* Full TLS 1.3 handshakes a second on one core of a server, without the provider and with it.
 * The arguments are the provider's path, a file with a certificate and its key, and a group. */
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 200 };

static void require(int claim) {
    if (!claim) {
        ERR_print_errors_fp(stderr);
        exit(1);
    }
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Null if this OpenSSL lacks the group. */
static SSL_CTX *endpoint(const char *provider, const char *file, const char *group) {
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    require(OSSL_PROVIDER_load(library, "default") != NULL);
    require(provider == NULL || (OSSL_PROVIDER_load(library, provider) &&
                                 EVP_set_default_properties(library, "?provider=burnish")));
    SSL_CTX *context = SSL_CTX_new_ex(library, NULL, TLS_method());
    require(context != NULL && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
    require(file == NULL || (SSL_CTX_use_certificate_chain_file(context, file) &&
                             SSL_CTX_use_PrivateKey_file(context, file, SSL_FILETYPE_PEM)));
    const int has_group = (int)SSL_CTX_set1_groups_list(context, group);
    ERR_clear_error();
    return has_group ? context : NULL;
}

/* The server's share of one handshake over memory, session tickets included. */
static double handshake(SSL_CTX *server_context, SSL_CTX *client_context) {
    BIO *near, *far;
    SSL *client = SSL_new(client_context);
    require(client != NULL && BIO_new_bio_pair(&near, 0, &far, 0));
    SSL_set_bio(client, far, far);
    SSL *server = NULL;
    double seconds = 0;
    for (int flight = 0; flight < 2; flight++) {
        SSL_connect(client);
        seconds -= cpu_seconds();
        if (server == NULL) {
            server = SSL_new(server_context);
            SSL_set_bio(server, near, near);
        }
        require((SSL_accept(server) == 1) == (flight == 1));
        if (flight == 1)
            SSL_free(server);
        seconds += cpu_seconds();
    }
    SSL_free(client);
    return seconds;
}

static int ascending(const void *first, const void *second) {
    const double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

int main(int count, char **arguments) {
    require(count == 4);
    const char *provider = arguments[1], *file = arguments[2], *group = arguments[3];
    SSL_CTX *servers[] = {endpoint(NULL, file, group), endpoint(provider, file, group)};
    SSL_CTX *client = endpoint(servers[0] != NULL ? NULL : provider, NULL, group);
    static double seconds[2][SAMPLES];
    require(client != NULL);
    for (int sample = 0; sample < SAMPLES; sample++)
        for (int i = 0; i < 2; i++)
            seconds[i][sample] = servers[i] != NULL ? handshake(servers[i], client) : 0;
    for (int i = 0; i < 2; i++) {
        qsort(seconds[i], SAMPLES, sizeof(double), ascending);
        printf("%.0f\n", servers[i] != NULL ? 1 / seconds[i][SAMPLES / 2] : 0);
    }
    return 0;
}
