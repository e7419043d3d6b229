use super::Component;
use super::imported::Imported;
use crate::base::wit::reporting::{Guest, Overview};
use crate::rules::judge::JudgeRequest;
use crate::rules::registry::{self, RuleList};
use crate::rules::report;
use crate::store::project::Project;

impl Guest for Component {
    fn report(project: Project) -> Overview {
        let RuleList { rules, problems } = registry::rules(&Imported, &project);
        let report =
            report::report(&Imported, &JudgeRequest::new(project, rules), &[]).expect("only a digest can be bad");
        let changes = report.rules.into_iter().map(Into::into).collect();
        Overview { changes, problems: [problems, report.problems].concat() }
    }
}
