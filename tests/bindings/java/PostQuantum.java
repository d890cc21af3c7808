import burnish.jca.BurnishProvider;
import burnish.jca.ContextParameterSpec;
import burnish.jca.MlKem;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Collectors;

/** Answers lines of "verb algorithm hex...", so that a peer outside Java can try ML-KEM and ML-DSA. */
class PostQuantum {
    public static void main(String[] unused) throws Exception {
        Security.addProvider(new BurnishProvider());
        HexFormat hex = HexFormat.of();
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            List<String> words = List.of(lines.nextLine().split(" "));
            List<byte[]> inputs = words.stream().skip(2).map(hex::parseHex).toList();
            List<byte[]> outputs = answer(words.get(0), words.get(1), inputs);
            System.out.println(outputs.stream().map(hex::formatHex).collect(Collectors.joining(" ")));
        }
    }

    static List<byte[]> answer(String verb, String name, List<byte[]> in) throws Exception {
        if (verb.equals("generate")) {
            var pair = KeyPairGenerator.getInstance(name, "Burnish").generateKeyPair();
            return List.of(pair.getPrivate().getEncoded(), pair.getPublic().getEncoded());
        }
        KeyFactory factory = KeyFactory.getInstance(name, "Burnish");
        if (verb.equals("encapsulate") || verb.equals("verify")) {
            return withPublic(name, factory.generatePublic(new X509EncodedKeySpec(in.get(0))), in);
        }
        return withPrivate(name, factory.generatePrivate(new PKCS8EncodedKeySpec(in.get(0))), in);
    }

    static List<byte[]> withPublic(String name, PublicKey key, List<byte[]> in) throws Exception {
        if (name.contains("KEM")) {
            MlKem.Encapsulation sent = MlKem.valueOf(name.replace('-', '_')).encapsulate(key);
            return List.of(sent.sharedSecret(), sent.ciphertext());
        }
        Signature scheme = withContext(name, in.get(2));
        scheme.initVerify(key);
        scheme.update(in.get(1));
        return List.of(new byte[] {(byte) (scheme.verify(in.get(3)) ? 1 : 0)});
    }

    static List<byte[]> withPrivate(String name, PrivateKey key, List<byte[]> in) throws Exception {
        if (name.contains("KEM")) {
            return List.of(MlKem.valueOf(name.replace('-', '_')).decapsulate(key, in.get(1)));
        }
        Signature scheme = withContext(name, in.get(2));
        scheme.initSign(key);
        scheme.update(in.get(1));
        return List.of(scheme.sign());
    }

    static Signature withContext(String name, byte[] context) throws Exception {
        Signature scheme = Signature.getInstance(name, "Burnish");
        scheme.setParameter(new ContextParameterSpec(context));
        return scheme;
    }
}
