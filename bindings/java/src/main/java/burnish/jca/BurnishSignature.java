package burnish.jca;

import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Set;

/** Every signature scheme. One with no hash of its own keeps the message until it is complete. */
class BurnishSignature extends SignatureSpi {
    /** The hash and the context may be null. */
    record Scheme(int flags, Hash hash, int saltLength, byte[] context) {
        static final Scheme PLAIN = new Scheme(0, null, 0, null);

        static Scheme ofDigest(Hash hash, int flags) {
            return new Scheme(flags | Native.DIGEST, hash, 0, null);
        }

        int hashNumber() {
            return hash == null ? 0 : hash.number;
        }
    }

    private interface Step<T> {
        T on(long key, byte[] message, int length) throws Refusal;
    }

    private static final int LARGEST_KEPT_BUFFER = 1 << 16;

    private final Set<Algorithm> allowed;
    private Scheme scheme;
    private MessageDigest digest;
    private BurnishKey key;
    private byte[] buffer = {};
    private int buffered;
    private boolean hasBegun;

    /** With a null scheme, parameters must give one. */
    BurnishSignature(Set<Algorithm> allowed, Scheme scheme) {
        this.allowed = allowed;
        adopt(scheme);
    }

    private void adopt(Scheme next) {
        scheme = next;
        digest = next == null || next.hash == null ? null : next.hash.start();
    }

    final void setScheme(Scheme next) throws InvalidAlgorithmParameterException {
        if (hasBegun) {
            throw new InvalidAlgorithmParameterException("parameters cannot change within a message");
        }
        adopt(next);
    }

    private void restart() {
        Arrays.fill(buffer, 0, buffered, (byte) 0);
        if (buffer.length > LARGEST_KEPT_BUFFER) {
            buffer = new byte[0];
        }
        if (digest != null) {
            digest.reset();
        }
        buffered = 0;
        hasBegun = false;
    }

    @Override
    protected final void engineInitSign(PrivateKey given) throws InvalidKeyException {
        key = null;
        restart();
        // Refusing now lets the JCA try the next provider.
        if (scheme != null && scheme.hash == Hash.SHA1) {
            throw new InvalidKeyException("SHA-1 is too weak for new signatures");
        }
        key = Keys.adoptPrivate(given, allowed);
    }

    @Override
    protected final void engineInitVerify(PublicKey given) throws InvalidKeyException {
        key = null;
        restart();
        key = Keys.adoptPublic(given, allowed);
    }

    private void checkReady() throws SignatureException {
        if (key == null || scheme == null) {
            throw new SignatureException(key == null ? "the key was refused" : "set the parameters first");
        }
    }

    @Override
    protected final void engineUpdate(byte one) throws SignatureException {
        engineUpdate(new byte[] {one}, 0, 1);
    }

    @Override
    protected final void engineUpdate(byte[] bytes, int offset, int length) throws SignatureException {
        checkReady();
        hasBegun = true;
        if (digest != null) {
            digest.update(bytes, offset, length);
            return;
        }
        if (length > buffer.length - buffered) {
            if (buffered + length < 0) {
                throw new SignatureException("the message is too long to keep in memory");
            }
            buffer = Arrays.copyOf(buffer, Math.max(buffered + length, 2 * buffer.length));
        }
        System.arraycopy(bytes, offset, buffer, buffered, length);
        buffered += length;
    }

    private <T> T finish(Step<T> step) throws SignatureException {
        checkReady();
        byte[] message = digest == null ? buffer : digest.digest();
        int length = digest == null ? buffered : message.length;
        try {
            return key.handle.use(address -> step.on(address, message, length));
        } catch (Refusal refusal) {
            throw new SignatureException(refusal.getMessage());
        } finally {
            restart();
        }
    }

    @Override
    protected final byte[] engineSign() throws SignatureException {
        return finish((address, message, length) -> Native.sign(address, message, length,
                scheme.flags, scheme.hashNumber(), scheme.saltLength, scheme.context));
    }

    @Override
    protected final boolean engineVerify(byte[] signature) throws SignatureException {
        if (signature == null) {
            throw new SignatureException("the signature is null");
        }
        return finish((address, message, length) -> Native.verify(address, message, length,
                scheme.flags, scheme.hashNumber(), scheme.saltLength, scheme.context, signature));
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec spec) throws InvalidAlgorithmParameterException {
        if (spec != null) {
            throw new InvalidAlgorithmParameterException("this signature takes no parameters");
        }
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return null;
    }

    @Override
    @Deprecated
    protected final void engineSetParameter(String name, Object value) {
        throw new InvalidParameterException("there is no parameter " + name);
    }

    @Override
    @Deprecated
    protected final Object engineGetParameter(String name) {
        throw new InvalidParameterException("there is no parameter " + name);
    }
}
