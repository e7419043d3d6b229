//! Converts the report to the types of `wit/reporting.wit`.

use crate::base::wit::reporting::ChangeReport;
use crate::base::wit::verdicts::RuleReport;

impl From<RuleReport> for ChangeReport {
    fn from(report: RuleReport) -> Self {
        Self {
            change: report.rule.into(),
            basis: report.basis,
            before: report.before,
            after: report.after,
            apart: report.apart,
            trend: report.trend,
            added_work: report.added_work,
            given: report.given,
            excused: report.excused,
            loaded: report.loaded,
            consulted: report.consulted,
            timeline: report.timeline,
            last_evidence: report.last_evidence,
            next: report.next,
        }
    }
}
