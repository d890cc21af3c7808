package burnish.jca;

import java.math.BigInteger;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.interfaces.RSAPublicKey;
import java.security.interfaces.XECPrivateKey;
import java.security.interfaces.XECPublicKey;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.EdECPoint;
import java.security.spec.NamedParameterSpec;
import java.util.Optional;

/** Keys with the standard interfaces, through which other providers and TLS read their numbers. */
final class StandardKeys {
    private StandardKeys() {}

    static final class RsaPublic extends BurnishKey.Public implements RSAPublicKey {
        RsaPublic(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public BigInteger getModulus() {
            return twin(RSAPublicKey.class).getModulus();
        }

        @Override
        public BigInteger getPublicExponent() {
            return twin(RSAPublicKey.class).getPublicExponent();
        }
    }

    static final class RsaPrivate extends BurnishKey.Private implements RSAPrivateCrtKey {
        RsaPrivate(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public BigInteger getModulus() {
            return twin(RSAPrivateCrtKey.class).getModulus();
        }

        @Override
        public BigInteger getPublicExponent() {
            return twin(RSAPrivateCrtKey.class).getPublicExponent();
        }

        @Override
        public BigInteger getPrivateExponent() {
            return twin(RSAPrivateCrtKey.class).getPrivateExponent();
        }

        @Override
        public BigInteger getPrimeP() {
            return twin(RSAPrivateCrtKey.class).getPrimeP();
        }

        @Override
        public BigInteger getPrimeQ() {
            return twin(RSAPrivateCrtKey.class).getPrimeQ();
        }

        @Override
        public BigInteger getPrimeExponentP() {
            return twin(RSAPrivateCrtKey.class).getPrimeExponentP();
        }

        @Override
        public BigInteger getPrimeExponentQ() {
            return twin(RSAPrivateCrtKey.class).getPrimeExponentQ();
        }

        @Override
        public BigInteger getCrtCoefficient() {
            return twin(RSAPrivateCrtKey.class).getCrtCoefficient();
        }
    }

    static final class EcPublic extends BurnishKey.Public implements ECPublicKey {
        EcPublic(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public ECPoint getW() {
            return twin(ECPublicKey.class).getW();
        }

        @Override
        public ECParameterSpec getParams() {
            return Curves.parametersOf(algorithm);
        }
    }

    static final class EcPrivate extends BurnishKey.Private implements ECPrivateKey {
        EcPrivate(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public BigInteger getS() {
            return twin(ECPrivateKey.class).getS();
        }

        @Override
        public ECParameterSpec getParams() {
            return Curves.parametersOf(algorithm);
        }
    }

    static final class XdhPublic extends BurnishKey.Public implements XECPublicKey {
        XdhPublic(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public BigInteger getU() {
            return twin(XECPublicKey.class).getU();
        }
    }

    static final class XdhPrivate extends BurnishKey.Private implements XECPrivateKey {
        XdhPrivate(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public Optional<byte[]> getScalar() {
            return twin(XECPrivateKey.class).getScalar();
        }
    }

    static final class EdPublic extends BurnishKey.Public implements EdECPublicKey {
        EdPublic(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public EdECPoint getPoint() {
            return twin(EdECPublicKey.class).getPoint();
        }

        @Override
        public NamedParameterSpec getParams() {
            return NamedParameterSpec.ED25519;
        }
    }

    static final class EdPrivate extends BurnishKey.Private implements EdECPrivateKey {
        EdPrivate(Algorithm algorithm, long address) {
            super(algorithm, address);
        }

        @Override
        public Optional<byte[]> getBytes() {
            return twin(EdECPrivateKey.class).getBytes();
        }

        @Override
        public NamedParameterSpec getParams() {
            return NamedParameterSpec.ED25519;
        }
    }
}
