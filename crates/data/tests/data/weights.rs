use std::assert_matches;

use widemargin_data::{ClassWeights, Classes, DataError, check_weights};

#[test]
fn balanced_classes_have_equal_total_weight() {
    let (classes, indices) = Classes::encode(&[0, 1, 1, 2]).unwrap();
    // A total of 8 is shared by the two classes that have any weight.
    let weights =
        ClassWeights::Balanced.row_weights(&classes, &indices, Some(&[2.0, 1.5, 4.5, 0.0]));
    crate::assert_close(&weights.unwrap(), &[4.0, 1.0, 3.0, 0.0]);
}

#[test]
fn given_factors_find_their_class_in_any_spelling_or_are_rejected() {
    let (classes, indices) = Classes::encode(&["-1", "+1"]).unwrap();
    let factors = |given: ClassWeights| given.factors(&classes, &indices, None);
    assert_eq!(factors(ClassWeights::given([(1, 9.0)])), Ok(vec![1.0, 9.0]));
    assert_eq!(
        factors(ClassWeights::given([(2, 9.0)])),
        Err(DataError::UnknownClass { class: "2".into() })
    );
    assert_matches!(
        factors(ClassWeights::given([(1, -1.0)])),
        Err(DataError::BadClassWeight { .. })
    );
}

#[test]
fn invalid_row_weights_are_rejected() {
    assert_eq!(check_weights(Some(&[0.0, 2.0]), 2), Ok(()));
    assert_eq!(
        check_weights(Some(&[1.0, -2.0]), 2),
        Err(DataError::BadWeight { row: 1, value: -2.0 })
    );
    assert_eq!(check_weights(Some(&[0.0, 0.0]), 2), Err(DataError::AllWeightsZero));
    assert_matches!(check_weights(Some(&[1.0]), 2), Err(DataError::Length { .. }));
    assert!(check_weights(Some(&[f64::NAN]), 1).is_err());
}
