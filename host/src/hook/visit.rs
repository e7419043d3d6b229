//! The hook's full path: asking the component what an agent is owed, and sending it.

use std::fs::File;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{process, thread};

use takeback_adapters::{Call, Moment};

use super::checkouts::Whereabouts;
use super::idle::{self, Fingerprint, Memo};
use super::{checkouts, trace};
use crate::discovery::loaded_files;
use crate::failure::{Failure, Problem, Result};
use crate::ops::sync;
use crate::runtime::store::Store;
use crate::runtime::wit::sessions::{Agent, Announcement, Beginning, Caller, Notice, Surroundings};
use crate::runtime::wit::types::Project;
use crate::runtime::workspace;
use crate::runtime::{Instance, Limits, Runtime};
use crate::sys::environment::Environment;
use crate::sys::git::{Git, resolved};
use crate::sys::{decode, environment};

/// Well below the 30 seconds that `install` asks clients to wait.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// How much of a transcript is read to find when it began. Hundreds of lines of bookkeeping may come first, and one
/// line may hold pasted images.
const HEAD_LINES: usize = 1000;
const HEAD_BYTES: u64 = 32 << 20;

pub fn run(environment: &Environment, call: &Call, memo: &Memo<'_>) -> Result<()> {
    exit_at_time_limit(environment.clone(), call);
    trace::fired(environment, call.surface);
    let runtime = Runtime::load(Limits::with_time(TIME_LIMIT))?;
    let mut instance = runtime.instantiate(Store::new(&environment.state))?;

    let agent = Agent { session: call.session.clone(), subagent: call.subagent.clone() };
    let (parent, cwd) = (call.parent.clone(), call.cwd.as_deref());
    let recalled = instance.recall_agent(&agent, parent.as_deref())?;
    let beginning = beginning(call, recalled.as_ref().is_some_and(|mark| mark.undated));
    let Whereabouts { project, home, folder, settings } = Whereabouts::find(call, recalled)?;

    let fingerprint = Fingerprint::take(environment, home.root.as_ref(), cwd);
    let entered = checkouts::entered_worktree(&home, cwd);
    let carry = |checkout: &Project| {
        instance.files().open_project(&checkout.root);
        workspace::carry_outbox(&mut instance, checkout)
    };
    let carried = entered.iter().chain([&home]).map(carry).fold(Ok(()), Result::and);
    let surroundings = look_around(environment, call, &home, folder);
    let caller = Caller { agent, surface: call.surface.name().to_owned(), parent, project, surroundings };
    if beginning.is_some() || caller.surroundings.is_some() {
        memo.forget_surroundings();
    }
    let blank = memo.blank();
    let mut announcement = ask(&mut instance, &caller, &home, beginning.as_ref())?;
    // A client takes one reply, so the entered worktree's ledger has its turn when the first has nothing to say.
    match entered {
        Some(entered) if announcement.settled && announcement.notice.is_none() => {
            let problems = announcement.problems;
            announcement = ask(&mut instance, &Caller { surroundings: None, ..caller.clone() }, &entered, None)?;
            announcement.problems.extend(problems);
        }
        Some(_) => announcement.settled = false,
        None => {}
    }
    let sent = match &announcement.notice {
        Some(notice) => send(&mut instance, call, &caller.agent, notice)?,
        None => false,
    };
    let pace = sync_when_due(environment, &mut instance, &home)?;
    if announcement.settled && sent == announcement.notice.is_some() && carried.is_ok() {
        blank.save(&home.root, &announcement.mark, pace.as_deref(), &fingerprint);
    } else {
        memo.forget();
    }
    // What is owed on their account is in the mark by now.
    if let Some((surroundings, settings)) = caller.surroundings.as_ref().zip(settings) {
        memo.save_surroundings(&home.root, surroundings, &settings);
    }
    let _ = idle::touch(&environment.state.join(&announcement.mark));
    if call.moment == Moment::Start {
        idle::sweep(environment);
    }
    // `check` and `doctor` find damaged lines by themselves.
    let unreadable = announcement.problems.into_iter().find(|problem| problem.line.is_none());
    if let Some(problem) = carried.err().map(|failure| *failure.problem).or(unreadable) {
        trace::failed(environment, Some(call.surface), &problem);
    }
    Ok(())
}

