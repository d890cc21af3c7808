import burnish.jca.BurnishProvider;
import burnish.jca.MlKem;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.Signature;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Callable;
import javax.crypto.KeyAgreement;

/** The Java side of call_overhead.py. Each call includes its init. */
class Caller {
    static final Provider OURS = new BurnishProvider();
    static final byte[] MESSAGE = new byte[32];
    static final Map<String, Callable<Object>> CALLS = new HashMap<>();

    static KeyPair generate(String name, int bits) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(name, OURS);
        if (bits != 0) {
            generator.initialize(bits);
        }
        return generator.generateKeyPair();
    }

    static void signing(KeyPair pair, String name) throws Exception {
        Signature scheme = Signature.getInstance(name, OURS);
        CALLS.put("sign", () -> {
            scheme.initSign(pair.getPrivate());
            scheme.update(MESSAGE);
            return scheme.sign();
        });
        byte[] signature = (byte[]) CALLS.get("sign").call();
        CALLS.put("verify", () -> {
            scheme.initVerify(pair.getPublic());
            scheme.update(MESSAGE);
            if (!scheme.verify(signature)) {
                throw new AssertionError(name);
            }
            return null;
        });
    }

    static void exchanging(KeyPair pair, String name) throws Exception {
        KeyAgreement agreement = KeyAgreement.getInstance(name, OURS);
        CALLS.put("exchange", () -> {
            agreement.init(pair.getPrivate());
            agreement.doPhase(pair.getPublic(), true);
            return agreement.generateSecret();
        });
    }

    static Object useNewKeys(String algorithm) throws Exception {
        switch (algorithm) {
            case "RSA-2048" -> signing(generate("RSA", 2048), "SHA256withRSA");
            case "Ed25519", "ML-DSA-65" -> signing(generate(algorithm, 0), algorithm);
            case "X25519" -> exchanging(generate(algorithm, 0), algorithm);
            case "ML-KEM-1024" -> {
                MlKem kem = MlKem.ML_KEM_1024;
                KeyPair pair = kem.generateKeyPair();
                byte[] ciphertext = kem.encapsulate(pair.getPublic()).ciphertext();
                CALLS.put("encapsulate", () -> kem.encapsulate(pair.getPublic()));
                CALLS.put("decapsulate", () -> kem.decapsulate(pair.getPrivate(), ciphertext));
            }
            default -> {
                KeyPair pair = generate("EC", Integer.parseInt(algorithm.substring("P-".length())));
                signing(pair, "SHA256withECDSA");
                exchanging(pair, "ECDH");
            }
        }
        return null;
    }

    public static void main(String[] unused) throws Exception {
        for (Scanner words = new Scanner(System.in); words.hasNext(); ) {
            String[] operation = words.next().split("/");
            Callable<Object> call = CALLS.getOrDefault(operation[1], () -> useNewKeys(operation[0]));
            int count = words.nextInt();
            long start = System.nanoTime();
            for (int done = 0; done < count; done++) {
                call.call();
            }
            System.out.println(System.nanoTime() - start);
        }
    }
}
