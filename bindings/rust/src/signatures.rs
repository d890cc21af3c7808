//! Signatures, through the traits of the `signature` crate.

use std::ffi::c_int;
use std::marker::PhantomData;

use signature::hazmat::{PrehashSigner, PrehashVerifier};
use signature::{SignatureEncoding, Signer, Verifier};

use crate::native::{DIGEST, FIXED_WIDTH, PSS, Scheme, burnish_digest_size};
use crate::{Curve, Error, Hash, PrivateKey, PublicKey, Pure, Rsa};

/// The bytes of a signature. `S` is its scheme: [`Ed25519`](crate::Ed25519), a set of ML-DSA, or for RSA and
/// the curves a type such as `Pss<Sha256>`. Any bytes make one, and only verifying judges them.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Signature<S> {
    bytes: Vec<u8>,
    scheme: PhantomData<fn() -> S>,
}

impl<S> From<Vec<u8>> for Signature<S> {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, scheme: PhantomData }
    }
}

impl<S> From<&[u8]> for Signature<S> {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl<S> From<Signature<S>> for Vec<u8> {
    fn from(signature: Signature<S>) -> Self {
        signature.bytes
    }
}

impl<S> AsRef<[u8]> for Signature<S> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<S: Clone> SignatureEncoding for Signature<S> {
    type Repr = Vec<u8>;
}

fn with_context(context: &[u8]) -> Scheme<'_> {
    Scheme { flags: 0, hash: 0, salt_len: 0, context: context.into() }
}

impl<A: Pure> PrivateKey<A> {
    /// Binds the signature to a context of up to 255 bytes. For Ed25519, one that is not empty means Ed25519ctx.
    pub fn sign_with_context(&self, message: &[u8], context: &[u8]) -> Result<Signature<A>, Error> {
        self.handle.sign(message, &with_context(context)).map(Signature::from)
    }
}

impl<A: Pure> PublicKey<A> {
    /// Verifies what [`PrivateKey::sign_with_context`] made.
    pub fn verify_with_context(
        &self,
        message: &[u8],
        context: &[u8],
        signature: &Signature<A>,
    ) -> Result<(), Error> {
        self.handle.verify(message, &signature.bytes, &with_context(context))
    }
}

impl<A: Pure> Signer<Signature<A>> for PrivateKey<A> {
    fn try_sign(&self, message: &[u8]) -> signature::Result<Signature<A>> {
        Ok(self.sign_with_context(message, &[])?)
    }
}

impl<A: Pure> Verifier<Signature<A>> for PublicKey<A> {
    fn verify(&self, message: &[u8], signature: &Signature<A>) -> signature::Result<()> {
        Ok(self.verify_with_context(message, &[], signature)?)
    }
}

fn hashed<H: Hash>(flags: c_int, takes_any_salt: bool) -> Scheme<'static> {
    let salt_len = if takes_any_salt { usize::MAX } else { burnish_digest_size(H::NUMBER) };
    Scheme { flags, hash: H::NUMBER, salt_len, ..with_context(&[]) }
}

macro_rules! scheme {
    ($(#[$doc:meta])* $name:ident for $algorithm:ident $(: $bound:ident)?, $flags:expr, $takes_any_salt:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        pub struct $name<H>(PhantomData<H>);

        impl<H: Hash $(, $algorithm: $bound)?> Signer<Signature<$name<H>>> for PrivateKey<$algorithm> {
            fn try_sign(&self, message: &[u8]) -> signature::Result<Signature<$name<H>>> {
                Ok(self.handle.sign(message, &hashed::<H>($flags, false))?.into())
            }
        }

        impl<H: Hash $(, $algorithm: $bound)?> PrehashSigner<Signature<$name<H>>> for PrivateKey<$algorithm> {
            fn sign_prehash(&self, digest: &[u8]) -> signature::Result<Signature<$name<H>>> {
                Ok(self.handle.sign(digest, &hashed::<H>($flags | DIGEST, false))?.into())
            }
        }

        impl<H: Hash $(, $algorithm: $bound)?> Verifier<Signature<$name<H>>> for PublicKey<$algorithm> {
            fn verify(&self, message: &[u8], signature: &Signature<$name<H>>) -> signature::Result<()> {
                Ok(self.handle.verify(message, &signature.bytes, &hashed::<H>($flags, $takes_any_salt))?)
            }
        }

        impl<H: Hash $(, $algorithm: $bound)?> PrehashVerifier<Signature<$name<H>>> for PublicKey<$algorithm> {
            fn verify_prehash(&self, digest: &[u8], signature: &Signature<$name<H>>) -> signature::Result<()> {
                let scheme = hashed::<H>($flags | DIGEST, $takes_any_salt);
                Ok(self.handle.verify(digest, &signature.bytes, &scheme)?)
            }
        }
    };
}

scheme! {
    /// RSA with the padding of PKCS#1 v1.5.
    Pkcs1 for Rsa, 0, false
}
scheme! {
    /// RSA with PSS. The salt is as long as the digest, and MGF1 has the same hash.
    Pss for Rsa, PSS, false
}
scheme! {
    /// As [`Pss`], but verifying accepts a salt of any length.
    PssAnySalt for Rsa, PSS, true
}
scheme! {
    /// ECDSA, as `r` and then `s`, each of the curve's width.
    Ecdsa for C: Curve, FIXED_WIDTH, false
}
scheme! {
    /// ECDSA as DER, which X.509 and TLS use.
    EcdsaDer for C: Curve, 0, false
}
