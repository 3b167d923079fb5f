//! SIGHUP.

use rustix::process::Signal;

use crate::server::{Server, eventually};

/// Writes `files` into the server's folder, and waits until it has read them.
fn reload(server: &Server, files: &[(&str, &str)]) {
    files.iter().for_each(|(name, text)| std::fs::write(server.path(name), text).unwrap());
    let before = server.log().matches("reloaded").count();
    server.signal(Signal::HUP);
    eventually("the reload", || server.log().matches("reloaded").count() > before);
}

#[test]
fn credentials_are_renewed_and_a_failed_reload_keeps_the_old_ones_and_shows_in_the_metrics() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("settings.yaml"), "credentials: {api_key: old}").unwrap();
    let server = Server::start_in(folder, &["--config", "settings.yaml"]);
    let metrics =
        |key: &str| server.request("GET", "/metrics").header("authorization", format!("ApiKey {key}")).send().unwrap();
    reload(&server, &[("settings.yaml", "credentials: {api_key: new}")]);
    assert_eq!([metrics("old").status(), metrics("new").status()], [401, 200]);

    for (count, broken) in (1..).zip(["credentials: {api_key: [", "max_body: much", ""]) {
        reload(&server, &[("settings.yaml", broken)]);
        let page = metrics("new").text().unwrap();
        assert!(
            page.contains(&format!("reload_failures_total {count}\n")) && page.contains("last_reload_successful 0"),
            "{broken}"
        );
        assert_eq!(metrics("old").status(), 401);
    }
    reload(&server, &[("settings.yaml", "credentials: {api_key: new}")]);
    assert!(metrics("new").text().unwrap().contains("last_reload_successful 1"));
}
