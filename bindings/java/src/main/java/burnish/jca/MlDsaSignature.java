package burnish.jca;

import java.security.InvalidAlgorithmParameterException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Set;

final class MlDsaSignature extends BurnishSignature {
    MlDsaSignature(Set<Algorithm> allowed) {
        super(allowed, Scheme.PLAIN);
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec spec) throws InvalidAlgorithmParameterException {
        if (spec instanceof ContextParameterSpec given) {
            setScheme(new Scheme(0, null, 0, given.context));
        } else if (spec != null) {
            throw new InvalidAlgorithmParameterException("ML-DSA takes a ContextParameterSpec");
        }
    }
}
