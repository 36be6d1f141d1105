//! Dual objectives beside LIBSVM's, which `tests/libsvm/regenerate.py` records.

use widemargin_svm::Kernel;

use crate::formulations::{FitConfig, Formulation};
use crate::oracle::reconstruct_problems;
use crate::samples::{Sample, quadratic, rbf};

fn parse_records(csv: &str) -> impl Iterator<Item = Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect())
}

fn parse_numbers(cells: &[&str]) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

fn sample(weighted: bool) -> Sample {
    let table: Vec<_> =
        parse_records(include_str!("../libsvm/rows.csv")).map(|r| parse_numbers(&r)).collect();
    Sample {
        weights: table.iter().map(|row| if weighted { row[0] } else { 1.0 }).collect(),
        labels: table.iter().map(|row| row[1] as u32).collect(),
        values: table.iter().map(|row| row[2]).collect(),
        rows: table.iter().map(|row| row[3..].to_vec()).collect(),
        sparse: false,
    }
}

fn check(name: &str, formulation: Formulation) {
    let references = parse_records(include_str!("../libsvm/objectives.csv"));
    let references: Vec<_> = references.filter(|record| record[0] == name).collect();
    assert!(!references.is_empty());
    let mut worse = Vec::new();
    for record in references {
        let [c, gamma, unweighted, weighted] = parse_numbers(&record[2..])[..] else { panic!() };
        let kernel = match record[1] {
            "linear" => Kernel::Linear,
            "polynomial" => quadratic(gamma),
            _ => rbf(gamma),
        };
        let config = FitConfig { c, ..formulation.with(kernel) };
        for (sample, libsvm_objective) in [(sample(false), unweighted), (sample(true), weighted)] {
            let problem = &reconstruct_problems(&config, &sample, &config.fit(&sample))[0];
            assert!(problem.is_feasible(), "{config:?}");
            let objective = problem.objective();
            // An optimum of zero has no relative error: there, both must be zero to the tolerance.
            let both_zero = objective.abs().max(libsvm_objective.abs()) < config.tolerance.powi(2);
            if objective > libsvm_objective + 1e-4 * libsvm_objective.abs() && !both_zero {
                worse.push(format!("{config:?}: {objective} against {libsvm_objective}"));
            }
        }
    }
    assert!(worse.is_empty(), "{worse:#?}");
}

#[test]
fn svc_is_no_worse_than_libsvm() {
    check("svc", Formulation::Svc);
}

#[test]
fn nu_svc_is_no_worse_than_libsvm() {
    check("nu-svc", Formulation::NuSvc);
}

#[test]
fn svr_is_no_worse_than_libsvm() {
    check("svr", Formulation::Svr);
}

#[test]
fn nu_svr_is_no_worse_than_libsvm() {
    check("nu-svr", Formulation::NuSvr);
}

#[test]
fn one_class_is_no_worse_than_libsvm() {
    check("one-class", Formulation::OneClass);
}
