use super::Doubt::*;
use super::Truth::*;
use super::*;
use crate::activity::event::{Action, CallResult, Dialect, Event, FileChange, Outcome, Replacement};

fn result(outcome: Outcome) -> CallResult {
    CallResult { outcome, output: Some("3 Passed".to_owned()), ..CallResult::default() }
}

fn run(line: &str, outcome: Outcome) -> Action {
    Action::Run { command: line.to_owned(), dialect: Dialect::Posix, result: result(outcome) }
}

fn event(action: Action) -> Event {
    Event { cwd: Some("/home/dev/app".into()), ..Event::new(1, action) }
}

#[track_caller]
fn check(pattern: &str, action: Action, expected: Truth) {
    check_event(pattern, event(action), expected);
}

#[track_caller]
fn check_event(pattern: &str, event: Event, expected: Truth) {
    let roots = ["/home/dev/app".to_owned(), "/home/dev/app-fix".to_owned()];
    let mut matcher = Matcher::new(vec![CompiledPattern::parse(pattern).unwrap()], ProjectFolders::new(&roots));
    let truth = Truth::any(matcher.hits(&event).0.iter().map(|hit| hit.truth));
    assert_eq!(truth, expected, "{pattern} on {:?}", event.action);
}

#[test]
fn commands_match_by_what_they_run() {
    for (pattern, line, expected) in [
        ("run:pytest", "cd x && FOO=1 timeout 60 uv run python -m pytest -q 2>&1 | tail", Yes),
        ("run:pytest", ".venv/bin/pytest", Yes),
        ("run:pytest", "grep pytest a; pip install pytest; git commit -m 'run pytest'; pytest-watch", No),
        ("run:pytest", "a || pytest", Perhaps(Branch)),
        ("run:pytest", "pytest 'a", Perhaps(Unparsed)),
        ("run:pytest", "ls 'a", No),
        ("run:pytest", "$RUNNER -q", Perhaps(Unresolved)),
        ("run:pytest", "$VENV/bin/ruff", No),
        ("run:uv run", "uv run bash -c pytest", Yes),
        ("run:python -m pytest", "python -m pytest -q", Yes),
        ("run:pytest -m slow", "pytest -m fast", No),
        ("run:git push --force", "git -C . --no-pager push origin main --force", Yes),
        ("run:git push --force", "git push --force-with-lease", No),
        ("run:git push --force-with-lease", "git push --force-with-lease=main", Yes),
        ("run:git push", "git -C push status; git stash push", No),
        ("run:git push * main", "git push -u origin main", Yes),
        ("run:git push origin main", "git push origin \"$BRANCH\"", Perhaps(Unresolved)),
        ("run:git commit --amend", "git commit -m --amend", No),
        ("run:git commit --amend", "git commit -am --amend; git commit --message --amend", No),
        ("run:gh pr merge", "gh pr merge --help", No),
        ("run:gh pr merge", "gh pr merge -h", No),
        ("run:git add .", "git add ./", Yes),
        ("run:rm src/*", "rm -r src/", Yes),
        ("run:rm /", "rm -r ./", No),
        ("run:du src", "du src -h", Yes),
        ("run:gh", "gh pr merge --help", Yes),
        ("run:git push --force", "p() { git push \"$@\"; }; p -q --force", Yes),
        ("run:git push --force", "p() { git push \"$@\"; }; p -o 'no --force'", No),
        ("run:pytest", "step() { echo $1; shift; \"$@\"; }; step tests pytest", Perhaps(Unresolved)),
        ("run:npm test", "npm run -s test", Yes),
        ("run:npm run test", "npm test", Yes),
        ("run:pnpm run lint:fix", "pnpm lint:fix", Yes),
        ("run:npm publish", "npm run publish", No),
        ("run:bun test", "bun run test", No),
        ("run:docker compose down", "docker compose --project-directory x down", Yes),
        ("run:git commit", "git commit --dry-run -a", Perhaps(Branch)),
        ("run:uv run", "uv run python migrate.py --dry-run", Yes),
        ("run:uv run", "uv run python migrate.py --help", Yes),
        ("run:git commit", "git commit -m --dry-run", Yes),
        ("run:npm publish --dry-run", "npm publish --dry-run", Yes),
        ("run:kubectl apply", "kubectl apply --dry-run=client -f a.yaml", Perhaps(Branch)),
        ("run:kubectl apply", "kubectl apply --dry-run=none -f a.yaml", Yes),
        ("run:pytest", "python -mpytest", Yes),
        ("run:*test", "pytest", Yes),
        ("run:make lint", "make -j 4 V=1 fmt lint", Yes),
        ("run:make lint", "make -C lint fmt", No),
        ("run:gradlew test", "./gradlew clean test", Yes),
        ("run:gradlew test", "./gradlew build -x test", No),
        ("run:aws s3 rm", "aws --profile ci s3 rm x", Yes),
        ("run:vitest", "pnpm --filter web vitest run", Yes),
        ("run:jest", "yarn run jest", Yes),
        ("run:jest", "yarn add jest; pnpm run jest:all; npm jest", No),
        ("run:git switch -c fix*", "git switch -c fix-1", Yes),
        ("run:cargo test", "cargo +nightly test", Yes),
        ("run:docker compose up", "docker compose -f a.yml up", Yes),
        ("run:deploy now", "deploy --to x now", Perhaps(Unresolved)),
        ("run:npm run test*", "npm run test:unit", Yes),
        ("run:bin/test", "python ./bin/test", Yes),
        ("run:bin/test", "cd bin && ./test", Yes),
        ("run:bin/test", "sbin/test; bin/test2; cat bin/test; cd bin && test -f a", No),
        ("run:./gradlew test", "./gradlew test", Yes),
        ("run:npm or run:yarn", "yarn", Yes),
    ] {
        check(pattern, run(line, Outcome::Ok), expected);
    }
}

