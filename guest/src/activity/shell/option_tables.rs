//! The options of well-known programs.
//!
//! Each option is written as its spellings joined by `|`. A final `=` means that it takes a value. A final `?` means
//! that a value may be joined to it, but never follows as a word of its own.
//!
//! A table need not be complete: an option that it lacks is matched as a whole word. But where long options may be
//! abbreviated, an option whose name begins another's must be listed, or it would be taken for the longer one.

/// The options that some programs have under some subcommands.
pub struct OptionTable {
    /// The names of the programs, separated by spaces.
    pub programs: &'static str,
    /// The subcommands, separated by commas. Empty for the options that stand before any subcommand.
    pub subcommands: &'static str,
    pub options: &'static str,
}

/// The programs that accept any unambiguous start of a long option.
pub const ABBREVIATING_PROGRAMS: &[&str] =
    &["git", "rm", "cp", "mv", "chmod", "chown", "mkdir", "ln", "ls", "grep", "npm", "pip", "pip3", "make"];

/// Options of `git branch` that stand for two others, each after the long names of those two.
pub const BRANCH_SHORTHANDS: [([&str; 2], &str); 3] =
    [(["--delete", "--force"], "-D"), (["--move", "--force"], "-M"), (["--copy", "--force"], "-C")];

const fn table(programs: &'static str, subcommands: &'static str, options: &'static str) -> OptionTable {
    OptionTable { programs, subcommands, options }
}

const NPM: &str = "-g|--global -D|--save-dev -S|--save -E|--save-exact -O|--save-optional -P|--save-prod -f|--force \
    -y|--yes -s|--silent -q|--quiet -w|--workspace= -ws|--workspaces -C|--prefix= -m|--message= --no-save --save-peer \
    --legacy-peer-deps --ignore-scripts --package-lock --package-lock-only --no-package-lock --dry-run --production \
    --omit= --include= --include-workspace-root --registry= --tag= --access= --otp= --loglevel= --audit --no-audit \
    --audit-level= --offline --prefer-offline --if-present";
const PIP: &str = "-r|--requirement|--requirements= -c|--constraint|--constraints= -e|--editable= -U|--upgrade \
    -t|--target= -i|--index-url= -f|--find-links= -I|--ignore-installed -q|--quiet -v|--verbose -y|--yes --user --pre \
    --prefix= --root= --upgrade-strategy= --extra-index-url= --force-reinstall --break-system-packages --no-deps \
    --no-cache-dir --no-index --no-build-isolation --trusted-host= --require-hashes --dry-run --system --python=";

