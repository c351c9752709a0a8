//! The one method table.

use model::{
    BaseChange, Branch, Committed, Image, Landing, Project, PullRequest, Replayed, Step, Workspace,
};

use crate::methods::methods;
use crate::*;

methods! {
    HostMethods {
        /// Opens a session. It must be the first call.
        "host.hello" => host_hello(Hello) -> HostInfo;
        /// Says which host this is.
        "host.info" => host_info(Nothing) -> HostInfo;
        /// Asks an idle headless host to exit, so that another can take its place.
        "host.yield" => host_yield(Nothing) -> Yielded;
        /// Counts what would be stopped if the host quit now.
        "host.underWay" => host_under_way(Nothing) -> UnderWay;
        /// Returns a topic's state with its sequence number; notices about it follow.
        "subscribe" => subscribe(Subscribe) -> Subscribed;
        /// Ends the notices about a topic.
        "unsubscribe" => unsubscribe(Subscribe) -> Nothing;
        /// Returns what clients have stored to restore their view.
        "view.load" => view_load(LoadView) -> ViewState;
        /// Stores one value of view state, or removes it.
        "view.save" => view_save(SaveView) -> Nothing;
        /// Sets or removes members of the JSON object at one key, and keeps its other members.
        "view.merge" => view_merge(MergeView) -> Nothing;
    }

    DoctorMethods {
        /// Says what works here: git, the sandbox, the keychain and the providers.
        "host.doctor" => host_doctor(Nothing) -> Diagnosis;
    }

    ProjectMethods {
        /// Opens the repository that holds a path.
        "project.open" => project_open(ProjectPath) -> Opened;
        /// Runs `git init` in a folder, and opens it.
        "project.init" => project_init(ProjectPath) -> Opened;
        /// Commits the folder's files in a repository that has no commit yet.
        "project.firstCommit" => project_first_commit(InProject) -> Nothing;
        /// Lists projects, most recently opened first.
        "project.list" => project_list(Nothing) -> Vec<Project>;
        /// Clones a repository, and opens it.
        "project.clone" => project_clone(CloneProject) -> Opened;
        /// Makes a new folder with an empty repository, and opens it.
        "project.create" => project_create(CreateProject) -> Opened;
        /// Shows a project under another name. Its folder keeps its own.
        "project.rename" => project_rename(RenameProject) -> Project;
        /// Ends a project's processes and takes it off the list. Opening it brings everything back.
        "project.forget" => project_forget(InProject) -> Project;
        /// Writes NAME.signalbox in the project folder. A double-click on it opens the project.
        "project.shortcut" => project_shortcut(InProject) -> ProjectPath;
        /// Lists local and remote branches, most recently committed to first.
        "project.branches" => project_branches(InProject) -> Vec<Branch>;
    }

    FolderMethods {
        /// Lists the folders in one folder of the host's machine, for a client with no dialog there.
        "folder.list" => folder_list(ProjectPath) -> Folders;
    }

    WorkspaceMethods {
        /// Makes a worktree on a branch of its own.
        "workspace.create" => workspace_create(CreateWorkspace) -> Workspace;
        /// Lists a project's workspaces, archived and missing ones too.
        "workspace.list" => workspace_list(InProject) -> Vec<Workspace>;
        /// Snapshots a workspace and lists how it differs from its base.
        "workspace.changes" => workspace_changes(InWorkspace) -> Changes;
        /// Gives a managed workspace another name and title. Its folder and branch keep theirs.
        "workspace.rename" => workspace_rename(RenameWorkspace) -> Workspace;
        /// Commits the project folder's files.
        "workspace.commit" => workspace_commit(CommitFiles) -> Committed;
    }

    EditorMethods {
        /// Lists the editors that are installed.
        "editor.list" => editor_list(Nothing) -> Vec<Editor>;
        /// Opens a file, or a workspace's folder, in the person's editor.
        "editor.open" => editor_open(OpenEditor) -> Nothing;
        /// Opens a workspace in an editor or the file manager.
        "workspace.reveal" => workspace_reveal(Reveal) -> Nothing;
    }

    HistoryMethods {
        /// Lists a workspace's turns and reverts, oldest first.
        "history.list" => history_list(InWorkspace) -> Vec<Step>;
        /// Takes steps out of the files, and keeps every other edit.
        "history.undo" => history_undo(AtSteps) -> Replayed;
        /// Lists the files that an undo should ask about.
        "history.plan" => history_plan(PlanUndo) -> UndoPlan;
        /// Puts undone steps back.
        "history.redo" => history_redo(AtSteps) -> Replayed;
        /// Takes the files, the chat or both back to just before a message.
        "history.goBack" => history_go_back(GoBack) -> WentBack;
        /// Takes a file's change, or one hunk of it, out of the files.
        "history.revert" => history_revert(Revert) -> Replayed;
    }

    ArchiveMethods {
        /// Ends a workspace's processes, keeps its work and frees its folder.
        "workspace.archive" => workspace_archive(ArchiveWorkspace) -> Archiving;
        /// Brings back a workspace that is archived or missing.
        "workspace.restore" => workspace_restore(InWorkspace) -> Workspace;
        /// Takes an attached worktree off the list, and leaves its folder.
        "workspace.detach" => workspace_detach(InWorkspace) -> Workspace;
        /// Deletes an archived workspace and its chats for good.
        "workspace.purge" => workspace_purge(InWorkspace) -> Nothing;
    }

    StorageMethods {
        /// Measures each project's snapshots, worktrees, archives and package caches.
        "storage.report" => storage_report(Nothing) -> Vec<ProjectStorage>;
        /// Drops all of a project's snapshots but the latest of each workspace.
        "storage.prune" => storage_prune(InProject) -> Nothing;
        /// Deletes the packages that a project's sandboxed commands downloaded.
        "storage.clearCaches" => storage_clear_caches(InProject) -> Nothing;
        /// Deletes the clean checkouts of a project's checks. The next check starts cold.
        "storage.clearCheckouts" => storage_clear_checkouts(InProject) -> Nothing;
    }

    LandingMethods {
        /// Lands exactly the snapshot that the person reviewed.
        "workspace.land" => workspace_land(Land) -> Landing;
        /// Merges into a workspace what others pushed to its branch, and its base or its parent.
        /// Conflicts stay there, for the agent.
        "workspace.update" => workspace_update(InWorkspace) -> BaseChange;
        /// Merges snapshots in memory, and lists the conflicts that landing would meet.
        "workspace.conflicts" => workspace_conflicts(InProject) -> Vec<Collision>;
        /// Changes the branch that a workspace lands on. Its files stay as they are.
        "workspace.retarget" => workspace_retarget(Retarget) -> Workspace;
        /// Lists the files that a merge left unresolved in a workspace.
        "conflict.list" => conflict_list(InWorkspace) -> Vec<model::Conflict>;
        /// Takes back an unfinished merge. What it discards is a step that can be undone.
        "conflict.abort" => conflict_abort(InWorkspace) -> model::BaseChange;
        /// Takes one side of a conflict whole, and returns those that are left.
        "conflict.resolve" => conflict_resolve(ResolveConflict) -> Vec<model::Conflict>;
        /// Says what landing a workspace would involve.
        "landing.plan" => landing_plan(PlanLanding) -> LandingPlan;
        /// Asks the model of the workspace's latest chat for a commit message.
        "landing.draft" => landing_draft(InWorkspace) -> DraftedMessage;
        /// Takes a workspace's latest landing off its base, and gives it the work back.
        "landing.undo" => landing_undo(InWorkspace) -> BaseChange;
        /// Updates a workspace to the tree that a landing refused, and tells its agent what to fix.
        "landing.askToFix" => landing_ask_to_fix(AskToFix) -> AskedToFix;
    }

    ForgeMethods {
        /// Commits a workspace's files, pushes its branch, and opens a pull or merge request.
        "workspace.push" => workspace_push(Push) -> Pushing;
        /// Asks the forge for the status of a workspace's pull request and its checks.
        "request.refresh" => request_refresh(InWorkspace) -> Option<PullRequest>;
        /// Returns a workspace's pull request with its checks and threads.
        "request.read" => request_read(ReadPullRequest) -> Option<PullRequestPage>;
        /// Asks the model of the workspace's latest chat for a title and a description.
        "request.draft" => request_draft(InWorkspace) -> DraftedDescription;
        /// Returns the end of a check's log.
        "request.log" => request_log(AtForgeCheck) -> CheckLog;
        /// Sends failed checks and comments to the agent. Returns at once.
        "request.fix" => request_fix(AskForFixes) -> AskedForFixes;
        /// Has failed checks and members' comments sent to the agent by themselves, some times over.
        "request.autoFix" => request_auto_fix(SetAutoFix) -> Nothing;
        /// Posts the draft comments on the pull request, as one review.
        "request.review" => request_review(SubmitReview) -> SubmittedReview;
        /// Marks a draft as ready for review.
        "request.ready" => request_ready(InWorkspace) -> Nothing;
        /// Merges exactly the commit that the person reviewed.
        "request.merge" => request_merge(MergePullRequest) -> Merging;
        /// Lists the latest open pull requests, those that wait for the person's review first.
        "request.list" => request_list(InProject) -> Vec<model::ForgeItem>;
        /// Opens someone else's pull request as a workspace, in which nothing runs.
        "request.checkout" => request_checkout(AtForgeItem) -> Workspace;
        /// Lets that workspace's code run, until its author pushes again, and starts its `setup`.
        "request.allow" => request_allow(AllowToRun) -> Workspace;
        /// Lists the latest open issues.
        "issue.list" => issue_list(SearchIssues) -> Vec<model::ForgeItem>;
        /// Makes an issue and its comments into a document for a message.
        "issue.document" => issue_document(AtForgeItem) -> model::Document;
        /// Says which forge hosts a project, and as whom Signalbox is signed in there.
        "forge.status" => forge_status(InProject) -> Option<ForgeStatus>;
        /// Writes a forge to config.toml, and its token to the keychain.
        "forge.configure" => forge_configure(ConfigureForge) -> Nothing;
        /// Removes a forge's token from the keychain.
        "forge.removeToken" => forge_remove_token(AtForge) -> Nothing;
    }

    RemoteMethods {
        /// Fetches, and fast-forwards the project folder's branch.
        "remote.sync" => remote_sync(SyncBranch) -> Synced;
        /// Makes a task that holds the conflicts between that branch and its upstream.
        "remote.mergeInTask" => remote_merge_in_task(InProject) -> Workspace;
        /// Has the followed projects' tasks looked at again, and their remotes and forges asked unless they just were.
        "remote.wake" => remote_wake(Nothing) -> Nothing;
    }

    TryoutMethods {
        /// Puts a task's files in the project folder, in place of any other task's.
        "tryout.start" => tryout_start(InWorkspace) -> Replayed;
        /// Takes them out again, and keeps the person's own edits.
        "tryout.end" => tryout_end(EndTryout) -> Replayed;
    }

    SandboxMethods {
        /// Says what confines commands in a workspace, with its project's settings.
        "sandbox.status" => sandbox_status(InWorkspace) -> Sandbox;
        /// Changes a project's sandbox, for the turns and scripts that start from now on. Hosts
        /// count from the next connection.
        "sandbox.configure" => sandbox_configure(ConfigureSandbox) -> model::SandboxSettings;
    }

    ScriptMethods {
        /// Returns the status of the project's `setup`, `check` and `run` in a workspace.
        "script.list" => script_list(InWorkspace) -> Scripts;
        /// Starts a trusted script, unless it is running. Returns at once.
        "script.start" => script_start(AtScript) -> ScriptRun;
        /// Ends a script and all that it started.
        "script.stop" => script_stop(AtScript) -> Nothing;
        /// Makes the changes that the latest check made to tracked files in the workspace too.
        "check.apply" => check_apply(InWorkspace) -> Replayed;
        /// Returns a project's settings, with values that its manifests suggest.
        "project.settings" => project_settings(InProject) -> SettingsPage;
        /// Writes a project's settings, and trusts their commands.
        "project.saveSettings" => project_save_settings(SaveSettings) -> SettingsPage;
    }

    FileMethods {
        /// Lists one folder of a workspace.
        "file.list" => file_list(AtPath) -> Vec<FolderEntry>;
        /// Reads a file for the viewer.
        "file.read" => file_read(AtPath) -> FileContent;
        /// Reads an image that was dropped on a window whose webview tells only its address.
        "file.droppedImage" => file_dropped_image(FileUrl) -> Image;
        /// As `file.document`, for a file that was dropped so.
        "file.droppedDocument" => file_dropped_document(FileUrl) -> model::Document;
        /// Makes a text file or a PDF into a document for a message.
        "file.document" => file_document(FileBytes) -> model::Document;
    }

    ViewerMethods {
        /// As `file.read`, but a long text gives only its first lines, to show while the rest comes.
        "file.opening" => file_opening(AtPath) -> Opening;
        /// Says which version of its text a file holds, without sending it.
        "file.version" => file_version(AtPath) -> FileVersion;
        /// Colours a file's text.
        "file.highlight" => file_highlight(Highlight) -> Highlighted;
        /// Lists a file's functions, types, keys or headings.
        "file.outline" => file_outline(AtPath) -> Outline;
        /// Reads a file as Markdown.
        "file.preview" => file_preview(AtPath) -> Preview;
    }

    ThemeMethods {
        /// Reads the person's theme files.
        "theme.list" => theme_list(Nothing) -> Themes;
        /// Writes a new theme file to start from.
        "theme.create" => theme_create(CreateTheme) -> CreatedTheme;
    }

    SearchMethods {
        /// Finds files by a fuzzy match on their paths.
        "search.files" => search_files(SearchFiles) -> FoundFiles;
        /// Finds functions, types and constants by a fuzzy match on their names.
        "search.symbols" => search_symbols(SearchFiles) -> FoundSymbols;
        /// Orders the client's own candidates by the same fuzzy match: the best 50.
        "search.rank" => search_rank(Rank) -> Vec<Ranked>;
        /// Finds text in the files that git does not ignore.
        "search.text" => search_text(SearchText) -> FoundText;
        /// Starts that search, and returns at once. It ends with the session.
        "search.start" => search_start(SearchText) -> AtSearch;
        /// Waits for more of a search's results, or for its end.
        "search.next" => search_next(AtSearch) -> SearchPage;
        /// Stops a search.
        "search.cancel" => search_cancel(AtSearch) -> Nothing;
    }

    DiffMethods {
        /// Diffs one file between two snapshots.
        "diff.file" => diff_file(DiffFile) -> FileDiff;
    }

    ReviewMethods {
        /// Lists the turns and commits that can be reviewed.
        "review.scopes" => review_scopes(InWorkspace) -> ReviewScopes;
        /// Lists the files that changed in a scope, with their Viewed marks.
        "review.files" => review_files(ListReview) -> Review;
        /// Lists a file's hunks, with their Viewed marks.
        "review.hunks" => review_hunks(AtDiff) -> Vec<ReviewHunk>;
        /// Marks what a diff shows of some files as viewed, or takes the marks off.
        "review.viewed" => review_viewed(MarkViewed) -> Nothing;
        /// Lists what a reviewer should not miss in a change, and the code that it moves.
        "review.flags" => review_flags(AtChange) -> Flags;
        /// Puts a change's hunks into chapters, the core first.
        "review.tour" => review_tour(AtChange) -> Tour;
        /// Has a model introduce one chapter of that tour.
        "review.narrate" => review_narrate(AtChapter) -> Explanation;
        /// Asks a model about some lines of a change, outside any turn.
        "review.explain" => review_explain(AskAboutLines) -> Explanation;
        /// Adds a folder to the workspace's `.gitignore`.
        "review.ignore" => review_ignore(AtPath) -> Nothing;
    }

    NavigationMethods {
        /// Finds where a name is defined.
        "code.definition" => code_definition(AtName) -> Locations;
        /// Finds where a name is used.
        "code.references" => code_references(AtName) -> Locations;
        /// Finds what calls a function, those that a change did not touch first.
        "code.callers" => code_callers(AtFunction) -> Locations;
        /// Returns a name's signature and documentation.
        "code.hover" => code_hover(AtName) -> Hover;
        /// Returns what a language server finds wrong with a file.
        "code.diagnostics" => code_diagnostics(ListDiagnostics) -> Diagnostics;
        /// Finds the commit that a line comes from, and the turn that wrote it.
        "code.origin" => code_origin(AtLine) -> LineOrigin;
    }

    CommentMethods {
        /// Lists a workspace's comments, each where its code is now.
        "review.comments" => review_comments(ListComments) -> Vec<Comment>;
        /// Drafts a comment on a line, a range, a file or the whole change.
        "review.comment" => review_comment(NewComment) -> Comment;
        /// Says where some lines of an earlier snapshot are now.
        "review.place" => review_place(PlaceLines) -> model::Lines;
        /// Changes what a comment has not sent yet. One that was sent is reopened with a reply.
        "review.write" => review_write(WriteComment) -> Nothing;
        /// Ends a thread and drops a reply that was not sent, or deletes a draft.
        "review.close" => review_close(AtComment) -> Nothing;
        /// Sends all drafts and reopened comments to the agent as one message. Returns at once.
        "review.send" => review_send(SendReview) -> SentReview;
    }

    SpecMethods {
        /// Lists a workspace's specs as a tree, with their problems.
        "spec.tree" => spec_tree(InWorkspace) -> SpecTree;
        /// Returns one spec with its body, its links both ways and the files that it governs.
        "spec.page" => spec_page(AtPath) -> SpecPage;
        /// Returns the specs near one, and the links between them.
        "spec.picture" => spec_picture(AtPath) -> SpecPicture;
        /// Names the specs that govern a file.
        "spec.ofFile" => spec_of_file(AtPath) -> FileSpecs;
        /// Groups a workspace's changes by spec, and says which specs have drifted.
        "spec.review" => spec_review(InWorkspace) -> SpecReview;
        /// Says that a drifted spec, or one of its claims, is still true of the code as it stands.
        "spec.confirm" => spec_confirm(ConfirmSpec) -> Nothing;
        /// Leads a claim's link to where its code has moved, as a step that can be undone.
        "spec.relink" => spec_relink(AtClaim) -> Replayed;
        /// Lists the source files that no spec holds, and the specs without claims.
        "spec.coverage" => spec_coverage(InWorkspace) -> SpecCoverage;
        /// Asks a model whether the changes contradict a spec.
        "spec.advise" => spec_advise(AtSpec) -> SpecAdvice;
        /// Says where `/spec-first` stands, if it was used here.
        "spec.task" => spec_task(InWorkspace) -> Option<TaskSpec>;
        /// Approves the task spec or the autopilot's plan that waits, or a later change to the task spec.
        "spec.approve" => spec_approve(ApproveSpec) -> Option<model::SpecRef>;
        /// Ends `/spec-first` without an approval, so that the agent can write again.
        "spec.leave" => spec_leave(InWorkspace) -> Nothing;
    }

    CommandMethods {
        /// Lists the slash commands that `chat.send` and `task.start` expand in a workspace.
        "command.list" => command_list(InWorkspace) -> Commands;
    }

    WebSearchMethods {
        /// Says which service the agent searches the web with.
        "webSearch.choice" => web_search_choice(Nothing) -> SearchChoice;
        /// Chooses that service, or none.
        "webSearch.choose" => web_search_choose(ChooseSearch) -> SearchChoice;
        /// Searches as the agent would.
        "webSearch.try" => web_search_try(WebQuery) -> Vec<model::WebHit>;
    }

    ExtensionMethods {
        /// Lists all that was found for a workspace's agents, and what was not understood.
        "extension.list" => extension_list(InWorkspace) -> Extensions;
        /// Lists the installed plugins.
        "plugin.list" => plugin_list(Nothing) -> Vec<Plugin>;
        /// Installs a plugin. It is off in each project until it is trusted there.
        "plugin.install" => plugin_install(InstallPlugin) -> Plugin;
        /// Takes a plugin from its source again.
        "plugin.update" => plugin_update(UpdatePlugin) -> UpdatedPlugin;
        /// Deletes a plugin, with the data that it has kept.
        "plugin.remove" => plugin_remove(AtPlugin) -> Nothing;
    }

    PermissionMethods {
        /// Lists the approvals that were given for a chat or for the whole project.
        "permission.list" => permission_list(InProject) -> Vec<Permission>;
        /// Takes one back, so that the agent asks again.
        "permission.revoke" => permission_revoke(AtPermission) -> Nothing;
    }

    TrustMethods {
        /// Lists what a repository holds that needs trust.
        "trust.status" => trust_status(InWorkspace) -> Trust;
        /// Trusts those things as they stand, in every workspace of the project.
        "trust.grant" => trust_grant(ChangeTrust) -> Trust;
        /// Takes trust back.
        "trust.revoke" => trust_revoke(ChangeTrust) -> Trust;
    }

    ChatMethods {
        /// Starts a task: a workspace (by default a new one), a chat and its first turn.
        "task.start" => task_start(StartTask) -> StartedTask;
        /// Makes an empty chat.
        "chat.create" => chat_create(InWorkspace) -> ChatSummary;
        /// Lists a workspace's chats, oldest first, without their subagents and reviewers.
        "chat.list" => chat_list(InWorkspace) -> Vec<ChatSummary>;
        /// Stores a message, and starts a turn or queues it. Returns at once.
        "chat.send" => chat_send(SendMessage) -> Sent;
        /// Goes on from where a failed, stopped or interrupted turn ended.
        "chat.resume" => chat_resume(InChat) -> Nothing;
        /// Stops the running turn and the chat's subagents, and pauses its autopilot.
        "chat.stop" => chat_stop(InChat) -> Nothing;
        /// Sets the model, effort and spending cap of a chat's later requests.
        "chat.configure" => chat_configure(ConfigureChat) -> ChatSummary;
        /// Takes a queued message back.
        "chat.withdraw" => chat_withdraw(Withdraw) -> Unsent;
        /// Answers the agent's question.
        "chat.answer" => chat_answer(Answer) -> Nothing;
        /// Lets a chat's failure stop holding its task back, until the chat goes on.
        "chat.dismiss" => chat_dismiss(InChat) -> Nothing;
        /// Stops every chat of a task, with their subagents, and pauses its autopilot.
        "task.stop" => task_stop(InWorkspace) -> Nothing;
        /// Goes on with all of a task's work that was stopped, was interrupted or has failed.
        "task.resume" => task_resume(InWorkspace) -> Nothing;
        /// Waits for all that the turn with this receipt set off, and returns one receipt for the whole.
        "task.await" => task_await(AtEntry) -> model::Receipt;
        /// Lists the tasks of every project that a cap stopped, and that could go on now.
        "task.uncapped" => task_uncapped(Nothing) -> Vec<model::WorkspaceId>;
    }

    AgentMethods {
        /// Lists other vendors' agents: the presets, then those in config.toml.
        "agent.list" => agent_list(Nothing) -> Vec<AgentInfo>;
        /// Starts an agent and opens a session, to learn its options and its ways to sign in.
        "agent.check" => agent_check(CheckAgent) -> AgentReport;
    }

    AttemptMethods {
        /// Starts one task in several new workspaces, each with its own model or agent.
        "attempts.start" => attempts_start(StartAttempts) -> Vec<StartedTask>;
        /// Sets an attempt beside its rivals: check, size, drift, cost and time.
        "attempts.compare" => attempts_compare(CompareAttempts) -> Vec<Attempt>;
        /// Archives an attempt's rivals.
        "attempts.keep" => attempts_keep(InWorkspace) -> Kept;
        /// Says where the attempts' changes agree and where they differ. No model is asked.
        "attempts.overlap" => attempts_overlap(InWorkspace) -> Overlap;
        /// Has a model rank the attempts, with its reasons.
        "attempts.judge" => attempts_judge(JudgeAttempts) -> Vec<Attempt>;
        /// Sends one message to each attempt that is not archived, and returns their chats.
        "attempts.send" => attempts_send(SendToAttempts) -> Vec<model::ChatId>;
    }

    TeamMethods {
        /// Lists the roles that a workspace's agents can take.
        "role.list" => role_list(InWorkspace) -> Roles;
        /// Makes an empty chat whose agent has a role.
        "role.chat" => role_chat(AtRole) -> ChatSummary;
        /// Has the reviewer check a workspace's changes and leave drafts. Returns its chat at once.
        "review.ask" => review_ask(AskForReview) -> ChatSummary;
        /// Has a new task, or one that is there, planned, approved, built, checked, reviewed and fixed.
        "autopilot.start" => autopilot_start(StartAutopilot) -> StartedTask;
        /// Approves the plan, which starts the build.
        "autopilot.approve" => autopilot_approve(ApprovePlan) -> Nothing;
        /// Goes on after `chat.stop` or a failure. One that has ended starts again, with new rounds.
        "autopilot.resume" => autopilot_resume(InChat) -> Nothing;
        /// Takes a chat off autopilot. Its work stays, and a running turn goes on.
        "autopilot.end" => autopilot_end(InChat) -> Nothing;
    }

    RecordMethods {
        /// Returns the whole of a tool result, with its edits as diffs, or of a user's message.
        "chat.result" => chat_result(AtEntry) -> FullResult;
        /// Returns the request that led to an entry, or else the chat's latest.
        "chat.request" => chat_request(ViewRequest) -> SentRequest;
        /// Copies a chat up to a message into a new chat of the same workspace.
        "chat.fork" => chat_fork(AtEntry) -> Forked;
        /// Gives a chat another title.
        "chat.rename" => chat_rename(RenameChat) -> Nothing;
        /// Stops a chat's turn and jobs, and deletes its log. The workspace's files stay.
        "chat.delete" => chat_delete(InChat) -> Nothing;
        /// Returns a chat as Markdown, and writes it to a file if one is named.
        "chat.export" => chat_export(ExportChat) -> Exported;
        /// Searches the messages of every chat.
        "chat.search" => chat_search(SearchChats) -> Vec<ChatHit>;
    }

    MoneyMethods {
        /// Sums up tokens and cost by day, project and model.
        "usage.report" => usage_report(UsageSpan) -> UsageReport;
        /// Says what a chat and the day have cost, against their caps.
        "usage.chat" => usage_chat(InChat) -> ChatUsage;
        /// Sets or removes a spending cap. It holds from the next request, in running turns too.
        "usage.setCap" => usage_set_cap(SetCap) -> Nothing;
    }

    JobMethods {
        /// Lists the jobs of a workspace's chats, oldest first.
        "job.list" => job_list(InWorkspace) -> Vec<Job>;
        /// Sends a line to a job's standard input.
        "job.input" => job_input(JobInput) -> Nothing;
        /// Ends a job and all that it started: gently, then by force. Its output stays.
        "job.stop" => job_stop(AtJob) -> Nothing;
        /// Lets a job run on without its task waiting for it. Its end then wakes nobody.
        "job.stopWaiting" => job_stop_waiting(AtJob) -> Nothing;
    }

    TerminalMethods {
        /// Starts the person's login shell in a workspace, in a new tab.
        "terminal.open" => terminal_open(OpenTerminal) -> AtTerminal;
        /// Lists a workspace's terminals, oldest first.
        "terminal.list" => terminal_list(InWorkspace) -> Vec<TerminalTab>;
        /// Types text. It returns before the program has read it.
        "terminal.write" => terminal_write(WriteTerminal) -> Nothing;
        /// Returns the screen as plain text.
        "terminal.text" => terminal_text(ReadTerminal) -> TerminalLines;
        /// Applies keys, pastes, the mouse and more, in order. Await one call before the next.
        "terminal.input" => terminal_input(TerminalInputs) -> Nothing;
        /// Acknowledges a frame, so that the next can come.
        "terminal.painted" => terminal_painted(FramePainted) -> Nothing;
        /// Returns the selected text.
        "terminal.selection" => terminal_selection(AtTerminal) -> TerminalSelection;
        /// Selects a match in the screen or its scrollback, and scrolls to it.
        "terminal.find" => terminal_find(FindInTerminal) -> model::TerminalMatches;
        /// Returns the link under the pointer, if there is one.
        "terminal.link" => terminal_link(PointInTerminal) -> Option<TerminalLink>;
        /// Ends what runs in a tab, and starts a new shell below its output. Subscribe to it again.
        "terminal.restart" => terminal_restart(AtTerminal) -> Nothing;
        /// Closes a tab and ends its processes, unless it is busy.
        "terminal.close" => terminal_close(CloseTerminal) -> TerminalClosing;
    }

    McpMethods {
        /// Lists the MCP servers of config.toml and of the repository, with their state and tools.
        "mcp.list" => mcp_list(McpScope) -> McpServers;
        /// Returns the end of what a server printed.
        "mcp.log" => mcp_log(NamedMcpServer) -> McpLog;
        /// Stops a server if it runs, and starts it. It returns before the server is up.
        "mcp.restart" => mcp_restart(NamedMcpServer) -> Nothing;
        /// Writes a server to config.toml, and its secrets to the keychain.
        "mcp.add" => mcp_add(AddMcpServer) -> Nothing;
        /// Turns a server of config.toml on or off.
        "mcp.enable" => mcp_enable(EnableMcpServer) -> Nothing;
        /// Removes a server from config.toml, with its secrets and its sign-in.
        "mcp.remove" => mcp_remove(NamedMcpServer) -> Nothing;
        /// Imports the servers of pi's `mcp.json`, overwriting nothing.
        "mcp.importPi" => mcp_import_pi(Nothing) -> McpImported;
        /// Begins an OAuth sign-in, and returns the page to open.
        "mcp.signIn" => mcp_sign_in(NamedMcpServer) -> McpSignIn;
        /// Gives up a sign-in that is under way, or else removes the tokens from the keychain.
        "mcp.signOut" => mcp_sign_out(NamedMcpServer) -> Nothing;
        /// Returns the MCP App that draws a tool's result. It starts the server if need be.
        "mcp.app" => mcp_app(AtEntry) -> McpApp;
        /// Passes an app's request on to its own server.
        "mcp.appRequest" => mcp_app_request(McpAppRequest) -> McpAppAnswer;
    }

    ModelMethods {
        /// Lists the models that the person can reach, and the default.
        "model.list" => model_list(Nothing) -> Models;
        /// Sets `default_model` in config.toml.
        "model.setDefault" => model_set_default(NamedModel) -> Nothing;
        /// Writes a provider to config.toml, and its key to the keychain.
        "provider.save" => provider_save(SaveProvider) -> Nothing;
        /// Changes a provider's address, workspace or prices in config.toml.
        "provider.edit" => provider_edit(EditProvider) -> Nothing;
        /// Asks a server which models it has, without saving anything.
        "provider.probe" => provider_probe(ProbeProvider) -> Probed;
        /// Lists every provider with its state and the source of its key, but never the key.
        "provider.list" => provider_list(Nothing) -> Providers;
        /// Looks for local servers at their usual addresses, without saving anything.
        "provider.detect" => provider_detect(Nothing) -> Vec<DetectedServer>;
        /// Sends one tiny request to one of a provider's models.
        "provider.test" => provider_test(NamedProvider) -> Tested;
        /// Stores a provider's key in the keychain.
        "provider.setKey" => provider_set_key(SetKey) -> KeyChanged;
        /// Removes a provider's key from the keychain.
        "provider.removeKey" => provider_remove_key(NamedProvider) -> KeyChanged;
        /// Removes a provider's table from config.toml, its stored key, and a default that names it.
        "provider.remove" => provider_remove(NamedProvider) -> Nothing;
        /// Imports API keys and custom providers from pi, overwriting nothing.
        "provider.importPi" => provider_import_pi(Nothing) -> Imported;
        /// Downloads current limits and prices.
        "catalogue.refresh" => catalogue_refresh(Nothing) -> CatalogueInfo;
    }
}
