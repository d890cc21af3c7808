package burnish.jca;

import static burnish.jca.Fixtures.MESSAGE;
import static burnish.jca.Fixtures.OURS;
import static burnish.jca.Fixtures.agree;
import static burnish.jca.Fixtures.generate;
import static burnish.jca.Fixtures.jdk;
import static burnish.jca.Fixtures.scheme;
import static burnish.jca.Fixtures.sign;
import static burnish.jca.Fixtures.verify;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdDSAParameterSpec;
import java.security.spec.KeySpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.PSSParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each side makes keys, signs and verifies, and takes the other's key objects as they are. */
class AgainstJdkTest {
    private static List<KeyPair> pairs(String kind) throws Exception {
        return List.of(generate(OURS, kind), generate(jdk(kind), kind));
    }

    private static void bothWays(String kind, KeyPair pair, String name, AlgorithmParameterSpec parameters)
            throws Exception {
        Signature ours = scheme(OURS, name, parameters), theirs = scheme(jdk(kind), name, parameters);
        for (Signature signer : List.of(ours, theirs)) {
            Signature verifier = signer == ours ? theirs : ours;
            byte[] signature = sign(signer, pair.getPrivate(), MESSAGE);
            assertTrue(verify(verifier, pair.getPublic(), MESSAGE, signature), name);
            assertFalse(verify(verifier, pair.getPublic(), new byte[9], signature), name);
        }
    }

    @Test
    void rsaSignatures() throws Exception {
        for (KeyPair pair : pairs("RSA")) {
            for (int bits : List.of(224, 256, 384, 512)) {
                String hash = "SHA-" + bits;
                bothWays("RSA", pair, "SHA" + bits + "withRSA", null);
                var pss = new PSSParameterSpec(hash, "MGF1", new MGF1ParameterSpec(hash), bits / 8, 1);
                bothWays("RSA", pair, "RSASSA-PSS", pss);
            }
            byte[] old = sign(scheme(jdk("RSA"), "SHA1withRSA", null), pair.getPrivate(), MESSAGE);
            assertTrue(verify(scheme(OURS, "SHA1withRSA", null), pair.getPublic(), MESSAGE, old));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"secp256r1", "secp384r1", "secp521r1"})
    void ecdsa(String curve) throws Exception {
        for (KeyPair pair : pairs(curve)) {
            for (String name : List.of("SHA256withECDSA", "SHA512withECDSAinP1363Format", "SHA3-384withECDSA",
                    "NONEwithECDSA")) {
                bothWays(curve, pair, name, null);
            }
        }
    }

    @Test
    void ed25519() throws Exception {
        for (KeyPair pair : pairs("Ed25519")) {
            bothWays("Ed25519", pair, "Ed25519", null);
            bothWays("Ed25519", pair, "Ed25519", new EdDSAParameterSpec(true));
            bothWays("Ed25519", pair, "EdDSA", new EdDSAParameterSpec(true, MESSAGE));
            bothWays("Ed25519", pair, "EdDSA", new EdDSAParameterSpec(false, MESSAGE));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"X25519", "secp256r1", "secp384r1", "secp521r1"})
    void keyAgreement(String kind) throws Exception {
        for (KeyPair one : pairs(kind)) {
            for (KeyPair other : pairs(kind)) {
                assertArrayEquals(agree(jdk(kind), one.getPrivate(), other.getPublic()),
                        agree(OURS, other.getPrivate(), one.getPublic()));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "RSA, RSAPublicKeySpec, RSAPrivateCrtKeySpec",
        "secp521r1, ECPublicKeySpec, ECPrivateKeySpec",
        "X25519, XECPublicKeySpec, XECPrivateKeySpec",
        "Ed25519, EdECPublicKeySpec, EdECPrivateKeySpec"
    })
    void keySpecs(String kind, String publicSpec, String privateSpec) throws Exception {
        for (Provider maker : List.of(OURS, jdk(kind))) {
            KeyPair pair = generate(maker, kind);
            String name = pair.getPublic().getAlgorithm();
            KeyFactory from = KeyFactory.getInstance(name, maker);
            KeyFactory to = KeyFactory.getInstance(name, maker == OURS ? jdk(kind) : OURS);
            for (Class<? extends KeySpec> type : List.of(X509EncodedKeySpec.class, spec(publicSpec))) {
                assertEquals(pair.getPublic(), to.generatePublic(from.getKeySpec(pair.getPublic(), type)));
            }
            KeyFactory ours = KeyFactory.getInstance(name, OURS);
            for (Class<? extends KeySpec> type : List.of(PKCS8EncodedKeySpec.class, spec(privateSpec))) {
                assertEquals(ours.translateKey(pair.getPrivate()),
                        ours.translateKey(to.generatePrivate(from.getKeySpec(pair.getPrivate(), type))));
            }
        }
    }

    private static Class<? extends KeySpec> spec(String name) throws ClassNotFoundException {
        return Class.forName("java.security.spec." + name).asSubclass(KeySpec.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "secp256r1", "X25519", "Ed25519"})
    void equalKeysHashAlikeAndSurviveSerialization(String kind) throws Exception {
        KeyPair pair = generate(OURS, kind);
        var bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(pair);
        var stored = new ByteArrayInputStream(bytes.toByteArray());
        var copy = (KeyPair) new ObjectInputStream(stored).readObject();
        KeyFactory factory = KeyFactory.getInstance(pair.getPublic().getAlgorithm(), OURS);
        assertEquals(pair.getPublic(), copy.getPublic());
        assertEquals(pair.getPrivate(), factory.translateKey(copy.getPrivate()));
        assertEquals(pair.getPrivate().hashCode(), factory.translateKey(copy.getPrivate()).hashCode());
    }
}
