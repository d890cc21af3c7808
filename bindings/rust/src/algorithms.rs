//! The types that name algorithms and hashes, and the traits that say what each can do.

use std::ffi::{CStr, c_int};

mod sealed {
    pub trait Sealed {}
}

/// An algorithm that has keys.
pub trait Algorithm: sealed::Sealed {
    #[doc(hidden)]
    const NAME: &'static CStr;
}

/// An algorithm whose keys are strings of bytes, of one length. That is all but RSA.
pub trait FixedSize: Algorithm {}
/// X25519 or a NIST curve.
pub trait Agreement: FixedSize {}
/// A NIST curve.
pub trait Curve: Agreement {}
/// A parameter set of ML-KEM.
pub trait Kem: FixedSize {}
/// Ed25519 or a parameter set of ML-DSA, which sign with no choice of hash or padding.
pub trait Pure: FixedSize {}

/// A hash for RSA or ECDSA.
pub trait Hash: sealed::Sealed {
    #[doc(hidden)]
    const NUMBER: c_int;
}

macro_rules! marker {
    ($name:ident, $description:expr) => {
        #[doc = $description]
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        pub enum $name {}
        impl sealed::Sealed for $name {}
    };
}

macro_rules! algorithms {
    ($($name:ident = $text:literal, $description:literal $(, $ability:ident)*;)*) => {$(
        marker!($name, $description);
        impl Algorithm for $name {
            const NAME: &'static CStr = $text;
        }
        $(impl $ability for $name {})*
    )*};
}

algorithms! {
    Rsa = c"RSA", "RSA (RFC 8017), from 2048 to 8192 bits.";
    X25519 = c"X25519", "X25519 (RFC 7748).", FixedSize, Agreement;
    Ed25519 = c"Ed25519", "Ed25519 (RFC 8032).", FixedSize, Pure;
    P256 = c"P-256", "ECDSA and ECDH on P-256.", FixedSize, Agreement, Curve;
    P384 = c"P-384", "ECDSA and ECDH on P-384.", FixedSize, Agreement, Curve;
    P521 = c"P-521", "ECDSA and ECDH on P-521.", FixedSize, Agreement, Curve;
    MlKem512 = c"ML-KEM-512", "ML-KEM-512 (FIPS 203).", FixedSize, Kem;
    MlKem768 = c"ML-KEM-768", "ML-KEM-768 (FIPS 203).", FixedSize, Kem;
    MlKem1024 = c"ML-KEM-1024", "ML-KEM-1024 (FIPS 203).", FixedSize, Kem;
    MlDsa44 = c"ML-DSA-44", "ML-DSA-44 (FIPS 204).", FixedSize, Pure;
    MlDsa65 = c"ML-DSA-65", "ML-DSA-65 (FIPS 204).", FixedSize, Pure;
    MlDsa87 = c"ML-DSA-87", "ML-DSA-87 (FIPS 204).", FixedSize, Pure;
}

macro_rules! hashes {
    ($($name:ident = $number:literal, $description:literal;)*) => {$(
        marker!($name, $description);
        impl Hash for $name {
            const NUMBER: c_int = $number;
        }
    )*};
}

hashes! {
    Sha1 = 160, "SHA-1, for OAEP and for verifying old signatures. Signing refuses it.";
    Sha224 = 224, "SHA-224.";
    Sha256 = 256, "SHA-256.";
    Sha384 = 384, "SHA-384.";
    Sha512 = 512, "SHA-512.";
}
