//! Multi-objective search, on problems whose fronts are known.

use std::assert_matches;
use std::f64::consts::FRAC_PI_2;

use widemargin_pso::{Axis, Error, Goal, ParetoEvaluation, ParetoFront, ParetoSwarm, Pso, Swarm};

use crate::problems::{create_pso, shift, shift_and_rotate};

/// The front is the unit circle's first quadrant, and the Pareto set is oblique to the axes.
fn evaluate_arc(x: &[f64]) -> [f64; 2] {
    let z = shift_and_rotate(x);
    let radius = 1.0 + z[1..].iter().map(|z| z * z).sum::<f64>();
    let angle = z[0].clamp(0.0, 1.0) * FRAC_PI_2;
    [radius * angle.cos(), radius * angle.sin()]
}

/// Returns the greatest distance from a reference point to the front.
fn compute_coverage_error(front: &ParetoFront, reference: impl Fn(f64) -> [f64; 2]) -> f64 {
    let distances = (0..=200).map(|step| {
        let [first, second] = reference(f64::from(step) / 200.0);
        let values = front.solutions.iter().map(|solution| &solution.objectives);
        values.map(|f| (f[0] - first).hypot(f[1] - second)).fold(f64::INFINITY, f64::min)
    });
    distances.fold(0.0, f64::max)
}

fn get_arc_point(fraction: f64) -> [f64; 2] {
    [(fraction * FRAC_PI_2).cos(), (fraction * FRAC_PI_2).sin()]
}

#[test]
fn front_is_sorted_non_dominated_bounded_and_covers_the_true_front() {
    let front = create_pso(4).archive_size(40).minimize_pareto(evaluate_arc).unwrap();
    assert_eq!((front.solutions.len(), front.evaluations), (40, 8000));
    for [left, right] in front.solutions.array_windows() {
        assert_eq!(left.objectives, evaluate_arc(&left.point));
        assert!(
            left.objectives[0] < right.objectives[0] && left.objectives[1] > right.objectives[1]
        );
    }
    let error = compute_coverage_error(&front, get_arc_point);
    assert!(error < 0.05, "{error}");
}

#[test]
fn three_objectives_converge_to_the_simplex() {
    let front = create_pso(6).max_evaluations(5000).minimize_pareto(|x| {
        let scale = 1.0 + shift(x)[2..].iter().map(|z| z.abs()).sum::<f64>();
        let (u, v) = ((x[0] + 5.0) / 10.0, (x[1] + 5.0) / 10.0);
        vec![scale * u * v, scale * u * (1.0 - v), scale * (1.0 - u)]
    });
    let solutions = front.unwrap().solutions;
    assert_eq!(solutions.len(), 100);
    assert!(solutions.iter().all(|solution| solution.objectives.iter().sum::<f64>() < 1.05));
}

#[test]
fn front_follows_an_inequality_or_an_equality() {
    let pso = Pso::new([0.0..=2.0, 0.0..=2.0]);
    let residual = |x: &[f64]| [1.0 - x[0].hypot(x[1])];
    let inequality =
        pso.minimize_pareto(|x| ParetoEvaluation::constrained(x.to_vec(), residual(x)));
    let equality =
        pso.minimize_pareto(|x| ParetoEvaluation::from(x.to_vec()).with_equalities(residual(x)));
    for front in [inequality.unwrap(), equality.unwrap()] {
        for solution in &front.solutions {
            assert!(solution.inequalities.iter().all(|&value| value <= 0.0));
            assert!(solution.equalities.iter().all(|value| value.abs() <= 1e-4));
            assert_eq!(
                [&solution.inequalities[..], &solution.equalities].concat(),
                residual(&solution.point)
            );
        }
        let error = compute_coverage_error(&front, get_arc_point);
        assert!(error < 0.1, "{error}");
    }
}

