//! Each termination criterion stops the search at the documented time, and is reported.

use std::ops::ControlFlow;
use std::time::Duration;

use widemargin_pso::Stop;

use crate::problems::{create_pso, create_variants, rastrigin, sphere};

#[test]
fn evaluation_limit_is_reached_exactly() {
    for budget in [1, 7, 101, 1234] {
        for pso in create_variants(create_pso(3).max_evaluations(budget)) {
            let mut calls = 0;
            let best = pso.minimize(|x| {
                calls += 1;
                rastrigin(x)
            });
            let best = best.unwrap();
            assert_eq!((calls, best.evaluations, best.stop), (budget, budget, Stop::Evaluations));
        }
    }
}

#[test]
fn unreachable_target_ends_at_the_default_budget() {
    let best = create_pso(2).target(-1.0).minimize(sphere).unwrap();
    assert_eq!((best.evaluations, best.stop, best.history), (4000, Stop::Evaluations, vec![]));
}

#[test]
fn short_search_has_the_requested_particles_and_generations() {
    for pso in create_variants(create_pso(2).particles(9).max_generations(6).history(true)) {
        let best = pso.minimize(sphere).unwrap();
        let counts: Vec<_> = best.history.iter().map(|p| (p.generations, p.evaluations)).collect();
        assert_eq!(counts, [1, 2, 3, 4, 5, 6].map(|g| (g, 9 * g)));
        assert_eq!((best.stop, best.history[5].best_cost), (Stop::Generations, Some(best.cost)));
    }
}

#[test]
fn unrefined_batches_keep_their_size_through_restarts() {
    let best =
        create_pso(2).particles(7).refine(false).max_generations(900).minimize(sphere).unwrap();
    assert_eq!(best.evaluations, 6300);
}

#[test]
fn target_stops_at_the_first_generation_to_reach_it() {
    let best = create_pso(3).target(1e-3).history(true).minimize(rastrigin).unwrap();
    let reached = best.history.iter().filter(|p| p.best_cost.unwrap() <= 1e-3).count();
    assert_eq!((best.stop, reached), (Stop::Target, 1));
}

#[test]
fn stall_count_resets_when_cumulative_improvement_exceeds_tolerance() {
    let mut swarm = create_pso(2).stall(3, 1.0).start().unwrap();
    for cost in [10.0, 9.4, 8.8, 8.5, 8.2, 7.9] {
        swarm.tell(&vec![cost; swarm.ask().unwrap().len()]).unwrap();
    }
    assert_eq!(swarm.stop(), Some(Stop::Stall));
}

#[test]
fn time_limit_stops_the_search() {
    let best = create_pso(2).max_time(Duration::ZERO).minimize(sphere).unwrap();
    assert_eq!((best.stop, best.generations), (Stop::Time, 1));
}

#[test]
fn search_limited_only_by_time_exceeds_the_default_budget() {
    for pso in create_variants(create_pso(2).max_time(Duration::from_secs(3600))) {
        let observer = |swarm: &widemargin_pso::Swarm| match swarm.progress().evaluations {
            ..20_000 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let best = pso.start().unwrap().run(|x| rastrigin(&x), observer).unwrap();
        assert!(best.stop == Stop::Caller && best.cost < 1e-8, "{best:?}");
    }
}

#[test]
fn search_resumes_after_observer_breaks() {
    let mut swarm = create_pso(2).start().unwrap();
    let early = swarm.run(|x| sphere(&x), |_| ControlFlow::Break(())).unwrap();
    assert_eq!((early.stop, early.generations), (Stop::Caller, 1));
    assert_eq!(swarm.best_point(), Some(&early.point[..]));
    let late = swarm.run(|x| sphere(&x), |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(late, create_pso(2).minimize(sphere).unwrap());
}
