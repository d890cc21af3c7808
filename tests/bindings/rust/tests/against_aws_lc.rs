//! Whatever one library makes, the other must accept.

use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der, PublicKeyX509Der};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self as theirs, KeyPair, UnparsedPublicKey, VerificationAlgorithm};
use aws_lc_rs::{agreement, digest, kem, rsa};
use burnish_crypto::signature::hazmat::{PrehashSigner, PrehashVerifier};
use burnish_crypto::signature::{Keypair, SignatureEncoding, Signer, Verifier};
use burnish_crypto::*;

const MESSAGE: &[u8] = b"attack at dawn";

/// `public` and `signature` are AWS-LC's, for the same key.
fn check<A: Algorithm, S: Clone>(
    key: &PrivateKey<A>,
    scheme: &'static dyn VerificationAlgorithm,
    public: &[u8],
    signature: &[u8],
) where
    PrivateKey<A>: Signer<Signature<S>>,
    PublicKey<A>: Verifier<Signature<S>>,
{
    let ours = key.sign(MESSAGE).to_vec();
    UnparsedPublicKey::new(scheme, public).verify(MESSAGE, &ours).unwrap();
    key.verifying_key().verify(MESSAGE, &signature.into()).unwrap();
    key.verifying_key().verify(b"another", &signature.into()).unwrap_err();
}

#[test]
fn rsa_signatures() {
    let key = PrivateKey::<Rsa>::generate(2048).unwrap();
    let pair = rsa::KeyPair::from_pkcs8(&key.to_der().unwrap()).unwrap();
    let public = pair.public_key().as_ref();
    let sign = |padding: &'static dyn theirs::RsaEncoding| {
        let mut signature = vec![0; 256];
        pair.sign(padding, &SystemRandom::new(), MESSAGE, &mut signature).unwrap();
        signature
    };
    check::<_, Pkcs1<Sha256>>(
        &key,
        &theirs::RSA_PKCS1_2048_8192_SHA256,
        public,
        &sign(&theirs::RSA_PKCS1_SHA256),
    );
    check::<_, Pkcs1<Sha512>>(
        &key,
        &theirs::RSA_PKCS1_2048_8192_SHA512,
        public,
        &sign(&theirs::RSA_PKCS1_SHA512),
    );
    check::<_, Pss<Sha384>>(&key, &theirs::RSA_PSS_2048_8192_SHA384, public, &sign(&theirs::RSA_PSS_SHA384));
    check::<_, PssAnySalt<Sha256>>(
        &key,
        &theirs::RSA_PSS_2048_8192_SHA256,
        public,
        &sign(&theirs::RSA_PSS_SHA256),
    );
    assert_eq!(PublicKey::<Rsa>::load(public).unwrap().bits(), 2048);

    let digest = digest::digest(&digest::SHA256, MESSAGE);
    let signature: Signature<Pkcs1<Sha256>> = key.sign_prehash(digest.as_ref()).unwrap();
    assert_eq!(signature.as_ref(), sign(&theirs::RSA_PKCS1_SHA256));
    key.public_key().verify_prehash(digest.as_ref(), &signature).unwrap();
}

#[test]
fn rsa_encryption() {
    let private = rsa::PrivateDecryptingKey::generate(rsa::KeySize::Rsa2048).unwrap();
    let key = PrivateKey::<Rsa>::load(AsDer::<Pkcs8V1Der>::as_der(&private).unwrap().as_ref()).unwrap();
    let public = rsa::PublicEncryptingKey::from_der(&key.public_key().to_der().unwrap()).unwrap();
    let (scheme, mut buffer) = (&rsa::OAEP_SHA256_MGF1SHA256, [0; 256]);

    let encrypter = rsa::OaepPublicEncryptingKey::new(public).unwrap();
    let ciphertext = encrypter.encrypt(scheme, MESSAGE, &mut buffer, Some(b"label")).unwrap();
    assert_eq!(*key.decrypt::<Sha256>(ciphertext, b"label").unwrap(), MESSAGE);

    let ciphertext = key.public_key().encrypt::<Sha256>(MESSAGE, b"").unwrap();
    let decrypter = rsa::OaepPrivateDecryptingKey::new(private).unwrap();
    assert_eq!(decrypter.decrypt(scheme, &ciphertext, &mut buffer, None).unwrap(), MESSAGE);
}

