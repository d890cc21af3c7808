package burnish.jca;

import static burnish.jca.Fixtures.MESSAGE;
import static burnish.jca.Fixtures.OURS;
import static burnish.jca.Fixtures.agree;
import static burnish.jca.Fixtures.generate;
import static burnish.jca.Fixtures.scheme;
import static burnish.jca.Fixtures.sign;
import static burnish.jca.Fixtures.verify;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.security.spec.XECPublicKeySpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Wrong arguments and many threads give Java's ordinary exceptions, or right results. */
class MisuseTest {
    private static final Map<String, String> SCHEMES = Map.of(
            "RSA", "SHA256withRSA", "secp384r1", "SHA384withECDSA", "Ed25519", "Ed25519",
            "ML-DSA-87", "ML-DSA");

    @Test
    void wrongLengthsAndKeysForSignatures() throws Exception {
        for (var each : SCHEMES.entrySet()) {
            KeyPair pair = generate(OURS, each.getKey());
            Signature scheme = scheme(OURS, each.getValue(), null);
            byte[] signature = sign(scheme, pair.getPrivate(), MESSAGE);
            for (int length : List.of(0, 1, signature.length - 1, signature.length + 1, 20_000)) {
                assertFalse(verify(scheme, pair.getPublic(), MESSAGE, Arrays.copyOf(signature, length)));
            }
            assertThrows(SignatureException.class, () -> scheme.verify(null));
            assertThrows(InvalidKeyException.class, () -> scheme.initSign(null));
            for (String other : SCHEMES.values()) {
                Signature wrong = scheme(OURS, other, null);
                if (!other.equals(each.getValue())) {
                    assertThrows(InvalidKeyException.class, () -> wrong.initSign(pair.getPrivate()));
                    assertThrows(InvalidKeyException.class, () -> wrong.initVerify(pair.getPublic()));
                }
            }
        }
    }

    @Test
    void damagedEncodings() throws Exception {
        for (String kind : SCHEMES.keySet()) {
            KeyPair pair = generate(OURS, kind);
            KeyFactory factory = KeyFactory.getInstance(pair.getPublic().getAlgorithm(), OURS);
            byte[] file = pair.getPrivate().getEncoded();
            for (int length = 0; length < file.length; length += 7) {
                var cut = new PKCS8EncodedKeySpec(Arrays.copyOf(file, length));
                assertThrows(InvalidKeySpecException.class, () -> factory.generatePrivate(cut));
            }
            var swapped = new X509EncodedKeySpec(file);
            assertThrows(InvalidKeySpecException.class, () -> factory.generatePublic(swapped));
            assertThrows(InvalidKeySpecException.class, () -> factory.generatePublic(null));
            KeyFactory other = KeyFactory.getInstance("X25519", OURS);
            var whole = new PKCS8EncodedKeySpec(file);
            assertThrows(InvalidKeySpecException.class, () -> other.generatePrivate(whole));
        }
    }

    @Test
    void wrongPeersAndSizes() throws Exception {
        KeyPair small = generate(OURS, "secp256r1"), large = generate(OURS, "secp521r1");
        assertThrows(InvalidKeyException.class, () -> agree(OURS, small.getPrivate(), large.getPublic()));
        assertThrows(InvalidKeyException.class, () -> agree(OURS, small.getPrivate(), small.getPrivate()));
        var lowOrder = KeyFactory.getInstance("XDH", OURS)
                .generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, BigInteger.ONE));
        assertThrows(InvalidKeyException.class,
                () -> agree(OURS, generate(OURS, "X25519").getPrivate(), lowOrder));
        assertThrows(InvalidAlgorithmParameterException.class, () -> generate(OURS, "secp256k1"));
        assertThrows(InvalidParameterException.class,
                () -> KeyPairGenerator.getInstance("RSA", OURS).initialize(1024));
    }

    @Test
    void wrongInputsToMlKem() throws Exception {
        MlKem kem = MlKem.ML_KEM_512;
        KeyPair pair = kem.generateKeyPair();
        var sent = kem.encapsulate(kem.publicKeyFromBytes(kem.publicKeyBytes(pair.getPublic())));
        assertArrayEquals(sent.sharedSecret(), kem.decapsulate(pair.getPrivate(), sent.ciphertext()));
        for (int length : List.of(0, 63, 767, 769, 20_000)) {
            byte[] wrong = new byte[length];
            assertThrows(IllegalArgumentException.class, () -> kem.decapsulate(pair.getPrivate(), wrong));
            assertThrows(InvalidKeyException.class, () -> kem.publicKeyFromBytes(wrong));
            assertThrows(InvalidKeyException.class, () -> kem.keyPairFromSeed(wrong));
        }
        assertThrows(NullPointerException.class, () -> kem.decapsulate(pair.getPrivate(), null));
        assertThrows(InvalidKeyException.class, () -> MlKem.ML_KEM_768.encapsulate(pair.getPublic()));
    }

    @Test
    void threadsShareAKeyUntilItIsDestroyed() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(8);
        for (var each : SCHEMES.entrySet()) {
            KeyPair pair = generate(OURS, each.getKey());
            var signed = new CountDownLatch(40);
            Callable<Void> untilRefused = () -> {
                Signature scheme = scheme(OURS, each.getValue(), null);
                for (;;) {
                    byte[] signature;
                    try {
                        signature = sign(scheme, pair.getPrivate(), MESSAGE);
                    } finally {
                        signed.countDown();
                    }
                    assertTrue(verify(scheme, pair.getPublic(), MESSAGE, signature));
                }
            };
            var work = Collections.nCopies(40, untilRefused).stream().map(pool::submit).toList();
            signed.await();
            pair.getPrivate().destroy();
            for (Future<Void> one : work) {
                Throwable cause = assertThrows(ExecutionException.class, one::get).getCause();
                assertInstanceOf(GeneralSecurityException.class, cause);
                assertTrue(cause.getMessage().contains("destroyed"));
            }
        }
        pool.shutdown();
    }

    @Test
    void aSmallThreadGetsAnErrorOrTheResult() throws Exception {
        KeyPair pair = generate(OURS, "ML-DSA-87");
        Signature scheme = scheme(OURS, "ML-DSA", null);
        for (int kilobytes = 128; kilobytes <= 256; kilobytes += 4) {
            var task = new FutureTask<>(() -> sign(scheme, pair.getPrivate(), MESSAGE));
            new Thread(null, task, "small", kilobytes * 1024L).start();
            try {
                byte[] signature = task.get();
                assertTrue(verify(scheme, pair.getPublic(), MESSAGE, signature));
            } catch (ExecutionException error) {
                assertInstanceOf(StackOverflowError.class, error.getCause());
                assertTrue(kilobytes < 256);
            }
        }
    }
}
