//! Parses an argument that is free text. Such text may begin with a hyphen, as "--force is safe" does.

use std::env;
use std::ffi::OsStr;

use clap::builder::{StringValueParser, TypedValueParser};
use clap::error::{Error, ErrorKind};
use clap::{Arg, Command};

use crate::render::text::one_line;

/// Accepts any text, except a single word that looks like a flag: in `--because --local`, the user has most likely
/// forgotten the text. Such a word is accepted if it is written after `=` or after `--`.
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
