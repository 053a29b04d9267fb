//! `mhtmail compose`: one document to one message, saved or sent.

mod deliver;
mod json;
mod once;
mod parent;

use std::path::{Path, PathBuf};

use mhtmail::{ArchiveBuilder, Checker, Content, Message, MessageBuilder, Parent, Warning};

use self::once::OnceArgs;
use self::parent::ParentArgs;
use crate::args::defaults::Signature;
use crate::args::document::{self, DocumentArgs, Source};
use crate::args::global::Global;
use crate::args::sending::{DkimArgs, SendArgs, Setup};
use crate::config::profile::Profile;
use crate::ui::console::Console;
use crate::ui::failure::{Exit, Failure, Result};
use crate::ui::json::object;
use crate::ui::output::{self, Output};
use crate::ui::report;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mhtmail compose note.md\n  mhtmail compose note.md --to ada@example.org --send\n  \
    mhtmail compose answer.md --reply question.eml --send\n  \
    make-report | mhtmail compose - --subject 'Nightly report' -o report.mht"
)]
pub(crate) struct Args {
    /// A Markdown or HTML file, a .mht or .eml file to convert, or - for standard input
    file: PathBuf,
    /// Write to this file, or - for standard output [default: the document's name, in the current folder]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: by the extension of OUT, else eml]
    #[arg(long)]
    format: Option<Format>,
    /// Save a draft, which a mail client opens for editing
    #[arg(long, conflicts_with = "send")]
    draft: bool,
    /// Send the message; a file is written only if -o asks for one
    #[arg(long)]
    send: bool,
    /// Put the message in the account's Drafts, over IMAP, and send nothing; a file is written only if -o asks for one
    #[arg(long, conflicts_with_all = ["send", "smtp", "sendmail"])]
    to_drafts: bool,
    /// The message's date, such as 2026-10-09T08:00:00Z [default: now]
    #[arg(long)]
    date: Option<String>,
    /// The message's id; with --date, every run gives identical output [default: a random one]
    #[arg(long, value_name = "ID")]
    message_id: Option<String>,
    /// Make a message with no HTML part
    #[arg(long)]
    text_only: bool,
    /// Do nothing if the document's text is blank
    #[arg(long)]
    skip_empty: bool,
    /// Leave out the account's signature
    #[arg(long)]
    no_signature: bool,
    #[command(flatten)]
    parent: ParentArgs,
    #[command(flatten)]
    document: DocumentArgs,
    #[command(flatten)]
    sending: SendArgs,
    #[command(flatten)]
    once: OnceArgs,
    #[command(flatten)]
    dkim: DkimArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    /// A message, for mail clients
    Eml,
    /// A web archive, for browsers
    Mht,
    /// The HTML part, with its images inside it
    Html,
    /// The plain-text part
    Text,
    /// The headers, parts and files, for an HTTP mail API
    Json,
}

const ENDINGS: [(&str, Format); 8] = [
    ("eml", Format::Eml),
    ("mht", Format::Mht),
    ("mhtml", Format::Mht),
    ("html", Format::Html),
    ("htm", Format::Html),
    ("txt", Format::Text),
    ("text", Format::Text),
    ("json", Format::Json),
];

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    let mut setup = Setup::load(global, &args.sending, &args.dkim)?;
    let format = args.format()?;
    args.check_format(format, global.console)?;
    let target = args.target(format);
    let parent = args.parent.read(&args.file, &setup)?;
    setup.addressed_as = parent.as_ref().and_then(Parent::own_address).cloned();
    let source = args.document.load(&args.file)?;
    if args.skip_empty && source.document.is_blank() {
        return skip(global.console);
    }
    // A repeat ends here, since its files or its keys may be gone by now.
    let once = args.once.hold(&setup.config)?;
    if let Some(once) = &once
        && !once.is_due()
    {
        return args.once.report_repeat(once, &setup.config, global.console);
    }
    let (content, checker) = render(args, source, parent, &setup, target.as_deref())?;
    let is_mail = args.goes_to_server() || format == Format::Eml;
    let warnings =
        if is_mail || format == Format::Json { checker.quick_check(&content) } else { content.warnings().to_vec() };
    warnings.iter().for_each(report::warning);

    let mail = if is_mail { Some(message(args, &setup, &content)?) } else { None };
    // The file comes first: if it cannot be written, nothing has been sent.
    if let Some(target) = &target {
        let message = if format == Format::Eml { mail.as_ref().map(|(message, _)| message) } else { None };
        if format == Format::Json {
            save_json(args, &setup, &content, &warnings, target)?;
        } else {
            save(args, content, message, format, target)?;
        }
        summarize(target, message, args, global)?;
    }
    match mail {
        Some((message, profile)) if args.send => deliver::send(&message, once, &profile, global.console),
        Some((message, profile)) if args.to_drafts => deliver::save_draft(&message, &profile, global.console),
        _ => Ok(Exit::Done),
    }
}

