use super::*;

/// Checks the commands of `line`. `expected` names each command's innermost program, followed by `?` when it may not
/// have run, and by `+` or `-` when it is known to have succeeded or failed.
#[track_caller]
fn check_in(dialect: Dialect, line: &str, outcome: Outcome, expected: &str) {
    let script = parse(line, dialect, &CallResult { outcome, ..CallResult::default() });
    assert_eq!(summary(&script), expected, "{line}");
}

fn summary(script: &Script) -> String {
    let commands = script.commands.iter().filter_map(|command| {
        let status = match command.outcome {
            Outcome::Ok => "+",
            Outcome::Failed => "-",
            _ => "",
        };
        Some(format!("{}{}{status}", command.calls.last()?.name(), if command.ran { "" } else { "?" }))
    });
    commands.chain(script.unparsed.first().map(|_| "unparsed".to_owned())).collect::<Vec<_>>().join(" ")
}

fn posix(line: &str) -> Script {
    parse(line, Dialect::Posix, &CallResult::default())
}

#[test]
fn the_exit_status_tells_what_ran() {
    use Outcome::{Failed, NotRun, Ok, Unknown};
    for (line, outcome, expected) in [
        ("a && b", Ok, "a+ b+"),
        ("a && b", Failed, "a b?-"),
        ("a && b", Unknown, "a b?"),
        ("a", NotRun, ""),
        ("cd x && export A=1 && a", Failed, "cd export a-"),
        ("a && echo done", Failed, "a- echo?"),
        ("a || b", Ok, "a b?+"),
        ("a || b", Failed, "a- b-"),
        ("a || true", Ok, "a true?+"),
        ("a || true && b", Failed, "a true? b-"),
        ("a && b || c", Ok, "a b? c?+"),
        ("a; b\nc", Failed, "a b c-"),
        ("a | b", Ok, "a b+"),
        ("a && b | c", Ok, "a+ b c+"),
        ("set -o pipefail; a | b", Ok, "set a+ b+"),
        ("set -o pipefail; a | b", Failed, "set a b"),
        ("set -e; a; b", Ok, "set a+ b+"),
        ("set -e; a; b", Failed, "set a b?-"),
        ("a || exit 1; b", Ok, "a exit? b+"),
        ("a || exit 1; b", Failed, "a exit? b?-"),
        ("a || exit 0; b", Ok, "a exit? b?+"),
        ("cd x || exit 1; b", Failed, "cd exit? b-"),
        ("! a", Ok, "a-"),
        ("a & b", Ok, "a b+"),
        ("a; b &", Ok, "a b"),
        ("if a; then b; else c; fi", Ok, "a b? c?"),
        ("for x in 1 2; do a; done", Ok, "a a"),
        ("for x in $(a); do b && break; done; c", Ok, "a b? break? c+"),
        ("f() { a; }; g() { b; }; f", Ok, "f+ a+"),
        ("x=$(a)", Failed, "a-"),
        ("bash -ec 'a; b'", Ok, "bash+ a+ b+"),
    ] {
        check_in(Dialect::Posix, line, outcome, expected);
    }
}

#[test]
fn a_line_that_was_broken_off_may_not_have_got_far() {
    for (line, progress, exit_code, expected) in [
        ("a", Progress::Requested, None, "a?"),
        ("a; b", Progress::Started, None, "a b?"),
        ("sleep 600; a", Progress::Started, None, "sleep a?"),
        ("cd x; echo go; bash -c 'a; b'", Progress::Started, None, "cd echo bash a b?"),
        ("a | b | tail; c", Progress::Started, None, "a b tail c?"),
        ("a && grep b", Progress::Ended, Some(1), "a grep?"),
    ] {
        let outcome = exit_code.map_or(Outcome::Unknown, |_| Outcome::Ok);
        let result = CallResult { outcome, progress, exit_code, ..CallResult::default() };
        assert_eq!(summary(&parse(line, Dialect::Posix, &result)), expected, "{line}");
    }
}

#[test]
fn a_preparation_that_complains_may_have_failed() {
    for (line, output, expected) in [
        ("cd gone && a", "bash: line 1: cd: gone: No such file or directory", "cd a?-"),
        ("source env/activate && a", "bash: env/activate: No such file or directory", "activate a?-"),
    ] {
        let result = CallResult { outcome: Outcome::Failed, output: Some(output.to_owned()), ..CallResult::default() };
        assert_eq!(summary(&parse(line, Dialect::Posix, &result)), expected);
    }
}

