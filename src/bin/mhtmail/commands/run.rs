//! What `merge --send` and `send` share: plan, confirm, run.

use mhtmail::Transport;
use mhtmail::mailing::{Copies, Plan};

use crate::args::mailing::RunArgs;
use crate::args::sending::Setup;
use crate::config::imap::SentCopy;
use crate::config::profile::Profile;
use crate::ui::console::Console;
use crate::ui::failure::{Exit, Failure, Result};
use crate::ui::reporter::Reporter;
use crate::ui::{interrupt, mailing, prompt, report, status_command};

pub(super) struct Run<'a> {
    pub(super) args: &'a RunArgs,
    pub(super) setup: &'a Setup,
    pub(super) console: Console,
    /// Whether standard input held the document, the list or a message.
    pub(super) is_input_used: bool,
    /// Whether the messages are those of a list, and not saved files.
    pub(super) has_rows: bool,
    /// What reading the inbox has brought, if it was to be read.
    pub(super) inbox: Option<String>,
}

impl Run<'_> {
    /// `label` is what the last line calls the mailing.
    pub(super) fn send(&self, mut plan: Plan, profile: Profile, label: &str) -> Result<Exit> {
        let excluded = self.has_rows.then(|| mailing::excluded(plan.standings()));
        let status_command = status_command::of(plan.journal(), plan.name());
        let is_nothing_due = plan.due().len() == 0;
        let last_sent = plan.last_sent();
        let summary = if is_nothing_due {
            self.account_for_rows(&plan, 0);
            plan.record()?
        } else {
            let connection = profile.connection()?;
            connection.check(plan.preflight().sample())?;
            let limits = self.args.limits().or(profile.limits());
            let today = plan.due_today(&connection, &limits.pace())?;
            if today > 0 && !self.args.yes && prompt::has_person(self.is_input_used) {
                let rate = limits.rate.map(|rate| format!(", at most {rate}")).unwrap_or_default();
                let server = connection.name() + &rate;
                let question = mailing::question(&plan, today, &server, self.inbox.as_deref(), self.noun())?;
                if !prompt::confirm(&question)? {
                    return self.decline();
                }
            } else {
                self.account_for_rows(&plan, today);
            }
            self.setup.config.journals().note(plan.journal());
            plan = with_copies(plan, &profile);
            let report = Reporter::for_run(self.console, today).into_callback();
            let plan = plan.sign_with(move |message| profile.sign(message));
            plan.run(&connection, &limits.pace(), interrupt::stop_flag(), report)?
        };
        let exit = mailing::conclude(label, &summary, excluded, self.console);
        // It comes last, since the counts alone would read as if this run had sent them.
        if is_nothing_due && self.args.limit != Some(0) {
            let when = last_sent.map(|time| format!(": the last message was sent on {}", report::local_time(time)));
            self.console.progress(&format!("Nothing is left to send{}", when.unwrap_or_default()));
        }
        mailing::warn_of_troubles(summary.counts(), &status_command);
        Ok(exit)
    }

    /// Answering no is not shown as an error, except with `--json`, which must always print a result or an error.
    fn decline(&self) -> Result<Exit> {
        if self.console.json {
            return Err(Failure::new("nothing was sent, since the answer was not yes"));
        }
        report::detail("Nothing was sent.");
        Ok(Exit::Refused)
    }

    /// Where nobody is asked, the table is shown only if it tells more than the last line will.
    fn account_for_rows(&self, plan: &Plan, today: usize) {
        if plan.standings().any(|(standing, _)| mailing::is_left_out(standing)) {
            self.console.progress(mailing::rows_table(plan, today, self.noun()).trim_end());
        }
    }

    fn noun(&self) -> &'static str {
        if self.has_rows { "Rows" } else { "Files" }
    }
}

fn with_copies(plan: Plan, profile: &Profile) -> Plan {
    let which = match profile.sent_copy() {
        SentCopy::None => return plan,
        SentCopy::First => Copies::First,
        SentCopy::All => Copies::All,
    };
    let mut mailbox = profile.imap_connection();
    plan.keep_copies(which, move |message| {
        let mailbox = mailbox.as_mut().map_err(|failure| failure.error.clone())?;
        Ok(mailbox.run(|client| client.save_sent(message)).map(drop)?)
    })
}
