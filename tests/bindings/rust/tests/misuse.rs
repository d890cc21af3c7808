//! Wrong lengths, wrong keys and many threads.

use std::error::Error as _;
use std::thread;

use burnish_crypto::ErrorKind::*;
use burnish_crypto::signature::hazmat::PrehashSigner;
use burnish_crypto::signature::{Signer, Verifier};
use burnish_crypto::*;

fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("an error").kind()
}

fn cause<T>(result: signature::Result<T>) -> ErrorKind {
    result.err().expect("an error").source().unwrap().downcast_ref::<Error>().unwrap().kind()
}

fn other_lengths(bytes: &[u8]) -> [Vec<u8>; 4] {
    [vec![], bytes[..bytes.len() - 1].to_vec(), [bytes, &[0]].concat(), bytes.repeat(300)]
}

fn keys<A: FixedSize>() {
    let key = PrivateKey::<A>::generate().unwrap();
    let (private, public) = (key.to_pem().unwrap(), key.public_key().to_pem().unwrap());
    let secret = key.to_bytes().unwrap();
    assert_eq!(PrivateKey::<A>::load(private.as_bytes()).unwrap().to_bytes().unwrap(), secret);
    assert_eq!(PrivateKey::<A>::from_bytes(&secret).unwrap().public_key().to_pem().unwrap(), public);
    for bytes in other_lengths(&secret) {
        assert_eq!(kind(PrivateKey::<A>::from_bytes(&bytes)), WrongLength);
    }
    for bytes in other_lengths(&key.public_key().to_bytes().unwrap()) {
        assert!(matches!(kind(PublicKey::<A>::from_bytes(&bytes)), WrongLength | InvalidKey));
    }
    let file = key.to_der().unwrap();
    for len in 0..file.len() {
        assert_eq!(kind(PrivateKey::<A>::load(&file[..len])), InvalidKey);
    }
    assert_eq!(kind(PrivateKey::<Rsa>::load(&file)), WrongKeyType);
    assert_eq!(kind(PrivateKey::<A>::load(public.as_bytes())), WrongKeyType);
    assert_eq!(kind(PublicKey::<A>::load(&file)), WrongKeyType);
}

#[test]
fn keys_of_wrong_lengths_and_types() {
    keys::<X25519>();
    keys::<Ed25519>();
    keys::<P256>();
    keys::<P521>();
    keys::<MlKem768>();
    keys::<MlDsa87>();
    assert_eq!(
        kind(PrivateKey::<P384>::load(&PrivateKey::<P256>::generate().unwrap().to_der().unwrap())),
        WrongKeyType
    );
    for bits in [0, 1024, usize::MAX] {
        assert_eq!(kind(PrivateKey::<Rsa>::generate(bits)), InvalidKey);
    }
}

#[test]
fn keys_that_are_not_valid() {
    assert_eq!(kind(PrivateKey::<P256>::from_bytes(&[0; 32])), InvalidKey);
    assert_eq!(kind(PublicKey::<P256>::from_bytes(&[4; 65])), InvalidKey);
    assert_eq!(kind(PublicKey::<MlKem512>::from_bytes(&[255; 800])), InvalidKey);
    let zero = PublicKey::from_bytes(&[0; 32]).unwrap();
    assert_eq!(kind(PrivateKey::<X25519>::generate().unwrap().agree(&zero)), InvalidKey);
}

fn signatures<A: Algorithm, S>(key: PrivateKey<A>)
where
    PrivateKey<A>: Signer<Signature<S>>,
    PublicKey<A>: Verifier<Signature<S>>,
{
    for bytes in other_lengths(key.sign(b"").as_ref()) {
        assert_eq!(cause(key.public_key().verify(b"", &bytes.into())), BadSignature);
    }
    thread::scope(|scope| {
        for thread in 0..8 {
            let key = &key;
            scope.spawn(move || {
                for round in 0..10 {
                    key.public_key().verify(&[thread, round], &key.sign(&[thread, round])).unwrap();
                }
            });
        }
    });
}

#[test]
fn signatures_of_wrong_lengths_and_in_many_threads() {
    signatures::<_, Pss<Sha256>>(PrivateKey::<Rsa>::generate(2048).unwrap());
    signatures::<_, Ecdsa<Sha256>>(PrivateKey::<P256>::generate().unwrap());
    signatures::<_, EcdsaDer<Sha384>>(PrivateKey::<P384>::generate().unwrap());
    signatures(PrivateKey::<Ed25519>::generate().unwrap());
    signatures(PrivateKey::<MlDsa65>::generate().unwrap());
}

#[test]
fn other_inputs_of_wrong_lengths() {
    let rsa = PrivateKey::<Rsa>::generate(2048).unwrap();
    assert_eq!(cause::<Signature<Pkcs1<Sha256>>>(rsa.sign_prehash(&[0; 31])), WrongLength);
    assert_eq!(cause::<Signature<Pkcs1<Sha1>>>(rsa.try_sign(b"")), Unsupported);
    assert_eq!(kind(rsa.public_key().encrypt::<Sha256>(&[0; 191], b"")), WrongLength);
    for bytes in other_lengths(&rsa.public_key().encrypt::<Sha256>(&[0; 190], b"").unwrap()) {
        assert_eq!(kind(rsa.decrypt::<Sha256>(&bytes, b"")), BadCiphertext);
    }
    let kem = PrivateKey::<MlKem1024>::generate().unwrap();
    for bytes in other_lengths(&kem.public_key().encapsulate().unwrap().0) {
        assert_eq!(kind(kem.decapsulate(&bytes)), WrongLength);
    }
    assert_eq!(
        kind(PrivateKey::<MlDsa44>::generate().unwrap().sign_with_context(b"", &[0; 256])),
        WrongLength
    );
}

#[test]
fn a_thread_with_a_small_stack_gets_an_error() {
    let key = PrivateKey::<MlDsa87>::generate().unwrap();
    let small = thread::Builder::new().stack_size(64 * 1024);
    let error = small.spawn(move || key.sign_with_context(b"", b"")).unwrap().join().unwrap().unwrap_err();
    assert_eq!(error.kind(), System);
    assert!(error.to_string().contains("stack"));
}
