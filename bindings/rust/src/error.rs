use std::ffi::c_int;
use std::fmt;

/// Why an operation failed. Its `Display` says so in the library's words.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Error {
    /// A status of burnish.h or any_key.h. Their numbers never change.
    pub(crate) status: c_int,
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The signature is not valid.
    BadSignature,
    /// The RSA ciphertext is not valid.
    BadCiphertext,
    /// A key, digest, context, message or ciphertext has a length that cannot be used.
    WrongLength,
    /// The key file holds a key of another algorithm, or the other half of a pair.
    WrongKeyType,
    /// The key is malformed, weak or not supported.
    InvalidKey,
    /// The operation does not take this hash or format.
    Unsupported,
    /// Memory, stack or randomness ran out, or a check found a fault in the hardware.
    System,
}

impl Error {
    pub(crate) const WRONG_KEY_TYPE: Self = Self { status: 69 };

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        match self.status {
            20 => ErrorKind::BadSignature,
            21 => ErrorKind::BadCiphertext,
            -1 | 2 | 3 | 7..=9 => ErrorKind::WrongLength,
            -2 | 66..=69 | 76 => ErrorKind::WrongKeyType,
            22 | 23 | 60..=99 => ErrorKind::InvalidKey,
            -3 | 40..=59 => ErrorKind::System,
            _ => ErrorKind::Unsupported,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&crate::native::message(self.status).to_string_lossy())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

impl From<Error> for signature::Error {
    fn from(error: Error) -> Self {
        Self::from_source(error)
    }
}
