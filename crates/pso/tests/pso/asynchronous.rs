//! Trials that are asked and told one at a time.

use std::assert_matches;
use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use widemargin_pso::{Error, Stop, Swarm, Trial};

use crate::problems::{create_pso, create_variants, rastrigin, sphere};

/// Keeps `worker_count` trials running, and finishes a random one at each step.
fn run_workers(swarm: &mut Swarm, worker_count: usize, mut after_tell: impl FnMut(&mut Swarm)) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    loop {
        while swarm.pending_trials().len() < worker_count && swarm.ask_one().is_some() {}
        let running: Vec<Trial> = swarm.pending_trials().cloned().collect();
        if running.is_empty() {
            return;
        }
        let trial = &running[rng.random_range(0..running.len())];
        swarm.tell_one(trial.id, sphere(&trial.point)).unwrap();
        after_tell(swarm);
    }
}

#[test]
fn one_worker_gives_the_batch_result() {
    for pso in create_variants(create_pso(3).max_evaluations(777)) {
        let mut swarm = pso.start().unwrap();
        while let Some(trial) = swarm.ask_one() {
            swarm.tell_one(trial.id, rastrigin(&trial.point)).unwrap();
        }
        assert_eq!(swarm.solution().unwrap(), pso.minimize(rastrigin).unwrap());
    }
}

#[test]
fn no_worker_is_idle_until_the_budget_is_issued() {
    for pso in create_variants(create_pso(3).max_evaluations(1500)) {
        let mut swarm = pso.start().unwrap();
        run_workers(&mut swarm, 16, |swarm| {
            let remaining = 1500 - swarm.progress().evaluations as usize;
            assert_eq!(swarm.pending_trials().len(), remaining.min(15));
        });
        let best = swarm.solution().unwrap();
        assert_eq!((best.evaluations, best.stop), (1500, Stop::Evaluations));
        assert!(best.cost < 1e-4, "{best:?}");
    }
}

#[test]
fn search_progresses_while_one_trial_never_finishes() {
    let mut swarm = create_pso(3).max_evaluations(600).start().unwrap();
    swarm.ask_one().unwrap();
    while let Some(trial) = swarm.ask_one() {
        swarm.tell_one(trial.id, sphere(&trial.point)).unwrap();
    }
    assert!(swarm.solution().unwrap().cost < 1e-4);
}

#[test]
fn checkpoint_keeps_pending_trials() {
    let pso = create_pso(2).max_evaluations(300);
    let [mut uninterrupted, mut restored] = [(); 2].map(|()| pso.start().unwrap());
    run_workers(&mut uninterrupted, 5, |_| {});
    run_workers(&mut restored, 5, |swarm| {
        *swarm = serde_json::from_str(&serde_json::to_string(swarm).unwrap()).unwrap();
    });
    assert_eq!(restored.solution().unwrap(), uninterrupted.solution().unwrap());
}

#[test]
fn batch_excludes_issued_trials() {
    let pso = create_pso(2).particles(5).max_evaluations(200);
    let mut swarm = pso.start().unwrap();
    let trial = swarm.ask_one().unwrap();
    assert_eq!(swarm.ask().unwrap().len(), 4);
    swarm.tell_one(trial.id, sphere(&trial.point)).unwrap();
    let best = swarm.run(|x| sphere(&x), |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(best, pso.minimize(sphere).unwrap());
}

#[test]
fn late_result_counts_and_repeated_result_is_an_error() {
    let mut swarm = create_pso(2).target(1.0).start().unwrap();
    let [first, second] = [(); 2].map(|()| swarm.ask_one().unwrap());
    swarm.tell_one(second.id, 0.5).unwrap();
    assert_eq!((swarm.stop(), swarm.ask_one()), (Some(Stop::Target), None));
    swarm.tell_one(first.id, 0.25).unwrap();
    assert_eq!(swarm.solution().unwrap().point, first.point);
    assert_matches!(swarm.tell_one(first.id, 0.0), Err(Error::UnknownTrial { id: 0 }));
    assert_eq!(swarm.progress().evaluations, 2);
}
