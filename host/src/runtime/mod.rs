//! Runs the component, under a memory cap and a time limit.

mod code;
mod config;
pub mod store;
mod wasi;
pub mod wit;

use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use wasmtime::component::{HasSelf, Linker};
use wasmtime::{StoreLimits, StoreLimitsBuilder};

use crate::failure::{Failure, Problem, Result};
use crate::runtime::store::Store;
use crate::runtime::wit::{Takeback, TakebackPre};

/// The precision of the time limit.
const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Limits {
    /// Bytes, for each instance.
    pub memory: usize,
    /// For each call.
    pub time: Duration,
}

/// The loaded component. Threads share it, and each makes its own [`Instance`].
pub struct Runtime {
    linked: &'static TakebackPre<State>,
    limits: Limits,
}

pub struct Instance {
    exports: Takeback,
    store: wasmtime::Store<State>,
    time_limit: Duration,
}

pub struct State {
    files: Store,
    limits: StoreLimits,
}

impl Runtime {
    pub fn load(limits: Limits) -> Result<Self> {
        static LINKED: LazyLock<wasmtime::Result<TakebackPre<State>>> = LazyLock::new(link);
        let linked = LINKED.as_ref().map_err(|error| {
            Failure::failed(Problem::new("runtime", format!("cannot load the component: {error:#}")))
        })?;
        Ok(Self { linked, limits })
    }

    pub fn instantiate(&self, files: Store) -> Result<Instance> {
        let limits = StoreLimitsBuilder::new().memory_size(self.limits.memory).trap_on_grow_failure(true).build();
        let mut store = wasmtime::Store::new(self.linked.engine(), State { files, limits });
        store.limiter(|state| &mut state.limits);
        store.set_hostcall_fuel(usize::MAX);
        store.set_epoch_deadline(ticks(self.limits.time));
        let exports = self.linked.instantiate(&mut store).map_err(Failure::trap)?;
        Ok(Instance { exports, store, time_limit: self.limits.time })
    }
}

impl Instance {
    /// Calls an export. An error here is a trap, after which the instance is spent; the export's own error is in `T`.
    pub fn call<T>(
        &mut self,
        export: impl FnOnce(&Takeback, &mut wasmtime::Store<State>) -> wasmtime::Result<T>,
    ) -> Result<T> {
        self.store.set_epoch_deadline(ticks(self.time_limit));
        export(&self.exports, &mut self.store).map_err(Failure::trap)
    }

    pub fn files(&mut self) -> &mut Store {
        &mut self.store.data_mut().files
    }
}

fn ticks(time: Duration) -> u64 {
    time.div_duration_f64(TICK) as u64 + 1
}

/// Also starts the clock that time limits are counted on.
fn link() -> wasmtime::Result<TakebackPre<State>> {
    let component = code::load()?;
    let engine = component.engine().clone();
    thread::spawn(move || {
        loop {
            thread::sleep(TICK);
            engine.increment_epoch();
        }
    });
    let mut linker = Linker::new(component.engine());
    wasi::link(&mut linker)?;
    Takeback::add_to_linker::<_, HasSelf<_>>(&mut linker, |state: &mut State| &mut state.files)?;
    TakebackPre::new(linker.instantiate_pre(&component)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::wit::types::Project;

    #[test]
    fn the_component_imports_a_store_a_clock_and_randomness() {
        let runtime = Runtime::load(Limits { memory: 0, time: Duration::ZERO }).unwrap();
        let component = runtime.linked.instance_pre().component();
        let world = component.component_type();
        let mut imports: Vec<_> = world.imports(component.engine()).map(|(name, _)| name).collect();
        imports.sort_unstable();
        assert_eq!(
            imports,
            [
                "takeback:core/store@0.1.0",
                "takeback:core/types@0.1.0",
                "wasi:clocks/wall-clock@0.2.12",
                "wasi:random/random@0.2.12"
            ]
        );
    }

    fn list_a_long_ledger(limits: Limits) -> Result<usize> {
        let folder = tempfile::tempdir().unwrap();
        let rows = (0..100_000).map(|n| format!("{{\"id\":\"{n}\",\"claim\":\"c\",\"because\":\"b\"}}\n"));
        std::fs::write(folder.path().join("withdrawn-rulings.jsonl"), rows.collect::<String>()).unwrap();
        let project = Project { root: "/app".into(), git_dir: None, remotes: vec![] };
        let runtime = Runtime::load(limits)?;
        let mut instance = runtime.instantiate(Store::new(folder.path()))?;
        let engine = runtime.linked.engine();
        let listing = instance.call(|guest, store| {
            // A second of the runtime's time, without waiting for it.
            (0..ticks(Duration::from_secs(1))).for_each(|_| engine.increment_epoch());
            guest.takeback_core_ledger().call_list(store, &project, false)
        })?;
        Ok(listing.withdrawals.len())
    }

    #[test]
    fn a_call_is_stopped_at_either_limit() {
        let ample = Limits { memory: 1 << 30, time: Duration::from_secs(600) };
        assert_eq!(list_a_long_ledger(ample).unwrap(), 100_000);
        let code = |limits| list_a_long_ledger(limits).unwrap_err().problem.code;
        assert_eq!(code(Limits { memory: 8 << 20, ..ample }), "memory-limit");
        assert_eq!(code(Limits { time: Duration::from_secs(1), ..ample }), "time-limit");
    }
}
