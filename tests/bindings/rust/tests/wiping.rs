//! No memory that is freed, by C or by Rust, may still hold a secret.
#![cfg(target_env = "gnu")]

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use burnish_crypto::*;

const SECRET: [u8; 32] = *b"thirty-two bytes, all of them ok";
static SIGHTINGS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn __libc_free(block: *mut c_void);
    fn malloc_usable_size(block: *mut c_void) -> usize;
    fn memmem(block: *const c_void, len: usize, wanted: *const u8, wanted_len: usize) -> *const c_void;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut c_void) {
    unsafe {
        if !block.is_null() && !memmem(block, malloc_usable_size(block), SECRET.as_ptr(), 32).is_null() {
            SIGHTINGS.fetch_add(1, SeqCst);
        }
        __libc_free(block);
    }
}

fn use_and_drop<A: FixedSize>(secret: &[u8]) {
    let key = PrivateKey::<A>::from_bytes(secret).unwrap();
    assert_eq!(*PrivateKey::<A>::load(&key.to_der().unwrap()).unwrap().to_bytes().unwrap(), secret);
}

#[test]
fn dropped_keys_are_wiped() {
    use_and_drop::<X25519>(&SECRET);
    use_and_drop::<Ed25519>(&SECRET);
    use_and_drop::<P256>(&SECRET);
    use_and_drop::<MlDsa44>(&SECRET);
    use_and_drop::<MlKem768>([SECRET; 2].as_flattened());
    assert_eq!(SIGHTINGS.load(SeqCst), 0);
    drop(std::hint::black_box(SECRET.to_vec()));
    assert_eq!(SIGHTINGS.load(SeqCst), 1);
}
