//! The sums in the gradient of a kernel expansion, for a panel of input rows at once.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::panels::WIDTH;
use crate::real::{Real, Vector, lanes, load, splat};

/// Vectors that stay in registers while a support vector's features are visited.
const STRIP_VECTORS: usize = 4;

/// One support vector's contribution to one decision function, for 64 input rows.
#[derive(Debug, Clone, Copy)]
pub struct GradientTerm<'a, T> {
    /// The support vector's coefficient.
    pub coefficient: T,
    /// The kernel's derivative factor for each input row.
    pub factors: &'a [T; WIDTH],
    /// The indices of the support vector's non-zero features.
    pub features: &'a [u32],
    /// Their values, zⱼ.
    pub values: &'a [T],
}

impl Level {
    /// With w = coefficient · factors, adds w · zⱼ to `sums[j]` for each listed feature j, and w to
    /// the last line of `sums`.
    pub fn add_linear_term<T: Real>(self, term: GradientTerm<T>, sums: &mut [[T; WIDTH]]) {
        dispatch!(self.0, simd => add_term::<_, T, false>(simd, term, &[], sums));
    }

    /// As [`add_linear_term`](Self::add_linear_term), with sign(xⱼ) − sign(xⱼ − zⱼ) in place of zⱼ,
    /// where `inputs[j]` holds xⱼ and sign(xⱼ), and sign(0) = 0.
    pub fn add_sign_term<T: Real>(
        self,
        term: GradientTerm<T>,
        inputs: &[[[T; WIDTH]; 2]],
        sums: &mut [[T; WIDTH]],
    ) {
        dispatch!(self.0, simd => add_term::<_, T, true>(simd, term, inputs, sums));
    }
}

#[simd]
fn add_term<S: Simd, T: Real, const USES_SIGNS: bool>(
    simd: S,
    term: GradientTerm<T>,
    inputs: &[[[T; WIDTH]; 2]],
    sums: &mut [[T; WIDTH]],
) {
    let lanes = lanes::<T, S>();
    let Some((weight_sums, sums)) = sums.split_last_mut() else { return };
    for strip in 0..WIDTH / (STRIP_VECTORS * lanes) {
        let offset = |vector: usize| (strip * STRIP_VECTORS + vector) * lanes;
        let mut weights = [splat(simd, term.coefficient); STRIP_VECTORS];
        for (vector, weight) in weights.iter_mut().enumerate() {
            *weight *= load(simd, term.factors, offset(vector));
            add_to::<S, T>(simd, weight_sums, offset(vector), *weight);
        }
        for (&feature, &value) in term.features.iter().zip(term.values) {
            let line = &mut sums[feature as usize];
            let z = splat(simd, value);
            for (vector, &weight) in weights.iter().enumerate() {
                let increment = if USES_SIGNS {
                    let [input, input_sign] = &inputs[feature as usize];
                    let x = load(simd, input, offset(vector));
                    let zero = splat(simd, T::default());
                    let above = x.simd_gt(z).select(weight, zero);
                    let below = x.simd_lt(z).select(weight, zero);
                    weight.mul_add(load(simd, input_sign, offset(vector)), below - above)
                } else {
                    weight * z
                };
                add_to::<S, T>(simd, line, offset(vector), increment);
            }
        }
    }
}

#[inline(always)]
fn add_to<S: Simd, T: Real>(simd: S, line: &mut [T; WIDTH], offset: usize, term: Vector<T, S>) {
    let sum = load(simd, line, offset) + term;
    sum.store_slice(&mut line[offset..][..lanes::<T, S>()]);
}
