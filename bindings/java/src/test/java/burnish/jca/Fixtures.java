package burnish.jca;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import javax.crypto.KeyAgreement;

final class Fixtures {
    static final Provider OURS = new BurnishProvider();
    static final byte[] MESSAGE = "a message".getBytes();

    private Fixtures() {}

    static Provider jdk(String kind) {
        return Security.getProvider(kind.equals("RSA") ? "SunRsaSign" : "SunEC");
    }

    /** A kind is an algorithm, or the name of a curve. */
    static KeyPair generate(Provider provider, String kind) throws GeneralSecurityException {
        boolean isCurve = kind.startsWith("secp");
        KeyPairGenerator generator = KeyPairGenerator.getInstance(isCurve ? "EC" : kind, provider);
        if (isCurve) {
            generator.initialize(new ECGenParameterSpec(kind));
        } else if (kind.equals("RSA")) {
            generator.initialize(2048);
        }
        return generator.generateKeyPair();
    }

    static Signature scheme(Provider provider, String name, AlgorithmParameterSpec parameters)
            throws GeneralSecurityException {
        Signature signature = Signature.getInstance(name, provider);
        if (parameters != null) {
            signature.setParameter(parameters);
        }
        return signature;
    }

    static byte[] sign(Signature scheme, PrivateKey key, byte[] message) throws GeneralSecurityException {
        scheme.initSign(key);
        scheme.update(message[0]);
        scheme.update(message, 1, message.length - 1);
        return scheme.sign();
    }

    static boolean verify(Signature scheme, PublicKey key, byte[] message, byte[] signature)
            throws GeneralSecurityException {
        scheme.initVerify(key);
        scheme.update(message);
        return scheme.verify(signature);
    }

    static byte[] agree(Provider provider, Key key, Key peer) throws GeneralSecurityException {
        String name = key.getAlgorithm().equals("EC") ? "ECDH" : "XDH";
        KeyAgreement agreement = KeyAgreement.getInstance(name, provider);
        agreement.init(key);
        agreement.doPhase(peer, true);
        return agreement.generateSecret();
    }
}
