//! Inequalities and equalities that the objective evaluates.

use std::f64::consts::PI;

use widemargin_pso::{Axis, Evaluation, Pso};

use crate::problems::{create_pso, shift};

/// The area of a can whose volume must be 330, by radius and height.
fn evaluate_can(x: &[f64]) -> Evaluation {
    let volume = PI * x[0] * x[0] * x[1];
    Evaluation::from(2.0 * PI * x[0] * (x[0] + x[1])).with_equalities([volume - 330.0])
}

/// The optimal can is as high as it is wide.
fn compute_min_can_area(volume: f64) -> f64 {
    3.0 * (2.0 * PI * volume * volume).cbrt()
}

fn create_can_pso(seed: u64) -> Pso {
    Pso::new([0.5..=20.0, 0.5..=40.0]).seed(seed)
}

#[test]
fn equality_optimum_is_at_the_edge_of_the_tolerance() {
    for (seed, tolerance) in (0..).zip([1e-9, 1e-4, 1e-4, 1.0]) {
        let best =
            create_can_pso(seed).equality_tolerance(tolerance).minimize(evaluate_can).unwrap();
        assert!(best.equalities[0].abs() <= tolerance);
        assert!((best.cost - compute_min_can_area(330.0 - tolerance)).abs() < 1e-6, "{best:?}");
    }
}

#[test]
fn unrefined_swarm_follows_an_equality() {
    for seed in 0..5 {
        let best = create_can_pso(seed).refine(false).minimize(evaluate_can).unwrap();
        assert!(best.cost < 1.001 * compute_min_can_area(330.0), "{best:?}");
    }
}

#[test]
fn solution_reports_each_constraint_at_its_point() {
    let objective = |x: &[f64]| {
        Evaluation::constrained(-x[0] * x[1], [x[0] - 1.0, -9.0])
            .with_equalities([x[0] + x[1] - 4.0])
    };
    let best = create_pso(2).minimize(objective).unwrap();
    let x = &best.point;
    assert_eq!(
        (best.inequalities, best.equalities),
        (vec![x[0] - 1.0, -9.0], vec![x[0] + x[1] - 4.0])
    );
    assert!((best.cost + 3.0001).abs() < 1e-8);
}

#[test]
fn vertex_of_ten_active_constraints_is_found_in_a_tenth_of_the_budget() {
    // The maximum of Σ zᵢ subject to exp(zᵢ) ≤ 2 is 10·ln 2.
    let objective = |x: &[f64]| {
        let z = shift(x);
        Evaluation::constrained(z.iter().sum(), z.iter().map(|z| z.exp() - 2.0))
    };
    let best = create_pso(10).max_evaluations(2000).maximize(objective).unwrap();
    assert!((best.cost - 10.0 * 2_f64.ln()).abs() < 1e-8, "{best:?}");
}

#[test]
fn integer_choice_is_optimised_with_the_real_variables() {
    // n boxes of side s hold a volume of 100. Their cost n·s² + 3·s + n is lowest at n = 1.
    let objective = |x: &[f64]| {
        let (count, side) = (x[0], x[1]);
        Evaluation::constrained(
            count * side * side + 3.0 * side + count,
            [100.0 - count * side.powi(3)],
        )
    };
    let side = 100_f64.cbrt();
    let best =
        Pso::new([Axis::integer(1..=500), Axis::log(0.1..=10.0)]).minimize(objective).unwrap();
    assert!((best.cost - (side * side + 3.0 * side + 1.0)).abs() < 1e-8, "{best:?}");
}

#[test]
fn nonsmooth_constraint_is_solved() {
    // The minimum of Σ zᵢ² subject to min zᵢ ≥ 1 has every zᵢ = 1.
    let best = create_pso(4).minimize(|x| {
        let z = shift(x);
        let min = z.iter().copied().fold(f64::INFINITY, f64::min);
        Evaluation::constrained(z.iter().map(|z| z * z).sum(), [1.0 - min])
    });
    assert!(best.unwrap().cost < 4.0 + 1e-4);
}

#[test]
fn constraint_count_may_differ_between_points() {
    let best = create_pso(2).minimize(|x| {
        let excess = x[0].hypot(x[1]) - 1.0;
        Evaluation::constrained(x[0], (excess > 0.0).then_some(excess))
    });
    assert!(best.unwrap().cost < -0.999);
}
