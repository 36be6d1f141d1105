//! Tunes a PID controller by ask and tell, saving the swarm halfway and resuming from the file.

use std::error::Error;
use std::fs;

use widemargin_pso::{Axis, Pso, Swarm};

/// The time-weighted error, plus a penalty on control effort, as a mass on a spring is moved to 1.
fn compute_step_response_cost(gains: &[f64]) -> f64 {
    const DT: f64 = 0.01;
    let (mut position, mut velocity, mut integral, mut cost) = (0.0, 0.0, 0.0, 0.0);
    for step in 0..1000 {
        let error: f64 = 1.0 - position;
        integral += error * DT;
        let force = gains[0] * error + gains[1] * integral - gains[2] * velocity;
        velocity += (force - 0.5 * velocity - 2.0 * position) * DT;
        position += velocity * DT;
        cost += (f64::from(step) * DT * error.abs() + 0.01 * force * force) * DT;
    }
    cost
}

fn run_until(swarm: &mut Swarm, evaluation_count: u64) -> Result<(), Box<dyn Error>> {
    while swarm.progress().evaluations < evaluation_count
        && let Some(batch) = swarm.ask()
    {
        // These could also be jobs on a cluster, or runs on a test bench.
        let costs: Vec<f64> =
            batch.iter().map(|gains| compute_step_response_cost(&gains)).collect();
        swarm.tell(&costs)?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let file = directory.path().join("swarm.json");

    let mut swarm = Pso::new([Axis::log(0.01..=100.0); 3]).max_evaluations(200).start()?;
    run_until(&mut swarm, 100)?;
    fs::write(&file, serde_json::to_string(&swarm)?)?;
    println!("saved at cost {:.5}", swarm.solution()?.cost);

    let mut resumed: Swarm = serde_json::from_str(&fs::read_to_string(&file)?)?;
    run_until(&mut resumed, u64::MAX)?;
    let best = resumed.solution()?;
    println!("finished at cost {:.5} with P, I, D = {:.3?}: {}", best.cost, best.point, best.stop);
    Ok(())
}
