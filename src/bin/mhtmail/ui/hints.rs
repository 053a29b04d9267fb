//! The library's hints in the command's terms. The library names a remedy, and this file adds the flag.

use mhtmail::{Error, Warning};

pub(crate) fn of_error(error: &Error) -> Option<String> {
    worded(error.hint(), error.remedy(), error.remedy_value())
}

pub(crate) fn of_warning(warning: &Warning) -> Option<String> {
    worded(warning.hint(), warning.remedy(), warning.remedy_value())
}

fn worded(hint: Option<&str>, remedy: Option<&str>, value: Option<&str>) -> Option<String> {
    let own = match (remedy, value) {
        (Some(remedy), Some(value)) => with_value(remedy, value),
        (Some(remedy), None) => plain(remedy).map(String::from),
        (None, _) => None,
    };
    own.or_else(|| hint.map(String::from))
}

fn plain(remedy: &str) -> Option<&'static str> {
    Some(match remedy {
        // Documents and messages
        "attach" => "add `attach: FILE` to the front matter, or give `--attach`",
        "choose-pgp-key" => {
            "make or import one, renew it if it has expired, or name another with `pgp-key` in the account"
        }
        "compose-message" => "a message is `Name: value` lines, a blank line and a body; `mhtmail compose` makes one",
        "convert-image" => {
            "use PNG or JPEG; SVG and WebP are converted if they are local files, or with `--fetch-remote`"
        }
        "fetch-images" => "use a local file, or embed them with `--fetch-remote`",
        "give-address" => "give this row an address",
        "give-value" => {
            "give it a value with `--var` or `--data`, or from a list with `merge --list`; braces in code are left alone"
        }
        "name-encoding" => "save it as plain text in UTF-8, or name its encoding with `--encoding`",
        "no-quote" => "reply without the quote: `--no-quote`",
        "set-message-id" => "give `--message-id`",
        "set-subject" => "add `subject:` to the front matter, or give `--subject`",
        "sign" => "sign with `--dkim-key` or the account's key, unless your provider signs for your domain",
        "use-value" => "write the real text, or `{{ name }}` with a value from `--var`, `--data` or `--list`",

        // Archives
        "add-contents" => "add `--contents`, for a table of contents that every page links to",
        "convert-to-archive" => "`mhtmail archive` converts all of its pages and frames",
        "fetch-site-images" => "save such files in the site's folder; `--fetch-remote` downloads a site's images",
        "more-copies" => {
            "each such link needs a copy of its page: allow more space with `--copies SIZE` or `--copies all`"
        }
        "name-page-encoding" => "look at the result; if it is wrong, declare the encoding or name it with `--encoding`",
        "unpack-first" => "`mhtmail unpack` the file, look at it, and compose its `index.html`",
        "unpack-linked-files" => "the files are in the archive, and `mhtmail unpack` extracts them",
        "unpack-remote" => "the pages that `mhtmail unpack` writes do load them",
        "widen-root" => "give `--root` a folder that holds it too; `--no-follow` keeps that folder's other pages out",

        // Lists and data
        "choose-sheet" => "choose one with `--sheet NAME`",
        "known-list-encoding" => "use a name such as `utf-8`, `windows-1252`, `shift_jis` or `gbk`",
        "name-list-encoding" => {
            "save it as CSV UTF-8, .xlsx, .ods or JSON, or name its encoding with `--list-encoding`"
        }
        "no-sheet" => "leave out `--sheet`",
        "use-list" => "for many recipients, use `merge --list`",
        "use-table" => "write a table such as `{\"name\": \"Ada\"}`; for a list of recipients, use `merge --list`",

        // Servers
        "install-cas" => {
            "install them (the package is often `ca-certificates`), or give a CA to trust\n\
             name its file with `--ca-file`, or with `ca-file` in the account"
        }
        "name-drafts-folder" => "make the folder in a mail client, or name one with `drafts-folder` in the account",
        "name-sent-folder" => "make the folder in a mail client, or name one with `sent-folder` in the account",
        "name-dns-server" => "check the network and try again, or ask another server with `--dns ADDRESS:PORT`",
        "name-sendmail" => {
            "install a mail server such as Postfix, or give the program's path, without arguments: \
             `--sendmail=PROGRAM`"
        }
        "set-helo" => "if it goes on refusing, greet it with another name: `--helo NAME`, or `helo` in the account",
        "trust-private-ca" => {
            "if the server has a private CA, give that CA's certificate to trust\n\
             name its file with `--ca-file`, or with `ca-file` in the account"
        }
        "use-graph" => {
            "an administrator must turn on Authenticated SMTP for this mailbox; it then needs OAuth2\n\
             or do without SMTP: give the account `send-by = \"graph\"` and a `client-id`, and log in again"
        }

        // Mailings
        "choose-key" => {
            "to send them one message together, add `--group`; if each should get one, tell rows apart with `--key COLUMN`"
        }
        "close-other-program" => "close that program, and repeat the command",
        "empty-folder" => "give `-o` a new or empty folder, or a name that ends in `.mbox`",
        "keep-key" => "use `merge` without `--key`, or start another mailing with `--mailing NAME`",
        "keep-saved-files" => "use `send`, or start another mailing with `--mailing NAME`",
        "new-key-or-mark-sent" => {
            "to mail this row, give it a new, unused key\n\
             if it is the same person, run `mhtmail status` on the document, with `--mark-sent` and the new address"
        }
        "one-journal" => "send one folder at a time, or name one journal for all with `--journal FILE`",
        "pipe-drafts" => "the next program might show Bcc to everybody: write to a file, or add `--draft`",
        "restore-keys" => {
            "if the keys were reformatted or renumbered, give each row its old key back\n\
             if these are new messages, add `--resume` to send them"
        }
        "resume-or-rename" => {
            "if this is a correction, add `--resume` to send only to the people not yet mailed\n\
             if this is the next issue, name it with `--mailing NAME` to send to everybody"
        }
        "see-status" => "`mhtmail status` lists them",
        "send-without-copy" => "take the address out of the row, or use `--send`, which skips that address",
        "set-sender" => "add `from: Your Name <you@example.com>` to the front matter, or give `--from`",
        "settle-loss" => {
            "the records were in the journal's `-wal` file, or in a journal that this one replaced: \
             restore that file\n\
             if it is gone for good, add `--resume`, which makes the unsent rows uncertain"
        }
        "skip-invalid" => "fix them, or go on without them: `--skip-invalid`",
        "suppress-again" => "put it back, or name its new place with `--suppress`",
        "suppress-emptied" => "restore it; or, to mail those people after all, name it again with `--suppress`",
        "undo-bounce" => "later mailings leave such an address out; `mhtmail suppress remove ADDRESS` undoes that",
        "wait-for-run" => "wait for it to end; `mhtmail status` shows how far it is",
        _ => return None,
    })
}