fn ecdsa<C: Curve, S: Clone>(scheme: &'static theirs::EcdsaSigningAlgorithm)
where
    PrivateKey<C>: Signer<Signature<S>>,
    PublicKey<C>: Verifier<Signature<S>>,
{
    let made_there = theirs::EcdsaKeyPair::generate(scheme).unwrap().to_pkcs8v1().unwrap();
    for key in [PrivateKey::<C>::generate().unwrap(), PrivateKey::load(made_there.as_ref()).unwrap()] {
        let pair = theirs::EcdsaKeyPair::from_pkcs8(scheme, &key.to_der().unwrap()).unwrap();
        let signature = pair.sign(&SystemRandom::new(), MESSAGE).unwrap();
        check(&key, &**scheme, pair.public_key().as_ref(), signature.as_ref());
        let file: PublicKeyX509Der = pair.public_key().as_der().unwrap();
        assert_eq!(key.public_key().to_der().unwrap(), file.as_ref());
        let point = PublicKey::<C>::from_bytes(&key.public_key().to_compressed_bytes().unwrap()).unwrap();
        assert_eq!(point.to_bytes().unwrap(), pair.public_key().as_ref());
    }
}

#[test]
fn ecdsa_signatures() {
    ecdsa::<P256, Ecdsa<Sha256>>(&theirs::ECDSA_P256_SHA256_FIXED_SIGNING);
    ecdsa::<P256, EcdsaDer<Sha256>>(&theirs::ECDSA_P256_SHA256_ASN1_SIGNING);
    ecdsa::<P384, EcdsaDer<Sha384>>(&theirs::ECDSA_P384_SHA384_ASN1_SIGNING);
    ecdsa::<P521, Ecdsa<Sha512>>(&theirs::ECDSA_P521_SHA512_FIXED_SIGNING);
    ecdsa::<P521, EcdsaDer<Sha224>>(&theirs::ECDSA_P521_SHA224_ASN1_SIGNING);
}

#[test]
fn ed25519_signatures() {
    let key = PrivateKey::<Ed25519>::generate().unwrap();
    let pair = theirs::Ed25519KeyPair::from_seed_unchecked(&key.to_bytes().unwrap()).unwrap();
    check(&key, &theirs::ED25519, pair.public_key().as_ref(), pair.sign(MESSAGE).as_ref());
    let again = PrivateKey::<Ed25519>::load(pair.to_pkcs8().unwrap().as_ref()).unwrap();
    assert_eq!(again.sign(MESSAGE).as_ref(), pair.sign(MESSAGE).as_ref());
}

fn mldsa<A: Pure + Clone>(
    signing: &'static theirs::PqdsaSigningAlgorithm,
    verifying: &'static theirs::PqdsaVerificationAlgorithm,
) {
    let key = PrivateKey::<A>::generate().unwrap();
    let pair = theirs::PqdsaKeyPair::from_pkcs8(signing, &key.to_der().unwrap()).unwrap();
    let mut signature = vec![0; signing.signature_len()];
    pair.sign(MESSAGE, &mut signature).unwrap();
    check::<A, A>(&key, verifying, pair.public_key().as_ref(), &signature);

    let (public, bound) = (key.public_key(), key.sign_with_context(MESSAGE, b"context").unwrap());
    public.verify_with_context(MESSAGE, b"context", &bound).unwrap();
    UnparsedPublicKey::new(verifying, pair.public_key()).verify(MESSAGE, bound.as_ref()).unwrap_err();
}

#[test]
fn mldsa_signatures() {
    mldsa::<MlDsa44>(&theirs::ML_DSA_44_SIGNING, &theirs::ML_DSA_44);
    mldsa::<MlDsa65>(&theirs::ML_DSA_65_SIGNING, &theirs::ML_DSA_65);
    mldsa::<MlDsa87>(&theirs::ML_DSA_87_SIGNING, &theirs::ML_DSA_87);
}

fn agree<A: Agreement>(scheme: &'static agreement::Algorithm) {
    let (key, peer) =
        (PrivateKey::<A>::generate().unwrap(), agreement::PrivateKey::generate(scheme).unwrap());
    let share = PublicKey::from_bytes(peer.compute_public_key().unwrap().as_ref()).unwrap();
    let ours = agreement::UnparsedPublicKey::new(scheme, key.public_key().to_bytes().unwrap());
    let secret = agreement::agree(&peer, ours, (), |secret| Ok(secret.to_vec())).unwrap();
    assert_eq!(*key.agree(&share).unwrap(), secret);
}

#[test]
fn key_agreement() {
    agree::<X25519>(&agreement::X25519);
    agree::<P256>(&agreement::ECDH_P256);
    agree::<P384>(&agreement::ECDH_P384);
    agree::<P521>(&agreement::ECDH_P521);
}

fn encapsulate<A: Kem>(scheme: &'static kem::Algorithm) {
    let key = PrivateKey::<A>::generate().unwrap();
    let public = kem::EncapsulationKey::new(scheme, &key.public_key().to_bytes().unwrap()).unwrap();
    let (ciphertext, secret) = public.encapsulate().unwrap();
    assert_eq!(*key.decapsulate(ciphertext.as_ref()).unwrap(), secret.as_ref());

    let peer = kem::DecapsulationKey::generate(scheme).unwrap();
    let public = PublicKey::<A>::from_bytes(peer.encapsulation_key().unwrap().key_bytes().unwrap().as_ref());
    let (ciphertext, secret) = public.unwrap().encapsulate().unwrap();
    assert_eq!(peer.decapsulate(ciphertext.as_slice().into()).unwrap().as_ref(), *secret);
}

#[test]
fn key_encapsulation() {
    encapsulate::<MlKem512>(&kem::ML_KEM_512);
    encapsulate::<MlKem768>(&kem::ML_KEM_768);
    encapsulate::<MlKem1024>(&kem::ML_KEM_1024);
}
