//! A seed determines the search, whichever interface drives it.

use std::ops::ControlFlow;

use widemargin_pso::{Axis, Goal, Pso, Swarm};

use crate::problems::{create_pso, create_variants, ellipsoid, rastrigin};

type Objective = fn(&[f64]) -> f64;

/// Together, these searches cover every stage of every variant.
fn iter_searches() -> impl Iterator<Item = (Pso, Objective)> {
    let mixed = Pso::new([Axis::log(0.1..=9.0), Axis::integer(-5..=5), Axis::categorical(4)]);
    let partly_undefined = |x: &[f64]| if x[0] < -1.0 { f64::NAN } else { ellipsoid(x) };
    let problems: [(Pso, Objective); 3] = [
        (create_pso(3), rastrigin),
        (create_pso(3).starting_points([[0.1; 3]]), partly_undefined),
        (mixed, ellipsoid),
    ];
    problems.into_iter().flat_map(|(pso, objective)| {
        create_variants(pso.seed(7).max_evaluations(4000).history(true)).map(|pso| (pso, objective))
    })
}

#[test]
fn best_cost_is_the_minimum_evaluated_and_belongs_to_the_best_point() {
    for (pso, objective) in iter_searches() {
        let mut min_cost = f64::INFINITY;
        let best = pso.minimize(|x| {
            min_cost = min_cost.min(objective(x));
            objective(x)
        });
        let best = best.unwrap();
        assert_eq!((best.cost, objective(&best.point)), (min_cost, min_cost));
    }
}

#[test]
fn ask_and_tell_with_a_checkpoint_at_every_step_gives_the_same_run() {
    for (pso, objective) in iter_searches() {
        let mut swarm = pso.start().unwrap();
        while let Some(batch) = swarm.ask() {
            let costs: Vec<f64> = batch.iter().map(|x| objective(&x)).collect();
            swarm = serde_json::from_str::<Swarm>(&serde_json::to_string(&swarm).unwrap()).unwrap();
            swarm.tell(&costs).unwrap();
        }
        let mut uninterrupted = pso.start().unwrap();
        uninterrupted.run(|x| objective(&x), |_| ControlFlow::Continue(())).unwrap();
        assert_eq!(
            serde_json::to_value(&swarm).unwrap(),
            serde_json::to_value(uninterrupted).unwrap()
        );
        assert_eq!(swarm.solution().unwrap(), pso.minimize(objective).unwrap());
    }
}

#[test]
fn thread_count_does_not_change_the_result() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for (pso, objective) in iter_searches() {
            let parallel = pool.install(|| pso.par_minimize(objective));
            assert_eq!(parallel.unwrap(), pso.minimize(objective).unwrap());
        }
    }
}

#[test]
fn maximizing_is_minimizing_the_negative() {
    for (pso, objective) in iter_searches() {
        let low = pso.clone().target(0.5).minimize(objective).unwrap();
        let pso = pso.target(-0.5);
        let high = pso.maximize(|x| -objective(x)).unwrap();
        assert_eq!(high, pso.par_maximize(|x| -objective(x)).unwrap());
        assert_eq!((high.point, -high.cost, high.stop), (low.point, low.cost, low.stop));
    }
}

#[test]
fn early_exit_at_the_cutoff_does_not_change_the_search() {
    for (goal, sign) in [(Goal::Minimize, 1.0), (Goal::Maximize, -1.0)] {
        for (pso, objective) in iter_searches() {
            let run = |early_exit_offset: Option<f64>| {
                let (mut points, mut cut_off_count) = (Vec::new(), 0);
                let best = pso.clone().goal(goal).start().unwrap().run(
                    |x| {
                        points.push(x.to_vec());
                        let is_cut_off = objective(&x) >= sign * x.to_beat;
                        cut_off_count += usize::from(is_cut_off);
                        let early_exit_offset = early_exit_offset.filter(|_| is_cut_off);
                        early_exit_offset
                            .map_or(sign * objective(&x), |extra| x.to_beat + sign * extra)
                    },
                    |_| ControlFlow::Continue(()),
                );
                assert!(cut_off_count > 0);
                (points, best.unwrap())
            };
            assert!(run(None) == run(Some(0.0)) && run(None) == run(Some(f64::INFINITY)));
        }
    }
}

#[test]
fn another_seed_gives_other_points() {
    let [a, b] = [1, 2].map(|seed| create_pso(2).seed(seed).start().unwrap());
    assert_ne!(a.ask(), b.ask());
}
