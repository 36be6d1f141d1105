//! Stored values in either precision.

use std::borrow::Cow;
use std::ops::Range;

/// Values as the caller stored them. They are read as `f64`, so both precisions give the same
/// results for the same numbers.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "each variant is named after its type")]
pub enum Values<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
}

/// Evaluates an expression with the slice inside [`Values`]. It is compiled once for each precision,
/// so a loop in it has no branch on the type.
///
/// ```
/// use widemargin_data::{Values, with_values};
///
/// let values = Values::F32(&[1.0, 2.0]);
/// assert_eq!(with_values!(values, |slice| size_of_val(slice)), 8);
/// ```
#[macro_export]
macro_rules! with_values {
    ($values:expr, |$slice:ident| $body:expr) => {
        match $values {
            $crate::Values::F64($slice) => $body,
            $crate::Values::F32($slice) => $body,
        }
    };
}

impl<'a> Values<'a> {
    /// The number of values.
    #[inline(always)]
    pub fn len(self) -> usize {
        with_values!(self, |values| values.len())
    }

    /// Whether there are no values.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The memory that the values take.
    pub fn byte_count(self) -> usize {
        with_values!(self, |values| size_of_val(values))
    }

    /// The value at `position`, if there is one.
    #[inline(always)]
    pub fn get(self, position: usize) -> Option<f64> {
        with_values!(self, |values| values.get(position).map(|value| value.widen()))
    }

    /// The values in order. `fold` and `for_each` on it are as fast as on a slice.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = f64> + Clone + 'a {
        let (f64_values, f32_values): (&[f64], &[f32]) = match self {
            Self::F64(values) => (values, &[]),
            Self::F32(values) => (&[], values),
        };
        f64_values.iter().copied().chain(f32_values.iter().map(|value| value.widen()))
    }

    /// The values as `f64`, borrowed if they are that already.
    #[inline]
    pub fn to_f64(self) -> Cow<'a, [f64]> {
        match self {
            Self::F64(values) => values.into(),
            Self::F32(_) => self.iter().collect(),
        }
    }

    /// A copy of the values.
    pub fn to_vec(self) -> Vec<f64> {
        self.to_f64().into_owned()
    }

    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        with_values!(self, |values| values[range].into())
    }
}

impl<'a, T: Scalar> From<&'a [T]> for Values<'a> {
    #[inline(always)]
    fn from(values: &'a [T]) -> Self {
        T::to_values(values)
    }
}

impl PartialEq for Values<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::F64(left), Self::F64(right)) => left == right,
            (Self::F32(left), Self::F32(right)) => left == right,
            _ => self.iter().eq(other.iter()),
        }
    }
}

impl<const N: usize> PartialEq<[f64; N]> for Values<'_> {
    fn eq(&self, other: &[f64; N]) -> bool {
        self.iter().eq(*other)
    }
}

/// The type of a feature's value: `f32` or `f64`.
pub trait Scalar: Copy + Default + Into<f64> + Send + Sync + Storable + 'static {
    /// The value as an `f64`, which is exact.
    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}

impl Scalar for f32 {}

impl Scalar for f64 {}

/// Selects a type's variant. It is not exported, which seals [`Scalar`].
#[allow(unreachable_pub, reason = "it is a supertrait of a public trait")]
pub trait Storable: Clone {
    fn to_values(values: &[Self]) -> Values<'_>;

    fn to_buffer(values: Cow<[Self]>) -> ValueBuffer;
}

macro_rules! implement_storable {
    ($($type:ty => $variant:ident),*) => {$(
        impl Storable for $type {
            #[inline(always)]
            fn to_values(values: &[Self]) -> Values<'_> {
                Values::$variant(values)
            }

            fn to_buffer(values: Cow<[Self]>) -> ValueBuffer {
                ValueBuffer::$variant(values)
            }
        }
    )*};
}
implement_storable!(f64 => F64, f32 => F32);

/// Owned or borrowed [`Values`].
#[derive(Debug, Clone)]
#[allow(unreachable_pub, reason = "it is in the signature of `Storable`")]
pub enum ValueBuffer<'a> {
    F64(Cow<'a, [f64]>),
    F32(Cow<'a, [f32]>),
}

impl<'a> ValueBuffer<'a> {
    pub(super) fn new<T: Scalar>(values: impl Into<Cow<'a, [T]>>) -> Self {
        T::to_buffer(values.into())
    }

    #[inline(always)]
    pub(super) fn as_values(&self) -> Values<'_> {
        match self {
            Self::F64(values) => Values::F64(values),
            Self::F32(values) => Values::F32(values),
        }
    }

    pub(super) fn into_owned(self) -> ValueBuffer<'static> {
        match self {
            Self::F64(values) => ValueBuffer::new(values.into_owned()),
            Self::F32(values) => ValueBuffer::new(values.into_owned()),
        }
    }

    pub(super) fn into_f64(self) -> Vec<f64> {
        match self {
            Self::F64(values) => values.into_owned(),
            Self::F32(_) => self.as_values().to_vec(),
        }
    }
}

impl PartialEq for ValueBuffer<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_values() == other.as_values()
    }
}
