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