/// What the agent is owed by the machine tier and by the repository tier of `checkout`.
fn ask(
    instance: &mut Instance,
    caller: &Caller,
    checkout: &Project,
    beginning: Option<&Beginning>,
) -> Result<Announcement> {
    instance.files().open_project(&checkout.root);
    match beginning {
        Some(beginning) => instance.start_agent(caller, beginning),
        None => instance.announce(caller),
    }
}

/// None after a tool's result, which has to stay quick, and for a subagent, which has its parent's.
fn look_around(
    environment: &Environment,
    call: &Call,
    project: &Project,
    folder: Option<String>,
) -> Option<Surroundings> {
    if call.moment == Moment::ToolResult || call.subagent.is_some() || call.parent.is_some() {
        return None;
    }
    let root = Path::new(&project.root);
    let mut folders = folder.map(PathBuf::from).into_iter().chain(call.cwd.as_deref().map(resolved));
    let folder = folders.find(|folder| folder.starts_with(root) && folder.exists()).unwrap_or_else(|| root.to_owned());
    let commit = (call.moment == Moment::Start).then(|| Git(root).commit("HEAD")).flatten();
    Some(Surroundings { commit, ..loaded_files::look(environment, project, call.surface, &folder) })
}

/// An undated mark waits until the client has written its transcript. Where there will be none, it is given an empty
/// one, which dates it to its stamping.
fn beginning(call: &Call, undated: bool) -> Option<Beginning> {
    let head = || call.history.clone().or_else(|| transcript_head(call.transcript.as_ref()?));
    match call.moment {
        Moment::Start if !undated => Some(Beginning::Fresh),
        Moment::Resume => Some(Beginning::Continued(head())),
        Moment::Compacted => Some(Beginning::Compacted),
        _ if undated && (call.moment == Moment::Prompt || call.transcript.is_some()) => {
            Some(Beginning::Continued(head()))
        }
        _ => undated.then(|| Beginning::Continued(Some(head().unwrap_or_default()))),
    }
}

fn transcript_head(path: &Path) -> Option<String> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let (mut lines, mut head) = (decode::reader(file.take(HEAD_BYTES)), String::new());
    for _ in 0..HEAD_LINES {
        if !matches!(lines.read_line(&mut head), Ok(1..)) {
            break;
        }
    }
    (!head.is_empty()).then_some(head)
}

/// A notice counts as sent only once it is flushed. One that cannot be sent now stays owed.
fn send(instance: &mut Instance, call: &Call, agent: &Agent, notice: &Notice) -> Result<bool> {
    let written = call.can_inject().then(|| super::say(&call.reply(&notice.text)));
    let sent = matches!(written, Some(Ok(())));
    if !sent {
        instance.release(agent, &notice.ticket)?;
    } else if call.is_lost_on_resume {
        instance.acknowledge_until_resume(agent, &notice.ticket)?;
    } else {
        instance.acknowledge(agent, &notice.ticket)?;
    }
    written.transpose().map_err(Failure::io("write to", "standard output".as_ref()))?;
    Ok(sent)
}

/// Returns the file that paces the project's syncs, when they are automatic.
fn sync_when_due(environment: &Environment, instance: &mut Instance, project: &Project) -> Result<Option<String>> {
    let Some(link) = sync::automatic(instance, project)? else { return Ok(None) };
    let root = Path::new(&project.root);
    sync::background::when_due(environment, root, &link.pace).map_err(Failure::io("start a sync in", root))?;
    Ok(Some(link.pace))
}

/// The component's own limit does not cover a git, a disk or a pipe that hangs.
fn exit_at_time_limit(environment: Environment, call: &Call) {
    let surface = call.surface;
    thread::spawn(move || {
        thread::sleep(TIME_LIMIT);
        trace::failed(&environment, Some(surface), &Problem::new("time-limit", "the hook gave up after 8 seconds"));
        super::fall_silent(surface);
        process::exit(0);
    });
}
