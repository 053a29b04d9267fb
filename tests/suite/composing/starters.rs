use crate::support::Sandbox;

#[test]
fn each_starter_works_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "note"]).ok().says("mhtmail compose note.md");
    assert_eq!(sandbox.run(&["compose", "note.md", "--quiet"]).ok().stderr, "");
    assert_eq!(sandbox.mail("note.eml").images().len(), 1);

    for (kind, list, words) in
        [("newsletter", "list.csv", "Hello Ada,"), ("receipt", "list.json", "Glass teapot             1  €24.00")]
    {
        sandbox.run(&["new", kind, kind]).ok();
        let (document, list, out) = (format!("{kind}/{kind}.md"), format!("{kind}/{list}"), format!("{kind}/out"));
        assert_eq!(sandbox.run(&["merge", &document, "--list", &list, "-o", &out, "--quiet"]).ok().stderr, "");
        let first = sandbox.mail(&format!("{out}/{}", sandbox.names(&out)[0]));
        assert!(first.text().contains(words) && first.images().len() == 1, "{}", first.text());
    }
}

#[test]
fn a_starter_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("list.csv", "mine").run(&["new", "newsletter"]).exits(1).says("list.csv");
    assert_eq!((sandbox.names(""), sandbox.read("list.csv")), (vec!["list.csv".to_owned()], b"mine".to_vec()));
}

#[test]
fn the_shop_and_the_theme_pass_a_strict_check() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "shop"]).ok().says("mhtmail merge shop.md --list list.csv");
    sandbox.run(&["check", "shop.md", "--list", "list.csv", "--strict"]).ok();
    sandbox.run(&["new", "theme", "own"]).ok().says("mhtmail compose own/sample.md");
    sandbox.run(&["check", "own/sample.md", "--strict"]).ok();
    assert!(sandbox.compose("a.md", "Hi", &["--theme", "own"]).html().contains("#eef2f3"));
}

#[test]
fn composing_a_starter_that_needs_a_list_points_to_merge() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "newsletter"]).ok();
    sandbox.run(&["compose", "newsletter.md"]).exits(1).says("`{{ email }}`").says("`merge --list`");
}
