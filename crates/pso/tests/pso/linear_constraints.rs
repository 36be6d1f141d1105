//! Declared linear constraints hold at every evaluated point.

use std::assert_matches;

use widemargin_pso::{Axis, Error, Evaluation, Pso};

use crate::problems::{create_pso, create_variants, rastrigin};

const INFINITY: f64 = f64::INFINITY;

#[test]
fn projection_onto_the_simplex_is_found_without_leaving_it() {
    // The projection subtracts 0.2 from each coordinate and clips at 0.
    let centre = [0.9, 0.5, 0.1, -0.3];
    let pso = Pso::new(vec![0.0..=1.0; 4]).linear_constraint([1.0; 4], 1.0..=1.0);
    for (pso, tolerance) in create_variants(pso).into_iter().zip([1e-10, 1e-6, 1e-3]) {
        let best = pso.minimize(|x| {
            assert!((x.iter().sum::<f64>() - 1.0).abs() < 1e-13, "{x:?}");
            x.iter().zip(centre).map(|(x, centre)| (x - centre).powi(2)).sum::<f64>()
        });
        let best = best.unwrap();
        assert!((best.cost - 0.18).abs() < tolerance, "{best:?}");
        assert_eq!(best.linear_constraints, [best.point.iter().sum::<f64>()]);
    }
}

#[test]
fn inequalities_hold_exactly_on_every_kind_of_axis() {
    let axes = [
        Axis::log(0.01..=9.0),
        Axis::integer(-5..=5),
        Axis::linear(-5.0..=5.0),
        Axis::linear(2.0..=2.0),
        Axis::categorical(3),
    ];
    let pso = Pso::new(axes)
        .linear_constraint([0.3, 0.7, 1.1, 1.0, 0.0], -INFINITY..=0.1)
        .linear_constraint([1.0, -1.0, 0.0, 0.0, 0.0], 0.5..=0.9)
        .starting_points([[9.0, 5.0, 5.0, 2.0, 1.0]])
        .max_evaluations(1500);
    for pso in create_variants(pso) {
        let best = pso.minimize(|x| {
            assert!(x[3] + 1.1 * x[2] + 0.7 * x[1] + 0.3 * x[0] <= 0.1, "{x:?}");
            assert!((0.5..=0.9).contains(&(x[0] - x[1])) && x[1].fract() == 0.0, "{x:?}");
            rastrigin(x)
        });
        assert_eq!(best.unwrap().evaluations, 1500);
    }
}

#[test]
fn integer_equality_is_solved() {
    // The fewest coins of 1, 7 and 10 that make 54 are 4 × 10 and 2 × 7.
    let pso = Pso::new([Axis::integer(0..=54); 3]).linear_constraint([1.0, 7.0, 10.0], 54.0..=54.0);
    let best = pso.max_evaluations(500).minimize(|x| {
        assert_eq!(x[0] + 7.0 * x[1] + 10.0 * x[2], 54.0);
        x.iter().sum::<f64>()
    });
    assert_eq!(best.unwrap().point, [0.0, 2.0, 4.0]);
}

#[test]
fn linear_and_nonlinear_constraints_combine() {
    // On the unit sphere within the plane Σx = 0, the minimum of x₀ is −√(2/3).
    let best = create_pso(3)
        .linear_constraint([1.0; 3], 0.0..=0.0)
        .minimize(|x| Evaluation::constrained(x[0], [x.iter().map(|x| x * x).sum::<f64>() - 1.0]));
    assert!((best.unwrap().cost + (2.0_f64 / 3.0).sqrt()).abs() < 1e-8);
}

#[test]
fn constraints_with_no_interior_are_solved() {
    let implicit_equality = create_pso(2)
        .linear_constraint([1.0, 1.0], 1.0..=INFINITY)
        .linear_constraint([1.0, 1.0], -INFINITY..=1.0);
    let single_point = create_pso(2)
        .linear_constraint([1.0, 1.0], 1.0..=1.0)
        .linear_constraint([1.0, -1.0], 0.0..=0.0);
    for pso in [implicit_equality, single_point] {
        let best = pso.minimize(|x| x[0] * x[0] + x[1] * x[1]).unwrap();
        assert!((best.cost - 0.5).abs() < 1e-8, "{best:?}");
    }
}

#[test]
fn inconsistent_constraints_fail_before_any_evaluation() {
    let odd_sum = Pso::new([Axis::integer(0..=9); 2]).linear_constraint([2.0, 2.0], 7.0..=7.0);
    let fixed = Pso::new([1.0..=1.0]).linear_constraint([1.0], 2.0..=3.0);
    for pso in [create_pso(2).linear_constraint([1.0, 1.0], 11.0..=INFINITY), odd_sum, fixed] {
        assert_matches!(pso.start(), Err(Error::InconsistentLinearConstraints));
    }
}

#[test]
fn invalid_constraint_error_has_index_and_cause() {
    for (coefficients, bounds, cause) in [
        (vec![1.0], 0.0..=1.0, "1 coefficients for 2 axes"),
        (vec![f64::NAN, 0.0], 0.0..=1.0, "coefficient 0 is NaN"),
        (vec![1.0, 1.0], 0.0..=1.0, "categorical"),
        (vec![1e300, 0.0], 0.0..=1.0, "overflows"),
        (vec![1.0, 0.0], 1.0..=0.0, "1..=0"),
        (vec![1.0, 0.0], f64::NAN..=0.0, "NaN..=0"),
    ] {
        let pso = Pso::new([Axis::linear(0.0..=1.0), Axis::categorical(2)]);
        let error = pso.linear_constraint(coefficients, bounds).start().unwrap_err();
        assert_matches!(error, Error::LinearConstraint { index: 0, .. });
        assert!(error.to_string().contains(cause), "{error}");
    }
}
