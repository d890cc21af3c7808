package burnish.jca;

import burnish.jca.BurnishSignature.Scheme;
import java.security.Provider;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The provider "Burnish": Signature, KeyAgreement, KeyPairGenerator and KeyFactory. */
public final class BurnishProvider extends Provider {
    /** Throws ProviderException if the native library cannot be loaded. */
    public BurnishProvider() {
        super("Burnish", "0.1.0", "RSA, X25519, Ed25519, the NIST curves, ML-KEM and ML-DSA from libburnish");
        Native.link();
        for (Family family : Family.values()) {
            addKeys(Algorithm.of(family), family.jcaName);
        }
        for (Algorithm each : Algorithm.values()) {
            if (each.family != Family.RSA && each.family != Family.EC) {
                addKeys(Set.of(each), each.title(), each.identifier());
            }
        }
        add("KeyAgreement", () -> new BurnishKeyAgreement(Algorithm.of(Family.EC)), "ECDH");
        add("KeyAgreement", () -> new BurnishKeyAgreement(Set.of(Algorithm.X25519)), "XDH", "X25519");
        addSignatures();
    }

    /** The back end in use, by the name that the environment variable BURNISH_BACKEND takes. */
    public String backend() {
        return Native.backend();
    }

    private void addKeys(Set<Algorithm> allowed, String... names) {
        add("KeyFactory", () -> new BurnishKeyFactory(allowed), names);
        add("KeyPairGenerator", () -> new BurnishKeyPairGenerator(allowed), names);
    }

    private void addSignatures() {
        for (Hash hash : Hash.values()) {
            if (hash.suitsRsa()) {
                addSignature(hash.prefix() + "withRSA", Family.RSA, Scheme.ofDigest(hash, 0));
            }
            addEcdsa(hash.prefix(), hash);
        }
        addEcdsa("NONE", null);
        add("Signature", PssSignature::new, "RSASSA-PSS");
        add("Signature", EdSignature::new, "Ed25519", "EdDSA", Algorithm.ED25519.identifier());
        Set<Algorithm> sets = Algorithm.of(Family.ML_DSA);
        add("Signature", () -> new MlDsaSignature(sets), "ML-DSA");
        for (Algorithm each : sets) {
            add("Signature", () -> new MlDsaSignature(Set.of(each)), each.title(), each.identifier());
        }
    }

    private void addEcdsa(String prefix, Hash hash) {
        addSignature(prefix + "withECDSA", Family.EC, Scheme.ofDigest(hash, 0));
        addSignature(prefix + "withECDSAinP1363Format", Family.EC, Scheme.ofDigest(hash, Native.FIXED_WIDTH));
    }

    private void addSignature(String name, Family family, Scheme scheme) {
        Set<Algorithm> allowed = Algorithm.of(family);
        add("Signature", () -> new BurnishSignature(allowed, scheme), name);
    }

    /** A supplier in place of reflection keeps the classes out of the public API. */
    private void add(String type, Supplier<Object> make, String... names) {
        List<String> aliases = List.of(names).subList(1, names.length);
        putService(new Service(this, type, names[0], "burnish.jca.Burnish" + type, aliases, null) {
            @Override
            public Object newInstance(Object unused) {
                return make.get();
            }
        });
    }
}