impl Args {
    fn goes_to_server(&self) -> bool {
        self.send || self.to_drafts
    }

    fn format(&self) -> Result<Format> {
        const HINT: &str = "end the name in .eml, .mht, .html, .txt or .json, or give `--format`";
        if let Some(format) = self.format {
            return Ok(format);
        }
        let Some(ending) = self.output.as_deref().and_then(Path::extension) else { return Ok(Format::Eml) };
        let ending = ending.to_string_lossy();
        if let Some(&(_, format)) = ENDINGS.iter().find(|(known, _)| ending.eq_ignore_ascii_case(known)) {
            return Ok(format);
        }
        if !mime_guess::from_ext(&ending).is_empty() {
            return Err(Failure::usage(format!(".{ending} is not an output format")).with_hint(HINT));
        }
        report::warn(&format!("`.{ending}` is not a known format, so the file is written in .eml format"), HINT);
        Ok(Format::Eml)
    }

    fn check_format(&self, format: Format, console: Console) -> Result<()> {
        if format == Format::Json && self.goes_to_server() {
            match &self.output {
                None => {
                    return Err(Failure::usage(
                        "`--format json` is for the file that `-o` writes, but no `-o` is given",
                    )
                    .with_hint("give `-o` a file; for the outcome as JSON, give `--json`"));
                }
                Some(target) if console.json && output::is_piped(target) => {
                    return Err(
                        Failure::usage("`--json` and `-o -` both need standard output").with_hint("give `-o` a file")
                    );
                }
                Some(_) => {}
            }
        }
        if self.text_only && !self.goes_to_server() && matches!(format, Format::Html | Format::Mht) {
            return Err(
                Failure::usage("`--text-only` leaves no HTML to write").with_hint("write an .eml or a .txt file")
            );
        }
        if format == Format::Text && self.goes_to_server() && self.output.is_none() && !self.text_only {
            report::warn(
                "`--format text` is for the file that `-o` writes, so the message still has an HTML part",
                "for a message of plain text alone, give `--text-only`",
            );
        }
        Ok(())
    }

    fn target(&self, format: Format) -> Option<PathBuf> {
        let ending = ENDINGS.iter().find(|&&(_, known)| known == format).map(|&(ending, _)| ending);
        match (&self.output, self.file.file_name().zip(ending)) {
            (Some(output), _) => Some(output.clone()),
            _ if self.goes_to_server() => None,
            (None, Some((name, ending))) if !document::is_piped(&self.file) => {
                Some(Path::new(name).with_extension(ending))
            }
            _ => Some("-".into()),
        }
    }
}

/// It prints nothing for a person, since cron mails whatever a job prints.
fn skip(console: Console) -> Result<Exit> {
    if console.json {
        report::json(&object!({"outcome": "skipped"}))?;
    }
    Ok(Exit::Done)
}

fn render(
    args: &Args,
    mut source: Source,
    parent: Option<Parent>,
    setup: &Setup,
    target: Option<&Path>,
) -> Result<(Content, Checker)> {
    source.add_defaults(setup, if args.no_signature { Signature::Omit } else { Signature::Add })?;
    source.inputs.extend(args.parent.file().map(Path::to_owned));
    let private = [setup.private_files(), args.once.files()].concat();
    if let Some(target) = target.filter(|target| target.is_file()) {
        output::spare_inputs(target, source.inputs.iter().chain(&private))?;
        source.assets = source.assets.deny(target);
    }
    if source.variables.is_some() {
        source.assets = private.iter().chain(&source.inputs).fold(source.assets, |assets, file| assets.withhold(file));
    }
    let content = match parent {
        Some(parent) => {
            parent.prepare(&mut source.document);
            parent.add_to(source.render()?)?
        }
        None => source.render()?,
    };
    Ok((content, Checker::new().document(&source.document)))
}

