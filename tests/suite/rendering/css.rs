use super::{assert_has, codes, page};
use crate::support::{Sandbox, png};

#[test]
fn plain_rules_are_inlined_and_the_others_stay_in_the_head() {
    let html = page(
        "<body><style>p{font-size:16px}@media(max-width:480px){p{font-size:20px!important}}a:hover{color:red}\
        u + .gmail{color:blue}</style><style media=print>p{color:green}</style><p>Hi</p>",
    )
    .html();
    let (head, body) = html.split_once("</head>").unwrap();
    assert_has(body, "<p style=\"font-size:16px\">");
    for kept in ["@media(max-width:480px){p{font-size:20px!important}}", "a:hover", "u + .gmail", "@media print"] {
        assert_has(head, kept);
    }
    assert!(!body.contains("<style"));
}

#[test]
fn a_media_query_still_beats_the_rule_that_was_inlined() {
    assert_has(
        &page("<style>p{margin:9px}@media (max-width:480px){p{margin-top:0}}</style><p>Hi").html(),
        "margin-top:0 !important",
    );
}

#[test]
fn linked_sheets_and_their_imports_are_read() {
    let sandbox = Sandbox::new();
    sandbox
        .write("css/a.css", "@import url(sub/b.css); p{color:var(--c)}")
        .write("css/sub/b.css", "@import '../a.css'; :root{--c:red} td{background:url(t.png)}");
    let mail = sandbox.write("css/sub/t.png", png(4, 4, 0)).compose(
        "a.html",
        "<html><link rel=stylesheet href=css/a.css><table><tr><td><p>Hi",
        &[],
    );
    assert_has(&mail.html(), "<p style=\"color:red\">");
    assert!(mail.images().len() == 1 && !mail.html().contains("<link"));
    sandbox
        .try_compose("a.html", "<html>\n<link rel=stylesheet href=gone.css>", &[])
        .exits(1)
        .says("a.html:2")
        .says("gone.css");
    sandbox.try_compose("a.html", "<html><link rel=stylesheet href=a.html>", &[]).exits(1).says("`.css`");
}

#[test]
fn conditional_comments_change_only_in_their_images() {
    let (sandbox, comment) = (
        Sandbox::new(),
        "<!--[if gte mso 9]><xml><o:AllowPNG/></xml><v:rect  Fill='true'>\n<w:anchorlock/><![endif]--><![if !vml]>x<![endif]>",
    );
    let html = format!(
        "<html><body>{comment}<!--[if mso]><v:fill src=\"t.png\" /><![endif]--><!--[if !mso]><!--><p>Hi</p><!--<![endif]-->"
    );
    let mail = sandbox.write("t.png", png(4, 4, 0)).compose("a.html", html, &[]);
    assert_has(&mail.html(), comment);
    assert_has(&mail.html(), &format!("<v:fill src=\"cid:{}\" />", mail.images()[0].0));
    assert_has(&mail.html(), "<!--[if !mso]><!--><p>Hi</p><!--<![endif]-->");
}

#[test]
fn one_malformed_declaration_is_a_warning() {
    let content = page("<style>p{margin:0}</style><p style=\"color red; font-weight:bold\">Hi");
    assert_eq!(codes(&content), ["malformed-css"]);
    assert_eq!(codes(&page("<style>p{ & b{color:red} }</style><p>Hi")), ["malformed-css"]);
    assert!(content.html().contains("margin:0") && content.html().contains("bold"));
}

#[test]
fn nothing_that_runs_is_left() {
    let content = page(
        "<script>evil()</script><p onclick=evil()><a href=' Java\tScript:evil()'>Hi</a><svg><script>evil()</script></svg>\
        <!--[if mso]><script>evil()</script><![endif]-->",
    );
    assert!(!content.html().contains("evil"), "{}", content.html());
    assert_eq!((codes(&content), &*content.text()), (vec!["script-removed"; 3], "Hi\n"));
}