#[test]
fn wrappers_and_substitutions_are_seen_through() {
    for (line, expected) in [
        ("sudo -Eu dev env -u A B=1 timeout -k 5 60 nice -n 5 a", "a"),
        ("uv --directory x run --with b python3.12 -X dev -um a", "a"),
        ("python -mpytest", "pytest"),
        ("python -c 'import a'", "python"),
        ("python - <<E\na\nE", "python"),
        ("uv pip install a", "uv"),
        ("npx -y @scope/a@1.2 b", "a"),
        ("mise exec node@22 -- a", "a"),
        ("docker compose -f c.yml exec -e A=1 web a", "a"),
        ("command -v a", "command"),
        ("bash -n a.sh", "bash"),
        ("bash -x a.sh", "a.sh"),
        ("b | xargs -n 1 -I{} sh -c 'a {}'", "b sh a"),
        ("find . -name b -exec a {} \\; -exec c {} +", "find a c"),
        ("bash -euo pipefail <<'E'\na\nE", "bash a"),
        ("cat <<'E' | sh\na\nE", "cat sh a"),
        ("cat <<'E'\na $(b)\nE", "cat"),
        ("cat <<E\na $(b) \\$(c) `d`\nE", "b d cat"),
        ("a \"$(b $(c $(d)))\" '$(e)' \"\\`f\\`\" `g` <(h)", "d c b g h a"),
        ("a <(b <(c <(d >(e))))", "e d c b a"),
        ("a $(b $(c $(d ')'; e)))", "d e c b a"),
        ("a $((1 + $(b))); x=($(c))", "b a c"),
        ("a '<(b)' \"<(c)\"", "a"),
        ("a ${x:-$(b)}; [[ -n $(c) ]]", "b? a c"),
        ("git commit -m \"$(cat <<'E'\nrun a (it's `b`)\nE\n)\"", "cat git"),
        ("T='uv run a'; $T -q", "a"),
        ("eval 'a; b'", "eval a b"),
        ("trap 'a' EXIT", "trap a?"),
        ("\"a\" # b", "a"),
        ("a 'b", "unparsed"),
    ] {
        check_in(Dialect::Posix, line, Outcome::Unknown, expected);
    }
}

#[test]
fn powershell_gives_its_commands_and_few_statuses() {
    for (line, expected) in [
        ("git.exe status", "git+"),
        ("cd D:\\x; npx -y a 2>&1 | Select-Object -Last 3", "cd a Select-Object"),
        ("$x = a 'b; c'; $y=d; \"e $(f)\"", "a d f"),
        ("if (a) { b } else { & 'c' }", "a b? c?"),
        ("a && b # c", "a b?"),
        ("a @'\nb's\n'@", "a+"),
        ("a (b", "unparsed"),
    ] {
        check_in(Dialect::PowerShell, line, Outcome::Ok, expected);
    }
}

#[test]
fn folders_follow_cd_and_end_with_their_subshell() {
    let script = posix("cd a && (cd /b; x); git -C c y; cd \"$(mktemp -d)\"; cd -; z");
    let folder = |name| &script.commands.iter().find(|command| command.calls[0].name() == name).unwrap().folder;
    assert_eq!([folder("x"), folder("git"), folder("z")], ["/b", "a/c", "a"]);
}

#[test]
fn files_are_those_of_known_programs_and_redirections() {
    for (line, reads, writes) in [
        ("cd d && sed -n 1,5p a | head -n 3 b 2>/dev/null", "d/a d/b", ""),
        ("grep -A 3 word a; x < b", "a b", ""),
        ("sed -i '' s/x/y/ a b; perl -pi -e s/x/y/ c", "", "a b c"),
        ("x > a 2>&1; x | tee -a b; { x; } >> c", "", "a b c"),
        ("cp a d/; mv b c", "", "d//a b c"),
        ("for f in a b; do rm -f $f; done", "", "a b"),
        ("apply_patch <<'E'\n*** Update File: a\n+x\nE", "", "a"),
    ] {
        let commands = posix(line).commands;
        let read: Vec<_> = commands.iter().flat_map(|command| &command.reads).map(String::as_str).collect();
        let written: Vec<_> = commands.iter().flat_map(|command| &command.writes).map(|write| &*write.path).collect();
        assert_eq!((&*read.join(" "), &*written.join(" ")), (reads, writes), "{line}");
        assert!(writes.is_empty() || may_write(line), "{line}");
    }
}

#[test]
fn endless_input_is_unparsed_and_long_heredocs_are_not() {
    let openers = ["$(", "(", "{ ", "${x:-", "if a; then ", "! ", "a && ", "a | ", "eval ", "sudo ", "$(a ')' "];
    for opener in openers {
        assert!(!posix(&format!("{}a", opener.repeat(5000))).unparsed.is_empty(), "{opener}");
    }
    assert!(!posix("f() { f; f; f; }; f").unparsed.is_empty());
    assert_eq!(summary(&posix(&format!("cat > a <<'E'\n{}E\nb", "if (x) {;\n".repeat(5000)))), "cat b");
}