/// What a message and its form in JSON share.
fn builder(args: &Args, setup: &Setup, content: &Content) -> MessageBuilder {
    let mut builder = Message::builder(content.clone());
    if let Some(sender) = content.from().or(setup.default_sender()) {
        builder = builder.from(sender.clone());
    }
    if args.text_only {
        builder = builder.text_only();
    }
    if let Some(date) = &args.date {
        builder = builder.date(date);
    }
    builder
}

fn message(args: &Args, setup: &Setup, content: &Content) -> Result<(Message, Profile)> {
    let sender = content.from().or(setup.default_sender());
    let profile = setup.profile(sender)?;
    // Without a sender it is a draft, which sending refuses.
    let mut builder = builder(args, setup, content).draft(args.draft || args.to_drafts || sender.is_none());
    if let Some(id) = &args.message_id {
        builder = builder.message_id(id);
    }
    let message = builder.pgp(setup.pgp()).build()?;
    Ok((if message.is_draft() { message } else { profile.sign(message)? }, profile))
}

fn save_json(args: &Args, setup: &Setup, content: &Content, warnings: &[Warning], target: &Path) -> Result<()> {
    let mail = builder(args, setup, content).build_content()?;
    // A message that goes to a server has all of it, and the file is only a copy.
    let left_out =
        if args.goes_to_server() { Vec::new() } else { json::warn_of_left_out(&mail, args.message_id.as_deref()) };
    json::write(&mail, warnings, &left_out, target)
}

fn save(args: &Args, content: Content, message: Option<&Message>, format: Format, target: &Path) -> Result<()> {
    if message.is_some() && output::is_piped(target) && !content.bcc().is_empty() && !args.draft {
        return Err(Failure::new(
            "a message with Bcc is not written to standard output: the next program might show Bcc to everyone",
        )
        .with_hint("write it to a file with `-o`, send it with `--send`, or add `--draft`"));
    }
    if message.is_none() && content.needs_encryption() {
        report::warn(
            "this file is not encrypted: only the .eml format can be",
            "keep it to yourself, or write an .eml file",
        );
    }
    if matches!(format, Format::Html | Format::Text) && !content.attachments().is_empty() && !args.goes_to_server() {
        let message = format!("this format leaves out {}", report::count(content.attachments().len(), "attachment"));
        report::warn(&message, "write a .eml or .mht file; `mhtmail unpack` takes attachments out of one");
    }
    let mut output = Output::create(target)?;
    match (message, format) {
        (Some(message), _) => output.write(|out| message.write_eml(out))?,
        (_, Format::Html) => output.write(|out| out.write_all(content.standalone_html().as_bytes()))?,
        (_, Format::Text) => output.write(|out| out.write_all(content.text().as_bytes()))?,
        _ => {
            let mut builder = ArchiveBuilder::from_content(content);
            if let Some(date) = &args.date {
                builder = builder.date(date);
            }
            let written = output.write(|out| Ok(builder.write(out)))?;
            written.map_err(|error| Failure::from(error).in_file(target))?.iter().for_each(report::warning);
        }
    }
    output.finish()
}

fn summarize(target: &Path, message: Option<&Message>, args: &Args, global: &Global) -> Result<()> {
    if output::is_piped(target) {
        return Ok(());
    }
    if global.console.json && !args.goes_to_server() {
        return report::json(
            &object!({ "file": target.to_string_lossy(), "message_id": message.and_then(Message::id) }),
        );
    }
    let size = report::size(target.metadata().map_or(0, |metadata| metadata.len() as usize));
    let remark = if message.is_some_and(|message| message.from().is_none()) {
        ", as a draft, since it names no sender"
    } else {
        ""
    };
    global.console.progress(&format!("Wrote {} ({size}){remark}", target.display()));
    Ok(())
}
