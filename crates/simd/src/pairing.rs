//! The per-feature terms that a tile can sum.

use fearless_simd::prelude::*;

use crate::real::{Real, Vector, splat};

/// The term that a tile sums over the features of a query x and a column z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pairing {
    /// xⱼ · zⱼ, for the inner product.
    #[default]
    Product,
    /// min(xⱼ, zⱼ), for the L1 distance: |x − z| = x + z − 2 min(x, z) takes two instructions per
    /// term in place of three. A sparse query requires non-negative features on both sides.
    Minimum,
    /// (xⱼ − zⱼ)², for an L2 distance that is accurate near zero. Queries must be dense.
    SquaredDifference,
}

impl Pairing {
    /// The term for one pair of values.
    #[inline(always)]
    pub fn compute_term<T: Real>(self, x: T, z: T) -> T {
        match self {
            Self::Product => x * z,
            Self::Minimum if x < z => x,
            Self::Minimum => z,
            Self::SquaredDifference => (x - z) * (x - z),
        }
    }
}

/// A [`Pairing`] as a type, so that each one gets its own inner loop.
pub(crate) trait Accumulator<S: Simd, T: Real>: Copy {
    /// Whether it occupies a vector register, which the tile then cannot use for sums.
    const USES_REGISTER: bool = false;

    /// Returns `sum` + term(`x`, `z`).
    fn add_term(self, sum: Vector<T, S>, x: Vector<T, S>, z: Vector<T, S>) -> Vector<T, S>;
}

#[derive(Clone, Copy)]
pub(crate) struct Product;

impl<S: Simd, T: Real> Accumulator<S, T> for Product {
    #[inline(always)]
    fn add_term(self, sum: Vector<T, S>, x: Vector<T, S>, z: Vector<T, S>) -> Vector<T, S> {
        x.mul_add(z, sum)
    }
}

/// On AMD Zen, minima and additions share two execution ports. Adding with a fused multiply-add by
/// one uses the other two, which doubles the throughput and gives the same bits.
#[derive(Clone, Copy)]
pub(crate) struct Minimum<T> {
    one: T,
}

impl<T: Real> Minimum<T> {
    pub(crate) fn new() -> Self {
        // Hidden from the optimiser, which would turn the multiply-add back into an addition.
        Self { one: std::hint::black_box(T::from_f64(1.0)) }
    }
}

impl<S: Simd, T: Real> Accumulator<S, T> for Minimum<T> {
    const USES_REGISTER: bool = true;

    #[inline(always)]
    fn add_term(self, sum: Vector<T, S>, x: Vector<T, S>, z: Vector<T, S>) -> Vector<T, S> {
        splat(x.token(), self.one).mul_add(x.min(z), sum)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SquaredDifference;

impl<S: Simd, T: Real> Accumulator<S, T> for SquaredDifference {
    #[inline(always)]
    fn add_term(self, sum: Vector<T, S>, x: Vector<T, S>, z: Vector<T, S>) -> Vector<T, S> {
        (x - z).mul_add(x - z, sum)
    }
}
