package burnish.jca;

import static burnish.jca.Fixtures.MESSAGE;
import static burnish.jca.Fixtures.OURS;
import static burnish.jca.Fixtures.sign;
import static burnish.jca.Fixtures.verify;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;
import java.security.Signature;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A program that names no provider gets this one where it can, and the JDK's otherwise. */
class InstalledFirstTest {
    @BeforeAll
    static void install() {
        Security.insertProviderAt(OURS, 1);
    }

    @AfterAll
    static void remove() {
        Security.removeProvider(OURS.getName());
    }

    private static String signer(KeyPairGenerator generator, String name) throws Exception {
        KeyPair pair = generator.generateKeyPair();
        var encoded = new X509EncodedKeySpec(pair.getPublic().getEncoded());
        var decoded = KeyFactory.getInstance(pair.getPublic().getAlgorithm()).generatePublic(encoded);
        Signature scheme = Signature.getInstance(name);
        byte[] signature = sign(scheme, pair.getPrivate(), MESSAGE);
        assertTrue(verify(Signature.getInstance(name), decoded, MESSAGE, signature));
        return scheme.getProvider().getName();
    }

    private static KeyPairGenerator rsa(int bits) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(bits);
        return generator;
    }

    @Test
    void whatTheLibraryHasComesFromIt() throws Exception {
        assertEquals("Burnish", signer(rsa(2048), "SHA256withRSA"));
        assertEquals("Burnish", signer(KeyPairGenerator.getInstance("EC"), "SHA256withECDSA"));
        assertEquals("Burnish", signer(KeyPairGenerator.getInstance("EdDSA"), "EdDSA"));
    }

    @Test
    void theRestStillWorks() throws Exception {
        assertEquals("SunRsaSign", signer(rsa(1024), "SHA256withRSA"));
        assertEquals("SunRsaSign", signer(rsa(2048), "SHA1withRSA"));
        KeyPairGenerator edwards = KeyPairGenerator.getInstance("EdDSA");
        edwards.initialize(NamedParameterSpec.ED448);
        assertEquals("SunEC", signer(edwards, "EdDSA"));
    }
}
