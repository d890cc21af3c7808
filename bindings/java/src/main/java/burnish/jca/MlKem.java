package burnish.jca;

import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.util.Objects;
import java.util.Set;

/**
 * ML-KEM (FIPS 203), for which Java 17 has no API. Any thread may call it, and the provider need not be
 * installed. Its keys are those of the provider's KeyFactory "ML-KEM".
 */
public enum MlKem {
    ML_KEM_512(Algorithm.ML_KEM_512),
    ML_KEM_768(Algorithm.ML_KEM_768),
    ML_KEM_1024(Algorithm.ML_KEM_1024);

    /** Send the ciphertext, and keep the secret, which has 32 bytes. */
    public record Encapsulation(byte[] ciphertext, byte[] sharedSecret) {}

    private final Algorithm algorithm;
    private final Set<Algorithm> allowed;

    static {
        Native.link();
    }

    MlKem(Algorithm algorithm) {
        this.algorithm = algorithm;
        allowed = Set.of(algorithm);
    }

    public KeyPair generateKeyPair() {
        try {
            return Keys.pair(algorithm, Native.generate(algorithm.title(), 0));
        } catch (Refusal refusal) {
            throw new ProviderException(refusal.getMessage());
        }
    }

    /** The seed is d || z, 64 bytes. */
    public KeyPair keyPairFromSeed(byte[] seed) throws InvalidKeyException {
        return Keys.pair(algorithm, fromRaw(true, seed));
    }

    /** From the bytes that FIPS 203 calls ek. */
    public PublicKey publicKeyFromBytes(byte[] raw) throws InvalidKeyException {
        return Keys.publicKey(algorithm, fromRaw(false, raw));
    }

    public byte[] publicKeyBytes(PublicKey key) throws InvalidKeyException {
        try {
            return Keys.adoptPublic(key, allowed).export(Native.RAW);
        } catch (Refusal refusal) {
            throw new InvalidKeyException(refusal.getMessage());
        }
    }

    public Encapsulation encapsulate(PublicKey key) throws InvalidKeyException {
        Handle handle = Keys.adoptPublic(key, allowed).handle;
        byte[] secret = new byte[32];
        try {
            return new Encapsulation(handle.use(address -> Native.encapsulate(address, secret)), secret);
        } catch (Refusal refusal) {
            throw new InvalidKeyException(refusal.getMessage());
        }
    }

    /**
     * A forged ciphertext is no error: it gives a secret that its sender does not know.
     *
     * @throws IllegalArgumentException if the ciphertext has the wrong length
     */
    public byte[] decapsulate(PrivateKey key, byte[] ciphertext) throws InvalidKeyException {
        Handle handle = Keys.adoptPrivate(key, allowed).handle;
        Objects.requireNonNull(ciphertext);
        try {
            return handle.use(address -> Native.decapsulate(address, ciphertext));
        } catch (Refusal refusal) {
            if (handle.isDestroyed()) {
                throw new InvalidKeyException(refusal.getMessage());
            }
            throw new IllegalArgumentException(refusal.getMessage());
        }
    }

    private long fromRaw(boolean isPrivate, byte[] raw) throws InvalidKeyException {
        try {
            return Native.fromRaw(algorithm.title(), isPrivate, Objects.requireNonNull(raw));
        } catch (Refusal refusal) {
            throw new InvalidKeyException(refusal.getMessage());
        }
    }
}
