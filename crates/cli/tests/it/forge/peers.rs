//! The stories on a real Gitea, and on a GitHub that answers by its published schema.

use super::on;
use super::stories::*;

on!(gitea, #[ignore = "`cargo xtask peers forge` runs it"]: an_issue_becomes_a_merged_pull_request, a_strangers_pull_request_is_read_and_reviewed, a_stack_of_two_is_merged_from_the_bottom, only_the_reviewed_commit_is_merged, the_agent_fixes_by_itself_for_members_and_within_its_rounds);
on!(github_by_its_schema, #[ignore = "`cargo xtask peers forge` runs it"]: an_issue_becomes_a_merged_pull_request, a_strangers_pull_request_is_read_and_reviewed, a_stack_of_two_is_merged_from_the_bottom, only_the_reviewed_commit_is_merged, the_agent_fixes_by_itself_for_members_and_within_its_rounds);
