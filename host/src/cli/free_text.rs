//! Text that may begin with a hyphen, as in "--force is safe", and so could swallow a flag.

use std::env;
use std::ffi::OsStr;

use clap::builder::{StringValueParser, TypedValueParser};
use clap::error::{Error, ErrorKind};
use clap::{Arg, Command};

use crate::render::output::one_line;

/// Refuses a value that looks like one flag, unless it was given with `=` or after `--`.
#[derive(Clone)]
pub struct FreeText;

impl TypedValueParser for FreeText {
    type Value = String;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, value: &OsStr) -> Result<String, Error> {
        let text = StringValueParser::new().parse_ref(command, argument, value)?;
        let is_flag = text.strip_prefix('-').is_some_and(|name| {
            name.starts_with(|first: char| first == '-' || first.is_alphabetic()) && !name.contains(char::is_whitespace)
        });
        if !is_flag {
            return Ok(text);
        }
        let shown = one_line(&text);
        let message = match argument.and_then(Arg::get_long) {
            Some(flag) if env::args_os().any(|typed| typed == *format!("--{flag}={text}")) => return Ok(text),
            Some(flag) => {
                format!("--{flag} has no text before `{shown}`; if that is the text, write `--{flag}={shown}`")
            }
            None if env::args_os().skip_while(|typed| typed != "--").skip(1).any(|typed| typed == value) => {
                return Ok(text);
            }
            None => format!("there is no flag `{shown}`; if that is the text, put it last, after `--`"),
        };
        Err(command.clone().error(ErrorKind::InvalidValue, message))
    }
}
