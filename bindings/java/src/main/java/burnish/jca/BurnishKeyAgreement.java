package burnish.jca;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Set;
import javax.crypto.KeyAgreementSpi;
import javax.crypto.SecretKey;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

final class BurnishKeyAgreement extends KeyAgreementSpi {
    private final Set<Algorithm> allowed;
    private BurnishKey key;
    private byte[] secret;

    BurnishKeyAgreement(Set<Algorithm> allowed) {
        this.allowed = allowed;
    }

    @Override
    protected void engineInit(Key given, SecureRandom ignored) throws InvalidKeyException {
        key = null;
        secret = null;
        key = Keys.adoptPrivate(given, allowed);
    }

    @Override
    protected void engineInit(Key given, AlgorithmParameterSpec spec, SecureRandom ignored)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        engineInit(given, ignored);
        if (spec != null && !(spec instanceof NamedParameterSpec named
                && Algorithm.named(named.getName()).orElse(null) == key.algorithm)) {
            key = null;
            throw new InvalidAlgorithmParameterException("the only parameter is the name of the key's curve");
        }
    }

    @Override
    protected Key engineDoPhase(Key given, boolean isLast) throws InvalidKeyException {
        if (key == null || secret != null || !isLast) {
            throw new IllegalStateException("call init, then doPhase(key, true), then generateSecret");
        }
        BurnishKey peer = Keys.adoptPublic(given, Set.of(key.algorithm));
        try {
            secret = key.handle.use(ours -> peer.handle.use(theirs -> Native.exchange(ours, theirs)));
        } catch (Refusal refusal) {
            throw new InvalidKeyException(refusal.getMessage());
        }
        return null;
    }

    @Override
    protected byte[] engineGenerateSecret() {
        if (secret == null) {
            throw new IllegalStateException("call doPhase first");
        }
        byte[] result = secret;
        secret = null;
        return result;
    }

    @Override
    protected int engineGenerateSecret(byte[] out, int offset) throws ShortBufferException {
        if (secret != null && secret.length > out.length - offset) {
            throw new ShortBufferException("the secret has " + secret.length + " bytes");
        }
        byte[] result = engineGenerateSecret();
        System.arraycopy(result, 0, out, offset, result.length);
        Arrays.fill(result, (byte) 0);
        return result.length;
    }

    @Override
    protected SecretKey engineGenerateSecret(String name) throws NoSuchAlgorithmException {
        if (!"TlsPremasterSecret".equalsIgnoreCase(name) && !"Generic".equalsIgnoreCase(name)) {
            throw new NoSuchAlgorithmException("the secret is no key for " + name + ": hash it first");
        }
        byte[] result = engineGenerateSecret();
        SecretKey wrapped = new SecretKeySpec(result, name);
        Arrays.fill(result, (byte) 0);
        return wrapped;
    }
}
