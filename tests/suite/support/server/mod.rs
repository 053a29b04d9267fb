//! An SMTP server on loopback that keeps what it accepts, with a switch for each fault.

mod dialogue;
mod tls;

use std::collections::HashMap;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::ops::RangeBounds;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::Mail;

/// What to do in the place of the usual reply.
#[derive(Clone)]
pub(crate) enum Action {
    Reply(Vec<u8>),
    /// Hang up. At `DOT`, the message has been kept.
    Drop,
    /// Wait for [`Server::release`], then go on as usual. At `DOT`, the message has been kept.
    Stall,
}

impl Action {
    pub(crate) fn reply(line: &str) -> Self {
        Self::Reply(line.into())
    }
}

/// A point in the dialogue. Beside the commands, the verbs are `CONNECT`, `BODY` (before the data is read) and `DOT`.
pub(crate) struct Step<'a> {
    pub(crate) verb: &'a str,
    /// From 1, over all connections.
    pub(crate) count: usize,
    /// From 1, on this connection.
    pub(crate) count_here: usize,
    pub(crate) line: &'a str,
}

#[derive(Clone, Default)]
pub(crate) struct Received {
    pub(crate) sender: String,
    /// What followed the sender in `MAIL`.
    pub(crate) parameters: String,
    pub(crate) recipients: Vec<String>,
    pub(crate) data: Vec<u8>,
    pub(crate) is_encrypted: bool,
    /// The mechanism of the login, if there was one.
    pub(crate) mechanism: Option<String>,
}

impl Received {
    #[track_caller]
    pub(crate) fn mail(&self) -> Mail {
        Mail::parse(&self.data)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Security {
    #[default]
    Plain,
    StartTls,
    Tls,
}

#[derive(Default)]
pub(crate) struct Builder {
    security: Security,
    is_misnamed: bool,
    login: Option<(String, String)>,
    token: Option<String>,
    mechanisms: Option<String>,
    size: Option<usize>,
    without: Vec<String>,
}

impl Builder {
    pub(crate) fn starttls(self) -> Self {
        Self { security: Security::StartTls, ..self }
    }

    pub(crate) fn tls(self) -> Self {
        Self { security: Security::Tls, ..self }
    }

    /// Shows a certificate for another name.
    pub(crate) fn misnamed(self) -> Self {
        Self { is_misnamed: true, ..self }
    }

    /// Requires a login.
    pub(crate) fn login(self, user: &str, password: &str) -> Self {
        Self { login: Some((user.into(), password.into())), ..self }
    }

    /// Lets the user log in with any token that starts with `token`.
    pub(crate) fn token(self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    pub(crate) fn mechanisms(self, mechanisms: &str) -> Self {
        Self { mechanisms: Some(mechanisms.into()), ..self }
    }

    pub(crate) fn size(self, limit: usize) -> Self {
        Self { size: Some(limit), ..self }
    }

    /// Does not offer `extension`.
    pub(crate) fn without(mut self, extension: &str) -> Self {
        self.without.push(extension.into());
        self
    }

    pub(crate) fn start(self) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let shared = Arc::new(Shared { settings: self, state: Mutex::default(), changed: Condvar::new() });
        let server = Server { port, shared: shared.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.state().is_stopped).enumerate() {
                let shared = shared.clone();
                thread::spawn(move || shared.serve(stream));
            }
        });
        server
    }
}

type Rule = Box<dyn Fn(&Step) -> Option<Action> + Send>;

#[derive(Default)]
struct State {
    rules: Vec<Rule>,
    counts: HashMap<String, usize>,
    mails: Vec<Received>,
    open: HashMap<usize, TcpStream>,
    releases: usize,
    is_stopped: bool,
}

struct Shared {
    settings: Builder,
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn serve(&self, (id, stream): (usize, TcpStream)) {
        stream.set_nodelay(true).unwrap();
        self.state().open.insert(id, stream.try_clone().unwrap());
        // A client may hang up at any point.
        let _ = dialogue::run(self, stream);
        self.state().open.remove(&id);
    }

