package burnish.jca;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Where keys are made: generated, decoded, or taken over from another provider. */
final class Keys {
    private Keys() {}

    static BurnishKey.Public publicKey(Algorithm algorithm, long address) {
        return switch (algorithm.family) {
            case RSA -> new StandardKeys.RsaPublic(algorithm, address);
            case EC -> new StandardKeys.EcPublic(algorithm, address);
            case XDH -> new StandardKeys.XdhPublic(algorithm, address);
            case EDDSA -> new StandardKeys.EdPublic(algorithm, address);
            case ML_KEM, ML_DSA -> new BurnishKey.Public(algorithm, address);
        };
    }

    static BurnishKey.Private privateKey(Algorithm algorithm, long address) {
        return switch (algorithm.family) {
            case RSA -> new StandardKeys.RsaPrivate(algorithm, address);
            case EC -> new StandardKeys.EcPrivate(algorithm, address);
            case XDH -> new StandardKeys.XdhPrivate(algorithm, address);
            case EDDSA -> new StandardKeys.EdPrivate(algorithm, address);
            case ML_KEM, ML_DSA -> new BurnishKey.Private(algorithm, address);
        };
    }

    static KeyPair pair(Algorithm algorithm, long privateAddress) {
        BurnishKey.Private key = privateKey(algorithm, privateAddress);
        return new KeyPair(key.publicHalf(), key);
    }

    /** It zeroes `encoded`. */
    static BurnishKey decode(boolean isPrivate, byte[] encoded, Set<Algorithm> allowed)
            throws InvalidKeyException {
        try {
            long address = Native.load(isPrivate, encoded);
            Algorithm algorithm = Algorithm.named(Native.algorithm(address)).orElseThrow();
            return check(isPrivate ? privateKey(algorithm, address) : publicKey(algorithm, address), allowed);
        } catch (Refusal refusal) {
            throw new InvalidKeyException(refusal.getMessage());
        } finally {
            Arrays.fill(encoded, (byte) 0);
        }
    }

    static BurnishKey adoptPrivate(Key key, Set<Algorithm> allowed) throws InvalidKeyException {
        if (!(key instanceof PrivateKey)) {
            throw new InvalidKeyException("a private key is needed");
        }
        return adopt(key, true, allowed);
    }

    static BurnishKey adoptPublic(Key key, Set<Algorithm> allowed) throws InvalidKeyException {
        if (!(key instanceof PublicKey)) {
            throw new InvalidKeyException("a public key is needed");
        }
        return adopt(key, false, allowed);
    }

    private static BurnishKey adopt(Key key, boolean isPrivate, Set<Algorithm> allowed)
            throws InvalidKeyException {
        if (key instanceof BurnishKey ours) {
            return check(ours, allowed);
        }
        byte[] encoded = key.getEncoded();
        if (encoded == null) {
            throw new InvalidKeyException("the key does not give out its encoding");
        }
        // Not every provider gives out a copy.
        return decode(isPrivate, encoded.clone(), allowed);
    }

    private static BurnishKey check(BurnishKey key, Set<Algorithm> allowed) throws InvalidKeyException {
        if (key.handle.isDestroyed()) {
            throw new InvalidKeyException("the key has been destroyed");
        }
        if (!allowed.contains(key.algorithm)) {
            throw new InvalidKeyException(
                    "the key is for " + key.algorithm.title() + ", not " + list(allowed));
        }
        return key;
    }

    static String list(Set<Algorithm> algorithms) {
        return algorithms.stream().map(Algorithm::title).collect(Collectors.joining(" or "));
    }
}
