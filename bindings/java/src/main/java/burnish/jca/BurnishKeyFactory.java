package burnish.jca;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyFactorySpi;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.EncodedKeySpec;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Set;

final class BurnishKeyFactory extends KeyFactorySpi {
    private final Set<Algorithm> allowed;

    BurnishKeyFactory(Set<Algorithm> allowed) {
        this.allowed = allowed;
    }

    @Override
    protected PublicKey engineGeneratePublic(KeySpec spec) throws InvalidKeySpecException {
        return (PublicKey) decode(false, spec instanceof X509EncodedKeySpec file
                ? file.getEncoded() : forNumbers().generatePublic(spec).getEncoded());
    }

    @Override
    protected PrivateKey engineGeneratePrivate(KeySpec spec) throws InvalidKeySpecException {
        return (PrivateKey) decode(true, spec instanceof PKCS8EncodedKeySpec file
                ? file.getEncoded() : forNumbers().generatePrivate(spec).getEncoded());
    }

    @Override
    protected <T extends KeySpec> T engineGetKeySpec(Key key, Class<T> type) throws InvalidKeySpecException {
        BurnishKey ours;
        try {
            ours = engineTranslateKey(key);
        } catch (InvalidKeyException error) {
            throw new InvalidKeySpecException(error.getMessage());
        }
        if (type != KeySpec.class && !EncodedKeySpec.class.isAssignableFrom(type)) {
            return forNumbers().getKeySpec(ours.twin(Key.class), type);
        }
        KeySpec file = ours instanceof PrivateKey
                ? new PKCS8EncodedKeySpec(ours.getEncoded()) : new X509EncodedKeySpec(ours.getEncoded());
        if (!type.isInstance(file)) {
            throw new InvalidKeySpecException("this key's encoding is " + ours.getFormat());
        }
        return type.cast(file);
    }

    @Override
    protected BurnishKey engineTranslateKey(Key key) throws InvalidKeyException {
        return key instanceof PrivateKey ? Keys.adoptPrivate(key, allowed) : Keys.adoptPublic(key, allowed);
    }

    private BurnishKey decode(boolean isPrivate, byte[] encoded) throws InvalidKeySpecException {
        try {
            return Keys.decode(isPrivate, encoded, allowed);
        } catch (InvalidKeyException error) {
            throw new InvalidKeySpecException(error.getMessage());
        }
    }

    private KeyFactory forNumbers() throws InvalidKeySpecException {
        Family family = allowed.iterator().next().family;
        if (!family.hasNumbers()) {
            throw new InvalidKeySpecException(
                    "a public key's spec is X509EncodedKeySpec, and a private key's PKCS8EncodedKeySpec");
        }
        return family.jdkFactory();
    }
}
