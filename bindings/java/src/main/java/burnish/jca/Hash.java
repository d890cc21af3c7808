package burnish.jca;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.ProviderException;
import java.util.Arrays;
import java.util.Optional;

/** The JDK computes these, so that a message of any length can come in pieces. */
enum Hash {
    SHA1("SHA-1", 160),
    SHA224("SHA-224", 224),
    SHA256("SHA-256", 256),
    SHA384("SHA-384", 384),
    SHA512("SHA-512", 512),
    SHA3_224("SHA3-224", 3224),
    SHA3_256("SHA3-256", 3256),
    SHA3_384("SHA3-384", 3384),
    SHA3_512("SHA3-512", 3512);

    private final String jcaName;
    /** Its burnish_hash. */
    final int number;

    Hash(String jcaName, int number) {
        this.jcaName = jcaName;
        this.number = number;
    }

    static Optional<Hash> named(String name) {
        return Arrays.stream(values())
                .filter(each -> each.jcaName.equalsIgnoreCase(name) || each.prefix().equalsIgnoreCase(name))
                .findFirst();
    }

    /** As in "SHA256withRSA". */
    String prefix() {
        return name().replace('_', '-');
    }

    boolean suitsRsa() {
        return compareTo(SHA512) <= 0;
    }

    MessageDigest start() {
        try {
            return MessageDigest.getInstance(jcaName);
        } catch (NoSuchAlgorithmException error) {
            throw new ProviderException(error);
        }
    }
}
