//! Test functions whose minimum is 0, and the algorithm variants that the tests cover.

use std::f64::consts::TAU;

use widemargin_pso::{Classic, Pso};

pub(crate) fn create_pso(dimension_count: usize) -> Pso {
    Pso::new(vec![-5.0..=5.0; dimension_count])
}

/// The default, the default without refinement, and the classic swarm.
pub(crate) fn create_variants(pso: Pso) -> [Pso; 3] {
    [pso.clone(), pso.clone().refine(false), pso.classic(Classic::new())]
}

/// Returns `x` relative to an optimum that is far from the centre of the box.
pub(crate) fn shift(x: &[f64]) -> Vec<f64> {
    x.iter().zip(1..).map(|(x, i)| x - 3.5 * f64::from(i).sin()).collect()
}

/// Applies [`shift`] and a Householder reflection, which is orthogonal and couples all axes.
pub(crate) fn shift_and_rotate(x: &[f64]) -> Vec<f64> {
    let z = shift(x);
    let normal: Vec<f64> = (0..z.len()).map(|i| 1.0 + (i % 3) as f64).collect();
    let dot = |a: &[f64]| a.iter().zip(&normal).map(|(a, n)| a * n).sum::<f64>();
    let scale = 2.0 * dot(&z) / dot(&normal);
    z.iter().zip(&normal).map(|(z, n)| z - scale * n).collect()
}

pub(crate) fn sphere(x: &[f64]) -> f64 {
    shift(x).iter().map(|z| z * z).sum()
}

/// A rotated quadratic with condition number 10⁶.
pub(crate) fn ellipsoid(x: &[f64]) -> f64 {
    let weight = |i: usize| 1e6_f64.powf(i as f64 / (x.len() - 1) as f64);
    shift_and_rotate(x).iter().enumerate().map(|(i, z)| weight(i) * z * z).sum()
}

/// A local minimum near every point of the integer grid.
pub(crate) fn rastrigin(x: &[f64]) -> f64 {
    shift(x).into_iter().map(compute_rastrigin_term).sum()
}

/// [`rastrigin`] on a grid that is not aligned with the axes.
pub(crate) fn rotated_rastrigin(x: &[f64]) -> f64 {
    shift_and_rotate(x).into_iter().map(compute_rastrigin_term).sum()
}

fn compute_rastrigin_term(z: f64) -> f64 {
    z * z + 10.0 * (1.0 - (TAU * z).cos())
}
