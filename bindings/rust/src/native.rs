//! All of the crate's unsafe code: the calls of any_key.h, which check every length and every key's kind.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use crate::Error;

pub const RAW: c_int = 0;
pub const COMPRESSED: c_int = -1;
pub const DER: c_int = 1;
pub const PEM: c_int = 2;

pub const DIGEST: c_int = 1;
pub const PSS: c_int = 2;
pub const FIXED_WIDTH: c_int = 8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Input<'a> {
    data: *const u8,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> From<&'a [u8]> for Input<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { data: bytes.as_ptr(), len: bytes.len(), borrow: PhantomData }
    }
}

#[repr(C)]
struct Output {
    len: usize,
    data: [MaybeUninit<u8>; 8192],
}

#[repr(C)]
pub struct Scheme<'a> {
    pub flags: c_int,
    pub hash: c_int,
    pub salt_len: usize,
    pub context: Input<'a>,
}

#[repr(C)]
struct Oaep<'a> {
    hash: c_int,
    mgf1_hash: c_int,
    label: Input<'a>,
}

type Key = *mut c_void;

unsafe extern "C" {
    safe fn any_key_message(status: c_int) -> *const c_char;
    pub safe fn burnish_digest_size(hash: c_int) -> usize;
    fn burnish_wipe(data: *mut c_void, len: usize);

    fn any_key_generate(key: &mut Key, algorithm: *const c_char, bits: usize) -> c_int;
    fn any_key_import(key: &mut Key, algorithm: *const c_char, is_private: bool, raw: Input) -> c_int;
    fn any_key_load(key: &mut Key, is_private: bool, file: Input) -> c_int;
    fn any_key_public_half(half: &mut Key, key: Key) -> c_int;
    fn any_key_free(key: Key);
    fn any_key_algorithm(key: Key) -> *const c_char;
    fn any_key_bits(key: Key) -> usize;
    fn any_key_export(out: *mut Output, format: c_int, key: Key) -> c_int;

    fn any_key_sign(signature: *mut Output, message: Input, scheme: &Scheme, key: Key) -> c_int;
    fn any_key_verify(signature: Input, message: Input, scheme: &Scheme, key: Key) -> c_int;
    fn any_key_exchange(shared: *mut Output, peer: Key, key: Key) -> c_int;
    fn any_key_encapsulate(ciphertext: *mut Output, shared: *mut u8, key: Key) -> c_int;
    fn any_key_decapsulate(shared: *mut Output, ciphertext: Input, key: Key) -> c_int;
    fn any_key_encrypt(ciphertext: *mut Output, message: Input, oaep: &Oaep, key: Key) -> c_int;
    fn any_key_decrypt(message: *mut Output, ciphertext: Input, oaep: &Oaep, key: Key) -> c_int;
}

pub fn message(status: c_int) -> &'static CStr {
    // SAFETY: every number has a static text.
    unsafe { CStr::from_ptr(any_key_message(status)) }
}

fn check(status: c_int) -> Result<(), Error> {
    if status == 0 { Ok(()) } else { Err(Error { status }) }
}

/// What `call` writes. If that returns 0, it must have set the length and filled so many bytes.
unsafe fn collect(call: impl FnOnce(*mut Output) -> c_int) -> Result<Vec<u8>, Error> {
    let mut output = MaybeUninit::<Output>::uninit();
    let output = output.as_mut_ptr();
    check(call(output))?;
    // SAFETY: the call succeeded. One that fails leaves nothing to wipe.
    unsafe {
        let (data, len) = ((&raw mut (*output).data).cast::<u8>(), (*output).len);
        let bytes = slice::from_raw_parts(data, len).to_vec();
        burnish_wipe(data.cast(), len);
        Ok(bytes)
    }
}

/// Owns a live key of the library's.
pub struct Handle(Key);

// SAFETY: a key belongs to no thread.
unsafe impl Send for Handle {}
// SAFETY: no call changes a key, but for the one that frees it.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the only owner. The call wipes the key.
        unsafe { any_key_free(self.0) }
    }
}