/// Subcommands that run another program, such as `uv run`, have no table: most of their options are that program's.
pub const TABLES: &[OptionTable] = &[
    table("git", "", "-C= -c= -p|--paginate -P|--no-pager --git-dir= --work-tree= --namespace= --config-env="),
    table(
        "git",
        "commit",
        "-a|--all -n|--no-verify -m|--message= -F|--file= -C|--reuse-message= -c|--reedit-message= -t|--template= \
         -s|--signoff -e|--edit -i|--include -o|--only -p|--patch -q|--quiet -v|--verbose -z|--null -S|--gpg-sign? \
         -u|--untracked-files? --amend --allow-empty --allow-empty-message --author= --date= --fixup= --squash= \
         --trailer= --cleanup= --dry-run --verify --no-verbose --no-edit --no-gpg-sign --no-signoff --reset-author",
    ),
    table(
        "git",
        "push",
        "-f|--force -u|--set-upstream -d|--delete -n|--dry-run -q|--quiet -v|--verbose -o|--push-option= -4|--ipv4 \
         -6|--ipv6 --force-with-lease? --force-if-includes --follow-tags --tags --all --mirror --prune --atomic \
         --verify --no-verify --no-verbose --repo= --receive-pack= --porcelain --progress",
    ),
    table(
        "git",
        "add",
        "-A|--all -f|--force -u|--update -p|--patch -i|--interactive -e|--edit -n|--dry-run -v|--verbose \
         -N|--intent-to-add --renormalize --chmod=",
    ),
    table("git", "clean", "-f|--force -d -x -X -n|--dry-run -i|--interactive -q|--quiet -e|--exclude="),
    table("git", "reset", "--hard --soft --mixed --merge --keep -p|--patch -q|--quiet -N|--intent-to-add"),
    table("git", "rm,mv", "-f|--force -r -k -n|--dry-run -q|--quiet -v|--verbose --cached --ignore-unmatch"),
    // The name after `-b` or `-c` is left a plain word, so that `run:git checkout main` also sees `checkout -b main`.
    table(
        "git",
        "checkout",
        "-f|--force -b -B -d|--detach -m|--merge -p|--patch -q|--quiet -t|--track? -2|--ours -3|--theirs --orphan",
    ),
    table(
        "git",
        "switch",
        "-c|--create -C|--force-create -f|--force|--discard-changes -d|--detach -m|--merge -q|--quiet -t|--track?",
    ),
    table("git", "restore", "-s|--source= -S|--staged -W|--worktree -p|--patch -q|--quiet --ours --theirs"),
    table(
        "git",
        "branch",
        "-d|--delete -D -f|--force -m|--move -M -c|--copy -C -a|--all -r|--remotes -l|--list -v|--verbose -q|--quiet \
         -t|--track? -u|--set-upstream-to= --merged --no-merged --contains --show-current --sort= --format=",
    ),
    table(
        "git",
        "tag",
        "-a|--annotate -d|--delete -f|--force -l|--list -s|--sign -v|--verify -m|--message= -F|--file= \
         -u|--local-user= --sort= --format=",
    ),
    table(
        "git",
        "stash",
        "-u|--include-untracked -a|--all -k|--keep-index -p|--patch -S|--staged -q|--quiet -m|--message= --index",
    ),
    table(
        "git",
        "merge,pull",
        "-m|--message= -s|--strategy= -X|--strategy-option= -n|--no-stat -e|--edit -r|--rebase? -f|--force -q|--quiet \
         -v|--verbose -S|--gpg-sign? --ff --ff-only --no-ff --squash --no-edit --no-commit --no-rebase --verify \
         --no-verify --no-verify-signatures --no-verbose --abort --continue --autostash --allow-unrelated-histories",
    ),
    table(
        "git",
        "rebase",
        "-i|--interactive -x|--exec= -s|--strategy= -X|--strategy-option= -f|--force-rebase -m|--merge -n|--no-stat \
         -r|--rebase-merges? -q|--quiet -v|--verbose --onto --root --abort --continue --skip --autosquash --autostash \
         --verify --no-verify --no-verbose",
    ),
    table(
        "git",
        "cherry-pick,revert",
        "-n|--no-commit -e|--edit -x -s|--signoff -m|--mainline= -X|--strategy-option= --no-edit --abort --continue",
    ),
    table(
        "git",
        "fetch",
        "-f|--force -p|--prune -P|--prune-tags -t|--tags -n|--no-tags -q|--quiet -v|--verbose --all --depth= --dry-run",
    ),
    table(
        "git",
        "clone",
        "-b|--branch= -o|--origin= -c|--config= -n|--no-checkout -q|--quiet --depth= --bare --mirror",
    ),
    table("git", "worktree", "-f|--force -b -B -d|--detach -q|--quiet -n|--dry-run -v|--verbose --reason="),
    table("git", "config", "--global --system --local --worktree -f|--file= -l|--list -e|--edit --unset --unset-all"),
    table(
        "gh",
        "pr create,pr edit,pr comment,issue create,issue edit,issue comment",
        "-t|--title= -b|--body= -F|--body-file= -B|--base= -H|--head= -d|--draft -f|--fill -l|--label= -a|--assignee= \
         -r|--reviewer= -m|--milestone= -w|--web -R|--repo=",
    ),
    table(
        "gh",
        "pr merge",
        "-s|--squash -m|--merge -r|--rebase -d|--delete-branch -t|--subject= -b|--body= -F|--body-file= -R|--repo=",
    ),
    table("gh", "api", "-X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq= -t|--template= -i|--include"),
    // Files.
    table(
        "rm",
        "",
        "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I -P -W -x --interactive? --no-preserve-root \
         --preserve-root? --one-file-system --version",
    ),
    table(
        "cp mv",
        "",
        "-r|-R|--recursive -f|--force -a|--archive -i|--interactive -n|--no-clobber -u|--update? -v|--verbose -p \
         -L|--dereference -P|--no-dereference -t|--target-directory= -T|--no-target-directory --version",
    ),
    table("chmod chown", "", "-R|--recursive -f|--silent|--quiet -v|--verbose -c|--changes --reference="),
    table("mkdir", "", "-p|--parents -v|--verbose -m|--mode="),
    table("ln", "", "-s|--symbolic -f|--force -n|--no-dereference -r|--relative -v|--verbose"),
    table(
        "ls",
        "",
        "-l -a|--all -A|--almost-all -R|--recursive -r|--reverse -h|--human-readable -d|--directory -t -S -1",
    ),
    table(
        "grep",
        "",
        "-r|--recursive -R|--dereference-recursive -i|--ignore-case -n|--line-number -l|--files-with-matches -c|--count \
         -v|--invert-match -w|--word-regexp -o|--only-matching -q|--quiet -h|--no-filename -H|--with-filename -s -I \
         -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp -e|--regexp -f|--file= -m|--max-count= \
         -A|--after-context= -B|--before-context= -C|--context=",
    ),
    table("sed gsed", "", "-i|--in-place? -n|--quiet|--silent -E|-r|--regexp-extended -e|--expression -f|--file="),
    table(
        "curl",
        "",
        "-k|--insecure -s|--silent -S|--show-error -f|--fail -L|--location -i|--include -I|--head -v|--verbose \
         -O|--remote-name -X|--request= -H|--header= -d|--data= -F|--form= -o|--output= -u|--user= -w|--write-out=",
    ),
    // Package managers and build tools.
    table("npm", "", NPM),
    table(
        "npm",
        "install,i,add,ci,uninstall,un,remove,rm,update,up,link,publish,version,audit,cache,init,ls,run,test,start",
        NPM,
    ),
    table(
        "pnpm",
        ",add,install,i,remove,rm,update,up,publish,link",
        "-g|--global -D|--save-dev -P|--save-prod|--prod -O|--save-optional -E|--save-exact -w|--workspace-root \
         -r|--recursive -L|--latest -s|--silent -f|--force -F|--filter= -C|--dir= --tag= --registry=",
    ),
    table(
        "yarn",
        "add,install,remove,upgrade,up",
        "-D|--dev -P|--peer -O|--optional -E|--exact -T|--tilde -W|--ignore-workspace-root-check -s|--silent --cwd=",
    ),
    table(
        "bun",
        "add,install,i,remove,update",
        "-g|--global -d|-D|--dev -E|--exact -f|--force -p|--production -y|--yarn -F|--filter= --cwd=",
    ),
    table("pip pip3", "install,uninstall,download,wheel", PIP),
    table("uv", "pip install,pip uninstall,pip sync,pip compile", PIP),
    table(
        "uv",
        "add,remove,sync,lock",
        "-U|--upgrade -P|--upgrade-package= -p|--python= -r|--requirements= -n|--no-cache -q|--quiet -v|--verbose \
         --group= --extra= --optional= --package= --index=",
    ),
    table("poetry", "add,remove,install,update", "-D|--dev -G|--group= -E|--extras= -n|--no-interaction -q|--quiet"),
    table(
        "cargo",
        "build,b,check,c,test,t,run,r,bench,clippy,doc,fix,fmt,clean,update,add,remove,publish,nextest run",
        "-p|--package= -r|--release -F|--features= -j|--jobs= -q|--quiet -v|--verbose --profile= --target= \
         --target-dir= --manifest-path= --exclude= --bin= --example= --test= --bench= --message-format=",
    ),
    table("cargo", "install", "-f|--force -F|--features= -j|--jobs= -q|--quiet --version= --git= --path= --profile="),
    table("gem", "install,uninstall,update", "-v|--version= -f|--force -N|--no-document -s|--source="),
    table(
        "brew",
        "install,uninstall,upgrade",
        "-f|--force -n|--dry-run -q|--quiet -v|--verbose -s|--build-from-source",
    ),
    table(
        "apt apt-get",
        ",install,remove,purge,upgrade,update",
        "-y|--yes|--assume-yes -q|--quiet -f|--fix-broken -s|--simulate|--dry-run -o|--option= -t|--target-release=",
    ),
    table(
        "make",
        "",
        "-B|--always-make -k|--keep-going -i|--ignore-errors -s|--silent|--quiet -n|--dry-run|--just-print -j|--jobs? \
         -C|--directory= -f|--file|--makefile=",
    ),
    table(
        "pytest",
        "",
        "-x|--exitfirst -q|--quiet -v|--verbose -s -l|--showlocals -k= -m= -p= -c= -r= -n|--numprocesses= \
         --lf|--last-failed --ff|--failed-first",
    ),
    table(
        "docker podman",
        "rm,rmi,system prune,image prune,volume prune,volume rm,compose down",
        "-f|--force -a|--all -v|--volumes",
    ),
];