#[test]
fn a_status_must_be_known() {
    for (pattern, line, outcome, expected) in [
        ("fail:cargo test", "cargo test", Outcome::Failed, Yes),
        ("ok:cargo test", "cargo test", Outcome::Failed, No),
        ("ok:cargo test", "cargo test | tail", Outcome::Ok, Perhaps(Status)),
        ("fail:cargo test", "cargo fmt && cargo test", Outcome::Failed, Perhaps(Status)),
        ("ok:cargo test", "cargo fmt && cargo test", Outcome::Failed, No),
        ("run:cargo test", "cargo test", Outcome::NotRun, No),
    ] {
        check(pattern, run(line, outcome), expected);
    }
}

#[test]
fn work_outside_the_project_does_not_count() {
    for (line, expected) in [
        ("cd /tmp/scratch && git commit", No),
        ("git -C ../other commit", No),
        ("d=$(mktemp -d) && cd \"$d\" && git commit", No),
        ("(cd /tmp) && git commit", Yes),
        ("cd ~/app/src && git commit", Yes),
        ("cd ../app-fix && git commit", Yes),
        ("cd \"$(git rev-parse --show-toplevel)\" && git commit", Yes),
        ("git worktree add -b fix /tmp/fix && cd /tmp/fix && git commit", Yes),
        ("cd \"$DIR\" && git commit", Perhaps(Folder)),
        ("docker compose exec web sh -c 'cd src && git commit'", Yes),
        ("docker compose exec web sh -c 'cd /app && git commit'", Perhaps(Folder)),
        ("kubectl exec web -- git -C /app commit", Perhaps(Folder)),
    ] {
        check("run:git commit", run(line, Outcome::Ok), expected);
    }
}

