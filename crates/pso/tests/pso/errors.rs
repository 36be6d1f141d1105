//! Invalid settings, costs and checkpoints give errors that name the cause.

use std::assert_matches;
use std::num::ParseIntError;

use widemargin_pso::{Axis, Classic, Error, Evaluation, Inertia, Pso, Stop, Swarm};

use crate::problems::{create_pso, create_variants, sphere};

#[test]
fn invalid_axis_error_has_index_and_cause() {
    for (axis, cause) in [
        (Axis::linear(2.0..=1.0), "lower bound 2 is above the upper bound 1"),
        (Axis::linear(0.0..=f64::INFINITY), "finite"),
        (Axis::linear(f64::NAN..=1.0), "finite"),
        (Axis::log(0.0..=1.0), "positive"),
        (Axis::integer(0..=i64::MAX), "2^50"),
        (Axis::categorical(0), "at least one choice"),
    ] {
        let error = Pso::new([Axis::linear(0.0..=1.0), axis]).start().unwrap_err();
        assert_matches!(error, Error::Axis { index: 1, .. });
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn invalid_setting_error_has_name_and_value() {
    let (pso, classic) = (|| create_pso(1), Classic::new());
    for (pso, message) in [
        (create_pso(0), "the number of axes is 0"),
        (pso().particles(1), "particles is 1"),
        (pso().particles(1 << 30), "particles is 1073741824"),
        (pso().particles(2).starting_points([[0.0]; 3]), "particles is 2, but must be at least 3"),
        (pso().max_evaluations(0), "max_evaluations is 0"),
        (pso().max_generations(0), "max_generations is 0"),
        (pso().target(f64::NAN), "target is NaN"),
        (pso().stall(0, 0.0), "stall generation count is 0"),
        (pso().stall(5, -1.0), "stall tolerance is -1"),
        (pso().classic(classic).refine(true), "refine is on"),
        (pso().classic(classic.max_velocity(0.0)), "max_velocity is 0"),
        (pso().classic(classic.acceleration(1.0, -1.0)), "social acceleration is -1"),
        (pso().classic(classic.inertia(Inertia::Constant(f64::NAN))), "inertia is NaN"),
        (pso().classic(classic.inertia(Inertia::Constriction)), "above 4"),
    ] {
        let error = pso.start().unwrap_err();
        assert_matches!(error, Error::Setting { .. });
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn invalid_starting_point_error_has_index_and_cause() {
    for (point, cause) in [
        (&[1.0, 1.0][..], "2 coordinates, not 1"),
        (&[6.0], "outside 0..=5"),
        (&[f64::NAN], "outside 0..=5"),
        (&[1.5], "not an integer"),
    ] {
        let pso = Pso::new([Axis::integer(0..=5)]).starting_points([&[2.0], point]);
        let error = pso.start().unwrap_err();
        assert_matches!(error, Error::StartingPoint { index: 1, .. });
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn tell_with_wrong_length_fails_without_changing_state() {
    let mut swarm = create_pso(2).particles(3).max_generations(1).start().unwrap();
    let error = swarm.tell(&[1.0, 2.0]).unwrap_err();
    assert_matches!(error, Error::BatchLength { expected: 3, found: 2 });
    swarm.tell(&[f64::NAN, 4.0, 3.0]).unwrap();
    assert_eq!(swarm.solution().unwrap().cost, 3.0);
    assert_matches!(swarm.tell(&[0.0; 3]), Err(Error::Stopped(Stop::Generations)));
}

#[test]
fn no_finite_cost_is_an_error() {
    for cost in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for pso in create_variants(create_pso(2)) {
            let error = pso.minimize(|_| cost).unwrap_err();
            assert_matches!(error, Error::NoFiniteCost { evaluations: 4000 });
        }
    }
}

#[test]
fn nan_cost_ranks_last() {
    for pso in create_variants(create_pso(2)) {
        let best = pso.minimize(|x| if x[0] < 0.0 { f64::NAN } else { sphere(x) });
        assert!(best.unwrap().cost < 1e-6);
    }
}

#[test]
fn infeasible_error_has_the_least_violating_point() {
    let error =
        create_pso(1).minimize(|x| Evaluation::constrained(x[0], [7.0 - x[0]])).unwrap_err();
    assert_matches!(error, Error::Infeasible { point, violation: 2.0 } if point == [5.0]);
}

#[test]
fn nan_constraint_is_violated() {
    let best = create_pso(1).minimize(|x| Evaluation::constrained(x[0], [x[0].sqrt() - 9.0]));
    assert!(best.unwrap().point[0] >= 0.0);
}

#[test]
fn error_of_the_objective_ends_the_search_and_keeps_its_type() {
    let failing = |_: &[f64]| "x".parse::<i32>().map(f64::from);
    for result in [create_pso(2).minimize(failing), create_pso(2).par_minimize(failing)] {
        assert_matches!(result, Err(Error::Objective(error)) if error.is::<ParseIntError>());
    }
}

#[test]
fn corrupted_checkpoint_or_other_format_is_rejected() {
    let saved = serde_json::to_string(&create_pso(2).start().unwrap()).unwrap();
    let load_error = |text: String| serde_json::from_str::<Swarm>(&text).unwrap_err().to_string();
    assert!(load_error(saved.replacen("AAAA", "AAAB", 1)).contains("corrupted"));
    assert!(load_error(saved.replace("\"format\":3", "\"format\":4")).contains("format 4"));
    assert!(load_error(r#"{"format":1,"checksum":0,"state":""}"#.into()).contains("format 1"));
}
