package burnish.jca;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A family with its curve or parameter set. */
enum Algorithm {
    RSA(Family.RSA, 0, "RSA", "1.2.840.113549.1.1.1"),
    P256(Family.EC, 256, "P-256", "1.2.840.10045.3.1.7", "secp256r1", "prime256v1", "NIST P-256"),
    P384(Family.EC, 384, "P-384", "1.3.132.0.34", "secp384r1", "NIST P-384"),
    P521(Family.EC, 521, "P-521", "1.3.132.0.35", "secp521r1", "NIST P-521"),
    X25519(Family.XDH, 255, "X25519", "1.3.101.110"),
    ED25519(Family.EDDSA, 255, "Ed25519", "1.3.101.112"),
    ML_KEM_512(Family.ML_KEM, 0, "ML-KEM-512", "2.16.840.1.101.3.4.4.1"),
    ML_KEM_768(Family.ML_KEM, 0, "ML-KEM-768", "2.16.840.1.101.3.4.4.2"),
    ML_KEM_1024(Family.ML_KEM, 0, "ML-KEM-1024", "2.16.840.1.101.3.4.4.3"),
    ML_DSA_44(Family.ML_DSA, 0, "ML-DSA-44", "2.16.840.1.101.3.4.3.17"),
    ML_DSA_65(Family.ML_DSA, 0, "ML-DSA-65", "2.16.840.1.101.3.4.3.18"),
    ML_DSA_87(Family.ML_DSA, 0, "ML-DSA-87", "2.16.840.1.101.3.4.3.19");

    final Family family;
    /** The key size that asks for it, or 0. */
    final int bits;
    /** The library's name, the object identifier, and other names. */
    private final List<String> names;

    Algorithm(Family family, int bits, String... names) {
        this.family = family;
        this.bits = bits;
        this.names = List.of(names);
    }

    String title() {
        return names.get(0);
    }

    String identifier() {
        return names.get(1);
    }

    static Optional<Algorithm> named(String name) {
        return Arrays.stream(values())
                .filter(each -> each.names.stream().anyMatch(name::equalsIgnoreCase))
                .findFirst();
    }

    static Set<Algorithm> of(Family family) {
        Set<Algorithm> members = EnumSet.allOf(Algorithm.class);
        members.removeIf(each -> each.family != family);
        return members;
    }
}