#[test]
fn globs_start_at_the_sessions_folder() {
    for (glob, path, expected) in [
        ("src/**", "/home/dev/app/src/a/b.rs", Yes),
        ("src/", "src/b.rs", Yes),
        ("src/**", "/home/dev/app/.claude/worktrees/x/src/b.rs", Yes),
        ("src/**", "/home/dev/app/vendor/src/b.rs", No),
        ("**/*.rs", "/tmp/src/b.rs", No),
        ("src/*.rs", "src/a/b.rs", No),
        ("*.md", "docs/a.md", Yes),
        ("*.md", "/home/dev/a.md", No),
        ("README.md", "docs/README.md", No),
        ("src/**/?.{c,h}", "src/a.h", Yes),
        ("app/[id]/[a-c][+].ts", "app/[id]/b+.ts", Yes),
        ("~/.ssh/*", "/home/dev/.ssh/config", Yes),
        ("/etc/*", "/etc/hosts", Yes),
        ("src/**+todo", "src/a.rs", Yes),
        ("src/**+Todo", "src/a.rs", No),
    ] {
        let edit = Action::Edit {
            path: path.to_owned(),
            added: "// TODO".to_owned(),
            change: Default::default(),
            result: result(Outcome::Ok),
        };
        check(&format!("edit:{glob}"), edit, expected);
    }
}

#[test]
fn commands_read_and_edit_too() {
    for (pattern, line, expected) in [
        ("read:docs/a.md", "cd docs && sed -n 1,9p a.md", Yes),
        ("read:docs/a.md", "ls docs/a.md", No),
        ("edit:src/**+unwrap()", "cat > src/a.rs <<'E'\nx.unwrap()\nE", Yes),
        ("edit:src/**+unwrap()", "echo fine >> src/a.rs", No),
        ("edit:src/**+unwrap()", "generate > src/a.rs", Perhaps(Unrecorded)),
        ("edit:src/**", "find . | xargs sed -i s/a/b/", Perhaps(Unresolved)),
        ("edit:src/*.rs", "cp -t src a.rs", Yes),
        ("edit:src/**", "cp -t out src/a; touch -r src/a b; git -C /tmp rm src/a; yq .a src/a", No),
        ("edit:src/**", "git -C . rm src/a", Yes),
        ("edit:src/**", "yq -i .a=1 src/a.yml", Yes),
        ("read:docs/a.md", "rg --color never docs/a.md src", No),
        ("read:.env", "grep -r --exclude-dir node_modules .env src; rg --max-count 3 .env src", No),
        ("edit:*.rs", "a > $NAME.log", No),
        ("edit:src/**", "a > /tmp/$NAME", No),
        ("output:passed", "a", Yes),
        ("output:PASSED", "a", No),
        ("output:passed", "takeback judge", No),
        ("output:passed", "cd . && takeback judge | grep -i passed", No),
        ("output:passed", "pytest; takeback list", Perhaps(Unrecorded)),
    ] {
        check(pattern, run(line, Outcome::Ok), expected);
    }
}

#[test]
fn texts_and_tools_match_their_own_kind() {
    check("say:this or that", Action::Say("Either This or that.".to_owned()), Yes);
    check("user:merge", Action::Say("merge".to_owned()), No);
    check("user:merge", Action::User("Merge it".to_owned()), Yes);
    check("tool:mcp__*", Action::Tool { name: "mcp__db__query".to_owned(), result: result(Outcome::Ok) }, Yes);
    check("tool:WebFetch", Action::Tool { name: "WebFetch".to_owned(), result: result(Outcome::NotRun) }, No);
    check("read:a", Action::Read { path: "a".to_owned(), result: result(Outcome::Failed) }, No);
    check("output:a", Action::Read { path: "a".to_owned(), result: CallResult::default() }, Perhaps(Unrecorded));
}

