//! The stories on a real Gitea, and on a GitHub that answers by its published schema.

use super::on;
use super::stories::*;

on!(gitea, #[ignore = "`cargo xtask peers forge` runs it"]: an_issue_becomes_a_merged_pull_request, a_strangers_pull_request_is_read_and_reviewed, a_stack_of_two_is_merged_from_the_bottom, only_the_reviewed_commit_is_merged, a_child_follows_its_archived_parent_once_that_is_merged, the_agent_fixes_by_itself_for_members_and_within_its_rounds);
on!(github_by_its_schema, #[ignore = "`cargo xtask peers forge` runs it"]: an_issue_becomes_a_merged_pull_request, a_strangers_pull_request_is_read_and_reviewed, a_stack_of_two_is_merged_from_the_bottom, only_the_reviewed_commit_is_merged, a_child_follows_its_archived_parent_once_that_is_merged, the_agent_fixes_by_itself_for_members_and_within_its_rounds);

#[tokio::test]
#[ignore = "needs Gitea; `cargo xtask peers forge` runs it"]
async fn a_pending_review_is_not_published_with_another() {
    use serde_json::json;
    let team = super::Team::new("gitea").await;
    team.proposed().await;
    let comments = json!([{ "path": "cart.txt", "new_position": 2, "body": "Half written" }]);
    let pending = json!({ "event": "PENDING", "body": "Mine", "comments": comments });
    team.api("author", "repos/author/shop/pulls/1/reviews", Some(pending)).await;
    assert!(
        team.sb("pr review -w task -m Note").await["message"]
            .as_str()
            .unwrap()
            .contains("unfinished review")
    );
    assert_eq!(team.get("pulls/1/reviews").await, json!([]));
}

#[tokio::test]
#[ignore = "needs Gitea; `cargo xtask peers forge` runs it"]
async fn a_pull_request_from_a_fork_is_approved_for_one_commit_and_merged() {
    use serde_json::json;
    let team = super::Team::new("gitea").await;
    team.api("author", "orgs", Some(json!({ "username": "mine" }))).await;
    team.api("author", "repos/author/shop/forks", Some(json!({ "organization": "mine" }))).await;
    let origin = team.repository.git(&["remote", "get-url", "origin"]);
    team.repository.git(&["remote", "set-url", "origin", &origin.replace("/author/", "/mine/")]);
    let (task, _) = team.proposed().await;
    team.post("pulls/1/reviews", json!({ "event": "APPROVED" })).await;
    assert_eq!(team.sb("pr status -w task").await["decision"], "approved");

    team.files(&task).write("more.txt", "more\n");
    let pushed = team.sb("push -w task -m More").await;
    let page = team.sb("pr status -w task").await;
    assert_eq!([&page["head"], &page["decision"]], [&pushed["commit"], &json!(null)]);
    let merged = team.sb("pr merge -w task").await;
    assert_eq!(merged["kind"], "merged", "{merged}");
    assert!(team.on_main().has("more.txt"));
}