impl Handle {
    /// If `call` returns 0, it must have made a key.
    unsafe fn made_by(call: impl FnOnce(&mut Key) -> c_int) -> Result<Self, Error> {
        let mut key = ptr::null_mut();
        check(call(&mut key)).map(|()| Self(key))
    }

    pub fn generate(algorithm: &CStr, bits: usize) -> Result<Self, Error> {
        // SAFETY: the name ends with a zero.
        unsafe { Self::made_by(|key| any_key_generate(key, algorithm.as_ptr(), bits)) }
    }

    pub fn import(algorithm: &CStr, is_private: bool, raw: &[u8]) -> Result<Self, Error> {
        // SAFETY: the name ends with a zero, and the bytes are copied.
        unsafe { Self::made_by(|key| any_key_import(key, algorithm.as_ptr(), is_private, raw.into())) }
    }

    pub fn load(algorithm: &CStr, is_private: bool, file: &[u8]) -> Result<Self, Error> {
        // SAFETY: nothing refers to the file afterwards.
        let loaded = unsafe { Self::made_by(|key| any_key_load(key, is_private, file.into())) }?;
        // SAFETY: the key is live, and its algorithm's name is static.
        let found = unsafe { CStr::from_ptr(any_key_algorithm(loaded.0)) };
        if found == algorithm { Ok(loaded) } else { Err(Error::WRONG_KEY_TYPE) }
    }

    pub fn public_half(&self) -> Result<Self, Error> {
        // SAFETY: the key is live, and the half is a key of its own.
        unsafe { Self::made_by(|half| any_key_public_half(half, self.0)) }
    }

    pub fn bits(&self) -> usize {
        // SAFETY: the key is live.
        unsafe { any_key_bits(self.0) }
    }

    pub fn export(&self, format: c_int) -> Result<Vec<u8>, Error> {
        // SAFETY: the key is live, and an output has room for any file.
        unsafe { collect(|out| any_key_export(out, format, self.0)) }
    }

    pub fn sign(&self, message: &[u8], scheme: &Scheme) -> Result<Vec<u8>, Error> {
        // SAFETY: the key is live, and each input has its length with it.
        unsafe { collect(|out| any_key_sign(out, message.into(), scheme, self.0)) }
    }

    pub fn verify(&self, message: &[u8], signature: &[u8], scheme: &Scheme) -> Result<(), Error> {
        // SAFETY: as for `sign`.
        check(unsafe { any_key_verify(signature.into(), message.into(), scheme, self.0) })
    }

    pub fn exchange(&self, peer: &Self) -> Result<Vec<u8>, Error> {
        // SAFETY: both keys are live.
        unsafe { collect(|out| any_key_exchange(out, peer.0, self.0)) }
    }

    pub fn encapsulate(&self, shared: &mut [u8; 32]) -> Result<Vec<u8>, Error> {
        // SAFETY: the key is live, and the secret has 32 bytes.
        unsafe { collect(|out| any_key_encapsulate(out, shared.as_mut_ptr(), self.0)) }
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        // SAFETY: as for `sign`.
        unsafe { collect(|out| any_key_decapsulate(out, ciphertext.into(), self.0)) }
    }

    pub fn encrypt(&self, message: &[u8], hash: c_int, label: &[u8]) -> Result<Vec<u8>, Error> {
        let oaep = Oaep { hash, mgf1_hash: hash, label: label.into() };
        // SAFETY: as for `sign`.
        unsafe { collect(|out| any_key_encrypt(out, message.into(), &oaep, self.0)) }
    }

    pub fn decrypt(&self, ciphertext: &[u8], hash: c_int, label: &[u8]) -> Result<Vec<u8>, Error> {
        let oaep = Oaep { hash, mgf1_hash: hash, label: label.into() };
        // SAFETY: as for `sign`.
        unsafe { collect(|out| any_key_decrypt(out, ciphertext.into(), &oaep, self.0)) }
    }
}
