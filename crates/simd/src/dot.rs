//! The inner product of one pair of rows.

use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::real::Real;

/// Below this length, dispatch costs more than it saves.
const MIN_DISPATCH_LENGTH: usize = 32;

impl Level {
    /// The inner product of `a` and `b`, over their common length. Every level gives the same bits.
    #[inline]
    pub fn dot<T: Real>(self, a: &[T], b: &[f64]) -> f64 {
        let len = a.len().min(b.len());
        let a = &a[..len];
        let b = &b[..len];
        if len < MIN_DISPATCH_LENGTH {
            compute_short_dot(a, b)
        } else {
            self.compute_long_dot(a, b)
        }
    }

    fn compute_long_dot<T: Real>(self, a: &[T], b: &[f64]) -> f64 {
        dispatch!(self.0, simd => compute_long_dot(simd, a, b))
    }
}

#[inline(always)]
fn compute_short_dot<T: Real>(a: &[T], b: &[f64]) -> f64 {
    let (a, a_tail) = a.as_chunks::<4>();
    let (b, b_tail) = b.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane].to_f64() * b[lane]);
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    a_tail.iter().zip(b_tail).fold(sum, |sum, (a, b)| sum + a.to_f64() * b)
}

#[simd]
fn compute_long_dot<S: Simd, T: Real>(simd: S, a: &[T], b: &[f64]) -> f64 {
    let (a, a_tail) = a.as_chunks::<16>();
    let (b, b_tail) = b.as_chunks::<16>();
    let mut low = f64x8::splat(simd, 0.0);
    let mut high = low;
    for (a, b) in a.iter().zip(b) {
        let mut wide = [0.0; 16];
        wide.iter_mut().zip(a).for_each(|(wide, a)| *wide = a.to_f64());
        low += f64x8::from_slice(simd, &wide[..8]) * f64x8::from_slice(simd, &b[..8]);
        high += f64x8::from_slice(simd, &wide[8..]) * f64x8::from_slice(simd, &b[8..]);
    }
    let s = (low + high).to_array();
    ((s[0] + s[4]) + (s[2] + s[6]))
        + ((s[1] + s[5]) + (s[3] + s[7]))
        + compute_short_dot(a_tail, b_tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_gives_the_same_bits_and_matches_a_scalar_sum() {
        let a: Vec<f64> = (0..100).map(|index| f64::from(index).sin()).collect();
        let b: Vec<f64> = (0..120).map(|index| f64::from(index).sqrt()).collect();
        for len in 0..=a.len() {
            let expected: f64 = a[..len].iter().zip(&b).map(|(a, b)| a * b).sum();
            let best = Level::best().dot(&a[..len], &b);
            assert!((best - expected).abs() < 1e-12);
            assert!(Level::available().iter().all(|level| level.dot(&a[..len], &b) == best));
        }
    }
}
