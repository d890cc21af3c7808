package burnish.jca;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.ProviderException;

/** What the JCA calls a key's algorithm. */
enum Family {
    RSA("RSA", "SunRsaSign", 8192),
    EC("EC", "SunEC", 0),
    XDH("XDH", "SunEC", 0),
    EDDSA("EdDSA", "SunEC", 0),
    ML_KEM("ML-KEM", null, 2048),
    ML_DSA("ML-DSA", null, 2048);

    final String jcaName;
    /** Roughly, and 0 if that is little. */
    final int nativeBytes;
    private final String jdkProvider;

    Family(String jcaName, String jdkProvider, int nativeBytes) {
        this.jcaName = jcaName;
        this.jdkProvider = jdkProvider;
        this.nativeBytes = nativeBytes;
    }

    boolean hasNumbers() {
        return jdkProvider != null;
    }

    /** The JDK's own factory, which converts between an encoding and a key's numbers. */
    KeyFactory jdkFactory() {
        try {
            return KeyFactory.getInstance(jcaName, jdkProvider);
        } catch (GeneralSecurityException error) {
            throw new ProviderException("a key's numbers need the JDK's provider " + jdkProvider, error);
        }
    }
}