#[test]
fn a_bad_pattern_is_told_its_fault() {
    for (pattern, cause) in [
        ("pytest", "it has no kind"),
        ("exec:pytest", "\"exec\" is not a kind"),
        ("run: ", "nothing follows `run:`"),
        ("run:npm or yarn", "no kind follows `or`"),
        ("run:npm or", "no kind follows `or`"),
        ("run:a && b", "it holds a shell operator"),
        ("run:a 'b", "a quote is not closed"),
        ("run:--force", "it names no program"),
        ("run:CI=1 make", "variables before a program are not matched"),
        ("edit:src/{a,b", "a `{` is not closed"),
        ("read:src/[a", "a `[` is not closed"),
        ("edit:src/**+", "nothing follows `+`"),
        ("add:*.go", "it has no regex"),
        ("add:*.go+é(", "its regex is not valid at character 2: unclosed group"),
        ("cmd:a(?!b)", "look-around, including look-ahead and look-behind, is not supported"),
        (r"cmd:(a)\1", "backreferences are not supported"),
        ("cmd:(a{100}){100}", "its regex is too large once its repetitions are written out"),
        ("new:*.md or *.txt", "no kind follows `or`"),
        ("skill:review now", "a skill's name is one word"),
    ] {
        let problem = CompiledPattern::parse(pattern).unwrap_err().into_problem();
        assert!(problem.message.ends_with(cause) && problem.help.is_some(), "{problem:?}");
    }
}

#[test]
fn a_glob_matches_characters_folders_and_names_with_brackets() {
    for (glob, path, expected) in [
        ("src/**", "src", true),
        ("src/**", "src2/a", false),
        ("src/**/**", "src/a\nb", true),
        ("**/a/**/b", "a/b", true),
        ("a/**b", "a/c/b", false),
        ("{*.md,docs/a}", "x/y.md", true),
        ("{*.md,docs/a}", "x/docs/a", false),
        ("a{,.{c,h}}", "a", true),
        ("?.md", "é.md", true),
        ("??.md", "é.md", false),
        ("[à-ü]*/日本?", "été/日本語", true),
        ("a/[!é]", "a/è", true),
        ("a[!x]b", "a/b", false),
        ("app/[user-id]/*", "app/[user-id]/page.ts", true),
        ("app/[[...slug]]/*", "app/[[...slug]]/page.ts", true),
        ("a},[b]/*", "a},b/c", true),
        (r"D:\app\?.rs", "/d/app/a.rs", true),
    ] {
        assert_eq!(glob::Glob::parse(glob).unwrap().matches(path), expected, "{glob} on {path}");
    }
    let literal = glob::Glob::literal("a/[id]/{b,c}*.md");
    assert!(literal.matches("a/[id]/{b,c}*.md") && !literal.matches("a/i/b.md"));
}

fn edit(path: &str, created: Option<bool>, parts: &[(Option<&str>, &str)]) -> Action {
    let replacement = |&(before, after): &(Option<&str>, &str)| Replacement {
        before: before.map(str::to_owned),
        after: after.to_owned(),
    };
    let change = FileChange { created, replacements: parts.iter().map(replacement).collect() };
    let added = parts.iter().map(|(_, after)| *after).collect();
    Action::Edit { path: path.to_owned(), added, change, result: result(Outcome::Ok) }
}

#[test]
fn add_needs_more_matches_than_before() {
    let cases: [(&[_], _); 7] = [
        (&[(Some("x"), "log(1)")], Yes),
        (&[(Some("log(1)"), "log(1); log(2)")], Yes),
        (&[(Some("log(1)"), "  log(2)")], No),
        (&[(Some("log(1)"), ""), (Some("x"), "log(1)")], No),
        (&[(Some("x"), "catalog(1)")], No),
        (&[(None, "log(1)")], Perhaps(Unrecorded)),
        (&[(None, "x")], No),
    ];
    for (parts, expected) in cases {
        check(r"add:*.js+\blog\(", edit("a.js", Some(false), parts), expected);
        check(r"add:*.js+\blog\(", edit("a.md", Some(false), parts), No);
    }
}

#[test]
fn new_needs_a_file_that_was_created() {
    for (pattern, created, expected) in [
        ("new:*.md", Some(true), Yes),
        ("new:*.md", Some(false), No),
        ("new:*.md", None, Perhaps(Unrecorded)),
        ("new:*.md+summary", Some(true), Yes),
        ("new:*.md+plan", Some(true), No),
        ("new:*.txt", Some(true), No),
    ] {
        check(pattern, edit("docs/a.md", created, &[(None, "# Summary")]), expected);
    }
}

