use widemargin_data::DataError;
use widemargin_data::folds::{holdout, strata_of_values, stratified};

/// 50, 30 and 20 rows, sorted by class.
fn strata() -> Vec<u32> {
    [[0; 50].as_slice(), &[1; 30], &[2; 20]].concat()
}

fn counts(rows: &[usize]) -> [usize; 3] {
    [0, 1, 2].map(|class| rows.iter().filter(|&&row| strata()[row] == class).count())
}

#[test]
fn folds_test_each_row_once_in_equal_fractions_of_each_class() {
    let splits = stratified(&strata(), None, 5, 1).unwrap();
    for split in &splits {
        assert_eq!((counts(&split.test), counts(&split.train)), ([10, 6, 4], [40, 24, 16]));
        assert!(split.test.iter().all(|row| !split.train.contains(row)));
    }
    let mut tested: Vec<usize> = splits.into_iter().flat_map(|split| split.test).collect();
    tested.sort_unstable();
    assert!(tested.into_iter().eq(0..100));
}

#[test]
fn the_seed_alone_decides_the_folds() {
    let folds = |seed| stratified(&strata(), None, 5, seed).unwrap();
    assert_eq!(folds(1), folds(1));
    assert_ne!(folds(1), folds(2));
}

#[test]
fn a_group_is_never_split() {
    let groups: Vec<u32> = (0..100).map(|row| row / 2).collect();
    let mut splits = stratified(&strata(), Some(&groups), 5, 3).unwrap();
    splits.push(holdout(&strata(), Some(&groups), 0.2, 3).unwrap());
    for split in splits {
        assert!(split.test.iter().all(|row| split.test.contains(&(row ^ 1))));
        assert_eq!(counts(&split.test), [10, 6, 4]);
    }
}

#[test]
fn no_fold_is_empty_even_with_a_fold_for_each_group() {
    let groups: Vec<u32> = (0..100).map(|row: u32| row.isqrt()).collect();
    assert!(
        stratified(&strata(), Some(&groups), 10, 0)
            .unwrap()
            .iter()
            .all(|split| !split.test.is_empty())
    );
    let error = DataError::FoldCount { fold_count: 11, unit_count: 10, unit_name: "groups" };
    assert_eq!(stratified(&strata(), Some(&groups), 11, 0), Err(error));
    assert!(stratified(&strata(), None, 1, 0).is_err());
}

#[test]
fn a_holdout_takes_its_fraction_but_never_a_whole_class() {
    assert_eq!(counts(&holdout(&strata(), None, 0.2, 0).unwrap().test), [10, 6, 4]);
    assert!(holdout(&strata(), None, 0.0, 0).unwrap().test.is_empty());
    assert!(holdout(&[0, 0, 0, 1], None, 0.9, 0).unwrap().train.contains(&3));
    assert!(holdout(&strata(), None, 1.0, 0).is_err());
    assert!(holdout(&strata(), None, f64::NAN, 0).is_err());
}

#[test]
fn continuous_targets_fall_into_equal_bins_by_rank() {
    let values: Vec<f64> = (0..30).map(|row| -f64::from(row).exp()).collect();
    assert_eq!(strata_of_values(&values), [[2; 10], [1; 10], [0; 10]].concat());
}
