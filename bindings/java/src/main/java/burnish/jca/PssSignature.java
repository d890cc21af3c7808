package burnish.jca;

import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.ProviderException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Set;

final class PssSignature extends BurnishSignature {
    private PSSParameterSpec parameters;

    PssSignature() {
        super(Set.of(Algorithm.RSA), null);
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec spec) throws InvalidAlgorithmParameterException {
        if (!(spec instanceof PSSParameterSpec pss)) {
            throw new InvalidAlgorithmParameterException("RSASSA-PSS needs a PSSParameterSpec");
        }
        Hash hash = Hash.named(pss.getDigestAlgorithm()).filter(Hash::suitsRsa).orElse(null);
        if (hash == null
                || !"MGF1".equalsIgnoreCase(pss.getMGFAlgorithm())
                || !(pss.getMGFParameters() instanceof MGF1ParameterSpec mask)
                || Hash.named(mask.getDigestAlgorithm()).orElse(null) != hash
                || pss.getTrailerField() != PSSParameterSpec.TRAILER_FIELD_BC) {
            throw new InvalidAlgorithmParameterException(
                    "PSS needs SHA-1 to SHA-512, MGF1 over the same hash, and the trailer 1");
        }
        setScheme(new Scheme(Native.DIGEST | Native.PSS, hash, pss.getSaltLength(), null));
        parameters = pss;
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        if (parameters == null) {
            return null;
        }
        try {
            AlgorithmParameters encoded = AlgorithmParameters.getInstance("RSASSA-PSS");
            encoded.init(parameters);
            return encoded;
        } catch (GeneralSecurityException error) {
            throw new ProviderException(error);
        }
    }
}
