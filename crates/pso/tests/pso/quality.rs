//! The default finds known optima of each class of difficult function.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use widemargin_pso::{Classic, Evaluation, Pso};

use crate::problems::{
    create_pso, create_variants, ellipsoid, rastrigin, rotated_rastrigin, shift, shift_and_rotate,
    sphere,
};

fn assert_reaches(pso: Pso, target: f64, objective: impl Fn(&[f64]) -> f64) {
    for seed in 0..3 {
        let cost = pso.clone().seed(seed).target(target).minimize(&objective).unwrap().cost;
        assert!(cost <= target, "seed {seed} ended at {cost}");
    }
}

#[test]
fn rotated_ellipsoid_is_solved_in_a_tenth_of_the_budget() {
    assert_reaches(create_pso(10).max_evaluations(2000), 1e-8, ellipsoid);
}

#[test]
fn unrefined_swarm_solves_a_rotated_ellipsoid() {
    assert_reaches(create_pso(6).refine(false), 1e-8, ellipsoid);
}

#[test]
fn global_minimum_is_found_among_ten_billion_local_ones() {
    assert_reaches(create_pso(10), 1e-8, rastrigin);
}

#[test]
fn global_minimum_of_a_rotated_multimodal_function_is_found_by_regression() {
    // The success rate is about 95%, against 12% for CMA-ES and basin hopping alone.
    for scale in [1e-100, 1.0, 1e100] {
        let target = 1e-8 * scale;
        let is_solved = |seed: &u64| {
            let pso = create_pso(6).max_evaluations(6000).seed(*seed).target(target);
            pso.minimize(|x| scale * rotated_rastrigin(x)).unwrap().cost <= target
        };
        let solved_count = (0..8).filter(is_solved).count();
        assert!(solved_count >= 5, "{solved_count} of 8 runs succeeded at scale {scale:e}");
    }
}

#[test]
fn regression_iterations_are_split_into_batches_of_at_most_100() {
    let mut swarm = create_pso(6).max_evaluations(6000).start().unwrap();
    let mut max_batch_size = 0;
    while let Some(batch) = swarm.ask() {
        max_batch_size = max_batch_size.max(batch.len());
        let costs: Vec<f64> = batch.iter().map(|x| rotated_rastrigin(&x)).collect();
        swarm.tell(&costs).unwrap();
    }
    assert_eq!(max_batch_size, 100);
}

#[test]
fn step_function_is_solved_beside_penalties_and_failures_on_a_short_budget() {
    for penalty in [1e10, f64::NAN] {
        assert_reaches(create_pso(4).max_evaluations(600), 0.0, |x| {
            let cost: f64 = shift_and_rotate(x).iter().map(|z| (10.0 * z).round().powi(2)).sum();
            if shift(x)[0] > 0.3 { penalty } else { cost }
        });
    }
}

#[test]
fn search_continues_after_several_rounds_of_failed_evaluations() {
    let mut evaluation_count = 0;
    let best = create_pso(2).max_evaluations(600).minimize(|x| {
        evaluation_count += 1;
        if evaluation_count <= 200 { f64::NAN } else { sphere(x) }
    });
    assert!(best.unwrap().cost < 1e-6);
}

#[test]
fn nonsmooth_function_is_solved() {
    assert_reaches(create_pso(8), 1e-6, |x| {
        shift_and_rotate(x).iter().fold(0.0, |max, z| z.abs().max(max))
    });
}

#[test]
fn plateau_of_a_step_function_is_not_convergence() {
    for pso in create_variants(create_pso(3)) {
        assert_reaches(pso, 0.0, |x| shift(x).iter().map(|z| z.abs().floor()).sum());
    }
}

#[test]
fn small_basin_in_a_plateau_is_found() {
    assert_reaches(create_pso(2), 1e-8, |x| sphere(x).min(0.1));
}

#[test]
fn optimum_at_a_vertex_is_found_exactly() {
    for pso in create_variants(Pso::new([0.1..=0.7, -3.0..=0.3])) {
        assert_eq!(pso.minimize(|x| x[0] - x[1]).unwrap().point, [0.1, 0.3]);
    }
}

#[test]
fn search_is_invariant_to_cost_scale() {
    for scale in [1e-200, 1e200] {
        assert_reaches(create_pso(5), 1e-8 * scale, |x| scale * ellipsoid(x));
    }
}

#[test]
fn thousand_dimensions_are_solved() {
    let coupled = |x: &[f64]| sphere(x) + shift(x).iter().sum::<f64>().powi(2);
    let best = create_pso(1000).max_evaluations(20_000).target(1e-6).minimize(coupled).unwrap();
    assert!(best.cost <= 1e-6, "{}", best.cost);
}

#[test]
fn noisy_sphere_is_solved() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let best =
        create_pso(5).max_evaluations(1500).minimize(|x| sphere(x) + 0.01 * rng.random::<f64>());
    assert!(sphere(&best.unwrap().point) < 0.01);
}

#[test]
fn default_beats_the_classic_swarm_in_six_generations_on_rugged_plateaus() {
    let rugged = |x: &[f64]| (20.0 * sphere(x).ln_1p() + (97.0 * x[0] * x[1]).sin()).round();
    let total = |pso: Pso| -> f64 {
        let run = |seed| pso.clone().seed(seed).minimize(rugged).unwrap();
        (0..100).map(|seed| sphere(&run(seed).point)).sum()
    };
    let pso = create_pso(2).particles(10).max_generations(6);
    assert!(total(pso.clone()) < total(pso.classic(Classic::new())) / 2.0);
}

#[test]
fn constrained_optimum_is_found_and_feasible() {
    // The lowest x + y on the unit disc is −√2.
    let disc = |x: &[f64]| Evaluation::constrained(x[0] + x[1], [x[0].hypot(x[1]) - 1.0]);
    for pso in create_variants(create_pso(2)) {
        let best = pso.minimize(disc).unwrap();
        assert!(best.point[0].hypot(best.point[1]) <= 1.0);
        assert!(best.cost + 2_f64.sqrt() < 1e-3, "{best:?}");
    }
}

#[test]
fn violations_lead_to_a_tiny_feasible_region_without_costs() {
    for pso in create_variants(create_pso(4)) {
        let best = pso.minimize(|x| {
            let excess = sphere(x) - 1e-4;
            Evaluation::constrained(if excess > 0.0 { f64::NAN } else { x[0] }, [excess])
        });
        assert!(sphere(&best.unwrap().point) <= 1e-4);
    }
}