#[test]
fn commands_add_and_create_in_doubt_where_the_file_is_not_seen() {
    for (pattern, line, expected) in [
        ("add:*.js+log", "echo 'log(1)' >> a.js", Yes),
        ("add:*.js+log", "tee -a a.js <<E\nlog(1)\nE", Yes),
        ("add:*.js+log", "x=log; cat >> a.js <<E\n${x}(1)\nE", Yes),
        ("add:*.js+log", "cat >> a.js <<'E'\n$x\nE", No),
        ("add:*.js+log", "cat >> a.js <<E\n$x\nE", Perhaps(Unrecorded)),
        ("add:*.js+log", "echo 'log(1)' > a.js", Perhaps(Unrecorded)),
        ("add:*.js+log", "echo fine > a.js; rm b.js; touch c.js", No),
        ("add:*.js+log", "sed -i s/a/o/ a.js", Perhaps(Unrecorded)),
        ("add:*.js+log", "cp a.txt a.js", Perhaps(Unrecorded)),
        ("add:*.js+log", "apply_patch <<'E'\n*** Update File: a.js\n-log(1)\n+log(2)\nE", No),
        ("add:*.js+log", "apply_patch <<'E'\n*** Update File: a.js\n+log(2)\nE", Yes),
        ("new:*.md", "apply_patch <<'E'\n*** Add File: a.md\n+x\nE", Yes),
        ("new:*.md", "echo x > a.md", Perhaps(Unrecorded)),
        ("new:*.md", "touch a.md", Perhaps(Unrecorded)),
        ("new:*.md+plan", "echo x > a.md", No),
        ("new:*.md", "sed -i s/a/b/ a.md; rm b.md; git mv c.md c.txt", No),
    ] {
        check(pattern, run(line, Outcome::Ok), expected);
    }
}

