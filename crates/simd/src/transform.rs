//! The element-wise functions that turn a tile's sums into kernel values.

use std::f64::consts::LOG2_E;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::real::{Real, Vector, lanes, load, splat};

/// A function of one tile sum p.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the fields are the symbols of each formula")]
pub enum KernelTransform {
    /// p
    Identity,
    /// exp(−rate · |p|), for a positive rate.
    Exp { rate: f64 },
    /// exp(−rate · √|p|), for a positive rate.
    ExpOfRoot { rate: f64 },
    /// (slope · p + shift) ^ degree
    Polynomial { slope: f64, shift: f64, degree: u32 },
    /// tanh(slope · p + shift)
    Tanh { slope: f64, shift: f64 },
}

impl Level {
    /// Applies `transform` in place. The length must be a multiple of [`LANES`](crate::LANES).
    pub fn apply_transform<T: Real>(self, transform: KernelTransform, values: &mut [T]) {
        dispatch!(self.0, simd => apply_transform(simd, transform, values));
    }
}

#[simd]
fn apply_transform<S: Simd, T: Real>(simd: S, transform: KernelTransform, values: &mut [T]) {
    let broadcast = |value: f64| splat(simd, T::from_f64(value));
    let lanes = lanes::<T, S>();
    match transform {
        KernelTransform::Identity => {}
        KernelTransform::Exp { rate } => apply_exp::<S, T, false>(simd, values, rate),
        KernelTransform::ExpOfRoot { rate } => apply_exp::<S, T, true>(simd, values, rate),
        KernelTransform::Polynomial { slope, shift, degree } => {
            // Exponentiation by squaring.
            for values in values.chunks_exact_mut(lanes) {
                let mut base = load(simd, values, 0).mul_add(broadcast(slope), broadcast(shift));
                let mut power = broadcast(1.0);
                let mut exponent = degree;
                while exponent > 0 {
                    if exponent & 1 == 1 {
                        power *= base;
                    }
                    base = base * base;
                    exponent >>= 1;
                }
                power.store_slice(values);
            }
        }
        KernelTransform::Tanh { slope, shift } => {
            /// Beyond this argument, tanh rounds to ±1 in `f64`.
            const SATURATION: f64 = 20.0;
            // tanh(x) = (e²ˣ − 1) / (e²ˣ + 1)
            for values in values.chunks_exact_mut(lanes) {
                let x = load(simd, values, 0).mul_add(broadcast(slope), broadcast(shift));
                let x = x.min(broadcast(SATURATION)).max(broadcast(-SATURATION));
                let [power] = exp2::<S, T, 1>(simd, [x], broadcast(2.0 * LOG2_E));
                ((power - broadcast(1.0)) / (power + broadcast(1.0))).store_slice(values);
            }
        }
    }
}

#[inline(always)]
fn apply_exp<S: Simd, T: Real, const TAKES_ROOT: bool>(simd: S, values: &mut [T], rate: f64) {
    let lanes = lanes::<T, S>();
    let min_argument = splat(simd, T::from_f64(T::MIN_EXPONENT / (rate * LOG2_E)));
    let rate = splat(simd, T::from_f64(rate * LOG2_E));
    let (unrolled, tail) = values.split_at_mut(values.len() - values.len() % (4 * lanes));
    for values in unrolled.chunks_exact_mut(4 * lanes) {
        apply_exp_to_vectors::<S, T, TAKES_ROOT, 4>(simd, values, rate, min_argument);
    }
    for values in tail.chunks_exact_mut(lanes) {
        apply_exp_to_vectors::<S, T, TAKES_ROOT, 1>(simd, values, rate, min_argument);
    }
}

#[inline(always)]
fn apply_exp_to_vectors<S: Simd, T: Real, const TAKES_ROOT: bool, const VECTORS: usize>(
    simd: S,
    values: &mut [T],
    rate: Vector<T, S>,
    min_argument: Vector<T, S>,
) {
    let lanes = lanes::<T, S>();
    let mut arguments = [rate; VECTORS];
    for (index, argument) in arguments.iter_mut().enumerate() {
        let magnitude = load(simd, values, index * lanes).abs();
        let distance = if TAKES_ROOT { magnitude.sqrt() } else { magnitude };
        *argument = (-distance).max(min_argument);
    }
    for (index, power) in exp2::<S, T, VECTORS>(simd, arguments, rate).iter().enumerate() {
        power.store_slice(&mut values[index * lanes..][..lanes]);
    }
}

/// 2^(x · rate) = 2ⁿ · 2ᶠ, with 2ᶠ by Horner's rule and the integer n added to its exponent bits.
///
/// Horner's rule is one dependency chain, so several vectors are interleaved.
#[inline(always)]
fn exp2<S: Simd, T: Real, const VECTORS: usize>(
    simd: S,
    x: [Vector<T, S>; VECTORS],
    rate: Vector<T, S>,
) -> [Vector<T, S>; VECTORS] {
    // Adding this rounds to an integer and leaves it in the low bits of the significand.
    let rounding_bias = splat(simd, T::from_f64(1.5 * (1_u64 << T::FRACTION_BITS) as f64));
    let mut integers = x;
    let mut fractions = x;
    for index in 0..VECTORS {
        integers[index] = x[index].mul_add(rate, rounding_bias);
        fractions[index] = x[index].mul_sub(rate, integers[index] - rounding_bias);
    }
    let mut sums = [splat(simd, T::EXP2[T::EXP2.len() - 1]); VECTORS];
    for &coefficient in T::EXP2.iter().rev().skip(1) {
        for (sum, &fraction) in sums.iter_mut().zip(&fractions) {
            *sum = sum.mul_add(fraction, splat(simd, coefficient));
        }
    }
    for index in 0..VECTORS {
        let power = sums[index].mul_add(fractions[index], splat(simd, T::from_f64(1.0)));
        let exponent = integers[index].to_bits() << T::FRACTION_BITS;
        sums[index] = SimdFloat::from_bits(power.to_bits() + exponent);
    }
    sums
}
