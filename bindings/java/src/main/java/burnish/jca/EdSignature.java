package burnish.jca;

import java.security.InvalidAlgorithmParameterException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdDSAParameterSpec;
import java.util.Set;

/** Ed25519, and with parameters Ed25519ph and Ed25519ctx. */
final class EdSignature extends BurnishSignature {
    EdSignature() {
        super(Set.of(Algorithm.ED25519), Scheme.PLAIN);
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec spec) throws InvalidAlgorithmParameterException {
        if (spec == null) {
            return;
        }
        if (!(spec instanceof EdDSAParameterSpec given)) {
            throw new InvalidAlgorithmParameterException("Ed25519 takes an EdDSAParameterSpec");
        }
        byte[] context = given.getContext().orElse(null);
        if (given.isPrehash()) {
            setScheme(new Scheme(Native.DIGEST, Hash.SHA512, 0, context));
        } else if (context == null || context.length > 0) {
            setScheme(new Scheme(0, null, 0, context));
        } else {
            throw new InvalidAlgorithmParameterException("the context of Ed25519ctx cannot be empty");
        }
    }
}
