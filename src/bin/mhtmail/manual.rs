//! `mhtmail completions` and `mhtmail man`: the help, for shells and for `man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::failure::{Exit, Result};
use crate::output;

pub(crate) fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    // Given the real output, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mhtmail", &mut script);
    output::to_stdout(|out| out.write_all(&script)).map(|()| Exit::Done)
}

/// One page, with a section for each command.
pub(crate) fn man() -> Result<Exit> {
    let mut command = Cli::command().disable_help_subcommand(true);
    let page = Man::new(command.clone());
    command.build();
    output::to_stdout(|out| {
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)?;
        command.get_subcommands().try_for_each(|command| write_section(command, out))?;
        page.render_extra_section(out)
    })?;
    Ok(Exit::Done)
}

fn write_section(command: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|inner| write_section(inner, out));
    }
    let own = command.clone().mut_args(|arg| {
        let is_shared = arg.is_global_set() || arg.get_id() == "help";
        let is_hidden = is_shared || arg.is_hide_set();
        arg.hide(is_hidden)
    });
    let (page, mut roff) = (Man::new(own), Vec::new());
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    writeln!(out, ".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase())?;
    let roff = String::from_utf8_lossy(&roff);
    roff.lines()
        .filter(|&line| line != ".SH DESCRIPTION")
        .try_for_each(|line| writeln!(out, "{}", line.replace(".SH ", ".SS ")))
}