    /// Counts a step, keeps `mail` unless it is refused, and sits out a stall.
    fn step(&self, verb: &str, count_here: usize, line: &str, mail: Option<Received>) -> Option<Action> {
        let mut state = self.state();
        let count = *state.counts.entry(verb.into()).and_modify(|count| *count += 1).or_insert(1);
        let action = state.rules.iter().find_map(|rule| rule(&Step { verb, count, count_here, line }));
        if !matches!(&action, Some(Action::Reply(reply)) if !reply.starts_with(b"2")) {
            state.mails.extend(mail);
        }
        self.changed.notify_all();
        if !matches!(action, Some(Action::Stall)) {
            return action;
        }
        let releases = state.releases;
        drop(self.changed.wait_while(state, |state| state.releases == releases));
        None
    }
}

pub(crate) struct Server {
    port: u16,
    shared: Arc<Shared>,
}

impl Server {
    /// A plain server that needs no login.
    pub(crate) fn start() -> Self {
        Self::builder().start()
    }

    pub(crate) fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    /// The URL that fits this server, with its user and without a password.
    pub(crate) fn url(&self) -> String {
        let Builder { security, login, .. } = &self.shared.settings;
        let user = login.as_ref().map(|(user, _)| format!("{user}@")).unwrap_or_default();
        match security {
            Security::Plain => format!("smtp://{user}127.0.0.1:{}", self.port),
            Security::StartTls => format!("smtp://{user}127.0.0.1:{}?tls=required", self.port),
            Security::Tls => format!("smtps://{user}127.0.0.1:{}", self.port),
        }
    }

    /// The CA that signed the server's certificate, which is for 127.0.0.1 alone.
    pub(crate) fn ca_pem(&self) -> &'static str {
        &tls::IDENTITY.ca_pem
    }

    /// Does `action` at those occurrences of `verb`.
    pub(crate) fn at(&self, verb: &'static str, counts: impl RangeBounds<usize> + Send + 'static, action: Action) {
        self.script(move |step| (step.verb == verb && counts.contains(&step.count)).then(|| action.clone()));
    }

    /// Adds a rule. The first that gives an action wins.
    pub(crate) fn script(&self, rule: impl Fn(&Step) -> Option<Action> + Send + 'static) {
        self.shared.state().rules.push(Box::new(rule));
    }

    /// Forgets the rules, and keeps the counts and the mail.
    pub(crate) fn clear(&self) {
        self.shared.state().rules.clear();
    }

    /// Ends the stalls that have begun.
    pub(crate) fn release(&self) {
        self.shared.state().releases += 1;
        self.shared.changed.notify_all();
    }

    /// Closes the open connections without a word.
    pub(crate) fn hang_up(&self) {
        for stream in self.shared.state().open.values() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }

    pub(crate) fn mails(&self) -> Vec<Received> {
        self.shared.state().mails.clone()
    }

    /// The recipients of all mail kept, in the order of arrival.
    pub(crate) fn recipients(&self) -> Vec<String> {
        self.shared.state().mails.iter().flat_map(|mail| mail.recipients.clone()).collect()
    }

    pub(crate) fn count(&self, verb: &str) -> usize {
        self.shared.state().counts.get(verb).copied().unwrap_or(0)
    }

    /// Waits until `verb` has come `count` times.
    #[track_caller]
    pub(crate) fn wait_for(&self, verb: &str, count: usize) {
        let is_short = |state: &mut State| state.counts.get(verb).copied().unwrap_or(0) < count;
        let waited = self.shared.changed.wait_timeout_while(self.shared.state(), Duration::from_secs(120), is_short);
        assert!(!waited.unwrap().1.timed_out(), "{verb} did not come {count} times");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.state().is_stopped = true;
        self.hang_up();
        self.release();
        // Wakes the listener, so that it sees the stop.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}
