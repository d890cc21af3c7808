package burnish.jca;

import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyRep;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;

/** A key in native memory. */
abstract class BurnishKey implements Key {
    final Algorithm algorithm;
    final Handle handle;
    private volatile Key jdkTwin;
    private int hash;

    BurnishKey(Algorithm algorithm, long address) {
        this.algorithm = algorithm;
        handle = new Handle(address, algorithm.family.nativeBytes);
    }

    final byte[] export(int format) throws Refusal {
        return handle.use(address -> Native.export(address, format));
    }

    /** The same key as an object of the JDK, which has its numbers. */
    final <T> T twin(Class<T> type) {
        Key twin = jdkTwin;
        if (twin == null || handle.isDestroyed()) {
            KeyFactory factory = algorithm.family.jdkFactory();
            byte[] encoded = getEncoded();
            try {
                twin = this instanceof PrivateKey
                        ? factory.generatePrivate(new PKCS8EncodedKeySpec(encoded))
                        : factory.generatePublic(new X509EncodedKeySpec(encoded));
            } catch (InvalidKeySpecException error) {
                throw new ProviderException("the JDK cannot read this key", error);
            } finally {
                Arrays.fill(encoded, (byte) 0);
            }
            jdkTwin = twin;
        }
        return type.cast(twin);
    }

    final void forgetTwin() {
        jdkTwin = null;
    }

    @Override
    public final String getAlgorithm() {
        return algorithm.family.jcaName;
    }

    /** From Java 22 on, this is a method of every public and private key. */
    public AlgorithmParameterSpec getParams() {
        return algorithm == Algorithm.RSA ? null : new NamedParameterSpec(algorithm.title());
    }

    @Override
    public final byte[] getEncoded() {
        try {
            return export(Native.DER);
        } catch (Refusal refusal) {
            throw new IllegalStateException(refusal.getMessage());
        }
    }

    @Override
    public final boolean equals(Object other) {
        if (other == this) {
            return true;
        }
        if (!(other instanceof Key key) || !getFormat().equals(key.getFormat()) || handle.isDestroyed()
                || other instanceof BurnishKey ours && ours.handle.isDestroyed()) {
            return false;
        }
        byte[] encoded = getEncoded();
        try {
            return MessageDigest.isEqual(encoded, key.getEncoded());
        } finally {
            Arrays.fill(encoded, (byte) 0);
        }
    }

    /** It tells nothing of a secret. */
    @Override
    public final int hashCode() {
        if (hash == 0 && !handle.isDestroyed()) {
            hash = Arrays.hashCode((this instanceof Private key ? key.publicHalf() : this).getEncoded());
        }
        return hash;
    }

    @Override
    public final String toString() {
        return "Burnish " + algorithm.title() + (this instanceof PrivateKey ? " private key" : " public key");
    }

    final Object writeReplace() {
        KeyRep.Type type = this instanceof PrivateKey ? KeyRep.Type.PRIVATE : KeyRep.Type.PUBLIC;
        return new KeyRep(type, getAlgorithm(), getFormat(), getEncoded());
    }

    static class Public extends BurnishKey implements PublicKey {
        Public(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public final String getFormat() {
            return "X.509";
        }
    }

    static class Private extends BurnishKey implements PrivateKey {
        Private(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        final Public publicHalf() {
            try {
                return Keys.publicKey(algorithm, handle.use(Native::publicHalf));
            } catch (Refusal refusal) {
                throw new IllegalStateException(refusal.getMessage());
            }
        }

        @Override
        public final String getFormat() {
            return "PKCS#8";
        }

        @Override
        public final void destroy() {
            handle.destroy();
            forgetTwin();
        }

        @Override
        public final boolean isDestroyed() {
            return handle.isDestroyed();
        }
    }
}
