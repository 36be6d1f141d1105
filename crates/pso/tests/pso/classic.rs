//! The classic swarm follows the standard update, as observed in the points that it evaluates.

use widemargin_pso::{Boundary, Classic, Inertia, Pso, Topology};

use crate::problems::{create_pso, sphere};

/// Returns the points of each generation.
fn record_generations(
    pso: Pso,
    classic: Classic,
    objective: impl Fn(&[f64]) -> f64,
) -> Vec<Vec<Vec<f64>>> {
    let mut swarm = pso.classic(classic).start().unwrap();
    let mut generations = Vec::new();
    while let Some(batch) = swarm.ask() {
        generations.push(batch.iter().map(|x| x.to_vec()).collect());
        swarm.tell(&batch.iter().map(|x| objective(&x)).collect::<Vec<_>>()).unwrap();
    }
    generations
}

#[test]
fn steps_have_the_range_mean_and_variance_of_the_standard_update() {
    let (w, c1, c2) = (0.6, 0.7, 1.3);
    let classic = Classic::new().inertia(Inertia::Constant(w)).acceleration(c1, c2);
    let x = record_generations(create_pso(20).particles(30).max_generations(40), classic, sphere);
    let mut pbest = x[0].clone();
    let mut residuals = Vec::new();
    for t in 1..x.len() - 1 {
        for (best, point) in pbest.iter_mut().zip(&x[t]) {
            if sphere(point) < sphere(best) {
                best.clone_from(point);
            }
        }
        let gbest = pbest.iter().min_by(|a, b| sphere(a).total_cmp(&sphere(b))).unwrap();
        for (i, j) in (0..30).flat_map(|i| (0..20).map(move |j| (i, j))) {
            let [before, now, next] = [t - 1, t, t + 1].map(|t| x[t][i][j]);
            let (a, b) = (c1 * (pbest[i][j] - now), c2 * (gbest[j] - now));
            if now.abs() == 5.0 || next.abs() == 5.0 || a.hypot(b) < 1e-9 {
                continue;
            }
            // This should be a·(r₁ − ½) + b·(r₂ − ½), whose variance is (a² + b²) / 12.
            let residual = next - now - w * (now - before) - (a + b) / 2.0;
            assert!(residual.abs() <= (a.abs() + b.abs()) / 2.0 + 1e-12);
            residuals.push(residual * 12_f64.sqrt() / a.hypot(b));
        }
    }
    let mean = |f: fn(&f64) -> f64| residuals.iter().map(f).sum::<f64>() / residuals.len() as f64;
    assert!(mean(|r| *r).abs() < 0.03 && (mean(|r| r * r) - 1.0).abs() < 0.03);
    // The random numbers of adjacent coordinates are independent.
    let lagged: f64 = residuals.array_windows().map(|[a, b]| (a * b).powi(2)).sum();
    assert!((lagged / residuals.len() as f64 - 1.0).abs() < 0.1);
}

#[test]
fn inertia_decays_linearly_over_the_budget() {
    let classic = Classic::new().inertia(Inertia::LinearDecay { from: 0.5, to: 0.1 });
    let x = record_generations(
        create_pso(1).max_generations(5),
        classic.acceleration(0.0, 0.0),
        sphere,
    );
    let step = |t: usize| x[t][0][0] - x[t - 1][0][0];
    for t in 2..5 {
        assert!((step(t) / step(t - 1) - (0.5 - 0.4 * t as f64 / 5.0)).abs() < 1e-9);
    }
}

#[test]
fn constriction_equals_its_published_coefficients() {
    let chi = 0.729_843_788_128_357_6;
    let [a, b] =
        [(Inertia::Constriction, 2.05), (Inertia::Constant(chi), 2.05 * chi)].map(|(w, c)| {
            record_generations(
                create_pso(3).max_generations(5),
                Classic::new().inertia(w).acceleration(c, c),
                sphere,
            )
        });
    assert!(a[4].concat().iter().zip(b[4].concat()).all(|(a, b)| (a - b).abs() < 1e-9));
}

/// Returns the particles, of 16, whose first step is towards the best one, which is particle 0.
fn find_followers(topology: Topology) -> Vec<usize> {
    let classic = Classic::new().inertia(Inertia::Constant(0.0)).acceleration(0.0, 1.0);
    let pso = create_pso(60).particles(16).starting_points([[5.0; 60]]).max_generations(2);
    let x = record_generations(pso, classic.topology(topology), |x| -x[0]);
    (1..16).filter(|&i| x[1][i].iter().zip(&x[0][i]).all(|(new, old)| new > old)).collect()
}

#[test]
fn best_point_attracts_only_its_neighbours() {
    assert_eq!(find_followers(Topology::Global).len(), 15);
    assert_eq!(find_followers(Topology::Ring), [1, 15]);
    assert_eq!(find_followers(Topology::VonNeumann), [1, 4, 12, 15]);
    assert!((1..8).contains(&find_followers(Topology::Random).len()));
}

#[test]
fn steps_reach_the_velocity_limit_and_never_exceed_it() {
    let x = record_generations(
        create_pso(3).max_generations(20),
        Classic::new().max_velocity(0.05),
        sphere,
    );
    let steps = x.array_windows().flat_map(|[from, to]| from.concat().into_iter().zip(to.concat()));
    let longest = steps.map(|(from, to)| (to - from).abs()).fold(0.0, f64::max);
    assert!((longest - 0.5).abs() < 1e-12);
}

#[test]
fn boundary_rules_apply_to_a_particle_at_constant_velocity() {
    let ballistic = Classic::new().inertia(Inertia::Constant(1.0)).acceleration(0.0, 0.0);
    let path = |boundary| -> Vec<f64> {
        let pso = Pso::new([0.0..=1.0]).starting_points([[0.0]]).max_generations(200);
        record_generations(pso, ballistic.boundary(boundary), sphere)
            .iter()
            .map(|x| x[0][0])
            .collect()
    };
    let velocity = path(Boundary::Clamp)[1];
    let follows = |boundary, expected_position: fn(f64) -> f64| {
        (0..)
            .zip(path(boundary))
            .all(|(t, x)| (x - expected_position(f64::from(t) * velocity)).abs() < 1e-9)
    };
    assert!(199.0 * velocity > 2.0);
    assert!(follows(Boundary::Clamp, |free| free.min(1.0)));
    assert!(follows(Boundary::Wrap, f64::fract));
    assert!(follows(Boundary::Reflect, |free| (free % 2.0).min(2.0 - free % 2.0)));
    let random = path(Boundary::Random);
    assert!(random[198] == random[199] && 0.0 < random[199] && random[199] < 1.0);
}

#[test]
fn divergent_inertia_stays_within_bounds() {
    for boundary in [Boundary::Clamp, Boundary::Reflect, Boundary::Wrap, Boundary::Random] {
        let classic = Classic::new().inertia(Inertia::Constant(2.0)).boundary(boundary);
        let x = record_generations(
            Pso::new([-1.0..=1.0, -1.0..=1.0]).max_generations(1200),
            classic,
            sphere,
        );
        assert!(x.concat().concat().iter().all(|x| (-1.0..=1.0).contains(x)));
    }
}
