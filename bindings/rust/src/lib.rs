//! RSA, X25519, Ed25519, the NIST curves, ML-KEM and ML-DSA from libburnish.
//!
//! A [`PrivateKey`] or [`PublicKey`] has its algorithm in its type, and offers what that algorithm can do.
//! Keys sign and verify through the traits of [`signature`], and the type of a [`Signature`] names its scheme.

mod algorithms;
mod error;
mod keys;
#[allow(unsafe_code)]
mod native;
mod signatures;

pub use algorithms::*;
pub use error::{Error, ErrorKind};
pub use keys::{PrivateKey, PublicKey};
pub use signature;
pub use signatures::{Ecdsa, EcdsaDer, Pkcs1, Pss, PssAnySalt, Signature};
pub use zeroize::Zeroizing;
