import burnish.jca.BurnishProvider;
import java.io.File;
import java.net.InetAddress;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Security;
import java.util.Set;
import java.util.TreeSet;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Serves one connection on loopback for each key store, and tells the client which services of ours ran. */
class TlsServer {
    static final Set<String> USED = new TreeSet<>();

    static class Watched extends Provider {
        Watched(Provider ours) {
            super(ours.getName(), ours.getVersionStr(), ours.getInfo());
            for (Service each : ours.getServices()) {
                putService(new Service(this, each.getType(), each.getAlgorithm(), "Watched", null, null) {
                    @Override
                    public Object newInstance(Object unused) throws java.security.NoSuchAlgorithmException {
                        USED.add(each.getType() + "." + each.getAlgorithm());
                        return each.newInstance(null);
                    }
                });
            }
        }
    }

    public static void main(String[] stores) throws Exception {
        Security.insertProviderAt(new Watched(new BurnishProvider()), 1);
        char[] password = "password".toCharArray();
        for (String store : stores) {
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(KeyStore.getInstance(new File(store), password), password);
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(keys.getKeyManagers(), null, null);
            var factory = context.getServerSocketFactory();
            try (var server = factory.createServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
                System.out.println(server.getLocalPort());
                try (var client = server.accept()) {
                    USED.clear();
                    client.getInputStream().read();
                    client.getOutputStream().write(String.join(" ", USED).getBytes());
                }
            }
        }
    }
}
