//! The file types of a fit's report.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::report::{FitReport, ProblemReport, StopReason};

#[derive(Serialize, Deserialize)]
#[serde(rename = "StopReason", rename_all = "snake_case")]
enum StopReasonFile {
    Converged,
    Stalled,
    IterationLimit,
    TimeLimit,
    Cancelled,
}

serialize_as!(StopReason, StopReasonFile);

impl From<&StopReason> for StopReasonFile {
    fn from(reason: &StopReason) -> Self {
        match reason {
            StopReason::Converged => Self::Converged,
            StopReason::Stalled => Self::Stalled,
            StopReason::IterationLimit => Self::IterationLimit,
            StopReason::TimeLimit => Self::TimeLimit,
            StopReason::Cancelled => Self::Cancelled,
        }
    }
}

impl From<StopReasonFile> for StopReason {
    fn from(file: StopReasonFile) -> Self {
        match file {
            StopReasonFile::Converged => Self::Converged,
            StopReasonFile::Stalled => Self::Stalled,
            StopReasonFile::IterationLimit => Self::IterationLimit,
            StopReasonFile::TimeLimit => Self::TimeLimit,
            StopReasonFile::Cancelled => Self::Cancelled,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "ProblemReport")]
struct ProblemReportFile {
    stop: StopReason,
    gap: f64,
    objective: f64,
    iterations: u64,
    support_vectors: usize,
    bounded: usize,
    implied: f64,
}

serialize_as!(ProblemReport, ProblemReportFile);

impl From<&ProblemReport> for ProblemReportFile {
    fn from(report: &ProblemReport) -> Self {
        Self {
            stop: report.stop,
            gap: report.kkt_violation,
            objective: report.objective,
            iterations: report.iterations,
            support_vectors: report.support_vector_count,
            bounded: report.bounded_support_vector_count,
            implied: report.equivalent_parameter,
        }
    }
}

impl From<ProblemReportFile> for ProblemReport {
    fn from(file: ProblemReportFile) -> Self {
        Self {
            stop: file.stop,
            kkt_violation: file.gap,
            objective: file.objective,
            iterations: file.iterations,
            support_vector_count: file.support_vectors,
            bounded_support_vector_count: file.bounded,
            equivalent_parameter: file.implied,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "FitReport")]
struct FitReportFile<'a> {
    problems: Cow<'a, [ProblemReport]>,
    support_indices: Cow<'a, [usize]>,
}

serialize_as!(FitReport, FitReportFile);

impl<'a> From<&'a FitReport> for FitReportFile<'a> {
    fn from(report: &'a FitReport) -> Self {
        Self {
            problems: Cow::Borrowed(&report.problems),
            support_indices: Cow::Borrowed(&report.support_indices),
        }
    }
}

impl From<FitReportFile<'_>> for FitReport {
    fn from(file: FitReportFile) -> Self {
        Self {
            problems: file.problems.into_owned(),
            support_indices: file.support_indices.into_owned(),
        }
    }
}
