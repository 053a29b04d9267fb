use super::{assert_has, bare, codes};

#[test]
fn extensions_give_html_that_mail_can_show() {
    for (markdown, html) in [
        ("~~no~~", "<del>no</del>"),
        ("- [x] done\n- [ ] open", "☑ done"),
        ("| a |\n|--:|\n| 1 |", "<td style=\"text-align: right\">1</td>"),
        ("> [!WARNING]\n> Hot", ">Warning</p>"),
        ("b[^z] a[^y]\n\n[^y]: Why\n[^z]: Zed", "b<sup><a href=\"#fn-1\">[1]</a></sup>"),
        ("# Two Words!\n[x](#two-words)", "<h1 id=\"two-words\"><a name=\"two-words\"></a>"),
        ("# A\n# A", "id=\"a-1\""),
        ("# A {#own}", "<h1 id=\"own\">A</h1>"),
        ("##\u{a0}A", "<h2 id=\"a\">A</h2>"),
        ("# Set {a, b}", "Set {a, b}"),
        ("From $5-$10", "From $5-$10"),
        ("A <kbd>key</kbd>", "<kbd>key</kbd>"),
        ("[a](https://example.com){not these}", "</a>{not these}"),
        ("![a](https://example.com/a.png){width=300}", "width=\"300\""),
        ("::: aside\nIn\n:::\nOut", "<div class=\"aside\">\n<p>In</p>\n</div>\n<p>Out</p>"),
        ("```\n::: aside\n-- \n![](a b.png)\n**「a」**あ\n```", "::: aside\n-- \n![](a b.png)\n**「a」**あ\n"),
    ] {
        assert_has(&bare(markdown).html(), html);
    }
    assert!(!bare("- [x] done").html().contains("<input"));
}

#[test]
fn bare_urls_and_addresses_become_links() {
    for (markdown, url) in [
        ("See https://example.com/a_b_c?x=1&y=2.", "https://example.com/a_b_c?x=1&amp;y=2"),
        ("é\n\nhttps://example.com/__main__.html", "https://example.com/__main__.html"),
        ("_See https://example.com/a-_b_-c_", "https://example.com/a-_b_-c"),
        ("<https://example.com/__a__.b>", "https://example.com/__a__.b"),
        ("[a](https://example.com/__a__.b)", "https://example.com/__a__.b"),
        ("<p><a href=\"https://example.com/__a__.b\">a</a></p>", "https://example.com/__a__.b"),
        ("(www.example.com)", "https://www.example.com"),
        ("Ask a.b@example.org, please", "mailto:a.b@example.org"),
        ("詳細はhttps://example.com/aをご覧ください。", "https://example.com/a"),
        ("連絡はa@example.orgまで", "mailto:a@example.org"),
    ] {
        assert_has(&bare(markdown).html(), &format!("<a href=\"{url}\">"));
    }
    for markdown in ["notes.md", "`https://example.com`", "    https://example.com", "<code>a@example.org</code>"] {
        assert!(!bare(markdown).html().contains("<a "), "{markdown}");
    }
    assert_eq!(bare("[https://example.com](https://example.org)").html().matches("<a ").count(), 1);
}

#[test]
fn a_signature_keeps_its_lines() {
    let content = bare("Thanks\n-- \nFront desk\nRoom 4");
    assert_eq!(content.text(), "Thanks\n-- \nFront desk\nRoom 4\n");
    assert_has(&content.html(), "<p>Thanks<br>\n--<br>\nFront desk<br>\nRoom 4</p>");
}

#[test]
fn short_lines_break_and_wrapped_prose_reflows() {
    let prose = "This line was wrapped by an editor, at about the seventieth column\nand goes on.";
    let breaks = |setting: &str, body: &str| {
        bare(&format!("---\nbreaks: {setting}\n---\n{body}")).html().matches("<br>").count()
    };
    assert_eq!([breaks("auto", prose), breaks("always", prose), breaks("never", prose)], [0, 1, 0]);
    assert_eq!([breaks("auto", "Best,\nAda"), breaks("never", "Best,\nAda")], [1, 0]);
    assert_eq!([54, 55].map(|length| breaks("auto", &format!("{}\nfifth", "x".repeat(length)))), [1, 0]);
}

#[test]
fn cjk_text_needs_no_spaces() {
    assert_has(&bare("**「重要」**です").html(), "<strong>「重要」</strong>です");
    assert_has(&bare("请**注意：**内容").html(), "请<strong>注意：</strong>内容");
    assert_has(&bare("これは**(重要)**です").html(), "これは<strong>(重要)</strong>です");
    let line = "あ".repeat(30);
    assert_has(&bare(&format!("{line}\n続き")).html(), &format!("{line}続き"));
}

#[test]
fn code_is_coloured_inline_and_keeps_its_text() {
    let content = bare("```rust\nlet a = \"<b>\"; // one\n```");
    assert_has(&content.html(), "style=\"color:#b4234a\">let");
    assert_has(&content.html(), "white-space:pre-wrap");
    assert_eq!(content.text(), "    let a = \"<b>\"; // one\n");
    assert!(!bare("```nonesuch\nlet a\n```").html().contains("<span"));
}

#[test]
fn outlook_gets_its_own_buttons_and_columns() {
    let button = bare("[Go](https://example.com){.button}");
    assert_has(&button.html(), "mso-text-raise");
    assert_eq!(button.text(), "Go <https://example.com>\n");
    let columns = bare("::: columns\nOne\n\n::: box\nTwo\n\nStill two\n:::\n- Three\n:::").html();
    assert_eq!(
        (columns.matches("class=\"cell\"").count(), columns.matches("<!--[if mso]><td width=\"33.3%\"").count()),
        (3, 3)
    );
}

#[test]
fn what_cannot_work_is_warned_about_on_its_line() {
    for (markdown, code) in [
        ("Hi\n\n::: box\nText", "unmatched-fence"),
        ("Hi\n\n:::", "unmatched-fence"),
        ("Hi\n\n[a](other.md)", "relative-link"),
        ("Hi\n\n[a](javascript:alert(1))", "script-removed"),
        ("Hi\n\nDear {{ name }}", "unfilled-placeholder"),
    ] {
        let content = bare(markdown);
        assert_eq!((codes(&content), content.warnings()[0].line()), (vec![code], Some(3)), "{markdown}");
    }
    assert!(bare("`{{ name }}` and {curly}").warnings().is_empty());
}

#[test]
fn no_text_vanishes_into_a_tag() {
    assert_eq!(bare("Dear <your name>, use Vec<String>.").text(), "Dear <your name>, use Vec<String>.\n");
    for text in ["cp <source> <input> <your-name>", "if a<b and c>d then", "The <style> tag"] {
        assert_eq!(bare(text).text().trim_end(), text);
    }
    assert_has(&bare("<svg><path d='M0'/></svg> <o:p></o:p>").html(), "<path d=");
    let sandbox = crate::support::Sandbox::new();
    for start in ["<style>", "<TITLE>", "<script>", "<!-- a note", "<div title=\"a"] {
        sandbox.try_compose("a.md", format!("Hi\n\n{start}\n\nRest"), &[]).exits(1).says("a.md:3").says("never closed");
    }
    assert_eq!(bare("::: box\n```\ncode").text(), "    code\n");
}
