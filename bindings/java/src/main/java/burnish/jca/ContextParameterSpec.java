package burnish.jca;

import java.security.spec.AlgorithmParameterSpec;

/** The context string of an ML-DSA signature, for {@code Signature.setParameter}. */
public final class ContextParameterSpec implements AlgorithmParameterSpec {
    final byte[] context;

    /** The context has at most 255 bytes. */
    public ContextParameterSpec(byte[] context) {
        if (context.length > 255) {
            throw new IllegalArgumentException("the context has more than 255 bytes");
        }
        this.context = context.clone();
    }
}