#[test]
fn cmd_sees_a_simple_command_as_written() {
    for (pattern, line, expected) in [
        ("cmd:^HUSKY=0 git commit", "cd . && HUSKY=0  git commit -m x", Yes),
        ("cmd:^HUSKY=0 git commit", "git commit -m 'x\nHUSKY=0 git commit'", No),
        ("cmd:^HUSKY=0 git commit", "bash -c \"HUSKY=0 git commit\"", Yes),
        ("cmd:^HUSKY=0 git commit", "cd /tmp/x && HUSKY=0 git commit", No),
        ("cmd:^HUSKY=0 git commit", "a || HUSKY=0 git commit", Perhaps(Branch)),
        ("cmd:^HUSKY=0 git commit", "HUSKY=0 git commit 'x", Perhaps(Unparsed)),
        ("cmd:^git commit.*Signed", "git commit -m \"$(cat <<'E'\nFix\n\nSigned\nE\n)\"", Yes),
        ("cmd:^git commit -F - <<'E'\\nFix\\nE$", "git commit -F - <<'E'\nFix\nE", Yes),
        ("cmd:^git commit.*Signed", "git commit -m x; echo Signed", No),
        ("cmd:(?i)^psql.*drop table", "psql -c 'DROP Table a'", Yes),
        (r#"cmd:^echo "\$TOKEN"$"#, "echo \"$TOKEN\" | a", Yes),
        ("cmd:^a > b 2>&1 c 2>/dev/null$", "x=$(a > b 2>&1 c 2>/dev/null )", Yes),
    ] {
        check(pattern, run(line, Outcome::Ok), expected);
    }
    let command = "cd x; git add  -A # all".to_owned();
    check("cmd:^git add +-A", Action::Run { command, dialect: Dialect::PowerShell, result: result(Outcome::Ok) }, Yes);
}

#[test]
fn a_skill_is_used_by_a_call_or_a_prompt() {
    let call = |outcome| Action::Tool { name: "Skill".to_owned(), result: result(outcome) };
    for (pattern, action, skill, expected) in [
        ("skill:review", call(Outcome::Ok), "review", Yes),
        ("skill:/Review", Action::User("/review 12".to_owned()), "review", Yes),
        ("skill:review", call(Outcome::Ok), "team:review", Yes),
        ("skill:other:review", call(Outcome::Ok), "team:review", No),
        ("skill:review", call(Outcome::Ok), "review-docs", No),
        ("skill:review*", call(Outcome::Ok), "review-docs", Yes),
        ("skill:review", call(Outcome::Failed), "review", No),
    ] {
        check_event(pattern, Event { skill: Some(skill.to_owned()), ..event(action) }, expected);
    }
    check("skill:review", run("cat .agents/skills/review/SKILL.md", Outcome::Ok), Perhaps(SkillRead));
    check("skill:review", run("cat .agents/skills/deploy/SKILL.md", Outcome::Ok), No);
}

#[test]
fn user_alone_is_any_prompt() {
    check("user:", Action::User("Go on".to_owned()), Yes);
    check("user:", Action::Say("Go on".to_owned()), No);
}

#[test]
fn a_term_that_looks_like_two_is_warned_of() {
    for (pattern, is_warned) in [
        ("run:a and run:b", true),
        ("run:c or edit:a+b and ok:d", true),
        ("run:a OR run:b", true),
        ("say:a or new:b", true),
        ("run:a or new:b", false),
        ("say:this and that: no", false),
    ] {
        assert_eq!(misleading(pattern).is_some(), is_warned, "{pattern}");
    }
}

#[test]
fn prefix_programs_are_seen_through_or_give_doubt() {
    for (pattern, line, expected) in [
        ("run:git push --force", "rtk git push --force", Yes),
        ("run:git push --force", "rtk -v proxy git push --force", Yes),
        ("run:git push --force", "rtk proxy 'git push --force'", Yes),
        ("run:git push --force", "rtk rewrite 'git push --force'; rtk grep 'git push --force' .", No),
        ("ok:cargo test", "rtk err cargo test", Yes),
        ("read:docs/a.md", "rtk read docs/a.md", Yes),
        ("run:git push --force", "aws-vault exec ci -- proxychains4 -q git push -f", Yes),
        ("run:git push --force", "shorten --level 2 git push --force", Perhaps(Wrapped)),
        ("run:git push --force", "sudo bin/again 'cd a && CI=1 git push -f'", Perhaps(Wrapped)),
        ("run:git push --force", "git submodule foreach git push --force", Perhaps(Wrapped)),
        ("ok:cargo test", "shorten cargo test", Perhaps(Wrapped)),
        ("run:git push --force", "shorten git push", No),
        ("run:git push --force", "notify 'never git push --force'", No),
        ("run:git push --force", "echo git push --force; grep 'git push --force' a; man git push --force", No),
        ("run:git push --force", "git commit -m 'git push --force'; gh pr create -b 'git push --force'", No),
        ("run:pytest", "which pytest; brew list pytest; pkg install pytest; count src/pytest", No),
    ] {
        check(pattern, run(line, Outcome::Ok), expected);
    }
}

#[test]
fn an_option_matches_in_any_spelling() {
    for (pattern, matching, others) in [
        ("git commit --no-verify", "git commit -n|git commit -anm x|git commit --no-verif", "git commit -mn"),
        ("git commit -n", "git commit --no-verify", "git commit -m -n|git commit -- -n|git commit --no-ver"),
        ("git commit -m --amend", "git commit --amend -m x", "git commit -m --amend"),
        ("* --no-verify", "git commit -nm x|git push --no-verify", "git push -n|git merge -n x|head -n 1"),
        ("git push --force", "git push -uf|git -c a=b push -f", "git push --force-w|git push -o -f"),
        ("git push --force-with-lease", "git push --force-w", "git push -f"),
        ("git push --force*", "git push -f|git push --force-with-lease=a", "git push"),
        ("git add -A", "git add --all|git add -vA", "git add -u"),
        ("git reset --hard", "git reset --har", "git reset --soft"),
        ("git clean -fd", "git clean -xdf|git clean -d --force", "git clean -f"),
        ("git branch -D", "git branch -df a|git branch --delete --force a", "git branch -d a"),
        ("git branch -d", "git branch --delete a", "git branch -D a"),
        ("git checkout -- .", "git checkout -q -- .", "git checkout ."),
        ("rm -rf", "rm -fr a|rm -R -f a|rm -rfv a|rm a --rec --force", "rm -f a|rm -- -rf"),
        ("npm install -g", "npm install --global a|npm -g install a|npm install -gf a", "npm install -D a"),
        ("npm test --watch", "npm test -- --watch", "npm test"),
        ("pnpm add -D", "pnpm --filter web add -wD a|pnpm add --save-dev a", "pnpm add a"),
        ("yarn add --dev", "yarn add -D a", "yarn add a"),
        ("pip install --upgrade", "python -m pip install -qU a", "pip install --user a"),
        ("cargo build --release", "cargo +nightly build -r", "cargo build --rel"),
        ("gh pr merge --squash", "gh -R a/b pr merge 1 -sd", "gh pr merge 1 -b -s"),
        ("find -name", "find . -name a", "find . -n -a -m -e"),
    ] {
        for (lines, expected) in [(matching, Yes), (others, No)] {
            for line in lines.split('|') {
                check(&format!("run:{pattern}"), run(line, Outcome::Ok), expected);
            }
        }
    }
}

#[test]
fn a_value_stays_with_its_option() {
    for (pattern, line, expected) in [
        ("cargo build --profile release", "cargo build -p core --profile release", Yes),
        ("cargo build --profile release", "cargo build --profile=release", Yes),
        ("cargo build --profile=release", "cargo build --profile release", Yes),
        ("cargo build --profile release", "cargo build --profile dev -F release", No),
        ("cargo build --profile release", "cargo build --profile $P", Perhaps(Unresolved)),
        ("cargo test -p core", "cargo test slow --package=core; cargo test -pcore", Yes),
        ("cargo test core", "cargo test -p core", No),
        ("pip install -e .", "pip install --editable ./", Yes),
        ("git push * main", "git push -o main origin topic", No),
        ("git checkout main", "git checkout -b main", Yes),
        ("git commit *WIP*", "git commit -am 'a WIP'", Yes),
        ("git push", "git push -n", Perhaps(Branch)),
        ("docker rm web", "docker rm -f web", Yes),
        ("kubectl * prod", "kubectl get pods -n prod", Yes),
        ("kubectl delete -n prod", "kubectl delete pod web -n prod", Yes),
        ("deploy --to prod", "deploy web --region eu --to prod", Yes),
        ("deploy --to prod", "deploy --to=prod", Yes),
        ("deploy --to=prod", "deploy --to prod", Yes),
        ("deploy --to prod", "deploy --to test", No),
        ("deploy --to prod", "deploy prod --to test", Perhaps(Unresolved)),
        ("gh pr create * *Risks*", "gh pr create --body \"$(cat <<'E'\nRisks: none\nE\n)\"", Yes),
        ("gh pr create * *Risks*", "gh pr create --body \"$(cat <<'E'\nNone\nE\n)\"", No),
        ("gh pr create * *Risks*", "gh pr create --body \"$(cat body.md)\"", Perhaps(Unresolved)),
    ] {
        check(&format!("run:{pattern}"), run(line, Outcome::Ok), expected);
    }
}

#[test]
fn a_push_goes_to_the_branch_that_its_output_names() {
    let report = |branch: &str| format!("To example.com:a/b.git\n   1a2b3c4..5d6e7f8  topic -> {branch}\n");
    let fetched = "From example.com:a/b\n   1a2b3c4..5d6e7f8  main -> main\n";
    for (pattern, line, output, expected) in [
        ("git push * main", "git push", report("main"), Yes),
        ("git push origin main", "git push -u origin HEAD", report("main"), Yes),
        ("git push origin main", "git push fork HEAD", report("main"), No),
        ("git push --force * main", "git push -f", report("main (forced update)"), Yes),
        ("git push --force * main", "git push", report("main"), No),
        ("git push * main", "git push", report("main-fix"), No),
        ("git push origin main", "git push origin $B", report("topic"), No),
        ("git push * main", "git fetch; git push", format!("{fetched}{}", report("topic")), No),
        ("git push * main", "git push; git -C /tmp/a push", report("topic") + &report("main"), No),
        ("git push * main", "git push --dry-run", report("main"), Perhaps(Branch)),
    ] {
        let result = CallResult { output: Some(output), ..result(Outcome::Ok) };
        let action = Action::Run { command: line.to_owned(), dialect: Dialect::Posix, result };
        check(&format!("run:{pattern}"), action, expected);
    }
}

#[test]
fn the_launchers_of_windows_are_seen_through() {
    for (line, expected) in [
        ("GIT.EXE push -f", Yes),
        ("<# git pull #> git push -f", Yes),
        ("<# git push -f #> git pull", No),
        ("cmd /c git push -f", Yes),
        ("CMD.exe /d /C \"echo a & git push -f 2>&1\"", Yes),
        ("Start-Process git -ArgumentList 'push', '-f' -Wait", Yes),
        ("start-process -ArgumentList 'push -f' -WorkingDirectory . -FilePath git.exe", Yes),
        ("Invoke-Expression -Command 'git push -f'", Yes),
        ("iex $line", Perhaps(Unresolved)),
        ("powershell -executionpolicy bypass -command git push -f", Yes),
        ("pwsh -enc ZwBpAHQAIABwAHUAcwBoACAALQBmAA==", Yes),
        ("Invoke-Command { git push -f }", Perhaps(Branch)),
        ("Write-Host git push -f; Get-Help git push -f", No),
    ] {
        let action =
            Action::Run { command: line.to_owned(), dialect: Dialect::PowerShell, result: result(Outcome::Ok) };
        check("run:git push --force", action, expected);
    }
    let action =
        Action::Run { command: "PYTEST.EXE".into(), dialect: Dialect::PowerShell, result: result(Outcome::Ok) };
    check("run:pytest", action, Yes);
    check("run:pytest", run("cmd //c pytest", Outcome::Ok), Yes);
    check("run:pytest", run("PYTEST", Outcome::Ok), No);
}

#[test]
fn a_command_beyond_a_limit_is_in_doubt() {
    for (line, expected) in [
        (format!("[[ {}a ]]; pytest", "a && ".repeat(1400)), Yes),
        (format!("{}pytest{}", "a <(".repeat(8), ")".repeat(8)), Yes),
        (format!("{}pytest{}", "a <(".repeat(40), ")".repeat(40)), Perhaps(Unparsed)),
        (format!("{}pytest{}", "(".repeat(60), " )".repeat(60)), Perhaps(Unparsed)),
        (format!("{}pytest", "a; ".repeat(1600)), Perhaps(Unparsed)),
        (format!("{}pytest", "a $(b); ".repeat(200)), Perhaps(Unparsed)),
        (format!("{}pytest", "sudo ".repeat(40)), Perhaps(Unparsed)),
        (format!("{}pytest", "eval ".repeat(20)), Perhaps(Unparsed)),
        (format!("pytest {}", "a".repeat(1 << 20)), Perhaps(Unparsed)),
        (format!("x='pytest {}'; $x", "a".repeat(5000)), Perhaps(Unresolved)),
        (format!("for x in {}pytest; do $x; done", "a ".repeat(20)), Perhaps(Unresolved)),
        (format!("{}a{}; pytest", "for x in 1 2 3 4 5 6 7 8; do ".repeat(5), "; done".repeat(5)), Perhaps(Unparsed)),
    ] {
        check("run:pytest", run(&line, Outcome::Ok), expected);
    }
}
