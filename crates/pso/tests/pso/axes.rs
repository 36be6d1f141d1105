//! The points that the objective receives.

use proptest::prelude::*;
use widemargin_pso::{Axis, Evaluation, Pso, Stop};

use crate::problems::{create_pso, create_variants};

#[test]
fn one_dimension_is_solved() {
    for pso in create_variants(create_pso(1)) {
        let best = pso.minimize(|x| (x[0] - 1.25).powi(2)).unwrap();
        assert!((best.point[0] - 1.25).abs() < 1e-3);
    }
}

#[test]
fn equal_bounds_fix_a_coordinate() {
    for pso in create_variants(Pso::new([0.3..=0.3, -1.0..=1.0])) {
        let best = pso.minimize(|x| {
            assert_eq!(x[0], 0.3);
            (x[1] - x[0]).abs()
        });
        assert!(best.unwrap().cost < 1e-3);
    }
}

#[test]
fn single_point_space_takes_one_evaluation() {
    let best = Pso::new([Axis::integer(4..=4), Axis::categorical(1)]).minimize(|x| x[0]).unwrap();
    assert_eq!((best.point, best.evaluations, best.stop), (vec![4.0, 0.0], 1, Stop::SinglePoint));
}

#[test]
fn mixed_axes_are_solved_together() {
    let axes = [
        Axis::categorical(6),
        Axis::log(1e-9..=1e3),
        Axis::integer(-500..=500),
        Axis::linear(0.0..=1.0),
    ];
    let cost = |x: &[f64]| {
        let choice = [3.0, 1.0, 4.0, 5.0, 0.0, 9.0][x[0] as usize];
        choice + (x[1] / 1e-7).ln().powi(2) + (x[2] - 137.0).abs() + (x[3] - 0.2).powi(2)
    };
    for pso in create_variants(Pso::new(axes)) {
        let best = pso.minimize(cost).unwrap();
        assert!(best.cost < 1e-3, "{best:?}");
    }
}

#[test]
fn first_generation_is_a_latin_hypercube() {
    let axes = [Axis::linear(0.0..=8.0), Axis::log(1.0..=256.0), Axis::integer(0..=7)];
    let swarm = Pso::new(axes).particles(8).start().unwrap();
    let stratum_functions: [fn(&[f64]) -> f64; 3] = [|x| x[0], |x| x[1].log2(), |x| x[2]];
    for find_stratum in stratum_functions {
        let mut strata: Vec<_> =
            swarm.ask().unwrap().iter().map(|x| find_stratum(&x) as u8).collect();
        strata.sort_unstable();
        assert_eq!(strata, [0, 1, 2, 3, 4, 5, 6, 7]);
    }
}

#[test]
fn starting_points_are_evaluated_first_and_unchanged() {
    let starts: Vec<_> = (1..60).map(|i| [0.1 * f64::from(i), 1.0 / f64::from(i)]).collect();
    let axes = [Axis::linear(-7.0..=13.0), Axis::log(1e-3..=7.0)];
    for pso in create_variants(Pso::new(axes).starting_points(&starts)) {
        assert_eq!(pso.start().unwrap().ask().unwrap().as_flat(), starts.as_flattened());
    }
}

#[test]
fn search_refines_a_starting_point() {
    let narrow_basin = |x: &[f64]| x.iter().map(|x| (x - 3.0).powi(2)).sum::<f64>().min(0.1);
    assert!(
        create_pso(8).starting_points([[3.05; 8]]).minimize(narrow_basin).unwrap().cost < 1e-10
    );
}

/// An axis, its bounds and whether its values are integers.
fn generate_axis() -> impl Strategy<Value = (Axis, f64, f64, bool)> {
    let real = |axis: fn(_) -> Axis, low: f64, high: f64| (axis(low..=high), low, high, false);
    prop_oneof![
        (-9.0..9.0, 0.0..9.0).prop_map(move |(low, width)| real(Axis::linear, low, low + width)),
        Just(real(Axis::linear, f64::MIN, f64::MAX)),
        Just(real(Axis::linear, 1.0, 1.0 + f64::EPSILON)),
        Just(real(Axis::log, 1e-300, 1e300)),
        (0..4_i64).prop_map(|high| (Axis::integer(0..=high), 0.0, high as f64, true)),
        (1..4_usize).prop_map(|n| (Axis::categorical(n), 0.0, n as f64 - 1.0, true)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn every_point_is_in_the_space_for_arbitrary_costs(
        axes in prop::collection::vec(generate_axis(), 1..5),
        particles in prop::option::of(2..12_usize),
        budget in 1..1500_u64,
        costs in prop::collection::vec(prop_oneof![prop::num::f64::ANY, -1.0..1.0], 1..30),
        constrained: bool,
    ) {
        let mut pso = Pso::new(axes.iter().map(|axis| axis.0)).max_evaluations(budget);
        if let Some(particles) = particles {
            pso = pso.particles(particles);
        }
        for pso in create_variants(pso) {
            let mut costs = costs.iter().copied().cycle();
            let mut swarm = pso.start().unwrap();
            while let Some(batch) = swarm.ask() {
                let mut evaluations = Vec::new();
                for point in batch.iter() {
                    for (&x, &(_, low, high, is_integer)) in point.iter().zip(&axes) {
                        prop_assert!((low..=high).contains(&x) && (!is_integer || x.fract() == 0.0));
                    }
                    let cost = costs.next().unwrap();
                    evaluations.push(Evaluation::constrained(cost, constrained.then(|| -cost)));
                }
                prop_assert!(!evaluations.is_empty());
                swarm.tell(&evaluations).unwrap();
            }
            let saved = serde_json::to_string(&swarm).unwrap();
            prop_assert!(serde_json::from_str::<widemargin_pso::Swarm>(&saved).is_ok());
        }
    }
}
