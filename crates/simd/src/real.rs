//! The element types, and generic vector operations on them.

use fearless_simd::prelude::*;

/// The largest lane count of any level. Arrays are padded to a multiple of it.
pub const LANES: usize = 16;

/// The widest vector of `T` at level `S`.
pub(crate) type Vector<T, S> = <T as SimdFloatElement>::Native<S>;

/// A vector of unsigned integers as wide as `T`.
pub(crate) type Bits<T, S> = <Vector<T, S> as SimdFloat<S>>::Bits;

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + Send + Sync + 'static {
    /// The machine epsilon.
    const EPSILON: f64;
    /// The stored bits of the significand.
    const FRACTION_BITS: u32;
    /// c₁, c₂, … with 2ˣ ≈ 1 + c₁x + c₂x² + … on [−½, ½], to about one ulp.
    const EXP2: &'static [Self];
    /// Exponents of two are clamped to this, since arithmetic on subnormals is three times slower.
    const MIN_EXPONENT: f64;

    /// Rounds an `f64` to this type.
    fn from_f64(value: f64) -> Self;

    /// Widens to `f64`.
    fn to_f64(self) -> f64;

    /// Converts an index to an unsigned integer as wide as this type.
    #[doc(hidden)]
    fn index_to_bits(index: usize) -> Self::Bits;

    /// The inverse of [`index_to_bits`](Self::index_to_bits).
    #[doc(hidden)]
    fn bits_to_index(bits: Self::Bits) -> usize;

    /// Adds each lane of a vector to an `f64` total.
    #[doc(hidden)]
    fn add_to_f64<S: Simd>(simd: S, vector: Self::Native<S>, totals: &mut [f64]);
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    #[expect(clippy::approx_constant, reason = "the minimax fit of degree 5 starts near ln 2")]
    const EXP2: &'static [f32] =
        &[0.693_147, 0.240_222_42, 0.055_507_336, 0.009_671_513, 0.001_326_472_7];
    const MIN_EXPONENT: f64 = -100.0;

    #[inline(always)]
    fn from_f64(value: f64) -> f32 {
        value as f32
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        f64::from(self)
    }

    #[inline(always)]
    fn index_to_bits(index: usize) -> u32 {
        index as u32
    }

    #[inline(always)]
    fn bits_to_index(bits: u32) -> usize {
        bits as usize
    }

    #[inline(always)]
    fn add_to_f64<S: Simd>(simd: S, vector: S::f32s, totals: &mut [f64]) {
        let (low, high) = vector.widen();
        let (first, second) = totals.split_at_mut(S::f64s::LEN);
        f64::add_to_f64(simd, low, first);
        f64::add_to_f64(simd, high, second);
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    // The Taylor series: cₖ = (ln 2)ᵏ / k!.
    const EXP2: &'static [f64] = &{
        let mut series = [std::f64::consts::LN_2; 12];
        let mut k = 1;
        while k < series.len() {
            series[k] = series[k - 1] * std::f64::consts::LN_2 / (k + 1) as f64;
            k += 1;
        }
        series
    };
    const MIN_EXPONENT: f64 = -900.0;

    #[inline(always)]
    fn from_f64(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn index_to_bits(index: usize) -> u64 {
        index as u64
    }

    #[inline(always)]
    fn bits_to_index(bits: u64) -> usize {
        bits as usize
    }

    #[inline(always)]
    fn add_to_f64<S: Simd>(simd: S, vector: S::f64s, totals: &mut [f64]) {
        (S::f64s::from_slice(simd, totals) + vector).store_slice(totals);
    }
}

/// The number of lanes in a vector of `T`.
pub(crate) const fn lanes<T: Real, S: Simd>() -> usize {
    <Vector<T, S> as SimdBase<S>>::LEN
}

/// The vector that starts at `values[offset]`.
#[inline(always)]
pub(crate) fn load<T: Real, S: Simd>(simd: S, values: &[T], offset: usize) -> Vector<T, S> {
    SimdBase::from_slice(simd, &values[offset..offset + lanes::<T, S>()])
}

/// `value` in every lane.
#[inline(always)]
pub(crate) fn splat<T: Real, S: Simd>(simd: S, value: T) -> Vector<T, S> {
    SimdBase::splat(simd, value)
}

/// Splits a slice into full vectors.
#[inline(always)]
pub(crate) fn chunks<T: Real, S: Simd>(_: S, values: &[T]) -> std::slice::ChunksExact<'_, T> {
    values.chunks_exact(lanes::<T, S>())
}
