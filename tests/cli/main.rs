//! The built binary, driven as users drive it.

#[path = "../support/mod.rs"]
mod support;

mod adopt;
mod checkup;
mod component;
mod default_branch;
mod demo;
mod docs;
mod doctor;
mod evals;
mod faults;
mod guard;
mod history;
mod hook;
mod inputs;
mod install;
mod judge;
mod layout;
mod ledger;
mod prove;
mod reach;
mod report;
mod retro;
mod scan;
mod staleness;
mod suggest;
mod sync;
mod transcripts;
mod uptake;
mod usage;
mod vet;
mod withdraw;
