/* OpenSSL uses the processor's SHA instructions, which GLib's checksums do not. */
#include "core/digest.h"

#include <openssl/evp.h>

Hasher *hasher_new(void)
{
    Hasher *hasher = EVP_MD_CTX_new();
    if (!hasher || !EVP_DigestInit_ex(hasher, EVP_sha256(), NULL))
        g_error("OpenSSL offers no SHA-256");
    return hasher;
}

void hasher_add(Hasher *hasher, const void *bytes, size_t size)
{
    EVP_DigestUpdate(hasher, bytes, size);
}

void hasher_add_text(Hasher *hasher, const char *text)
{
    hasher_add(hasher, text, strlen(text) + 1);
}

Digest hasher_finish(Hasher *hasher)
{
    Digest digest;
    EVP_DigestFinal_ex(hasher, digest.bytes, NULL);
    EVP_MD_CTX_free(hasher);
    return digest;
}

Digest digest_of(const void *bytes, size_t size)
{
    Hasher *hasher = hasher_new();
    hasher_add(hasher, bytes, size);
    return hasher_finish(hasher);
}

char *digest_hex(Digest digest)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = g_malloc0(2 * DIGEST_BYTES + 1);
    for (ptrdiff_t i = 0; i < DIGEST_BYTES; i++) { /* every spectrum has one, and printf is slow */
        hex[2 * i] = digits[digest.bytes[i] >> 4];
        hex[2 * i + 1] = digits[digest.bytes[i] & 15];
    }
    return hex;
}
