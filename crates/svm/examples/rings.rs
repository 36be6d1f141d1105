//! Separates a disc from the surrounding ring, with probabilities, and then scores rows one at a time.

use widemargin_svm::{CalibrationFolds, Kernel, Svc, SvmError};

fn main() -> Result<(), SvmError> {
    // A sunflower spiral fills the unit disc evenly.
    let radii = (0..2000).map(|seed| (f64::from(seed) / 2000.0).sqrt());
    let angles = (0..).map(|seed| f64::from(seed) * 2.399_963);
    let rows: Vec<[f64; 2]> = radii.zip(angles).map(|(r, a)| [r * a.cos(), r * a.sin()]).collect();
    let label = |&[x, y]: &[f64; 2]| if x.hypot(y) < 0.6 { "disc" } else { "ring" };
    let labels: Vec<&str> = rows.iter().map(label).collect();

    let model = Svc::new()
        .c(10.0)
        .kernel(Kernel::Rbf { gamma: 2.0 })
        .probabilities(CalibrationFolds::Seeded(0))
        .fit(&rows, &labels)?;
    let report = model.report();
    println!("{}, with {} support vectors", report.stop(), report.support_indices.len());

    let mut predictor = model.predictor();
    for radius in [0.2, 0.58, 0.62, 0.9] {
        let row = [radius, 0.0];
        let class = predictor.predict(&row)?;
        println!("radius {radius:.2}: {class}, P(ring) = {:.3}", predictor.probabilities(&row)?[1]);
    }
    Ok(())
}
