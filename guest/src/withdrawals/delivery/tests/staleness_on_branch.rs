use super::*;
use crate::base::text;
use crate::base::wit::sessions::BranchChange;

impl Session<'_> {
    /// The notice at a prompt, when the default branch has changed a file from `before` to `after`.
    fn prompt_behind(&self, before: &str, after: &str, own: &str) -> Notice {
        let change = BranchChange {
            name: "\u{1}".repeat(5000),
            before: before.into(),
            after: after.into(),
            blob: Some(format!("{:016x}", text::hash([after]))),
            in_checkout: own.into(),
        };
        report_branch_changes(self.0, &self.1, &"\u{1}".repeat(5000), &[change]).unwrap();
        self.hear()
    }
}

fn entries(notice: &Notice) -> Vec<&str> {
    notice.text.lines().skip(1).collect()
}

#[test]
fn only_what_the_checkout_lacks_is_told_and_each_line_once() {
    let memory = Memory::default();
    let session = Session::started(&memory, "s");
    assert_eq!(session.prompt_behind("a\nb", "a\nc", "mine\r\n c\r\n").text, "");
    assert_eq!(session.prompt_behind("a\nb", "b\n\na", "a\nb").text, "");
    assert_eq!(entries(&session.prompt_behind("a\nb", "a\nc", "a\nb")), [r#"- Removed: "b""#, r#"- Added: "c""#]);
    assert_eq!(session.prompt_behind("a\nb", "a\nc", "a\nb\nmine").text, "");
    assert_eq!(entries(&session.prompt_behind("a\nb", "a\nc\nd", "a\nb")), [r#"- Added: "d""#]);

    session.start(&Beginning::Compacted);
    assert_eq!(entries(&session.prompt_behind("a\nb", "a\nc\nd", "a\nb")).len(), 3);
}

#[test]
fn a_change_of_any_size_is_one_notice() {
    let memory = Memory::default();
    let session = Session::started(&memory, "s");
    let [old, new] = ["old", "new"].map(|age| (0..2000).map(|n| format!("{age} {n}")).collect::<Vec<_>>().join("\n"));
    assert!(session.prompt_behind(&old, &new, &old).text.ends_with("more changed lines."));
    assert_eq!(session.prompt_behind(&old, &new, &old).text, "");
}
