//! The Rust side of call_overhead.py.

use std::collections::HashMap;
use std::time::Instant;

use burnish_crypto::signature::{Signer, Verifier};
use burnish_crypto::*;

type Calls = HashMap<&'static str, Box<dyn Fn()>>;

const MESSAGE: &[u8] = &[0; 32];

fn signing<A: Algorithm + 'static, S: 'static>(key: PrivateKey<A>) -> Calls
where
    PrivateKey<A>: Signer<Signature<S>>,
    PublicKey<A>: Verifier<Signature<S>>,
{
    let (public, signature) = (key.public_key().clone(), key.sign(MESSAGE));
    let mut calls = Calls::new();
    calls.insert("sign", Box::new(move || drop(key.sign(MESSAGE))));
    calls.insert("verify", Box::new(move || public.verify(MESSAGE, &signature).unwrap()));
    calls
}

fn agreeing<A: Agreement + 'static>(mut calls: Calls) -> Calls {
    let key = PrivateKey::<A>::generate().unwrap();
    calls.insert("exchange", Box::new(move || drop(key.agree(key.public_key()).unwrap())));
    calls
}

fn on_curve<C: Curve + 'static>() -> Calls {
    agreeing::<C>(signing::<C, EcdsaDer<Sha256>>(PrivateKey::<C>::generate().unwrap()))
}

fn encapsulating() -> Calls {
    let key = PrivateKey::<MlKem1024>::generate().unwrap();
    let (public, ciphertext) = (key.public_key().clone(), key.public_key().encapsulate().unwrap().0);
    let mut calls = Calls::new();
    calls.insert("encapsulate", Box::new(move || drop(public.encapsulate().unwrap())));
    calls.insert("decapsulate", Box::new(move || drop(key.decapsulate(&ciphertext).unwrap())));
    calls
}

fn calls_of(algorithm: &str) -> Calls {
    match algorithm {
        "RSA-2048" => signing::<_, Pkcs1<Sha256>>(PrivateKey::<Rsa>::generate(2048).unwrap()),
        "Ed25519" => signing(PrivateKey::<Ed25519>::generate().unwrap()),
        "ML-DSA-65" => signing(PrivateKey::<MlDsa65>::generate().unwrap()),
        "X25519" => agreeing::<X25519>(Calls::new()),
        "P-256" => on_curve::<P256>(),
        "P-384" => on_curve::<P384>(),
        "P-521" => on_curve::<P521>(),
        "ML-KEM-1024" => encapsulating(),
        _ => panic!("there is no algorithm {algorithm}"),
    }
}

fn main() {
    let mut calls = Calls::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (operation, count) = line.split_once(' ').unwrap();
        let (algorithm, verb) = operation.split_once('/').unwrap();
        let start = Instant::now();
        if verb == "keys" {
            calls = calls_of(algorithm);
        } else {
            let call = &calls[verb];
            (0..count.parse().unwrap()).for_each(|_: u64| call());
        }
        println!("{}", start.elapsed().as_nanos());
    }
}
