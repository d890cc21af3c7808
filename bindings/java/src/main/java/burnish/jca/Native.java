package burnish.jca;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProviderException;

/** The calls of any_key.h. A key is an address, which a {@link Handle} owns. */
final class Native {
    /** Formats. */
    static final int RAW = 0, DER = 1;

    /** Flags of a signature scheme. */
    static final int DIGEST = 1, PSS = 2, FIXED_WIDTH = 8;

    private static boolean isLoaded;

    private Native() {}

    /** Loads the library from the jar, through a file that only this user can open. */
    @SuppressWarnings("restricted")
    static synchronized void link() {
        if (isLoaded) {
            return;
        }
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream library = Native.class.getResourceAsStream(platform + ".so")) {
            if (library == null) {
                throw new ProviderException("this jar has no library for " + platform + ": build it there");
            }
            Path file = Files.createTempFile("libburnish", ".so");
            try {
                try (OutputStream out = Files.newOutputStream(file)) {
                    library.transferTo(out);
                }
                System.load(file.toAbsolutePath().toString());
            } finally {
                Files.delete(file);
            }
        } catch (IOException | UnsatisfiedLinkError error) {
            throw new ProviderException("libburnish could not be loaded through java.io.tmpdir", error);
        }
        isLoaded = true;
    }

    static native String backend();

    static native long generate(String algorithm, int bits) throws Refusal;

    static native long fromRaw(String algorithm, boolean isPrivate, byte[] raw) throws Refusal;

    static native long load(boolean isPrivate, byte[] file) throws Refusal;

    static native long publicHalf(long key) throws Refusal;

    static native void free(long key);

    static native String algorithm(long key);

    static native byte[] export(long key, int format) throws Refusal;

    static native byte[] sign(
            long key, byte[] message, int length, int flags, int hash, int saltLength, byte[] context)
            throws Refusal;

    static native boolean verify(
            long key, byte[] message, int length, int flags, int hash, int saltLength, byte[] context,
            byte[] signature) throws Refusal;

    static native byte[] exchange(long key, long peer) throws Refusal;

    static native byte[] encapsulate(long key, byte[] shared) throws Refusal;

    static native byte[] decapsulate(long key, byte[] ciphertext) throws Refusal;
}
