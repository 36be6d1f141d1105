//! SIGINT (Ctrl-C), SIGTERM and SIGKILL.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use crate::assertions::assert_contains_all;
use crate::datasets::generate_disc;
use crate::parsing::get_number;
use crate::sandbox::Sandbox;

/// A search that would take many minutes. Its checkpoint file signals that it has started.
const LONG_SEARCH: &str = "exec widemargin fit disc --effort fast --search random --trials 100000 --exhaustive --checkpoint state";
const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;
const EXIT_TIMEOUT: Duration = Duration::from_secs(120);

fn wait_until(child: &mut Child, is_ready: impl Fn() -> bool) {
    while !is_ready() {
        assert_eq!(child.try_wait().unwrap(), None, "the process exited early");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn wait_for_exit(child: &mut Child) -> ExitStatus {
    let deadline = Instant::now() + EXIT_TIMEOUT;
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    // After a timeout, the status is SIGKILL, which fails the caller's assertion.
    child.kill().unwrap();
    child.wait().unwrap()
}

fn start_search(sandbox: &Sandbox, line: &str) -> Child {
    let mut child = sandbox.spawn(line);
    wait_until(&mut child, || sandbox.get_path("state").exists());
    child
}

fn send_signal(sandbox: &Sandbox, child: &Child, signal: i32) {
    sandbox.run_ok(&format!("kill -{signal} {}", child.id()));
}

#[test]
fn sigint_stops_search_and_trains_best_candidate() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let child = start_search(&sandbox, &format!("{LONG_SEARCH} --model m"));
    send_signal(&sandbox, &child, SIGINT);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_contains_all(&String::from_utf8_lossy(&output.stderr), &["the search was interrupted"]);
    let model = sandbox.run_json("inspect m");
    assert_eq!(model["search_stop"], "interrupted");
    let completed =
        model["trials"].as_array().unwrap().iter().filter(|trial| trial["complete"] == true);
    assert!(Vec::from_iter(completed.map(|trial| &trial["score"])).contains(&&model["cv_score"]));
    assert!(get_number(&sandbox.run_json("evaluate m disc")["accuracy"]) > 0.8);
}

#[test]
fn sigint_during_nested_cross_validation_keeps_model() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let fit = "exec widemargin fit disc -c 4 -g 2 --repeats 1000 --checkpoint state --model m";
    let child = start_search(&sandbox, fit);
    // The one trial takes milliseconds, and the 5,000 outer folds many seconds.
    std::thread::sleep(Duration::from_millis(500));
    send_signal(&sandbox, &child, SIGINT);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stdout).contains("1,000 repeats"));
    assert_eq!(sandbox.run_json("inspect m")["rows"], 300);
}

#[test]
fn second_sigint_terminates() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    // This pipe has no reader, so the command blocks when it saves the model.
    sandbox.run_ok("mkfifo m");
    let mut child = start_search(&sandbox, &format!("{LONG_SEARCH} --model m"));
    send_signal(&sandbox, &child, SIGINT);
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_contains_all(&messages.next().unwrap().unwrap(), &["press Ctrl-C again to quit"]);
    send_signal(&sandbox, &child, SIGINT);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
}

#[test]
fn killed_search_resumes_to_same_model() {
    let sandbox =
        Sandbox::with_files([("disc", &generate_disc(300, 1)), ("other", &generate_disc(300, 2))]);
    let fit = "widemargin fit disc --effort fast --trials 64 --exhaustive";
    sandbox.run_ok(&format!("mkfifo unread && {fit} --model expected"));
    let mut child =
        start_search(&sandbox, &format!("exec {fit} --checkpoint state --model unread"));
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run_ok(&format!("{fit} --checkpoint state --model resumed && cmp expected resumed"));

    let message = "state: the checkpoint was made for other data or settings";
    sandbox.assert_error(
        "fit other --effort fast --trials 64 --exhaustive --checkpoint state",
        1,
        message,
    );
    sandbox.assert_error(
        "fit disc --effort fast --trials 64 --exhaustive --seed 1 --checkpoint state",
        1,
        message,
    );
}

#[test]
fn signal_terminates_predict_on_idle_pipe_and_leaves_no_file() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(100, 1)), ("out", "previous")]);
    sandbox.run_ok("widemargin fit disc --effort fast --holdout 0 --model m");
    // This exceeds a pipe's capacity, so `write_all` returns only after `predict` has started.
    let rows = "0,0,0\n".repeat(50_000);
    for signal in [SIGINT, SIGTERM] {
        let mut child = sandbox.spawn_with_stdin("exec widemargin predict m - --output out");
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(rows.as_bytes()).unwrap();
        send_signal(&sandbox, &child, signal);
        assert_eq!(wait_for_exit(&mut child).signal(), Some(signal));
        assert_eq!(sandbox.list_files(), ["disc", "m", "out"]);
        assert_eq!(sandbox.read_file("out"), "previous");
    }
}

#[test]
fn sigterm_terminates_search() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let mut child = start_search(&sandbox, &format!("{LONG_SEARCH} --model m"));
    send_signal(&sandbox, &child, SIGTERM);
    assert_eq!(wait_for_exit(&mut child).signal(), Some(SIGTERM));
    assert!(!sandbox.get_path("m").exists());
}
