//! Keys, and what they do other than sign.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::native::{COMPRESSED, DER, Handle, PEM, RAW};
use crate::{Agreement, Algorithm, Curve, Error, FixedSize, Hash, Kem, Rsa};

type Secret = Zeroizing<Vec<u8>>;

/// A private key. It is wiped when dropped, and threads may share it.
pub struct PrivateKey<A> {
    pub(crate) handle: Handle,
    public: PublicKey<A>,
}

/// A public key. A clone is cheap, and threads may share it.
pub struct PublicKey<A> {
    pub(crate) handle: Arc<Handle>,
    algorithm: PhantomData<fn() -> A>,
}

/// The bytes stay where they are, so no copy of a secret is left behind.
fn text(pem: Vec<u8>) -> String {
    String::from_utf8(pem).expect("PEM is ASCII")
}

impl<A: Algorithm> PrivateKey<A> {
    fn new(handle: Handle) -> Result<Self, Error> {
        Ok(Self { public: PublicKey::new(handle.public_half()?), handle })
    }

    /// Reads PEM or DER: PKCS#8, PKCS#1 or SEC 1, not encrypted.
    pub fn load(file: &[u8]) -> Result<Self, Error> {
        Self::new(Handle::load(A::NAME, true, file)?)
    }

    /// PKCS#8 as DER.
    pub fn to_der(&self) -> Result<Secret, Error> {
        self.handle.export(DER).map(Zeroizing::new)
    }

    /// PKCS#8 as PEM.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.handle.export(PEM).map(text).map(Zeroizing::new)
    }

    /// The public half.
    pub fn public_key(&self) -> &PublicKey<A> {
        &self.public
    }
}

impl<A: Algorithm> PublicKey<A> {
    fn new(handle: Handle) -> Self {
        Self { handle: Arc::new(handle), algorithm: PhantomData }
    }

    /// Reads PEM or DER: SubjectPublicKeyInfo or PKCS#1.
    pub fn load(file: &[u8]) -> Result<Self, Error> {
        Handle::load(A::NAME, false, file).map(Self::new)
    }

    /// SubjectPublicKeyInfo as DER.
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        self.handle.export(DER)
    }

    /// SubjectPublicKeyInfo as PEM.
    pub fn to_pem(&self) -> Result<String, Error> {
        self.handle.export(PEM).map(text)
    }
}

impl<A: FixedSize> PrivateKey<A> {
    /// A new key, from the system's randomness.
    pub fn generate() -> Result<Self, Error> {
        Self::new(Handle::generate(A::NAME, 0)?)
    }

    /// From the seed of Ed25519, ML-KEM or ML-DSA, the 32 bytes of X25519, or a curve's big-endian scalar.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::new(Handle::import(A::NAME, true, bytes)?)
    }

    /// What [`from_bytes`](Self::from_bytes) takes. It fails for a key whose file had no seed.
    pub fn to_bytes(&self) -> Result<Secret, Error> {
        self.handle.export(RAW).map(Zeroizing::new)
    }
}

impl<A: FixedSize> PublicKey<A> {
    /// From the encoding of the algorithm's standard. A curve's point may be compressed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Handle::import(A::NAME, false, bytes).map(Self::new)
    }

    /// The encoding of the algorithm's standard. A curve's point is not compressed.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.handle.export(RAW)
    }
}

impl<A: Curve> PublicKey<A> {
    /// The compressed point of SEC 1.
    pub fn to_compressed_bytes(&self) -> Result<Vec<u8>, Error> {
        self.handle.export(COMPRESSED)
    }
}

impl<A: Agreement> PrivateKey<A> {
    /// The secret that is shared with `peer`. Hash it before using it as a key.
    pub fn agree(&self, peer: &PublicKey<A>) -> Result<Secret, Error> {
        self.handle.exchange(&peer.handle).map(Zeroizing::new)
    }
}

impl<A: Kem> PublicKey<A> {
    /// A ciphertext, and the secret of 32 bytes that it carries.
    pub fn encapsulate(&self) -> Result<(Vec<u8>, Secret), Error> {
        let mut shared = Zeroizing::new(vec![0; 32]);
        let ciphertext = self.handle.encapsulate(shared.first_chunk_mut().expect("it has 32 bytes"))?;
        Ok((ciphertext, shared))
    }
}

impl<A: Kem> PrivateKey<A> {
    /// A forged ciphertext of the right length is no error: it gives a secret that its sender does not know.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Secret, Error> {
        self.handle.decapsulate(ciphertext).map(Zeroizing::new)
    }
}

impl PrivateKey<Rsa> {
    /// A new key with the public exponent 65537, from the system's randomness.
    pub fn generate(bits: usize) -> Result<Self, Error> {
        Self::new(Handle::generate(Rsa::NAME, bits)?)
    }

    /// OAEP, with MGF1 over the same hash. The label is usually empty.
    pub fn decrypt<H: Hash>(&self, ciphertext: &[u8], label: &[u8]) -> Result<Secret, Error> {
        self.handle.decrypt(ciphertext, H::NUMBER, label).map(Zeroizing::new)
    }
}

impl PublicKey<Rsa> {
    /// The length of the modulus.
    pub fn bits(&self) -> usize {
        self.handle.bits()
    }

    /// OAEP, with MGF1 over the same hash. The label is usually empty.
    pub fn encrypt<H: Hash>(&self, message: &[u8], label: &[u8]) -> Result<Vec<u8>, Error> {
        self.handle.encrypt(message, H::NUMBER, label)
    }
}

impl<A> ZeroizeOnDrop for PrivateKey<A> {}

impl<A> AsRef<PublicKey<A>> for PrivateKey<A> {
    fn as_ref(&self) -> &PublicKey<A> {
        &self.public
    }
}

impl<A> signature::KeypairRef for PrivateKey<A> {
    type VerifyingKey = PublicKey<A>;
}

impl<A> Clone for PublicKey<A> {
    fn clone(&self) -> Self {
        Self { handle: Arc::clone(&self.handle), algorithm: PhantomData }
    }
}

impl<A: Algorithm> fmt::Debug for PrivateKey<A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "PrivateKey({:?})", A::NAME)
    }
}

impl<A: Algorithm> fmt::Debug for PublicKey<A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "PublicKey({:?})", A::NAME)
    }
}