fn with_value(remedy: &str, value: &str) -> Option<String> {
    Some(match remedy {
        "name-encoding" => format!("save it as UTF-8, or name its encoding: `--encoding {value}`"),
        "name-list-encoding" => format!("save it as CSV UTF-8, or name its encoding: `--list-encoding {value}`"),
        "choose-list-encoding" => {
            let flags = Vec::from_iter(value.split(' ').map(|name| format!("`--list-encoding {name}`")));
            format!("save it as CSV UTF-8, or name the encoding that shows the text correctly: {}", flags.join(" or "))
        }
        "keep-condition" => {
            format!("add `--send-if {}` again; to mail the other rows too, add `--send-if true`", for_a_shell(value))
        }
        "suppress-too" => {
            let file = for_a_shell(value);
            format!("to leave them out for good, run `mhtmail suppress import {file}`; or add `--suppress {file}`")
        }
        "keep-follow-up" => {
            format!(
                "add `--follow-up {}` again; or, to mail every row, name a new one: `--mailing NAME`",
                for_a_shell(value)
            )
        }
        "keep-key" => format!("use `merge --key {value}`, or start another mailing with `--mailing NAME`"),
        "name-or-rename" => format!("{}\nto mail everybody again, use a new name: `--mailing NAME`", go_on_with(value)),
        "name-or-start" => format!("{}\nto start a new one, leave out `--resume`", go_on_with(value)),
        "resume-other" => {
            format!("if this is a correction of that mailing, add `--mailing {} --resume`", for_a_shell(value))
        }
        "raise-daily-limit" => format!("the next message alone has {value} recipients: raise `--daily-limit`"),
        _ => return None,
    })
}

fn go_on_with(mailing: &str) -> String {
    format!("to go on with that mailing, add `--mailing {}`", for_a_shell(mailing))
}

fn for_a_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
