//! Tunes a classifier for two spirals, scores it on new rows, and lists the search's best trials.

use widemargin::{Dataset, Error, Model, Pipeline};

/// Points along two arms that wind round each other; `phase` shifts them along the arms.
fn spirals(phase: f64) -> (Vec<[f64; 2]>, Vec<&'static str>) {
    let arm = |sign: f64, name| {
        let angles = (0..300).map(move |step| 1.0 + (f64::from(step) + phase) / 30.0);
        angles.map(move |angle| ([sign * angle * angle.cos(), sign * angle * angle.sin()], name))
    };
    arm(1.0, "first").chain(arm(-1.0, "second")).unzip()
}

fn main() -> Result<(), Error> {
    let (rows, labels) = spirals(0.0);
    let model = Pipeline::new().seed(7).fit(&rows, &labels)?;

    let mut trials: Vec<_> = model.training().trials.iter().filter(|t| t.complete).collect();
    trials.sort_by(|a, b| b.score.total_cmp(&a.score));
    for trial in trials.iter().take(3) {
        let (c, gamma) = (trial.candidate.c, trial.candidate.gamma.unwrap_or_default());
        println!("C = {c:8.2}, gamma = {gamma:6.2}: {:.3} in cross-validation", trial.score);
    }

    let reloaded = Model::from_json(&model.to_json()?)?;
    let (rows, labels) = spirals(0.5);
    println!("{:.3} on new rows", reloaded.evaluate(&Dataset::classes(&rows, &labels)?)?.score());
    Ok(())
}
