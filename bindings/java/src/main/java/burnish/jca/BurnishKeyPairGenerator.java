package burnish.jca;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGeneratorSpi;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Randomness comes from the operating system, whatever SecureRandom is given. */
final class BurnishKeyPairGenerator extends KeyPairGeneratorSpi {
    private static final String RSA_LIMITS = "an RSA key has 2048 to 8192 bits, and the exponent 65537";

    private final Set<Algorithm> allowed;
    private Algorithm algorithm;
    private int rsaBits = 3072;

    BurnishKeyPairGenerator(Set<Algorithm> allowed) {
        this.allowed = allowed;
        algorithm = Stream.of(Algorithm.ML_KEM_768, Algorithm.ML_DSA_65)
                .filter(allowed::contains)
                .findFirst()
                .orElse(allowed.iterator().next());
    }

    private static boolean isRsaSize(int bits) {
        return 2048 <= bits && bits <= 8192;
    }

    @Override
    public void initialize(int bits, SecureRandom ignored) {
        if (algorithm != Algorithm.RSA) {
            algorithm = allowed.stream()
                    .filter(each -> each.bits != 0 && each.bits == bits)
                    .findFirst()
                    .orElseThrow(() -> new InvalidParameterException(
                            bits + " is not a key size of " + Keys.list(allowed)));
        } else if (isRsaSize(bits)) {
            rsaBits = bits;
        } else {
            throw new InvalidParameterException(RSA_LIMITS);
        }
    }

    @Override
    public void initialize(AlgorithmParameterSpec spec, SecureRandom ignored)
            throws InvalidAlgorithmParameterException {
        if (algorithm == Algorithm.RSA) {
            if (!(spec instanceof RSAKeyGenParameterSpec rsa) || !isRsaSize(rsa.getKeysize())
                    || rsa.getKeyParams() != null
                    || rsa.getPublicExponent() != null
                            && !rsa.getPublicExponent().equals(RSAKeyGenParameterSpec.F4)) {
                throw new InvalidAlgorithmParameterException(RSA_LIMITS);
            }
            rsaBits = rsa.getKeysize();
            return;
        }
        Optional<Algorithm> wanted = spec instanceof NamedParameterSpec named
                ? Algorithm.named(named.getName())
                : spec instanceof ECParameterSpec curve ? Curves.matching(curve) : Optional.empty();
        String name = spec instanceof NamedParameterSpec named ? named.getName() : "that";
        algorithm = wanted.filter(allowed::contains).orElseThrow(
                () -> new InvalidAlgorithmParameterException(name + " is not " + Keys.list(allowed)));
    }

    @Override
    public KeyPair generateKeyPair() {
        try {
            return Keys.pair(algorithm, Native.generate(algorithm.title(), rsaBits));
        } catch (Refusal refusal) {
            throw new ProviderException(refusal.getMessage());
        }
    }
}
