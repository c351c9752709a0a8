//! Finding a remote's forge, and a token for it. Scripts stand in for `ssh`, `gh` and `glab`.

use serde_json::json;

use super::Team;

impl Team {
    /// Starts the host again with these scripts first on the PATH, and this table for its forges.
    async fn with_tools(&mut self, tools: &[(&str, &str)], forges: &str) {
        let bin = self.repository.at(self.repository.beside("bin"));
        tools.iter().for_each(|(name, body)| bin.script(name, body));
        let path = self.path([bin.path().to_owned()]);
        self.app.setup.variables.push(("PATH".into(), path));
        self.write_config(&format!("{}\n{forges}", self.model.config()));
        self.app.restart().await;
    }

    fn table(&self, host: &str) -> String {
        format!(
            "[forges.\"{host}\"]\nkind = {}\napi_url = {}\n",
            self.forge["kind"], self.forge["apiUrl"]
        )
    }

    fn set_remote(&self, url: &str) {
        self.repository.git(&["remote", "set-url", "origin", url]);
        let bare = self.forge["git"].as_str().unwrap();
        self.repository.git(&["config", &format!("url.{bare}.insteadOf"), url]);
    }
}

#[tokio::test]
async fn an_ssh_alias_leads_to_its_host_and_gh_lends_that_hosts_token() {
    let mut team = Team::new("github").await;
    team.set_remote("git@work:author/shop.git");
    let ssh = r#"test "$*" = "-G work" && printf 'user git\nhostname code.invalid\n'"#;
    // The real one answers with this variable whatever host it is asked about.
    let gh = r#"test "$2" = token && echo "${GH_ENTERPRISE_TOKEN:-token-of-author}""#;
    team.app.setup.variables.push(("GH_ENTERPRISE_TOKEN".into(), "token-of-another-host".into()));
    team.with_tools(&[("ssh", ssh), ("gh", gh)], &team.table("code.invalid")).await;

    let status = team.rpc("forge.status", json!({})).await;
    assert_eq!(
        [&status["host"], &status["account"], &status["tokenSource"]["name"]],
        ["code.invalid", "author", "gh"]
    );
    team.proposed().await;
}

#[tokio::test]
async fn glab_lends_a_token_only_where_it_is_signed_in() {
    let mut team = Team::new("gitlab").await;
    team.set_remote("ssh://git@code.invalid:2222/author/shop.git");
    let glab = r#"case "$1" in auth) test -e "$(dirname "$0")/signed-in" ;; config) echo token-of-author ;; esac"#;
    team.with_tools(&[("glab", glab)], &team.table("code.invalid")).await;
    team.edited("task", &[("b.txt", "b\n")]).await;
    let pushed = team.sb("push -w task -m B").await;
    assert!(pushed["page"].is_string() && pushed["problem"].is_null(), "{pushed}");
    assert_eq!(team.sb("pr list").await["message"], "There is no token for code.invalid.");

    team.repository.write("../bin/signed-in", "");
    assert_eq!(team.sb("push -w task -m B").await["request"]["state"], "open");
}

#[tokio::test]
async fn a_token_goes_over_plain_http_only_where_the_person_has_said_so() {
    let mut team = Team::new("github").await;
    team.set_remote("http://github.invalid/author/shop.git");
    team.with_tools(&[("gh", "echo token-of-author")], "").await;
    assert!(team.sb("pr list").await["message"].as_str().unwrap().contains("unencrypted"));
}
