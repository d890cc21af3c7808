package burnish.jca;

import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The NIST curves as the JDK describes them. */
final class Curves {
    private static final Map<Algorithm, ECParameterSpec> KNOWN = new ConcurrentHashMap<>();

    private Curves() {}

    static ECParameterSpec parametersOf(Algorithm curve) {
        return KNOWN.computeIfAbsent(curve, Curves::lookUp);
    }

    static Optional<Algorithm> matching(ECParameterSpec wanted) {
        return Algorithm.of(Family.EC).stream()
                .filter(curve -> same(parametersOf(curve), wanted))
                .findFirst();
    }

    private static boolean same(ECParameterSpec one, ECParameterSpec other) {
        return one.getCurve().equals(other.getCurve())
                && one.getGenerator().equals(other.getGenerator())
                && one.getOrder().equals(other.getOrder())
                && one.getCofactor() == other.getCofactor();
    }

    private static ECParameterSpec lookUp(Algorithm curve) {
        try {
            AlgorithmParameters parameters = AlgorithmParameters.getInstance("EC");
            parameters.init(new ECGenParameterSpec(curve.identifier()));
            return parameters.getParameterSpec(ECParameterSpec.class);
        } catch (GeneralSecurityException error) {
            throw new ProviderException("no provider has the parameters of " + curve.title(), error);
        }
    }
}
