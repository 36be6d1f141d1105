use std::assert_matches;

use widemargin_data::{Classes, DataError};

#[test]
fn numbers_in_text_sort_and_merge_as_numbers() {
    let (classes, indices) = Classes::encode(&["b", "10", "1.0", "9", "1", "a"]).unwrap();
    assert_eq!(classes.labels(), ["1.0", "9", "10", "a", "b"]);
    assert_eq!(indices, [4, 2, 0, 1, 0, 3]);
    assert_eq!((classes.index_of(&"+9"), classes.index_of(&"c")), (Some(1), None));
    assert_eq!(classes.decode(&[3, 1]), ["a", "9"]);
}

#[test]
fn fractions_and_long_codes_stay_apart() {
    assert_eq!(Classes::encode(&[0.7, 0.2]).unwrap().1, [1, 0]);
    assert_eq!(Classes::encode(&["90071992547409931", "90071992547409930"]).unwrap().1, [1, 0]);
}

#[test]
fn negative_zero_is_zero_and_nan_is_no_label() {
    assert_eq!(Classes::encode(&[0.0, -0.0]).unwrap().0.len(), 1);
    assert_matches!(Classes::encode(&[1.0, f64::NAN]), Err(DataError::BadTarget { row: 1, .. }));
}

#[test]
fn a_class_without_weight_does_not_count_towards_two() {
    let (classes, indices) = Classes::encode(&['a', 'b', 'b']).unwrap();
    assert_eq!(classes.totals(&indices, Some(&[0.5, 2.0, 1.0])), [0.5, 3.0]);
    assert_eq!(classes.require_two_classes(&indices, None), Ok(()));
    let one = DataError::OneClass { class: "b".into() };
    assert_eq!(classes.require_two_classes(&indices, Some(&[0.0, 1.0, 1.0])), Err(one));
    assert_eq!(
        classes.require_two_classes(&indices, Some(&[0.0; 3])),
        Err(DataError::AllWeightsZero)
    );
}
