//! Invalid settings and data give errors that name the cause.

use widemargin_data::DataError;
use widemargin_svm::linear::{LinearSvc, LinearSvr, Penalty};
use widemargin_svm::{Rows, SvmError};

const ROWS: [[f64; 1]; 2] = [[0.0], [1.0]];

#[test]
fn invalid_settings_are_named() {
    let cases = [
        (LinearSvr::new().c(0.0), "C is 0"),
        (LinearSvr::new().c(f64::INFINITY), "C is inf"),
        (LinearSvr::new().tolerance(f64::NAN), "tolerance is NaN"),
        (LinearSvr::new().intercept_scaling(-1.0), "intercept_scaling is -1"),
        (LinearSvr::new().epsilon(-0.1), "epsilon is -0.1"),
    ];
    for (svr, expected) in cases {
        let message = svr.fit(&ROWS, &[0.0, 1.0]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn invalid_data_is_rejected() {
    let svc = LinearSvc::new();
    let svr = LinearSvr::new();
    let empty = Rows::dense::<f64>(vec![], 1).unwrap();
    assert!(matches!(svc.fit(&ROWS, &[0]), Err(SvmError::Data(DataError::Length { .. }))));
    assert!(matches!(svc.fit(&ROWS, &[3, 3]), Err(SvmError::Data(DataError::OneClass { .. }))));
    assert_eq!(svc.fit::<u8>(&empty, &[]), Err(DataError::NoRows.into()));
    assert_eq!(svr.fit(&empty, &[]), Err(DataError::NoRows.into()));
    assert_eq!(
        svr.fit_weighted(&ROWS, &[0.0; 2], &[0.0; 2]),
        Err(DataError::AllWeightsZero.into())
    );
    assert!(matches!(
        svr.fit(&ROWS, &[0.0, f64::NAN]),
        Err(SvmError::Data(DataError::BadTarget { row: 1, .. }))
    ));
    assert!(matches!(
        svc.fit(&ROWS, &[0, 1]).unwrap().predict(&[[0.0, 0.0]]),
        Err(SvmError::Data(DataError::FeatureCount { found: 2, expected: 1 }))
    ));
}

#[test]
fn overflow_is_an_error() {
    for penalty in [Penalty::L1, Penalty::L2] {
        let result = LinearSvc::new().penalty(penalty).fit(&[[-1e200], [1e200]], &[0, 1]);
        assert_eq!(result, Err(SvmError::Overflow));
    }
    let regressor = LinearSvr::new().c(100.0).fit(&ROWS, &[0.0, 10.0]).unwrap();
    assert_eq!(regressor.predict(&[[f64::MAX]]), Err(SvmError::Overflow));
}
