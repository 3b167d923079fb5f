//! `--config FILE`. Its settings become the flags' defaults, so each setting is declared once, as a flag.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::Command;
use serde_json::{Map, Value as Json};

use crate::error::nearest;
use crate::text::config_text::Syntax;

/// `command`, with the defaults of the settings file that the arguments name.
pub fn as_defaults(command: Command) -> anyhow::Result<Command> {
    let matches = command.clone().ignore_errors(true).get_matches();
    let Some(path) = matches.get_one::<PathBuf>("config") else { return Ok(command) };
    let settings = read(path, &command).with_context(|| path.display().to_string())?;
    Ok(apply(command, &settings))
}

fn read(path: &Path, command: &Command) -> anyhow::Result<Map<String, Json>> {
    let settings = match Syntax::Yaml.parse(&std::fs::read_to_string(path)?)? {
        Json::Object(settings) => settings,
        Json::Null => Map::new(),
        _ => bail!("settings must be a map of names to values"),
    };
    let known = || command.get_arguments().map(|flag| flag.get_id().as_str());
    if let Some(unknown) = settings.keys().find(|name| known().all(|known| known != *name)) {
        let hint = nearest(unknown, known()).map(|name| format!("; did you mean [{name}]?"));
        bail!("unknown setting [{unknown}]{}", hint.unwrap_or_default());
    }
    Ok(settings)
}

fn apply(command: Command, settings: &Map<String, Json>) -> Command {
    let as_flag = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let command = command.mut_args(|flag| {
        let values = match settings.get(flag.get_id().as_str()) {
            None | Some(Json::Null) => return flag,
            Some(Json::Array(values)) => values.as_slice(),
            Some(value) => std::slice::from_ref(value),
        };
        // A default can be a secret, which `--help` must not show.
        let may_be_secret = flag.get_action().takes_values();
        flag.default_values(values.iter().map(as_flag)).hide_default_value(may_be_secret)
    });
    command.mut_subcommands(|subcommand| apply(subcommand, settings))
}