#[test]
fn discrete_front_under_a_linear_constraint_is_exact() {
    let axes = [Axis::integer(0..=9), Axis::integer(0..=9), Axis::categorical(4)];
    let pso = Pso::new(axes).linear_constraint([1.0, 1.0, 0.0], 6.0..=f64::INFINITY);
    let front = pso.max_evaluations(600).minimize_pareto(|x| {
        assert!(x[0] + x[1] >= 6.0);
        [x[0] + [2.0, 1.0, 0.0, 3.0][x[2] as usize], x[1]]
    });
    let points: Vec<_> =
        front.unwrap().solutions.into_iter().map(|solution| solution.point).collect();
    assert_eq!(points, Vec::from_iter((0..=6).map(f64::from).map(|x| vec![x, 6.0 - x, 2.0])));
}

#[test]
fn threads_checkpoints_and_sign_do_not_change_the_front() {
    let pso = create_pso(3).max_evaluations(900);
    let expected = pso.minimize_pareto(evaluate_arc).unwrap();
    assert_eq!(pso.par_minimize_pareto(evaluate_arc).unwrap(), expected);
    let mut swarm = pso.goal(Goal::Maximize).start_pareto().unwrap();
    while let Some(batch) = swarm.ask() {
        let values: Vec<_> = batch.iter().map(|x| evaluate_arc(&x).map(|value| -value)).collect();
        swarm =
            serde_json::from_str::<ParetoSwarm>(&serde_json::to_string(&swarm).unwrap()).unwrap();
        swarm.tell(&values).unwrap();
    }
    let points = swarm.front().unwrap().solutions.into_iter().rev().map(|solution| solution.point);
    assert!(points.eq(expected.solutions.into_iter().map(|solution| solution.point)));
    let error = serde_json::from_value::<Swarm>(serde_json::to_value(swarm).unwrap()).unwrap_err();
    assert!(error.to_string().contains("of a ParetoSwarm, not a Swarm"));
}

#[test]
fn front_converges_while_one_trial_never_finishes() {
    let mut swarm = create_pso(3).max_evaluations(3000).start_pareto().unwrap();
    swarm.ask_one().unwrap();
    while let Some(trial) = swarm.ask_one() {
        swarm.tell_one(trial.id, evaluate_arc(&trial.point)).unwrap();
    }
    assert!(compute_coverage_error(&swarm.front().unwrap(), get_arc_point) < 0.05);
}

#[test]
fn degenerate_values_give_a_front_or_a_named_error() {
    let pso = create_pso(2).max_evaluations(500);
    assert_eq!(pso.minimize_pareto(|_| [1.0, 1.0]).unwrap().solutions.len(), 1);
    assert_eq!(pso.minimize_pareto(|x| [x[0]]).unwrap().solutions[0].objectives, [-5.0]);
    let extreme = pso.minimize_pareto(|x| [x[0] * 3e307, x[0] * -3e307]).unwrap();
    assert_eq!(extreme.solutions.len(), 100);
    let single_point = Pso::new([1.0..=1.0]).minimize_pareto(|x| [x[0], 2.0]).unwrap();
    assert_eq!((single_point.solutions.len(), single_point.evaluations), (1, 1));

    let undefined = pso.minimize_pareto(|x| [x[0], f64::NAN]);
    assert_matches!(undefined, Err(Error::NoFiniteCost { evaluations: 500 }));
    let infeasible = pso.minimize_pareto(|x| ParetoEvaluation::constrained([0.0], [7.0 - x[0]]));
    assert_matches!(infeasible, Err(Error::Infeasible { violation: 2.0, .. }));
    let ragged = pso.minimize_pareto(|x| vec![0.0; if x[0] < 0.0 { 2 } else { 3 }]);
    assert_matches!(ragged, Err(Error::ObjectiveCount { .. }));
    assert_matches!(pso.minimize_pareto(|_| Vec::new()), Err(Error::Setting { .. }));
}

#[test]
fn setting_for_the_other_kind_of_search_is_an_error() {
    let pso = || create_pso(2);
    for (pso, name) in [(pso().target(0.0), "target"), (pso().archive_size(1), "archive_size")] {
        assert!(pso.start_pareto().unwrap_err().to_string().starts_with(name));
    }
    assert_matches!(
        pso().archive_size(9).start(),
        Err(Error::Setting { name: "archive_size", .. })
    );
}
