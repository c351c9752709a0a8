// Generated from the method table by `cargo xtask codegen`.

export const PROTOCOL_VERSION = 1;

export interface Methods {
  /** Opens a session. It must be the first call. */
  "host.hello": { params: Hello; result: HostInfo };
  /** Says which host this is. */
  "host.info": { params: Nothing; result: HostInfo };
  /** Asks an idle headless host to exit, so that another can take its place. */
  "host.yield": { params: Nothing; result: Yielded };
  /** Counts what would be stopped if the host quit now. */
  "host.underWay": { params: Nothing; result: UnderWay };
  /** Returns a topic's state with its sequence number; notices about it follow. */
  "subscribe": { params: Subscribe; result: Subscribed };
  /** Ends the notices about a topic. */
  "unsubscribe": { params: Subscribe; result: Nothing };
  /** Returns what clients have stored to restore their view. */
  "view.load": { params: LoadView; result: ViewState };
  /** Stores one value of view state, or removes it. */
  "view.save": { params: SaveView; result: Nothing };
  /** Sets or removes members of the JSON object at one key, and keeps its other members. */
  "view.merge": { params: MergeView; result: Nothing };
  /** Says what works here: git, the sandbox, the keychain and the providers. */
  "host.doctor": { params: Nothing; result: Diagnosis };
  /** Opens the repository that holds a path. */
  "project.open": { params: ProjectPath; result: Opened };
  /** Runs `git init` in a folder, and opens it. */
  "project.init": { params: ProjectPath; result: Opened };
  /** Commits the folder's files in a repository that has no commit yet. */
  "project.firstCommit": { params: InProject; result: Nothing };
  /** Lists projects, most recently opened first. */
  "project.list": { params: Nothing; result: Array<Project> };
  /** Clones a repository, and opens it. */
  "project.clone": { params: CloneProject; result: Opened };
  /** Makes a new folder with an empty repository, and opens it. */
  "project.create": { params: CreateProject; result: Opened };
  /** Shows a project under another name. Its folder keeps its own. */
  "project.rename": { params: RenameProject; result: Project };
  /** Ends a project's processes and takes it off the list. Opening it brings everything back. */
  "project.forget": { params: InProject; result: Project };
  /** Writes NAME.signalbox in the project folder. A double-click on it opens the project. */
  "project.shortcut": { params: InProject; result: ProjectPath };
  /** Lists local and remote branches, most recently committed to first. */
  "project.branches": { params: InProject; result: Array<Branch> };
  /** Lists the folders in one folder of the host's machine, for a client with no dialog there. */
  "folder.list": { params: ProjectPath; result: Folders };
  /** Makes a worktree on a branch of its own. */
  "workspace.create": { params: CreateWorkspace; result: Workspace };
  /** Lists a project's workspaces, archived and missing ones too. */
  "workspace.list": { params: InProject; result: Array<Workspace> };
  /** Snapshots a workspace and lists how it differs from its base. */
  "workspace.changes": { params: InWorkspace; result: Changes };
  /** Gives a managed workspace another name and title. Its folder and branch keep theirs. */
  "workspace.rename": { params: RenameWorkspace; result: Workspace };
  /** Commits the project folder's files. */
  "workspace.commit": { params: CommitFiles; result: Committed };
  /** Lists the editors that are installed. */
  "editor.list": { params: Nothing; result: Array<Editor> };
  /** Opens a file, or a workspace's folder, in the person's editor. */
  "editor.open": { params: OpenEditor; result: Nothing };
  /** Opens a workspace in an editor or the file manager. */
  "workspace.reveal": { params: Reveal; result: Nothing };
  /** Lists a workspace's turns and reverts, oldest first. */
  "history.list": { params: InWorkspace; result: Array<Step> };
  /** Takes steps out of the files, and keeps every other edit. */
  "history.undo": { params: AtSteps; result: Replayed };
  /** Lists the files that an undo should ask about. */
  "history.plan": { params: PlanUndo; result: UndoPlan };
  /** Puts undone steps back. */
  "history.redo": { params: AtSteps; result: Replayed };
  /** Takes the files, the chat or both back to just before a message. */
  "history.goBack": { params: GoBack; result: WentBack };
  /** Takes a file's change, or one hunk of it, out of the files. */
  "history.revert": { params: Revert; result: Replayed };
  /** Ends a workspace's processes, keeps its work and frees its folder. */
  "workspace.archive": { params: ArchiveWorkspace; result: Archiving };
  /** Brings back a workspace that is archived or missing. */
  "workspace.restore": { params: InWorkspace; result: Workspace };
  /** Takes an attached worktree off the list, and leaves its folder. */
  "workspace.detach": { params: InWorkspace; result: Workspace };
  /** Deletes an archived workspace and its chats for good. */
  "workspace.purge": { params: InWorkspace; result: Nothing };
  /** Measures each project's snapshots, worktrees, archives and package caches. */
  "storage.report": { params: Nothing; result: Array<ProjectStorage> };
  /** Drops all of a project's snapshots but the latest of each workspace. */
  "storage.prune": { params: InProject; result: Nothing };
  /** Deletes the packages that a project's sandboxed commands downloaded. */
  "storage.clearCaches": { params: InProject; result: Nothing };
  /** Deletes the clean checkouts of a project's checks. The next check starts cold. */
  "storage.clearCheckouts": { params: InProject; result: Nothing };
  /** Lands exactly the snapshot that the person reviewed. */
  "workspace.land": { params: Land; result: Landing };
  /** Merges into a workspace what others pushed to its branch, and its base or its parent. Conflicts stay there, for the agent. */
  "workspace.update": { params: InWorkspace; result: BaseChange };
  /** Merges snapshots in memory, and lists the conflicts that landing would meet. */
  "workspace.conflicts": { params: InProject; result: Array<Collision> };
  /** Changes the branch that a workspace lands on. Its files stay as they are. */
  "workspace.retarget": { params: Retarget; result: Workspace };
  /** Lists the files that a merge left unresolved in a workspace. */
  "conflict.list": { params: InWorkspace; result: Array<Conflict> };
  /** Takes back an unfinished merge. What it discards is a step that can be undone. */
  "conflict.abort": { params: InWorkspace; result: BaseChange };
  /** Takes one side of a conflict whole, and returns those that are left. */
  "conflict.resolve": { params: ResolveConflict; result: Array<Conflict> };
  /** Says what landing a workspace would involve. */
  "landing.plan": { params: PlanLanding; result: LandingPlan };
  /** Asks the model of the workspace's latest chat for a commit message. */
  "landing.draft": { params: InWorkspace; result: DraftedMessage };
  /** Takes a workspace's latest landing off its base, and gives it the work back. */
  "landing.undo": { params: InWorkspace; result: BaseChange };
  /** Updates a workspace to the tree that a landing refused, and tells its agent what to fix. */
  "landing.askToFix": { params: AskToFix; result: AskedToFix };
  /** Commits a workspace's files, pushes its branch, and opens a pull or merge request. */
  "workspace.push": { params: Push; result: Pushing };
  /** Asks the forge for the status of a workspace's pull request and its checks. */
  "request.refresh": { params: InWorkspace; result: PullRequest | null };
  /** Returns a workspace's pull request with its checks and threads. */
  "request.read": { params: ReadPullRequest; result: PullRequestPage | null };
  /** Asks the model of the workspace's latest chat for a title and a description. */
  "request.draft": { params: InWorkspace; result: DraftedDescription };
  /** Returns the end of a check's log. */
  "request.log": { params: AtForgeCheck; result: CheckLog };
  /** Sends failed checks and comments to the agent. Returns at once. */
  "request.fix": { params: AskForFixes; result: AskedForFixes };
  /** Has failed checks and members' comments sent to the agent by themselves, some times over. */
  "request.autoFix": { params: SetAutoFix; result: Nothing };
  /** Posts the draft comments on the pull request, as one review. */
  "request.review": { params: SubmitReview; result: SubmittedReview };
  /** Marks a draft as ready for review. */
  "request.ready": { params: InWorkspace; result: Nothing };
  /** Merges exactly the commit that the person reviewed. */
  "request.merge": { params: MergePullRequest; result: Merging };
  /** Lists the latest open pull requests, those that wait for the person's review first. */
  "request.list": { params: InProject; result: Array<ForgeItem> };
  /** Opens someone else's pull request as a workspace, in which nothing runs. */
  "request.checkout": { params: AtForgeItem; result: Workspace };
  /** Lets that workspace's code run, until its author pushes again, and starts its `setup`. */
  "request.allow": { params: AllowToRun; result: Workspace };
  /** Lists the latest open issues. */
  "issue.list": { params: SearchIssues; result: Array<ForgeItem> };
  /** Makes an issue and its comments into a document for a message. */
  "issue.document": { params: AtForgeItem; result: Document };
  /** Says which forge hosts a project, and as whom Signalbox is signed in there. */
  "forge.status": { params: InProject; result: ForgeStatus | null };
  /** Writes a forge to config.toml, and its token to the keychain. */
  "forge.configure": { params: ConfigureForge; result: Nothing };
  /** Removes a forge's token from the keychain. */
  "forge.removeToken": { params: AtForge; result: Nothing };
  /** Fetches, and fast-forwards the project folder's branch. */
  "remote.sync": { params: SyncBranch; result: Synced };
  /** Makes a task that holds the conflicts between that branch and its upstream. */
  "remote.mergeInTask": { params: InProject; result: Workspace };
  /** Has the followed projects' tasks looked at again, and their remotes and forges asked unless they just were. */
  "remote.wake": { params: Nothing; result: Nothing };
  /** Puts a task's files in the project folder, in place of any other task's. */
  "tryout.start": { params: InWorkspace; result: Replayed };
  /** Takes them out again, and keeps the person's own edits. */
  "tryout.end": { params: EndTryout; result: Replayed };
  /** Says what confines commands in a workspace, with its project's settings. */
  "sandbox.status": { params: InWorkspace; result: Sandbox };
  /** Changes a project's sandbox, for the turns and scripts that start from now on. Hosts count from the next connection. */
  "sandbox.configure": { params: ConfigureSandbox; result: SandboxSettings };
  /** Returns the status of the project's `setup`, `check` and `run` in a workspace. */
  "script.list": { params: InWorkspace; result: Scripts };
  /** Starts a trusted script, unless it is running. Returns at once. */
  "script.start": { params: AtScript; result: ScriptRun };
  /** Ends a script and all that it started. */
  "script.stop": { params: AtScript; result: Nothing };
  /** Makes the changes that the latest check made to tracked files in the workspace too. */
  "check.apply": { params: InWorkspace; result: Replayed };
  /** Returns a project's settings, with values that its manifests suggest. */
  "project.settings": { params: InProject; result: SettingsPage };
  /** Writes a project's settings, and trusts their commands. */
  "project.saveSettings": { params: SaveSettings; result: SettingsPage };
  /** Lists one folder of a workspace. */
  "file.list": { params: AtPath; result: Array<FolderEntry> };
  /** Reads a file for the viewer. */
  "file.read": { params: AtPath; result: FileContent };
  /** Reads an image that was dropped on a window whose webview tells only its address. */
  "file.droppedImage": { params: FileUrl; result: Image };
  /** As `file.document`, for a file that was dropped so. */
  "file.droppedDocument": { params: FileUrl; result: Document };
  /** Makes a text file or a PDF into a document for a message. */
  "file.document": { params: FileBytes; result: Document };
  /** As `file.read`, but a long text gives only its first lines, to show while the rest comes. */
  "file.opening": { params: AtPath; result: Opening };
  /** Says which version of its text a file holds, without sending it. */
  "file.version": { params: AtPath; result: FileVersion };
  /** Colours a file's text. */
  "file.highlight": { params: Highlight; result: Highlighted };
  /** Lists a file's functions, types, keys or headings. */
  "file.outline": { params: AtPath; result: Outline };
  /** Reads a file as Markdown. */
  "file.preview": { params: AtPath; result: Preview };
  /** Reads the person's theme files. */
  "theme.list": { params: Nothing; result: Themes };
  /** Writes a new theme file to start from. */
  "theme.create": { params: CreateTheme; result: CreatedTheme };
  /** Finds files by a fuzzy match on their paths. */
  "search.files": { params: SearchFiles; result: FoundFiles };
  /** Finds functions, types and constants by a fuzzy match on their names. */
  "search.symbols": { params: SearchFiles; result: FoundSymbols };
  /** Orders the client's own candidates by the same fuzzy match: the best 50. */
  "search.rank": { params: Rank; result: Array<Ranked> };
  /** Finds text in the files that git does not ignore. */
  "search.text": { params: SearchText; result: FoundText };
  /** Starts that search, and returns at once. It ends with the session. */
  "search.start": { params: SearchText; result: AtSearch };
  /** Waits for more of a search's results, or for its end. */
  "search.next": { params: AtSearch; result: SearchPage };
  /** Stops a search. */
  "search.cancel": { params: AtSearch; result: Nothing };
  /** Diffs one file between two snapshots. */
  "diff.file": { params: DiffFile; result: FileDiff };
  /** Lists the turns and commits that can be reviewed. */
  "review.scopes": { params: InWorkspace; result: ReviewScopes };
  /** Lists the files that changed in a scope, with their Viewed marks. */
  "review.files": { params: ListReview; result: Review };
  /** Lists a file's hunks, with their Viewed marks. */
  "review.hunks": { params: AtDiff; result: Array<ReviewHunk> };
  /** Marks what a diff shows of some files as viewed, or takes the marks off. */
  "review.viewed": { params: MarkViewed; result: Nothing };
  /** Lists what a reviewer should not miss in a change, and the code that it moves. */
  "review.flags": { params: AtChange; result: Flags };
  /** Puts a change's hunks into chapters, the core first. */
  "review.tour": { params: AtChange; result: Tour };
  /** Has a model introduce one chapter of that tour. */
  "review.narrate": { params: AtChapter; result: Explanation };
  /** Asks a model about some lines of a change, outside any turn. */
  "review.explain": { params: AskAboutLines; result: Explanation };
  /** Adds a folder to the workspace's `.gitignore`. */
  "review.ignore": { params: AtPath; result: Nothing };
  /** Finds where a name is defined. */
  "code.definition": { params: AtName; result: Locations };
  /** Finds where a name is used. */
  "code.references": { params: AtName; result: Locations };
  /** Finds what calls a function, those that a change did not touch first. */
  "code.callers": { params: AtFunction; result: Locations };
  /** Returns a name's signature and documentation. */
  "code.hover": { params: AtName; result: Hover };
  /** Returns what a language server finds wrong with a file. */
  "code.diagnostics": { params: ListDiagnostics; result: Diagnostics };
  /** Finds the commit that a line comes from, and the turn that wrote it. */
  "code.origin": { params: AtLine; result: LineOrigin };
  /** Lists a workspace's comments, each where its code is now. */
  "review.comments": { params: ListComments; result: Array<Comment> };
  /** Drafts a comment on a line, a range, a file or the whole change. */
  "review.comment": { params: NewComment; result: Comment };
  /** Says where some lines of an earlier snapshot are now. */
  "review.place": { params: PlaceLines; result: Lines };
  /** Changes what a comment has not sent yet. One that was sent is reopened with a reply. */
  "review.write": { params: WriteComment; result: Nothing };
  /** Ends a thread and drops a reply that was not sent, or deletes a draft. */
  "review.close": { params: AtComment; result: Nothing };
  /** Sends all drafts and reopened comments to the agent as one message. Returns at once. */
  "review.send": { params: SendReview; result: SentReview };
  /** Lists a workspace's specs as a tree, with their problems. */
  "spec.tree": { params: InWorkspace; result: SpecTree };
  /** Returns one spec with its body, its links both ways and the files that it governs. */
  "spec.page": { params: AtPath; result: SpecPage };
  /** Returns the specs near one, and the links between them. */
  "spec.picture": { params: AtPath; result: SpecPicture };
  /** Names the specs that govern a file. */
  "spec.ofFile": { params: AtPath; result: FileSpecs };
  /** Groups a workspace's changes by spec, and says which specs have drifted. */
  "spec.review": { params: InWorkspace; result: SpecReview };
  /** Says that a drifted spec, or one of its claims, is still true of the code as it stands. */
  "spec.confirm": { params: ConfirmSpec; result: Nothing };
  /** Leads a claim's link to where its code has moved, as a step that can be undone. */
  "spec.relink": { params: AtClaim; result: Replayed };
  /** Lists the source files that no spec holds, and the specs without claims. */
  "spec.coverage": { params: InWorkspace; result: SpecCoverage };
  /** Asks a model whether the changes contradict a spec. */
  "spec.advise": { params: AtSpec; result: SpecAdvice };
  /** Says where `/spec-first` stands, if it was used here. */
  "spec.task": { params: InWorkspace; result: TaskSpec | null };
  /** Approves the task spec or the autopilot's plan that waits, or a later change to the task spec. */
  "spec.approve": { params: ApproveSpec; result: SpecRef | null };
  /** Ends `/spec-first` without an approval, so that the agent can write again. */
  "spec.leave": { params: InWorkspace; result: Nothing };
  /** Lists the slash commands that `chat.send` and `task.start` expand in a workspace. */
  "command.list": { params: InWorkspace; result: Commands };
  /** Says which service the agent searches the web with. */
  "webSearch.choice": { params: Nothing; result: SearchChoice };
  /** Chooses that service, or none. */
  "webSearch.choose": { params: ChooseSearch; result: SearchChoice };
  /** Searches as the agent would. */
  "webSearch.try": { params: WebQuery; result: Array<WebHit> };
  /** Lists all that was found for a workspace's agents, and what was not understood. */
  "extension.list": { params: InWorkspace; result: Extensions };
  /** Lists the installed plugins. */
  "plugin.list": { params: Nothing; result: Array<Plugin> };
  /** Installs a plugin. It is off in each project until it is trusted there. */
  "plugin.install": { params: InstallPlugin; result: Plugin };
  /** Takes a plugin from its source again. */
  "plugin.update": { params: UpdatePlugin; result: UpdatedPlugin };
  /** Deletes a plugin, with the data that it has kept. */
  "plugin.remove": { params: AtPlugin; result: Nothing };
  /** Lists the approvals that were given for a chat or for the whole project. */
  "permission.list": { params: InProject; result: Array<Permission> };
  /** Takes one back, so that the agent asks again. */
  "permission.revoke": { params: AtPermission; result: Nothing };
  /** Lists what a repository holds that needs trust. */
  "trust.status": { params: InWorkspace; result: Trust };
  /** Trusts those things as they stand, in every workspace of the project. */
  "trust.grant": { params: ChangeTrust; result: Trust };
  /** Takes trust back. */
  "trust.revoke": { params: ChangeTrust; result: Trust };
  /** Starts a task: a workspace (by default a new one), a chat and its first turn. */
  "task.start": { params: StartTask; result: StartedTask };
  /** Makes an empty chat. */
  "chat.create": { params: InWorkspace; result: ChatSummary };
  /** Lists a workspace's chats, oldest first, without their subagents and reviewers. */
  "chat.list": { params: InWorkspace; result: Array<ChatSummary> };
  /** Stores a message, and starts a turn or queues it. Returns at once. */
  "chat.send": { params: SendMessage; result: Sent };
  /** Goes on from where a failed, stopped or interrupted turn ended. */
  "chat.resume": { params: InChat; result: Nothing };
  /** Stops the running turn and the chat's subagents, and pauses its autopilot. */
  "chat.stop": { params: InChat; result: Nothing };
  /** Sets the model, effort and spending cap of a chat's later requests. */
  "chat.configure": { params: ConfigureChat; result: ChatSummary };
  /** Takes a queued message back. */
  "chat.withdraw": { params: Withdraw; result: Unsent };
  /** Answers the agent's question. */
  "chat.answer": { params: Answer; result: Nothing };
  /** Lets a chat's failure stop holding its task back, until the chat goes on. */
  "chat.dismiss": { params: InChat; result: Nothing };
  /** Stops every chat of a task, with their subagents, and pauses its autopilot. */
  "task.stop": { params: InWorkspace; result: Nothing };
  /** Goes on with all of a task's work that was stopped, was interrupted or has failed. */
  "task.resume": { params: InWorkspace; result: Nothing };
  /** Waits for all that the turn with this receipt set off, and returns one receipt for the whole. */
  "task.await": { params: AtEntry; result: Receipt };
  /** Lists the tasks of every project that a cap stopped, and that could go on now. */
  "task.uncapped": { params: Nothing; result: Array<WorkspaceId> };
  /** Lists other vendors' agents: the presets, then those in config.toml. */
  "agent.list": { params: Nothing; result: Array<AgentInfo> };
  /** Starts an agent and opens a session, to learn its options and its ways to sign in. */
  "agent.check": { params: CheckAgent; result: AgentReport };
  /** Starts one task in several new workspaces, each with its own model or agent. */
  "attempts.start": { params: StartAttempts; result: Array<StartedTask> };
  /** Sets an attempt beside its rivals: check, size, drift, cost and time. */
  "attempts.compare": { params: CompareAttempts; result: Array<Attempt> };
  /** Archives an attempt's rivals. */
  "attempts.keep": { params: InWorkspace; result: Kept };
  /** Says where the attempts' changes agree and where they differ. No model is asked. */
  "attempts.overlap": { params: InWorkspace; result: Overlap };
  /** Has a model rank the attempts, with its reasons. */
  "attempts.judge": { params: JudgeAttempts; result: Array<Attempt> };
  /** Sends one message to each attempt that is not archived, and returns their chats. */
  "attempts.send": { params: SendToAttempts; result: Array<ChatId> };
  /** Lists the roles that a workspace's agents can take. */
  "role.list": { params: InWorkspace; result: Roles };
  /** Makes an empty chat whose agent has a role. */
  "role.chat": { params: AtRole; result: ChatSummary };
  /** Has the reviewer check a workspace's changes and leave drafts. Returns its chat at once. */
  "review.ask": { params: AskForReview; result: ChatSummary };
  /** Has a new task, or one that is there, planned, approved, built, checked, reviewed and fixed. */
  "autopilot.start": { params: StartAutopilot; result: StartedTask };
  /** Approves the plan, which starts the build. */
  "autopilot.approve": { params: ApprovePlan; result: Nothing };
  /** Goes on after `chat.stop` or a failure. One that has ended starts again, with new rounds. */
  "autopilot.resume": { params: InChat; result: Nothing };
  /** Takes a chat off autopilot. Its work stays, and a running turn goes on. */
  "autopilot.end": { params: InChat; result: Nothing };
  /** Returns the whole of a tool result, with its edits as diffs, or of a user's message. */
  "chat.result": { params: AtEntry; result: FullResult };
  /** Returns the request that led to an entry, or else the chat's latest. */
  "chat.request": { params: ViewRequest; result: SentRequest };
  /** Copies a chat up to a message into a new chat of the same workspace. */
  "chat.fork": { params: AtEntry; result: Forked };
  /** Gives a chat another title. */
  "chat.rename": { params: RenameChat; result: Nothing };
  /** Stops a chat's turn and jobs, and deletes its log. The workspace's files stay. */
  "chat.delete": { params: InChat; result: Nothing };
  /** Returns a chat as Markdown, and writes it to a file if one is named. */
  "chat.export": { params: ExportChat; result: Exported };
  /** Searches the messages of every chat. */
  "chat.search": { params: SearchChats; result: Array<ChatHit> };
  /** Sums up tokens and cost by day, project and model. */
  "usage.report": { params: UsageSpan; result: UsageReport };
  /** Says what a chat and the day have cost, against their caps. */
  "usage.chat": { params: InChat; result: ChatUsage };
  /** Sets or removes a spending cap. It holds from the next request, in running turns too. */
  "usage.setCap": { params: SetCap; result: Nothing };
  /** Lists the jobs of a workspace's chats, oldest first. */
  "job.list": { params: InWorkspace; result: Array<Job> };
  /** Sends a line to a job's standard input. */
  "job.input": { params: JobInput; result: Nothing };
  /** Ends a job and all that it started: gently, then by force. Its output stays. */
  "job.stop": { params: AtJob; result: Nothing };
  /** Lets a job run on without its task waiting for it. Its end then wakes nobody. */
  "job.stopWaiting": { params: AtJob; result: Nothing };
  /** Starts the person's login shell in a workspace, in a new tab. */
  "terminal.open": { params: OpenTerminal; result: AtTerminal };
  /** Lists a workspace's terminals, oldest first. */
  "terminal.list": { params: InWorkspace; result: Array<TerminalTab> };
  /** Types text. It returns before the program has read it. */
  "terminal.write": { params: WriteTerminal; result: Nothing };
  /** Returns the screen as plain text. */
  "terminal.text": { params: ReadTerminal; result: TerminalLines };
  /** Applies keys, pastes, the mouse and more, in order. Await one call before the next. */
  "terminal.input": { params: TerminalInputs; result: Nothing };
  /** Acknowledges a frame, so that the next can come. */
  "terminal.painted": { params: FramePainted; result: Nothing };
  /** Returns the selected text. */
  "terminal.selection": { params: AtTerminal; result: TerminalSelection };
  /** Selects a match in the screen or its scrollback, and scrolls to it. */
  "terminal.find": { params: FindInTerminal; result: TerminalMatches };
  /** Returns the link under the pointer, if there is one. */
  "terminal.link": { params: PointInTerminal; result: TerminalLink | null };
  /** Ends what runs in a tab, and starts a new shell below its output. Subscribe to it again. */
  "terminal.restart": { params: AtTerminal; result: Nothing };
  /** Closes a tab and ends its processes, unless it is busy. */
  "terminal.close": { params: CloseTerminal; result: TerminalClosing };
  /** Lists the MCP servers of config.toml and of the repository, with their state and tools. */
  "mcp.list": { params: McpScope; result: McpServers };
  /** Returns the end of what a server printed. */
  "mcp.log": { params: NamedMcpServer; result: McpLog };
  /** Stops a server if it runs, and starts it. It returns before the server is up. */
  "mcp.restart": { params: NamedMcpServer; result: Nothing };
  /** Writes a server to config.toml, and its secrets to the keychain. */
  "mcp.add": { params: AddMcpServer; result: Nothing };
  /** Turns a server of config.toml on or off. */
  "mcp.enable": { params: EnableMcpServer; result: Nothing };
  /** Removes a server from config.toml, with its secrets and its sign-in. */
  "mcp.remove": { params: NamedMcpServer; result: Nothing };
  /** Imports the servers of pi's `mcp.json`, overwriting nothing. */
  "mcp.importPi": { params: Nothing; result: McpImported };
  /** Begins an OAuth sign-in, and returns the page to open. */
  "mcp.signIn": { params: NamedMcpServer; result: McpSignIn };
  /** Gives up a sign-in that is under way, or else removes the tokens from the keychain. */
  "mcp.signOut": { params: NamedMcpServer; result: Nothing };
  /** Returns the MCP App that draws a tool's result. It starts the server if need be. */
  "mcp.app": { params: AtEntry; result: McpApp };
  /** Passes an app's request on to its own server. */
  "mcp.appRequest": { params: McpAppRequest; result: McpAppAnswer };
  /** Lists the models that the person can reach, and the default. */
  "model.list": { params: Nothing; result: Models };
  /** Sets `default_model` in config.toml. */
  "model.setDefault": { params: NamedModel; result: Nothing };
  /** Writes a provider to config.toml, and its key to the keychain. */
  "provider.save": { params: SaveProvider; result: Nothing };
  /** Changes a provider's address, workspace or prices in config.toml. */
  "provider.edit": { params: EditProvider; result: Nothing };
  /** Asks a server which models it has, without saving anything. */
  "provider.probe": { params: ProbeProvider; result: Probed };
  /** Lists every provider with its state and the source of its key, but never the key. */
  "provider.list": { params: Nothing; result: Providers };
  /** Looks for local servers at their usual addresses, without saving anything. */
  "provider.detect": { params: Nothing; result: Array<DetectedServer> };
  /** Sends one tiny request to one of a provider's models. */
  "provider.test": { params: NamedProvider; result: Tested };
  /** Stores a provider's key in the keychain. */
  "provider.setKey": { params: SetKey; result: KeyChanged };
  /** Removes a provider's key from the keychain. */
  "provider.removeKey": { params: NamedProvider; result: KeyChanged };
  /** Removes a provider's table from config.toml, its stored key, and a default that names it. */
  "provider.remove": { params: NamedProvider; result: Nothing };
  /** Imports API keys and custom providers from pi, overwriting nothing. */
  "provider.importPi": { params: Nothing; result: Imported };
  /** Downloads current limits and prices. */
  "catalogue.refresh": { params: Nothing; result: CatalogueInfo };
}

export type AboutCommit = { subject: string, author: string, at: number, };

export type AboutTurn = { workspace: WorkspaceId, 
/**
 * The entry of the message that led to it, or else of its receipt.
 */
seq: number, prompt: string, at: number, };

/**
 * What the agent is doing, besides writing prose.
 */
export type Activity = { "kind": "asking" } | { "kind": "thinking", tail: string, } | { "kind": "calling", tool: string, } | { "kind": "compacting" } | { "kind": "retrying", attempt: number, until: number, cause: Error, };

export type AddMcpServer = { name: string, 
/**
 * A command line, or an http(s) address.
 */
target: string, 
/**
 * A line each: `NAME=value` for a command, `Name: value` for an address. What looks like a
 * secret goes to the keychain.
 */
values?: string, };

/**
 * A `{VARIABLE}` in a provider's address, such as its region.
 */
export type AddressVariable = { name: string, 
/**
 * None if it has no value, or one from the environment.
 */
value: string | null, };

/**
 * What the person chose to happen after a turn that changes files.
 */
export type AfterTurn = { check: boolean, 
/**
 * How many times in a row a failed check goes to the agent by itself.
 */
mendRounds: number, };

export type AgentInfo = { 
/**
 * `agent:NAME`, which goes wherever a model's id does.
 */
id: string, name: string, title: string, command: string, installed: boolean, 
/**
 * The command that installs a preset.
 */
install: string | null, 
/**
 * Who can use a preset, and with which account, where that is not obvious.
 */
requires: string | null, 
/**
 * The options that its latest new session began with; none until one has.
 */
options: Array<AgentOption> | null, };

/**
 * Something that an agent lets the person choose, such as its mode or its model.
 */
export type AgentOption = { id: string, name: string, 
/**
 * The id of one of `values`.
 */
current: string, values: Array<AgentValue>, };

export type AgentReport = { version: string | null, signIn: Array<SignIn>, options: Array<AgentOption>, 
/**
 * Why no session could be opened.
 */
problem: Error | null, };

export type AgentValue = { id: string, name: string, description: string | null, };

/**
 * What a quote that begins with `[!NOTE]` or the like is.
 */
export type Alert = "note" | "tip" | "important" | "warning" | "caution";

export type Align = "left" | "center" | "right";

export type AllowToRun = { workspace: WorkspaceRef, 
/**
 * The snapshot that was read. By default, the commit that was last checked out or reviewed.
 */
snapshot?: SnapshotId, };

export type Allowed = { grant: Grant, reason: AllowedBy, };

/**
 * Why something is allowed.
 */
export type AllowedBy = { "kind": "person" } | { "kind": "chat", title: string, } | { "kind": "always" } | { "kind": "registry", source: string, } | { "kind": "toolchain" };

export type Answer = { chat: ChatId, question: number, 
/**
 * One of the choices, or free text.
 */
text?: string, images?: Array<Image>, documents?: Array<Document>, 
/**
 * For an approval. Any other words or images then reach the agent as a message that steers.
 */
decision?: Decision, };

/**
 * A wire protocol.
 */
export type Api = "openai-chat" | "openai-responses" | "anthropic-messages" | "gemini";

export type ApprovePlan = { chat: ChatId, 
/**
 * The steps, as the person has edited them. By default, the planner's.
 */
steps?: Array<string>, };

export type ApproveSpec = { workspace: WorkspaceRef, 
/**
 * The `mark` of the text that the person read. By default, it is taken as it is now.
 */
mark?: string, };

export type ArchiveWorkspace = { workspace: WorkspaceRef, 
/**
 * The paths of the losses that the person has seen and accepts.
 */
discard?: Array<RelPath>, 
/**
 * Refuse while a program runs in one of its terminals.
 */
spareTerminals?: boolean, };

export type Archiving = { "kind": "archived", workspace: Workspace, } | { "kind": "wouldLose", losses: Array<Loss>, } | { "kind": "busy", programs: Array<string>, };

/**
 * A part of an image, in its pixels from the top left.
 */
export type Area = { x: number, y: number, width: number, height: number, };

export type AskAboutLines = { 
/**
 * The file's name on the side of the lines.
 */
path: RelPath, lines: Lines, question: string, workspace: WorkspaceRef, from?: SnapshotId, to?: SnapshotId, };

export type AskForFixes = { workspace: WorkspaceRef, 
/**
 * The chat to ask. By default, the workspace's latest.
 */
chat?: ChatId, 
/**
 * The ids of failed checks. With neither these nor `comments`, all that the agent has not had.
 */
checks?: Array<string>, 
/**
 * The numbers of comments.
 */
comments?: Array<number>, };

export type AskForReview = { workspace: WorkspaceRef, 
/**
 * The chat whose work it is, and whose cap pays. By default, the workspace's latest.
 */
chat?: ChatId, };

export type AskToFix = { workspace: WorkspaceRef, 
/**
 * The chat to ask. By default, the workspace's latest.
 */
chat?: ChatId, text: string, 
/**
 * The branch that the refused landing was for, if that is not the base.
 */
onto?: string, };

export type AskedForFixes = { chat: ChatId, checks: number, comments: number, };

export type AskedToFix = { 
/**
 * How the update from the base went.
 */
change: BaseChange, 
/**
 * The chat that got the text; none if conflicts stopped the update.
 */
chat: ChatId | null, };

/**
 * The diff between two snapshots. By default, from the workspace's base to its files.
 */
export type AtChange = { workspace: WorkspaceRef, from?: SnapshotId, to?: SnapshotId, };

export type AtChapter = { 
/**
 * Counted from 0.
 */
chapter: number, workspace: WorkspaceRef, from?: SnapshotId, to?: SnapshotId, };

export type AtClaim = { workspace: WorkspaceRef, 
/**
 * The `mark` of a drifted claim.
 */
mark: string, };

export type AtComment = { workspace: WorkspaceRef, id: number, };

/**
 * One file of the diff between two snapshots.
 */
export type AtDiff = { workspace: WorkspaceRef, path: RelPath, from: SnapshotId, to: SnapshotId, 
/**
 * The snapshots on screen. By default, a snapshot is taken.
 */
present?: Present, };

export type AtEntry = { chat: ChatId, seq: number, };

export type AtForge = { host: string, };

export type AtForgeCheck = { workspace: WorkspaceRef, 
/**
 * Its id, or its name.
 */
check: string, };

export type AtForgeItem = { project?: ProjectId, 
/**
 * Its number, or the address of its page.
 */
item: string, };

export type AtFunction = { 
/**
 * The old side of the change. By default, the workspace's base.
 */
from?: SnapshotId, workspace: WorkspaceRef, path?: RelPath, line?: number, 
/**
 * From 1, in UTF-16 units.
 */
column?: number, name?: string, 
/**
 * The files to look in. By default, as they are now.
 */
snapshot?: SnapshotId, 
/**
 * Waits for a language server that is still starting, in place of answering by name.
 */
wait?: boolean, };

export type AtJob = { chat: ChatId, id: number, };

export type AtLine = { workspace: WorkspaceRef, path: RelPath, line: number, 
/**
 * The files in which the line is counted. By default, as they are now.
 */
snapshot?: SnapshotId, };

/**
 * A name in a workspace's code: the one at a line and column, or else the first `name` from that
 * line on, or anywhere.
 */
export type AtName = { workspace: WorkspaceRef, path?: RelPath, line?: number, 
/**
 * From 1, in UTF-16 units.
 */
column?: number, name?: string, 
/**
 * The files to look in. By default, as they are now.
 */
snapshot?: SnapshotId, 
/**
 * Waits for a language server that is still starting, in place of answering by name.
 */
wait?: boolean, };

export type AtPath = { workspace: WorkspaceRef, path: RelPath, };

export type AtPermission = { id: number, };

export type AtPlugin = { name: string, };

export type AtRole = { workspace: WorkspaceRef, role: string, };

export type AtScript = { workspace: WorkspaceRef, script: Script, };

export type AtSearch = { search: number, };

export type AtSpec = { workspace: WorkspaceRef, id: string, };

export type AtSteps = { workspace: WorkspaceRef, 
/**
 * The steps. By default, the latest turn for an undo, and all that the latest undo took for a
 * redo.
 */
steps?: Array<number>, 
/**
 * Files to leave as they are.
 */
keep?: Array<RelPath>, };

export type AtTerminal = { terminal: TerminalId, };

export type Attempt = { number: number, workspace: Workspace, 
/**
 * Its latest chat. None once all are deleted.
 */
chat: ChatId | null, model: string | null, 
/**
 * The state of its whole tree: it is working while a subagent or an awaited job is.
 */
state: ChatState, 
/**
 * The state of its check. None if the project has no check.
 */
check: ScriptSignal | null, files: number, added: number, removed: number, 
/**
 * The specs that have drifted. None if it has no specs, or is archived.
 */
drifted: Array<SpecRef> | null, 
/**
 * Its cost in USD, over all of its chats; none when a price is unknown.
 */
cost: number | null, 
/**
 * How long its finished turns took.
 */
millis: number, 
/**
 * The start of the agent's last message.
 */
summary: string, 
/**
 * Its place in the latest ranking, if a judge was asked.
 */
rank: AttemptRank | null, };

/**
 * Which of a prompt's attempts a workspace is.
 */
export type AttemptPlace = { 
/**
 * The attempt's number, from 1.
 */
number: number, of: number, 
/**
 * How many of the others are not archived.
 */
rivals: number, 
/**
 * The first of the attempts, which names their group.
 */
first: WorkspaceId, };

export type AttemptRank = { 
/**
 * From 1, for the best.
 */
place: number, reason: string, 
/**
 * Its files have changed since.
 */
outdated: boolean, };

export type Author = "person" | "signalbox" | "parent";

/**
 * How often failed checks and new comments go to the agent by themselves.
 */
export type AutoFix = { 
/**
 * 0 if they do not.
 */
maxRounds: number, roundsUsed: number, };

/**
 * One task, taken from a plan to a reviewed change.
 */
export type Autopilot = { stage: Stage, 
/**
 * When that stage began.
 */
since: number, 
/**
 * How many times the work was sent back to be fixed.
 */
round: number, mostRounds: number, 
/**
 * Why it is not going on by itself.
 */
halt: Halt | null, 
/**
 * The model that the person chose last, for the stages that have none of their own.
 */
model: string | null, models: StageModels, 
/**
 * The plan's steps. Until it is approved they are the planner's, and the person can edit them.
 */
steps: Array<string>, 
/**
 * How many of the steps are built and checked.
 */
built: number, 
/**
 * The entry of the chat at which planning began.
 */
plannedFrom: number, 
/**
 * What already failed on the base. The same failure of the work takes no round.
 */
baseFailure: BaseFailure | null, 
/**
 * Whether the person has asked for that failure to be fixed too.
 */
fixesBase: boolean, };

export type AwaitedJob = { id: number, command: string, since: number, 
/**
 * It has run for longer than a task waits without the person.
 */
overdue: boolean, };

/**
 * How an update from the base, or the undoing of a landing, ended.
 */
export type BaseChange = { "kind": "applied", paths: Array<RelPath>, 
/**
 * The commit that reverts a landing which could not simply be taken off its branch.
 */
revert: CommitId | null, } | { "kind": "empty" } | { "kind": "conflicts", paths: Array<RelPath>, } | { "kind": "localEdits", paths: Array<RelPath>, };

/**
 * A `setup` or a check that fails without any of the task's changes.
 */
export type BaseFailure = { script: Script, command: string, 
/**
 * The end of what it printed.
 */
output: string, };

export type Branch = { 
/**
 * The branch's name. A remote one starts with its remote's name.
 */
name: string, remote: boolean, 
/**
 * The working tree that is on it.
 */
checkedOut: string | null, };

export type Budget = { spent: Spending, 
/**
 * The cap in USD.
 */
cap: number | null, 
/**
 * Whether the cap is reached. No request then goes out until it is raised.
 */
reached: boolean, };

export type CallPlace = { 
/**
 * The reply in the parent's log.
 */
seq: number, id: string, };

export type Candidate = { label: string, 
/**
 * Where it is, such as a file's folder. A match here counts for less.
 */
context: string, };

export type CapScope = { "kind": "chat", chat: ChatId, } | { "kind": "everyChat" } | { "kind": "day" };

/**
 * The `[caps]` of config.toml, in USD.
 */
export type Caps = { 
/**
 * The cap of each chat that has none of its own.
 */
chat: number | null, day: number | null, };

/**
 * A commit that a task started from and its target lacks. It lands as it is, before the task's.
 */
export type CarriedCommit = { commit: CommitId, author: string, subject: string, 
/**
 * Whether the target's upstream has it already.
 */
upstream: boolean, };

export type CatalogueInfo = { asOf: number, providers: number, models: number, };

/**
 * Cells next to each other in a row on show.
 */
export type CellSpan = { row: number, col: number, cells: number, purpose: HighlightPurpose, };

export type CellStyle = "bold" | "dim" | "italic" | "hidden" | "strike" | "underline" | "double" | "curly" | "dotted" | "dashed" | "link";

export type ChangeTrust = { workspace: WorkspaceRef, 
/**
 * The items that the person saw; by default, all.
 */
hashes?: Array<string>, };

export type ChangedSymbol = { name: string, status: SymbolStatus, 
/**
 * Whether it is one that other code calls.
 */
isFunction: boolean, 
/**
 * The type or module that holds it.
 */
parent: string | null, 
/**
 * Where it starts: on the old side if it was removed, else on the new.
 */
line: number, };

export type Changes = { 
/**
 * The files as they are now.
 */
snapshot: SnapshotId, 
/**
 * What they are compared with.
 */
base: SnapshotId, 
/**
 * The commit that the task starts from. None before a repository's first.
 */
start: CommitId | null, files: Array<FileChange>, skipped: Array<Skipped>, };

/**
 * A part of a tour of a change.
 */
export type Chapter = { kind: ChapterKind, 
/**
 * For code, the title of its spec, or else its folder.
 */
title: string, stops: Array<ChapterFile>, };

export type ChapterFile = { path: RelPath, 
/**
 * Which of the file's hunks are in this chapter, counted from 0. None for all.
 */
hunks: Array<number> | null, };

/**
 * The kinds of chapter, in their order.
 */
export type ChapterKind = "code" | "tests" | "settings" | "docs" | "mechanical";

export type ChatHit = { chat: ChatId, seq: number, at: number, excerpt: string, };

export type ChatId = string;

/**
 * What a message of Signalbox's is about, for clients to put in their own words. The first line
 * of the message says the same in English, and any further lines are its details.
 */
export type ChatNotice = { "kind": "resume" } | { "kind": "instructionsUpdated", source: string, } | { "kind": "instructionsAdded", source: string, } | { "kind": "startedIn", folder: RelPath, } | { "kind": "hook", event: HookEvent, source: string, outcome: HookOutcome, } | { "kind": "messageBlocked", seq: number, source: string, } | { "kind": "briefing", source: string, } | { "kind": "handover" } | { "kind": "jobEnded", id: number, command: string, exitCode: number | null, } | { "kind": "historyChanged", changes: Array<HistoryChange>, } | { "kind": "subagentReport", role: string, title: string, outcome: Reported, } | { "kind": "checkFailed", command: string, exitCode: number, round: number, maxRounds: number, } | { "kind": "forgeChecksFailed", names: Array<string>, } | { "kind": "noProgress", stall: Stall, times: number, } | { "kind": "emptyReply" } | { "kind": "callAsText" } | { "kind": "planApproved" } | { "kind": "stepBegan", number: number, of: number, } | { "kind": "conflictsLeft", round: number, maxRounds: number, } | { "kind": "waitInterrupted" } | { "kind": "verdictDue" } | { "kind": "reviewRequested" } | { "kind": "changesRequested", round: number, maxRounds: number, };

/**
 * A chat's settings. What is left out stays as it is; at first, the default.
 */
export type ChatSettings = { 
/**
 * `provider/model`, or `agent:NAME`.
 */
model?: string | null, 
/**
 * An agent's mode and other options. They are dropped when the model changes.
 */
agentChoices?: { [key in string]: string } | null, effort?: Effort | null, 
/**
 * USD that the chat may cost, with all that work for it.
 */
maxCost?: number | null, 
/**
 * From its next turn on, the agent can look but not change the workspace.
 */
readOnly?: boolean | null, };

export type ChatState = { "kind": "resting", last: Outcome | null, } | { "kind": "waiting" } | { "kind": "working", since: number, } | { "kind": "asking", question: Question, };

export type ChatSummary = { id: ChatId, workspace: WorkspaceId, 
/**
 * The chat's title, which is empty until the first message.
 */
title: string, settings: ChatSettings, state: ChatState, 
/**
 * It failed or was interrupted, and needs the person until it goes on or is dismissed.
 */
stuck: boolean, role: string | null, parent: Parentage | null, autopilot: Autopilot | null, 
/**
 * The jobs whose end will wake it. Empty while a turn runs.
 */
awaited: Array<AwaitedJob>, 
/**
 * How far its changes have got, if it is a writer.
 */
merge: MergeState | null, 
/**
 * What it decided, if it was asked for a review.
 */
verdict: Verdict | null, 
/**
 * The USD that its whole tree has spent against `settings.maxCost`.
 */
spent: number, 
/**
 * The tokens used, with those of its children. `cost` includes them too.
 */
usage: Usage, 
/**
 * The cost in USD; none when a price is unknown.
 */
cost: number | null, 
/**
 * The tokens of the latest request and its reply.
 */
contextTokens: number, createdAt: number, updatedAt: number, };

export type ChatUsage = { chat: Budget, 
/**
 * The part of the chat's own cost that went on prompts which the cache had lost, in USD.
 */
cacheMissCost: number, 
/**
 * Today's spending, over all chats and projects.
 */
today: Budget, 
/**
 * The chat's model. None before it has one, and while its provider cannot be used.
 */
model: ModelInfo | null, };

export type CheckAgent = { 
/**
 * The agent's name.
 */
agent: string, 
/**
 * First sign in this way, which must be one without a command. It waits for the person.
 */
signIn?: string, };

/**
 * What may explain a check that did not pass.
 */
export type CheckFindings = { 
/**
 * The tracked files that it rewrote. That fails it, whatever its exit code.
 */
rewrote: Array<RelPath>, 
/**
 * Ignored or skipped files of the workspace that it seems to need. They never land.
 */
leftBehind: Array<RelPath>, setup: SetupProblem | null, };

export type CheckLog = { 
/**
 * The end of its log, or None if the forge has none.
 */
text: string | null, };

export type ChooseSearch = { 
/**
 * Leave it out for no search.
 */
service?: SearchService, 
/**
 * SearXNG's address.
 */
url?: string, 
/**
 * A key for the keychain. Without it, the one that is there stays.
 */
key?: string, };

export type ClaimState = "fresh" | "drifted" | "confirmed" | "unresolved";

export type CloneProject = { 
/**
 * Whatever `git clone` takes.
 */
source: string, 
/**
 * The folder to put the clone in.
 */
parent: string, 
/**
 * The new folder's name. By default, the end of `source`.
 */
name?: string, };

export type CloseTerminal = { terminal: TerminalId, 
/**
 * Ends whatever runs in it.
 */
force?: boolean, };

export type CodeLocation = { path: RelPath, line: number, column: number, 
/**
 * Its line, trimmed.
 */
text: string, 
/**
 * The function around it.
 */
within: string | null, 
/**
 * For a caller, whether the change has touched it.
 */
isChanged: boolean, };

export type CollidesWith = "workspace" | "base" | "merge";

/**
 * A conflict that is foreseen.
 */
export type Collision = { 
/**
 * Two workspaces' names, or a workspace's and that of its base branch.
 */
workspaces: Array<string>, with: CollidesWith, paths: Array<RelPath>, };

export type CommandRun = { command: string, 
/**
 * The exit code, or None if it was stopped or is still running.
 */
exitCode: number | null, };

export type Commands = { commands: Array<SlashCommand>, 
/**
 * Skills, templates and instruction files that were left out, or cut.
 */
problems: Array<FileProblem>, 
/**
 * How many skills, templates, roles, hooks and plugins wait for trust.
 */
untrusted: number, };

export type Comment = { id: number, 
/**
 * Empty if it is about the change as a whole.
 */
path: RelPath, side: Side, 
/**
 * 0 if it is about no line.
 */
line: number, endLine: number, area: Area | null, 
/**
 * Whether it has a place in the diff. If not, it is closed or that diff has no place for it,
 * and the lines are those it was written on.
 */
placed: boolean, 
/**
 * Its code has changed or gone. The lines are then those that stand in its place.
 */
outdated: boolean, 
/**
 * The code as it was.
 */
quote: Array<string>, text: string, replies: Array<ShownReply>, state: CommentState, 
/**
 * The agent's chat that wrote it, if the person did not.
 */
reviewer: ChatId | null, 
/**
 * Who wrote it on the pull request, if it comes from there.
 */
forge: ForgeRemark | null, 
/**
 * The text as Markdown, if it is a reviewer's or the forge's.
 */
blocks: Array<Node>, };

export type CommentState = "proposed" | "draft" | "reopened" | "posted" | "sent" | "answered" | "resolved" | "closed" | "discarded";

export type CommitFiles = { workspace: WorkspaceRef, message: string, 
/**
 * The snapshot to commit. By default, the files as they are now.
 */
snapshot?: SnapshotId, };

export type CommitId = string;

export type CommitScope = { commit: CommitId, subject: string, author: string, at: number, };

/**
 * How an attempt to commit the project folder ended.
 */
export type Committed = { "kind": "committed", commit: CommitId, paths: Array<RelPath>, } | { "kind": "empty" } | { "kind": "stale", paths: Array<RelPath>, } | { "kind": "hookFailed", output: string, };

export type CompareAttempts = { 
/**
 * Any one of the attempts.
 */
workspace: WorkspaceRef, 
/**
 * First run the project's check wherever its result is missing or stale, and wait for it.
 */
check?: boolean, };

export type ConfigureChat = { chat: ChatId, settings: ChatSettings, };

export type ConfigureForge = { host: string, kind: Forge, 
/**
 * By default, where that kind of forge usually has it.
 */
apiUrl?: string, 
/**
 * It goes to the keychain. Left out, the present one stays.
 */
token?: string, };

/**
 * A change to the sandbox's settings. What is left out stays as it is.
 */
export type ConfigureSandbox = { project?: ProjectId, enabled?: boolean, 
/**
 * As a `networkMode` of `on` or `off`.
 */
network?: boolean, networkMode?: NetworkMode, allowUnsandboxed?: boolean, 
/**
 * A folder to make writable.
 */
add?: string, 
/**
 * A folder that is to be neither writable nor readable any more.
 */
remove?: string, allow?: Array<Grant>, revoke?: Array<Grant>, };

export type ConfirmSpec = { workspace: WorkspaceRef, id: string, 
/**
 * The files as the person saw them. By default, as they are now.
 */
snapshot?: SnapshotId, 
/**
 * The `mark` of the drift, or of the one claim, that the person saw. By default, all of its drift.
 */
mark?: string, 
/**
 * Takes a confirmation back.
 */
withdraw?: boolean, };

/**
 * A file that a merge left unresolved in a workspace.
 */
export type Conflict = { path: RelPath, kind: ConflictKind, };

export type ConflictKind = "markers" | "deletedByBase" | "deletedByTask" | "binary" | "moved" | "subagent";

/**
 * Whose version of a file resolves its conflict.
 */
export type ConflictSide = "task" | "base";

export type Contradiction = { 
/**
 * Quoted from the spec.
 */
sentence: string, 
/**
 * Quoted from the diff.
 */
hunk: string, why: string, };

export type CreateProject = { parent: string, name: string, };

export type CreateTheme = { base: ThemeBase, colours: { [key in string]: string }, };

export type CreateWorkspace = { project?: ProjectId, 
/**
 * A name, or a task to make one from. If it is taken, a free one like it is used.
 */
name: string, 
/**
 * The branch to start from and land on. By default, the one that the project folder is on.
 */
base?: string, 
/**
 * A local or remote branch to work on, in place of a new one.
 */
branch?: string, 
/**
 * A task to stack it on: it starts from that one's files, and follows them.
 */
on?: WorkspaceRef, };

export type CreatedTheme = { name: string, path: string, };

export type CrowdedFolder = { path: RelPath, files: number, };

export type CursorShape = "block" | "underline" | "bar" | "hidden";

export type DaySpending = { 
/**
 * `YYYY-MM-DD`.
 */
day: string, spending: Spending, };

/**
 * An answer to a request for permission.
 */
export type Decision = "allow" | "allowInChat" | "allowInProject" | "allowAlways" | "deny";

/**
 * What made a step's change.
 */
export type Deed = { "kind": "turn", chat: ChatId, seq: number, prompt: string, } | { "kind": "revert", path: RelPath, hunk: boolean, } | { "kind": "vanished" } | { "kind": "job", chat: ChatId, command: string, } | { "kind": "merge", chat: ChatId, title: string, } | { "kind": "rewrite", by: Rewriter, } | { "kind": "resolve", path: RelPath, } | { "kind": "abortMerge" };

/**
 * When a message sent to a working agent reaches it.
 */
export type Delivery = "steer" | "followUp";

/**
 * A pull request's title and text.
 */
export type Description = { title: string, body: string, };

export type DetectedServer = { server: LocalServer, 
/**
 * The models, by the server's own names.
 */
models: Array<string>, warning: Error | null, };

export type Diagnosis = { 
/**
 * Whether a task can run. It can without a sandbox or a keychain.
 */
ok: boolean, git: Finding, sandbox: Finding, keychain: Finding, 
/**
 * The default model.
 */
model: Finding, 
/**
 * The providers that are in config.toml or have a key.
 */
providers: Array<ProviderStatus>, 
/**
 * The problems with config.toml, and with the login shell.
 */
problems: Array<Error>, };

/**
 * What a language server finds wrong with some lines.
 */
export type Diagnostic = { line: number, endLine: number, severity: Severity, message: string, };

export type Diagnostics = { diagnostics: Array<Diagnostic>, server: ServerAbsence | null, };

export type DiffFile = { workspace: WorkspaceRef, path: RelPath, 
/**
 * Where a renamed file was before.
 */
oldPath?: RelPath, 
/**
 * The old side. By default, the workspace's base.
 */
from?: SnapshotId, 
/**
 * The new side. By default, the files as they are now.
 */
to?: SnapshotId, ignoreWhitespace?: boolean, 
/**
 * Unchanged lines to show, besides those next to a change.
 */
reveal?: Array<Lines>, 
/**
 * If the whole would be slow, a preview will do.
 */
quick?: boolean, 
/**
 * Compares a table, JSON or a notebook as it is read. The lines are then not the file's own.
 */
readable?: boolean, };

export type DiffLine = { change: LineChange, 
/**
 * The line, without its ending.
 */
text: string, spans: Array<Span>, 
/**
 * `[from, to]` of the words that differ from the line's counterpart.
 */
words: Array<[number, number]>, 
/**
 * Of a line too long to show: how many characters are left out before and after `text`.
 */
cut?: [number, number], };

export type DiffNote = { "kind": "binary" } | { "kind": "tooLarge", limit: number, } | { "kind": "cutShort", lines: number, } | { "kind": "longLines", limit: number, } | { "kind": "whitespaceHidden", lines: number, } | { "kind": "modeChanged", from: string, to: string, } | { "kind": "lineEndingsChanged" } | { "kind": "finalNewlineChanged", present: boolean, } | { "kind": "byteOrderMarkChanged", present: boolean, } | { "kind": "notUtf8" } | { "kind": "encodingChanged" } | { "kind": "link" };

/**
 * A text file, the text of a PDF or an issue, that goes with a message.
 */
export type Document = { name: string, text: string, 
/**
 * The issue that it is the text of. The task's pull request links it.
 */
issue?: IssueLink, };

/**
 * The reply that is streaming in. It is not in the log until it ends.
 */
export type Draft = { blocks: Array<Node>, activity: Activity | null, };

export type DraftedDescription = { 
/**
 * Why no model answered. It is then the task's title, and the template as it is.
 */
problem: Error | null, title: string, body: string, };

export type DraftedMessage = { 
/**
 * The drafted message, or the workspace's title if no model answered.
 */
message: string, 
/**
 * Why no model answered.
 */
problem: Error | null, };

/**
 * A spec that a change has left behind, or made to hold less.
 */
export type Drift = { id: string, title: string, path: RelPath, 
/**
 * The files that changed without it, or that hold what its drifted claims name.
 */
files: Array<RelPath>, claims: Array<DriftedClaim>, 
/**
 * How the change leaves code held by less than before, in a sentence each.
 */
loosened: Array<string>, 
/**
 * Stands for all of this, as it is now. `spec.confirm` takes it.
 */
mark: string, };

/**
 * A sentence whose symbol or test has changed.
 */
export type DriftedClaim = { 
/**
 * Its line in the spec.
 */
line: number, text: string, 
/**
 * What it names, as `PATH#NAME` from the repository's root.
 */
target: string, file: RelPath, 
/**
 * The first and last line of that now. None if it is gone.
 */
lines: [number, number] | null, 
/**
 * Its first and last line before a task's change, if it was in the same file.
 */
oldLines: [number, number] | null, 
/**
 * Where the same code is now, after a rename or a move.
 */
movedTo: string | null, 
/**
 * Stands for these words and that code. `spec.confirm` takes it.
 */
mark: string, };

export type EditCount = { path: RelPath, added: number, removed: number, };

export type EditDiff = { path: RelPath, hunks: Array<Hunk>, };

/**
 * Changes to a provider. What is left out stays as it is.
 */
export type EditProvider = { provider: string, baseUrl?: string, 
/**
 * The workspace of an Anthropic key that belongs to none. Empty removes it.
 */
workspaceId?: string, 
/**
 * Values for the `{VARIABLE}`s of its address. An empty one is removed.
 */
variables?: { [key in string]: string }, prices?: Array<ModelPrice>, };

export type Editor = { id: string, name: string, 
/**
 * What opens a file in it, with `{file}`, `{line}` and `{folder}` to fill in.
 */
command: string, };

/**
 * How hard a model should think.
 */
export type Effort = "off" | "low" | "medium" | "high" | "max";

export type EnableMcpServer = { name: string, enabled: boolean, };

export type EndTryout = { project?: ProjectId, 
/**
 * Files to leave as they are, such as those that conflict.
 */
keep?: Array<RelPath>, };

/**
 * Where an autopilot has left the work. It is true of the present files, and changes with them.
 */
export type Ending = { "kind": "clean", checked: boolean, } | { "kind": "checkFails" } | { "kind": "findings", count: number, } | { "kind": "blocked" } | { "kind": "conflicts" } | { "kind": "outdated" } | { "kind": "noChanges" };

/**
 * What went wrong and what to do next, both as sentences for a person.
 */
export type Error = { code: ErrorCode, message: string, hint: string | null, };

/**
 * The kind of an error, which tells a client which remedy to offer.
 */
export type ErrorCode = "invalid" | "notFound" | "tooLarge" | "busy" | "io" | "storage" | "host" | "config" | "notARepository" | "noCommits" | "gitUnusable" | "git" | "noModel" | "keychain" | "auth" | "credit" | "overflow" | "rateLimited" | "unreachable" | "provider" | "agent" | "agentSignIn" | "capReached" | "noProgress" | "forgeSignIn" | "forge" | "notAllowedToRun" | "internal";

export type Event = { "kind": "reset" } | { "kind": "project", project: Project, } | { "kind": "projectForgotten", project: ProjectId, } | { "kind": "workspace", summary: WorkspaceSummary, } | { "kind": "workspaceDeleted", workspace: WorkspaceId, } | { "kind": "chat", summary: ChatSummary, } | { "kind": "chatDeleted", chat: ChatId, } | { "kind": "queued", chat: ChatId, queued: Array<Queued>, } | { "kind": "modelsChanged" } | { "kind": "mcpChanged" } | { "kind": "sandboxChanged" } | { "kind": "mcpFailed", name: string, why: string, } | { "kind": "item", chat: ChatId, item: Item, } | { "kind": "draft", chat: ChatId, keep: number, blocks: Array<Node>, activity: Activity | null, } | { "kind": "reviewChanged", workspace: WorkspaceId, } | { "kind": "job", workspace: WorkspaceId, job: Job, } | { "kind": "script", workspace: WorkspaceId, run: ScriptRun, } | { "kind": "signals", signals: Signals, } | { "kind": "terminals", workspace: WorkspaceId, tabs: Array<TerminalTab>, } | { "kind": "frame", terminal: TerminalId, number: number, frame: Frame, } | { "kind": "filesChanged", workspace: WorkspaceId, } | { "kind": "viewChanged", key: string, };

export type Explanation = { blocks: Array<Node>, };

export type ExportChat = { chat: ChatId, 
/**
 * An absolute path on the host's machine.
 */
to?: string, };

export type Exported = { markdown: string, };

export type Extension = { kind: ExtensionKind, name: string, 
/**
 * Its description, or what it runs.
 */
about: string, 
/**
 * Its file: from the repository's root, from its plugin's name, or else in full.
 */
path: string, origin: Origin, status: ExtensionStatus, };

export type ExtensionKind = "instructions" | "skill" | "template" | "role" | "hook" | "mcpServer";

export type ExtensionStatus = { "kind": "on" } | { "kind": "untrusted" } | { "kind": "off" } | { "kind": "shadowed" } | { "kind": "inFolder", folder: string, } | { "kind": "forFiles", patterns: Array<string>, } | { "kind": "onRequest" } | { "kind": "whenNamed" };

/**
 * All that was found for a workspace's agents.
 */
export type Extensions = { plugins: Array<PluginInProject>, found: Array<Extension>, 
/**
 * What was left out or cut.
 */
problems: Array<FileProblem>, 
/**
 * What means something to another agent, and nothing here.
 */
ignored: Array<FileProblem>, };

export type FileBytes = { name: string, base64: string, };

export type FileChange = { path: RelPath, status: FileStatus, added: number, removed: number, 
/**
 * Where a renamed file was before.
 */
oldPath: RelPath | null, binary: boolean, };

export type FileContent = { "kind": "text", text: string, version: string, 
/**
 * Some bytes are not UTF-8, and show as replacement marks.
 */
replaced: boolean, } | { "kind": "image", image: Image, bytes: number, } | { "kind": "pdf", base64: string, } | { "kind": "folder" } | { "kind": "binary", bytes: number, } | { "kind": "tooLarge", bytes: number, limit: number, } | { "kind": "link", target: string, } | { "kind": "missing" };

export type FileDiff = { hunks: Array<Hunk>, 
/**
 * The functions and types that were added, changed or removed.
 */
symbols: Array<ChangedSymbol>, 
/**
 * What the hunks do not show.
 */
notes: Array<DiffNote>, 
/**
 * How many lines the new side has.
 */
length: number, 
/**
 * Only the first lines, without colours or symbols. Ask again without `quick`.
 */
preview: boolean, before: Picture | null, after: Picture | null, };

export type FileHits = { path: RelPath, hits: Array<Hit>, };

export type FileOverlap = { path: RelPath, 
/**
 * The numbers of the attempts that changed it, grouped by what they made of it.
 */
groups: Array<Array<number>>, 
/**
 * The attempts that left it alone.
 */
untouched: Array<number>, 
/**
 * Its changed stretches. Empty if all agree, or it is not text.
 */
regions: Array<Region>, };

/**
 * A file that could not be used, and how to fix it.
 */
export type FileProblem = { 
/**
 * The file's path from the repository's root, or else in full.
 */
path: string, line: number, message: string, };

export type FileSpecs = { 
/**
 * The specs that govern the file, the closest fit first.
 */
governing: Array<SpecRef>, isSpec: boolean, 
/**
 * The claims that name code in it.
 */
claims: Array<ShownClaim>, };

export type FileStatus = "added" | "modified" | "deleted" | "renamed";

export type FileUrl = { 
/**
 * A `file:` URL on the host's machine.
 */
url: string, };

export type FileVersion = { 
/**
 * The version of the file's text. None unless the file is text.
 */
version: string | null, };

export type FindInTerminal = { terminal: TerminalId, 
/**
 * Plain text. Empty text ends the search.
 */
query: string, step: FindStep, };

export type FindStep = "stay" | "older" | "newer";

export type Finding = { ok: boolean, 
/**
 * What was found, or why it does not work.
 */
detail: string, hint: string | null, };

export type Flag = { kind: FlagKind, path: RelPath, 
/**
 * From 1, on `side`. 0 if it is about the whole file.
 */
line: number, side: Side, 
/**
 * What it is about: a test, a function, a package, a character or a link's target.
 */
subject: string, };

export type FlagKind = "likelySecret" | "invisibleCharacters" | "linkLeadsOut" | "testRemoved" | "testSkipped" | "testWeakened" | "ciChanged" | "hooksChanged" | "instructionsChanged" | "newDependency" | "lintSilenced" | "signatureChanged";

export type Flags = { 
/**
 * The gravest kinds first.
 */
flags: Array<Flag>, moves: Array<MovedLines>, 
/**
 * How many files were too large or too many to be read.
 */
unread: number, };

export type FolderEntry = { name: string, path: RelPath, folder: boolean, 
/**
 * git ignores it.
 */
ignored: boolean, };

export type Folders = { 
/**
 * The folder that was listed, as a full path.
 */
path: string, parent: string | null, 
/**
 * The folders in it by name, with hidden ones last.
 */
folders: Array<Subfolder>, 
/**
 * There are more than 2,000, and the rest are left out.
 */
truncated: boolean, };

/**
 * What may be done with someone else's code.
 */
export type Foreign = "readOnly" | "mayRun";

/**
 * The kind of service that hosts a repository's pull requests.
 */
export type Forge = "github" | "gitlab" | "gitea";

/**
 * A check that the forge runs on a pull request's latest commit, or is told of.
 */
export type ForgeCheck = { 
/**
 * Tells it from the others, and from another run of itself.
 */
id: string, name: string, state: RequestChecks, 
/**
 * What it says of itself, in a line.
 */
summary: string, url: string | null, };

/**
 * An issue or a pull request in a list.
 */
export type ForgeItem = { number: number, title: string, author: string, url: string, };

/**
 * Where on a forge a comment was written, and by whom.
 */
export type ForgeRemark = { id: string, author: string, 
/**
 * Whether that is the person's own account.
 */
isOwn: boolean, };

/**
 * A project's forge, and how Signalbox signs in there.
 */
export type ForgeStatus = { 
/**
 * Its name under `[forges]` in config.toml.
 */
host: string, 
/**
 * None if neither its name nor config.toml says.
 */
kind: Forge | null, apiUrl: string | null, 
/**
 * The repository that pull requests are opened in, as a web address.
 */
repository: string, tokenSource: TokenSource | null, 
/**
 * The token's account, if the forge has accepted it.
 */
account: string | null, problem: Error | null, };

export type Forked = { chat: ChatSummary, 
/**
 * The message to edit. A fork at the person's message ends before it, and hands it back.
 */
unsent: Unsent | null, };

export type FoundFiles = { 
/**
 * The matching paths, best first; at most 50.
 */
paths: Array<RelPath>, };

export type FoundSymbol = { name: string, kind: SymbolKind, path: RelPath, line: number, };

export type FoundSymbols = { 
/**
 * The matching symbols, best first; at most 50.
 */
symbols: Array<FoundSymbol>, 
/**
 * Whether every file was read before time ran out. If not, asking again reads on.
 */
complete: boolean, };

export type FoundText = { 
/**
 * The matches, by path and then by line.
 */
matches: Array<TextMatch>, 
/**
 * Present only if there were more matches than the limit.
 */
truncated?: boolean, };

/**
 * The rows that changed since the last frame, and all else that is on show.
 */
export type Frame = { cols: number, rows: number, changed: Array<ScreenRow>, cursor: ScreenCursor, highlights: Array<CellSpan>, 
/**
 * Lines above the screen.
 */
history: number, 
/**
 * How far the view is scrolled up into them.
 */
scrolled: number, 
/**
 * Whether the program has asked for the mouse.
 */
mouse: boolean, 
/**
 * Whether something is selected, if perhaps out of view.
 */
selected: boolean, };

export type FramePainted = { terminal: TerminalId, number: number, };

export type FullResult = { 
/**
 * What the model was told.
 */
text: string, images: Array<Image>, edits: Array<EditDiff>, };

export type GoBack = { chat: ChatId, 
/**
 * One of the person's messages.
 */
seq: number, 
/**
 * Undo the chat's turns from that message on.
 */
files: boolean, 
/**
 * Go on in a copy of the chat that ends before that message.
 */
fork: boolean, 
/**
 * Files to leave as they are.
 */
keep?: Array<RelPath>, };

/**
 * Something that the sandbox holds back until the person allows it.
 */
export type Grant = { "kind": "host", host: string, } | { "kind": "read", path: string, } | { "kind": "write", path: string, } | { "kind": "credential", host: string, } | { "kind": "variable", name: string, };

/**
 * Why an autopilot is not going on by itself.
 */
export type Halt = { "kind": "paused" } | { "kind": "interrupted" } | { "kind": "failed", error: Error | null, };

export type Hello = { protocolVersion: number, 
/**
 * Where the client runs. It stands for `project` wherever that is left out.
 */
directory?: string, 
/**
 * The client's environment, for the turns that it starts. It is never stored.
 */
environment?: { [key in string]: string }, 
/**
 * Nobody can answer here, so the turns that it starts never wait on a question.
 */
unattended?: boolean, };

export type Highlight = { workspace: WorkspaceRef, path: RelPath, 
/**
 * Colours only the lines around this one, at once, from a parse of those alone.
 */
near?: number, };

export type HighlightPurpose = "selection" | "match" | "link";

/**
 * A file's colours. A long file has half a million spans, so they come as plain numbers.
 */
export type Highlighted = { 
/**
 * The text that these colours belong to.
 */
version: string, classes: Array<TokenClass>, 
/**
 * For each span: the UTF-16 units since the last one, its length, and its place in `classes`.
 */
runs: Array<number>, };

/**
 * One step that was undone or redone.
 */
export type HistoryChange = { step: number, what: Deed, undone: boolean, };

export type Hit = { line: number, text: string, 
/**
 * How many UTF-16 units of the line come before `text`.
 */
offset: number, 
/**
 * `[from, to]` of each match in `text`, in UTF-16 units.
 */
marks: Array<[number, number]>, };

/**
 * When a hook runs.
 */
export type HookEvent = "sessionStart" | "userPromptSubmit" | "preToolUse" | "postToolUse" | "postToolUseFailure" | "stop" | "subagentStart" | "subagentStop";

/**
 * Why a hook is heard of in a chat.
 */
export type HookOutcome = "context" | "objection" | "message" | "failed";

export type HostInfo = { pid: number, version: string, protocolVersion: number, 
/**
 * When the host started. One that has restarted has a new time, and has forgotten each
 * `sender`.
 */
startedAt: number, 
/**
 * The data directory.
 */
home: string, };

export type Hover = { 
/**
 * Empty if there is nothing to say.
 */
blocks: Array<Node>, byName: boolean, };

export type Hunk = { 
/**
 * Its first line on the old side, counted from 1.
 */
oldStart: number, newStart: number, lines: Array<DiffLine>, 
/**
 * The function or type in which it starts.
 */
within?: string, };

/**
 * A run of changed lines, counted from 1. A side with no lines starts at the line that follows.
 */
export type HunkRange = { oldStart: number, oldLines: number, newStart: number, newLines: number, };

export type Image = { 
/**
 * image/png, image/jpeg, image/gif or image/webp.
 */
mediaType: string, base64: string, };

export type Imported = { 
/**
 * Providers written to config.toml.
 */
providers: Array<string>, 
/**
 * Providers whose key went to the keychain.
 */
keys: Array<string>, 
/**
 * pi's default, if none was set here.
 */
defaultModel: string | null, skipped: Array<NotImported>, };

export type InChat = { chat: ChatId, };

export type InProject = { 
/**
 * By default, the project that holds the session's directory.
 */
project?: ProjectId, };

export type InWorkspace = { workspace: WorkspaceRef, };

/**
 * Where a task has commits waiting that could not be merged in by themselves.
 */
export type Incoming = "remote" | "parent";

export type InstallPlugin = { 
/**
 * A git URL, or a folder.
 */
source: string, 
/**
 * A branch, tag or commit.
 */
reference?: string, 
/**
 * Which plugin, where the source has several: its name in the marketplace, or its folder.
 */
plugin?: string, };

/**
 * An issue on a forge.
 */
export type IssueLink = { 
/**
 * The repository's web address.
 */
repository: string, number: number, url: string, };

export type Item = { "kind": "user", seq: number, at: number, text: string, author: Author, 
/**
 * What it is about, if Signalbox wrote it.
 */
notice: ChatNotice | null, images: number, 
/**
 * The names of its documents.
 */
documents: Array<string>, expanded: boolean, } | { "kind": "reply", seq: number, at: number, model: string, parts: Array<ReplyPart>, } | { "kind": "result", seq: number, call: string, failed: boolean, 
/**
 * Why it failed, in a line.
 */
failure: string | null, exitCode: number | null, edits: Array<EditCount>, 
/**
 * The whole plan, if the call set it.
 */
plan: Array<PlanStep> | null, 
/**
 * What the person said, if the call asked.
 */
answer: string | null, 
/**
 * The MCP server whose app draws this result. `mcp.app` returns the app.
 */
app: string | null, } | { "kind": "compaction", seq: number, summary: Array<Node>, tokensBefore: number, tokensAfter: number, } | { "kind": "receipt", seq: number, receipt: Receipt, };

/**
 * A command that outlived its foreground wait. Jobs are forgotten when the host quits.
 */
export type Job = { chat: ChatId, 
/**
 * The job's number, from 1 in each chat.
 */
id: number, command: string, state: JobState, startedAt: number, endedAt: number | null, 
/**
 * The last 32 KiB that it printed, as plain text.
 */
output: string, };

export type JobInput = { chat: ChatId, id: number, 
/**
 * The text to send as a line. Empty text closes the job's input.
 */
text: string, };

export type JobState = { "kind": "running" } | { "kind": "exited", code: number, } | { "kind": "stopped" };

export type JudgeAttempts = { 
/**
 * Any one of the attempts. Its budget pays.
 */
workspace: WorkspaceRef, 
/**
 * The judge. By default, the default model.
 */
model?: string, };

export type Kept = { archived: Array<Workspace>, 
/**
 * The attempts that stay, as an archive could not hold all that is in them. One with no
 * `losses` has a program running in a terminal.
 */
spared: Array<SparedAttempt>, };

export type KeyChanged = { 
/**
 * Whether anything changed. False when there was no key to remove.
 */
changed: boolean, 
/**
 * Where the provider's key comes from now. The environment goes before the keychain.
 */
keySource: KeySource | null, };

/**
 * Where a provider's key was found.
 */
export type KeySource = { "kind": "environment", variable: string, } | { "kind": "keychain" };

export type Land = { workspace: WorkspaceRef, 
/**
 * The snapshot to land. By default, the files as they are now.
 */
snapshot?: SnapshotId, 
/**
 * What `snapshot` was compared with in the review. By default, the task's start now.
 */
base?: SnapshotId, 
/**
 * The commit message. By default, the workspace's title.
 */
message?: string, 
/**
 * Land even though skipped files stay behind in the workspace.
 */
leaveSkipped?: boolean, 
/**
 * A branch to land on in place of the workspace's base. It becomes the base.
 */
onto?: string, 
/**
 * Keep the workspace's commits in place of squashing them. `message` is then for the rest.
 */
keepCommits?: boolean, 
/**
 * Make a commit for each step of the plan that autopilot built. `message` is for the rest.
 */
commitSteps?: boolean, };

/**
 * How an attempt to land ended. Unless it is `landed`, the base branch has not moved.
 */
export type Landing = { "kind": "landed", commit: CommitId, branch: string, paths: Array<RelPath>, 
/**
 * The specs that it left behind.
 */
drifted: Array<SpecRef>, 
/**
 * The rules that it broke, and the errors that it gave specs.
 */
problems: Array<SpecProblem>, 
/**
 * The reviewers' findings that were open.
 */
findings: Array<OpenFinding>, 
/**
 * The rival attempts that were archived, by name.
 */
archived: Array<string>, } | { "kind": "empty" } | { "kind": "stale", current: SnapshotId, paths: Array<RelPath>, 
/**
 * A commit hook rewrote them, and its changes are now in the workspace.
 */
byHook: boolean, } | { "kind": "conflicts", paths: Array<RelPath>, details: Array<Conflict>, } | { "kind": "localEdits", paths: Array<RelPath>, } | { "kind": "skippedFiles", paths: Array<RelPath>, } | { "kind": "unpublished", base: string, commits: Array<CarriedCommit>, } | { "kind": "untrusted", command: string, paths: Array<RelPath>, } | { "kind": "specsDrifted", paths: Array<RelPath>, drifted: Array<Drift>, 
/**
 * The rules that it would break, and the errors that it would give specs. Only an edit clears them.
 */
problems: Array<SpecProblem>, } | { "kind": "hookFailed", output: string, 
/**
 * Why the clean checkout in which it ran lacked the project's dependencies, if it did.
 */
setup: SetupProblem | null, } | { "kind": "checkFailed", command: string, 
/**
 * The check's exit code, or None if it was stopped.
 */
exitCode: number | null, output: string, findings: CheckFindings, };

/**
 * What a landing of the workspace would involve.
 */
export type LandingPlan = { 
/**
 * The local branch that would move, or `HEAD`. None if there is no such branch.
 */
target: string | null, 
/**
 * How many commits were made in the workspace, by the agent or the person, or merged into it.
 */
commits: number, 
/**
 * How many of them are other people's. With any, commits are kept and never squashed.
 */
othersCommits: number, 
/**
 * Commits of the base that the workspace lacks.
 */
behind: number, 
/**
 * Oldest first.
 */
carried: Array<CarriedCommit>, 
/**
 * Commits that the task started from and its base has dropped since. They do not land.
 */
dropped: number, canPush: boolean, 
/**
 * Keys of project.toml that mean nothing there.
 */
problems: Array<FileProblem>, 
/**
 * Why the task is not ready, if there is more to come.
 */
unfinished: StatusReason | null, 
/**
 * How many steps of a plan could each have a commit.
 */
steps: number, 
/**
 * The reviewers' findings that are open.
 */
findings: Array<OpenFinding>, 
/**
 * The latest verdict on the files as they are.
 */
verdict: Verdict | null, };

export type LandingState = "underway" | "landed" | "undone" | "interrupted";

export type LandingStep = "queued" | "merging" | "committing" | "checking" | "pushing";

export type LastLanding = { state: LandingState, commit: CommitId | null, };

export type LineChange = "same" | "added" | "removed";

/**
 * Where a line comes from.
 */
export type LineOrigin = { 
/**
 * None if it is not committed.
 */
commit: CommitId | null, aboutCommit: AboutCommit | null, 
/**
 * None unless one of its turns wrote the line.
 */
chat: ChatId | null, turn: AboutTurn | null, };

/**
 * Lines on one side of a diff, from 1 and with both ends included.
 */
export type Lines = { side: Side, line: number, endLine: number, };

export type ListComments = { workspace: WorkspaceRef, 
/**
 * The snapshots on screen. By default, a snapshot is taken.
 */
present?: Present, 
/**
 * The diff to place them in. By default, the base against the files as they are now.
 */
from?: SnapshotId, to?: SnapshotId, };

export type ListDiagnostics = { workspace: WorkspaceRef, path: RelPath, 
/**
 * The files on screen. There are no diagnostics for any but the present ones.
 */
snapshot?: SnapshotId, 
/**
 * Starts a language server if none is running.
 */
start?: boolean, };

export type ListReview = { workspace: WorkspaceRef, 
/**
 * What to review. By default, everything.
 */
scope?: ReviewScope, 
/**
 * The snapshots on screen. By default, a snapshot is taken.
 */
present?: Present, };

export type LoadView = { 
/**
 * The keys to load. By default, all.
 */
keys?: Array<string>, };

/**
 * A usual place for a local server. It speaks `openai-chat`.
 */
export type LocalServer = { 
/**
 * A name to save it under.
 */
id: string, name: string, baseUrl: string, };

export type Locations = { 
/**
 * Empty if there is no name at that place.
 */
name: string, 
/**
 * The best first.
 */
locations: Array<CodeLocation>, 
/**
 * Whether they only have that name, and may be something else.
 */
byName: boolean, 
/**
 * Whether there may be more.
 */
truncated: boolean, 
/**
 * The file in which a language server found it, if that is outside the workspace.
 */
outside: string | null, 
/**
 * Why a language server did not answer, if there is one.
 */
server: ServerAbsence | null, };

/**
 * Something that an archive cannot keep.
 */
export type Loss = { path: RelPath, reason: LossReason, bytes: number, };

export type LossReason = "ignored" | "submodule" | "unreadable" | "unfinished";

export type MarkViewed = { workspace: WorkspaceRef, 
/**
 * The snapshot on show. What changed after it stays unviewed.
 */
snapshot: SnapshotId, paths: Array<RelPath>, viewed: boolean, 
/**
 * The old side of the diff on show. By default, the workspace's base.
 */
from?: SnapshotId, 
/**
 * Which of the file's hunks are meant, counted from 0. By default, all.
 */
hunks?: Array<number>, 
/**
 * Whether the diff on show hides changes of whitespace. A hunk that has one is then not marked.
 */
ignoreWhitespace?: boolean, 
/**
 * The files as they are now, if `snapshot` is an earlier turn's or a commit's. Viewing a
 * version that they no longer have does not count as the last look.
 */
now?: SnapshotId, };

/**
 * A server's page, with the call that it draws. It must be shown only in an isolated frame.
 */
export type McpApp = { tool: string, html: string, 
/**
 * The Content Security Policy that the frame must have.
 */
policy: string, 
/**
 * The origins that the policy names.
 */
origins: Array<string>, 
/**
 * The hosts that it asks for and the sandbox does not allow, each as `HOST:PORT`.
 */
refusedHosts: Array<string>, 
/**
 * The call's arguments, as JSON.
 */
arguments: string, 
/**
 * The call's result, as JSON.
 */
result: string, 
/**
 * Signalbox's version, which the app is told.
 */
hostVersion: string, };

export type McpAppAction = { "kind": "callTool", name: string, 
/**
 * An object, as JSON.
 */
arguments: string, 
/**
 * Whether the person has allowed this call.
 */
approved: boolean, } | { "kind": "readResource", uri: string, };

export type McpAppAnswer = { "kind": "answered", 
/**
 * The server's answer, as JSON.
 */
result: string, } | { "kind": "needsApproval" };

export type McpAppRequest = { chat: ChatId, 
/**
 * The result that the app draws.
 */
seq: number, action: McpAppAction, };

export type McpImported = { servers: Array<string>, skipped: Array<McpNotImported>, };

export type McpLog = { text: string, };

export type McpNotImported = { name: string, reason: string, };

export type McpScope = { 
/**
 * The workspace whose servers count too. Without one, only those of config.toml do.
 */
workspace?: WorkspaceRef, };

/**
 * An MCP server and its state. It holds no secret.
 */
export type McpServer = { name: string, 
/**
 * Its command line or address.
 */
target: string, 
/**
 * It has an address, and so may have a sign-in.
 */
remote: boolean, 
/**
 * The trust of a repository's server, or of the plugin that brings it. The others are in config.toml.
 */
trust: TrustItem | null, state: McpState, signedIn: boolean, 
/**
 * Its tools, as last listed.
 */
tools: Array<McpTool>, };

export type McpServers = { servers: Array<McpServer>, 
/**
 * The problems in the repository's files.
 */
problems: Array<FileProblem>, configPath: string, 
/**
 * pi's `mcp.json`, while it holds a server that config.toml lacks.
 */
piFile: string | null, };

export type McpSignIn = { 
/**
 * The sign-in page, for the person's browser on the host's machine.
 */
url: string, };

export type McpState = { "kind": "off" } | { "kind": "untrusted" } | { "kind": "broken", message: string, } | { "kind": "idle" } | { "kind": "starting" } | { "kind": "running" } | { "kind": "needsSignIn" } | { "kind": "signingIn", url: string, } | { "kind": "failed", message: string, };

export type McpTool = { name: string, description: string, 
/**
 * Whether the tool only reads, and so is called without asking.
 */
readOnly: boolean, };

export type MergeMethod = "merge" | "squash" | "rebase" | "fastForward";

export type MergePullRequest = { workspace: WorkspaceRef, 
/**
 * By default, the repository's.
 */
method?: MergeMethod, 
/**
 * The snapshot that was reviewed. By default, the commit that was last pushed or checked out.
 */
snapshot?: SnapshotId, 
/**
 * Merge though checks have failed or are running, if the forge lets you.
 */
ignoreChecks?: boolean, };

/**
 * Whether a writer's changes are in its parent's files.
 */
export type MergeState = { "kind": "due" } | { "kind": "failed", error: Error, } | { "kind": "dropped" } | { "kind": "merged" };

export type MergeView = { key: string, 
/**
 * The JSON text of each member to set, or null for one to remove.
 */
members: { [key in string]: string | null }, };

/**
 * How an attempt to merge a pull request ended. Unless it is `merged`, nothing was.
 */
export type Merging = { "kind": "merged", base: string, commit: CommitId, method: MergeMethod, } | { "kind": "stale" } | { "kind": "notPushed" } | { "kind": "unreviewed", base: string, } | { "kind": "stacked", parent: string, } | { "kind": "draft" } | { "kind": "closed" } | { "kind": "checksFailed", names: Array<string>, } | { "kind": "checksPending", names: Array<string>, };

export type ModelInfo = { 
/**
 * The id, as `provider/model`. The model part may itself hold slashes.
 */
id: string, provider: string, name: string, 
/**
 * The context window in tokens, or None if it is unknown.
 */
contextWindow: number | null, 
/**
 * A size below the window that a chat is kept under, such as where the price rises.
 */
compactAt: number | null, maxOutput: number | null, price: Price | null, reasons: boolean, seesImages: boolean, };

export type ModelPrice = { 
/**
 * The model, without the provider part.
 */
model: string, 
/**
 * Null removes the price that config.toml gives it.
 */
price: Price | null, };

export type Models = { models: Array<ModelInfo>, 
/**
 * The default model. None when no model can be reached.
 */
default: string | null, 
/**
 * Why the list may be short, such as a broken config.toml.
 */
problems: Array<Error>, };

export type Modifiers = { shift: boolean, alt: boolean, ctrl: boolean, };

export type MouseButton = "left" | "middle" | "right";

/**
 * Lines that were removed in one place and added in another.
 */
export type MovedLines = { 
/**
 * The file that they left, by the name that it has in the change.
 */
fromPath: RelPath, from: Lines, toPath: RelPath, to: Lines, };

export type NamedMcpServer = { workspace?: WorkspaceRef, name: string, };

export type NamedModel = { 
/**
 * `provider/model`.
 */
model: string, };

export type NamedProvider = { provider: string, };

/**
 * Which hosts commands reach.
 */
export type NetworkMode = "listed" | "on" | "off";

export type NewComment = { workspace: WorkspaceRef, 
/**
 * Without one, it is about the change as a whole.
 */
path?: RelPath, 
/**
 * The first line, from 1. Without one, it is about the whole file.
 */
line?: number, endLine?: number, text: string, 
/**
 * `old` for lines that were removed.
 */
side?: Side, 
/**
 * The snapshot in which the lines are counted. By default the files as they are now, or for
 * the old side the base.
 */
snapshot?: SnapshotId, 
/**
 * The part of an image that it is about.
 */
area?: Area, };

/**
 * Markdown as a tree. It has no node for HTML, so text can never become markup.
 */
export type Node = { "kind": "text", text: string, } | { "kind": "code", text: string, } | { "kind": "emphasis", children: Array<Node>, } | { "kind": "strong", children: Array<Node>, } | { "kind": "struck", children: Array<Node>, } | { "kind": "link", url: string, children: Array<Node>, } | { "kind": "fileLink", path: RelPath, anchor: string | null, children: Array<Node>, } | { "kind": "picture", path: RelPath, alt: string, } | { "kind": "image", image: Image, } | { "kind": "footnoteMark", label: string, } | { "kind": "footnote", label: string, children: Array<Node>, } | { "kind": "leftOut", rows: number, } | { "kind": "specLink", id: string, children: Array<Node>, } | { "kind": "break" } | { "kind": "checkbox", checked: boolean, } | { "kind": "paragraph", children: Array<Node>, } | { "kind": "heading", level: number, children: Array<Node>, } | { "kind": "quote", children: Array<Node>, alert?: Alert, } | { "kind": "list", start: number | null, items: Array<Array<Node>>, } | { "kind": "codeBlock", language: string, text: string, spans: Array<Span>, } | { "kind": "table", align: Array<Align>, rows: Array<Array<Array<Node>>>, } | { "kind": "rule" };

export type NotImported = { provider: string, reason: string, };

/**
 * No parameters, or no result.
 */
export type Nothing = Record<symbol, never>;

export type Notice = { seq: number, event: Event, };

export type OpenEditor = { workspace: WorkspaceRef, 
/**
 * The file to open. The empty path opens the workspace's folder.
 */
path: RelPath, line?: number, 
/**
 * The editor's command. By default, that of the first editor found.
 */
command?: string, };

/**
 * An open finding, in brief.
 */
export type OpenFinding = { 
/**
 * The number of its comment.
 */
id: number, 
/**
 * Empty if it is about the change as a whole.
 */
path: RelPath, 
/**
 * The line that it was written on, or 0 if it has none.
 */
line: number, text: string, };

export type OpenTerminal = { workspace: WorkspaceRef, 
/**
 * The width in columns; 80 unless given.
 */
cols?: number, 
/**
 * The height in rows; 24 unless given.
 */
rows?: number, };

export type Opened = { project: Project, 
/**
 * The workspace that holds the path.
 */
workspace: Workspace, };

export type Opening = { 
/**
 * The file's start. Its `version` is that of the whole text.
 */
content: FileContent, cut: boolean, };

/**
 * Who supplied a skill, a template, a role or a hook.
 */
export type Origin = "project" | "user" | "bundled" | "plugin";

/**
 * How a turn ended.
 */
export type Outcome = "succeeded" | "failed" | "aborted" | "interrupted";

export type Outline = { symbols: Array<Symbol>, };

/**
 * Where the attempts that are not archived agree, and where they differ.
 */
export type Overlap = { 
/**
 * The files that any of them changed, those where they differ first.
 */
files: Array<FileOverlap>, 
/**
 * How many more files there are.
 */
more: number, };

/**
 * Which chat a child works for. It shares that chat's budget, and stops with it.
 */
export type Parentage = { chat: ChatId, tie: Tie, 
/**
 * The `subagent` call that started it.
 */
call: CallPlace | null, };

/**
 * A part of a file's Markdown, with the lines that it came from.
 */
export type Passage = { line: number, endLine: number, 
/**
 * What a link to this heading says after `#`.
 */
anchor: string | null, node: Node, };

/**
 * The account that an agent says it works on.
 */
export type Payer = { 
/**
 * In the agent's words, such as "Claude Max" or "Anthropic API key".
 */
name: string, 
/**
 * Whether it is a plan with a flat price. A turn then costs nothing, and counts against no cap.
 */
subscription: boolean, };

/**
 * An approval that was given for more than once.
 */
export type Permission = { id: number, label: string, 
/**
 * The title of the one chat that it holds in; null if it holds in the whole project.
 */
chat: string | null, 
/**
 * Whether it holds in every project.
 */
always: boolean, givenAt: number, };

export type Picture = { image: Image, bytes: number, };

export type PlaceLines = { workspace: WorkspaceRef, path: RelPath, lines: Lines, 
/**
 * The snapshot in which they are counted.
 */
snapshot: SnapshotId, present: Present, };

export type PlanLanding = { workspace: WorkspaceRef, 
/**
 * The branch to land on. By default, the workspace's base.
 */
onto?: string, };

export type PlanStep = { step: string, status: StepStatus, };

export type PlanUndo = { workspace: WorkspaceRef, 
/**
 * The steps to undo. By default, the latest turn.
 */
steps?: Array<number>, 
/**
 * In place of `steps`: a chat's turns from one of the person's messages on.
 */
since?: AtEntry, };

export type Plugin = { name: string, description: string, version: string | null, 
/**
 * The git URL or the folder that it came from.
 */
source: string, 
/**
 * The branch, tag or commit that an update takes; by default, the default branch.
 */
reference: string | null, 
/**
 * The commit that it is pinned to. A copy of a folder has none.
 */
commit: string | null, };

export type PluginInProject = { plugin: Plugin, trust: TrustItem, };

export type PointInTerminal = { terminal: TerminalId, at: Pointer, };

/**
 * The pointer's position, in cells from the top left corner, with fractions. It may lie outside
 * the screen.
 */
export type Pointer = { x: number, y: number, held: Modifiers, };

/**
 * What `workspace.changes` answered, so that a client's panes all show one snapshot.
 */
export type Present = { base: SnapshotId, snapshot: SnapshotId, };

export type Preview = { passages: Array<Passage>, };

/**
 * A model's prices, in USD for a million tokens.
 */
export type Price = { input: number, output: number, cacheRead: number, cacheWrite: number, };

export type ProbeProvider = { api: Api, baseUrl: string, apiKeyEnv?: string, key?: string, };

export type Probed = { 
/**
 * The models, by the server's own names.
 */
models: Array<string>, };

/**
 * An opened git repository.
 */
export type Project = { id: ProjectId, name: string, 
/**
 * The project folder: the repository's main working tree.
 */
path: string, openedAt: number, };

export type ProjectId = string;

export type ProjectPath = { path: string, };

/**
 * A project's settings. A blank command is none.
 */
export type ProjectSettings = { setup: string, check: string, run: string, requireFreshSpecs: boolean, 
/**
 * The text of `.worktreeinclude`.
 */
include: string, 
/**
 * The folders that stay between checks, one a line. If it is left out, they stay as they are.
 */
cache?: string, 
/**
 * The person's own choice: it is kept in the data directory, not in the repository.
 */
afterTurn: AfterTurn, };

export type ProjectStorage = { project: Project, forgotten: boolean, 
/**
 * The bytes of its snapshots.
 */
snapshots: number, 
/**
 * The bytes of the packages that its sandboxed commands downloaded.
 */
caches: number, 
/**
 * The bytes of the clean checkouts in which its checks and hooks run.
 */
checkouts: number, 
/**
 * Its workspaces, largest first. The person's own folders are left out.
 */
workspaces: Array<WorkspaceStorage>, };

export type ProviderState = { "kind": "ready", models: number, } | { "kind": "needsKey" } | { "kind": "failing", error: Error, };

export type ProviderStatus = { id: string, name: string, api: Api, baseUrl: string, 
/**
 * It has a table in config.toml.
 */
configured: boolean, 
/**
 * It is the catalogue's provider, at the catalogue's address.
 */
hosted: boolean, terms: Terms | null, 
/**
 * A `provider/model` that an account with no billing can use.
 */
freeModel: string | null, workspaceId: string | null, variables: Array<AddressVariable>, 
/**
 * The prices that config.toml gives its models.
 */
prices: Array<ModelPrice>, 
/**
 * The variable that is tried for its key, before the keychain.
 */
keyVariable: string | null, keySource: KeySource | null, state: ProviderState, 
/**
 * Something that will hurt without stopping it, such as too small a context.
 */
warning: Error | null, };

export type Providers = { 
/**
 * The providers in config.toml, then the rest of the catalogue.
 */
providers: Array<ProviderStatus>, 
/**
 * Why keys cannot be stored here; none when they can.
 */
keychainProblem: Error | null, 
/**
 * Why config.toml, or a provider in it, was left out.
 */
problems: Array<Error>, configPath: string, presets: Array<LocalServer>, 
/**
 * Where a pi set-up was found to import from.
 */
piFolder: string | null, catalogue: CatalogueInfo, };

/**
 * A pull or merge request in brief, as its forge last described it.
 */
export type PullRequest = { forge: Forge, 
/**
 * The repository's web address.
 */
repository: string, number: number, url: string, state: RequestState, 
/**
 * The state of its checks, or None if the forge runs none.
 */
checks: RequestChecks | null, 
/**
 * What its reviewers have decided, if they have.
 */
decision: ReviewDecision | null, };

/**
 * All that is known of a workspace's pull request.
 */
export type PullRequestPage = { number: number, url: string, state: RequestState, title: string, author: string, description: Array<Node>, 
/**
 * The branch that it would be merged into.
 */
base: string, head: CommitId | null, 
/**
 * Whether that commit is what the workspace holds.
 */
isCurrent: boolean, decision: ReviewDecision | null, checks: Array<ForgeCheck>, 
/**
 * The ids of the failed checks that the agent has not been sent.
 */
unsentChecks: Array<string>, 
/**
 * Its threads, as comments of the review.
 */
threads: Array<Comment>, 
/**
 * The methods that the repository allows, its default first.
 */
methods: Array<MergeMethod>, autoFix: AutoFix, };

export type Push = { workspace: WorkspaceRef, 
/**
 * False to be told first if that would publish commits of the local base. By default they go
 * along, as in git.
 */
withBase?: boolean, 
/**
 * The snapshot to push. By default, the files as they are now.
 */
snapshot?: SnapshotId, 
/**
 * What `snapshot` was compared with in the review. By default, the task's start now.
 */
base?: SnapshotId, 
/**
 * The commit message for uncommitted work, and the pull request's title and text. By default,
 * the workspace's title.
 */
message?: string, leaveSkipped?: boolean, 
/**
 * The kind of pull request to open. By default, an open one.
 */
request?: RequestWish, 
/**
 * A new pull request's title and text, if they are not the message's. With neither, they are
 * drafted where the repository has a template.
 */
description?: Description, };

export type Pushing = { "kind": "pushed", remote: string, branch: string, commit: CommitId, request: PullRequest | null, 
/**
 * Where to open a pull request by hand, if none could be opened from here.
 */
page: string | null, 
/**
 * Why the forge did not open one.
 */
problem: Error | null, 
/**
 * The files that others' commits on that branch changed in the workspace first.
 */
broughtIn: Array<RelPath>, 
/**
 * The drift that a landing would meet.
 */
drifted: Array<Drift>, 
/**
 * The broken rules and spec errors that a landing would meet.
 */
problems: Array<SpecProblem>, } | { "kind": "refused", why: Landing, };

export type Question = { id: number, text: string, 
/**
 * Exactly what would run, to be shown as code.
 */
detail: string | null, choices: Array<string>, 
/**
 * It asks for permission: the last choice denies it, and so does free text.
 */
approval: boolean, 
/**
 * What each of an approval's choices means, in their order. Empty for any other question.
 */
decisions: Array<Decision>, };

/**
 * A stored message that has not reached the agent yet. It outlasts a stop and a crash.
 */
export type Queued = { id: number, text: string, images: number, 
/**
 * The names of its documents.
 */
documents: Array<string>, delivery: Delivery, };

export type Rank = { query: string, candidates: Array<Candidate>, };

export type Ranked = { 
/**
 * Its place among the candidates.
 */
index: number, score: number, 
/**
 * `[from, to]` of the label's matching parts, in UTF-16 units.
 */
marks: Array<[number, number]>, };

export type ReadPullRequest = { workspace: WorkspaceRef, 
/**
 * Ask the forge first.
 */
refresh?: boolean, };

export type ReadTerminal = { terminal: TerminalId, 
/**
 * Puts the lines above the screen first.
 */
scrollback?: boolean, };

/**
 * What a turn did.
 */
export type Receipt = { outcome: Outcome, turn: TurnKind, chat: ChatId, 
/**
 * The workspace's name when the turn ran.
 */
workspace: string, workspaceId: WorkspaceId, 
/**
 * The files without the turn's own changes, and with them. None if no snapshot could be taken.
 */
before: SnapshotId | null, after: SnapshotId | null, files: Array<FileChange>, skipped: Array<Skipped>, 
/**
 * The ignored and large files that it changed. An undo brings them back; they never land.
 */
ignored: Array<RelPath>, 
/**
 * What it changed or deleted that was too large to keep, so that no undo brings it back.
 */
notKept: Array<RelPath>, commands: Array<CommandRun>, specs: TurnSpecs, usage: Usage, 
/**
 * The cost in USD, or None if a price is unknown.
 */
cost: number | null, 
/**
 * Who paid, if another vendor's agent said so.
 */
payer: Payer | null, 
/**
 * The tokens of its last model request and the reply, or 0 if the provider did not say.
 */
contextTokens: number, startedAt: number, endedAt: number, error: Error | null, };

/**
 * A stretch of a file that at least one attempt has changed.
 */
export type Region = { 
/**
 * Where it starts in the base's file, from 1.
 */
line: number, 
/**
 * What the attempts have there, the most common first. With one, they all agree.
 */
variants: Array<Variant>, };

/**
 * A path below a workspace's root, with `/` between its parts. The empty path is the root.
 */
export type RelPath = string;

/**
 * How one spec names another.
 */
export type Relation = "parent" | "dependsOn" | "references" | "implements" | "mentions";

/**
 * The project folder's branch beside its upstream, as of the last fetch.
 */
export type RemoteStatus = { branch: string, 
/**
 * Such as `origin/main`.
 */
upstream: string, 
/**
 * Whether the remote has that branch.
 */
isPublished: boolean, ahead: number, behind: number, fetchedAt: number | null, 
/**
 * Why the last fetch failed.
 */
problem: Error | null, };

export type RenameChat = { chat: ChatId, title: string, };

export type RenameProject = { project?: ProjectId, name: string, };

export type RenameWorkspace = { workspace: WorkspaceRef, 
/**
 * A name, or a title to make one from.
 */
name: string, };

/**
 * How an undo, a redo or a revert ended. Unless it is `applied`, no file has changed.
 */
export type Replayed = { "kind": "applied", paths: Array<RelPath>, left: Array<RelPath>, steps: Array<number>, } | { "kind": "conflicts", paths: Array<RelPath>, 
/**
 * The later steps that changed those files. With none, the edits are the person's.
 */
laterSteps: Array<number>, } | { "kind": "empty" };

export type ReplyPart = { "kind": "prose", text: string, blocks: Array<Node>, } | { "kind": "thinking", text: string, } | { "kind": "call", id: string, tool: string, summary: string, };

/**
 * How a subagent stood when its parent was told.
 */
export type Reported = "finished" | "unfinished" | "merged" | "dropped";

/**
 * The state of one check of a pull request, or of all together.
 */
export type RequestChecks = "pending" | "passed" | "failed";

export type RequestPart = { name: string, 
/**
 * The kind of part. None for a piece of the system prompt, which is named after its source.
 */
kind: RequestPartKind | null, 
/**
 * An estimate, scaled so that the parts add up to the provider's count where there is one.
 */
tokens: number, };

/**
 * A part of a model request, other than a piece of its system prompt.
 */
export type RequestPartKind = "toolSchemas" | "summary" | "messages" | "replies" | "toolResults";

/**
 * The state of a pull request.
 */
export type RequestState = "draft" | "open" | "merged" | "closed";

export type RequestWish = "none" | "draft" | "open";

export type ResolveConflict = { workspace: WorkspaceRef, path: RelPath, 
/**
 * If that side has no such file, it is deleted.
 */
side: ConflictSide, };

export type Retarget = { workspace: WorkspaceRef, 
/**
 * The branch that its work is to land on.
 */
base: string, };

export type Reveal = { workspace: WorkspaceRef, 
/**
 * An editor's id from `editor.list`. By default, the file manager.
 */
editor?: string, };

export type Revert = { workspace: WorkspaceRef, path: RelPath, 
/**
 * Where a renamed file was before.
 */
oldPath?: RelPath, 
/**
 * What to revert to. By default, the workspace's base.
 */
from?: SnapshotId, 
/**
 * The snapshot whose diff was on show. By default, the files as they are now.
 */
to?: SnapshotId, 
/**
 * Only these lines of that diff. By default, the whole file.
 */
hunk?: HunkRange, 
/**
 * In place of `hunk`: the run of changes at this line of the file.
 */
line?: number, };

export type Review = { from: SnapshotId, to: SnapshotId, files: Array<ReviewFile>, 
/**
 * New folders that look like installed packages or a build's output.
 */
crowded: Array<CrowdedFolder>, };

export type ReviewDecision = "approved" | "changesRequested";

export type ReviewFile = { viewed: Viewed, 
/**
 * How many of its changed lines are in hunks that are not viewed.
 */
unviewedLines: number, 
/**
 * A lock file, or one that a program wrote.
 */
generated: boolean, path: RelPath, status: FileStatus, added: number, removed: number, 
/**
 * Where a renamed file was before.
 */
oldPath: RelPath | null, binary: boolean, };

/**
 * Changed lines whose context meets. A side that has none starts at the line that follows.
 */
export type ReviewHunk = { oldStart: number, oldLines: number, newStart: number, newLines: number, viewed: boolean, };

export type ReviewScope = { "kind": "everything" } | { "kind": "sinceLooked" } | { "kind": "lastTurn" } | { "kind": "turn", chat: ChatId, seq: number, } | { "kind": "commit", commit: string, } | { "kind": "uncommitted" } | { "kind": "step", number: number, } | { "kind": "against", workspace: WorkspaceRef, };

/**
 * The turns and commits that can be reviewed, newest first.
 */
export type ReviewScopes = { turns: Array<TurnScope>, commits: Array<CommitScope>, 
/**
 * The steps of its plan that changed files, in their order.
 */
steps: Array<StepScope>, };

/**
 * What rewrote files.
 */
export type Rewriter = "hook" | "check" | "setup" | "link";

export type Roles = { 
/**
 * The roles in use, then a repository's that wait for trust.
 */
roles: Array<ShownRole>, problems: Array<FileProblem>, 
/**
 * The folder for the person's own roles.
 */
folder: string, };

export type Sandbox = { standing: SandboxStanding, settings: SandboxSettings, 
/**
 * What commands may use besides the system and the workspace.
 */
allowed: Array<Allowed>, 
/**
 * The person's variables and credentials that commands do not get, and what was revoked.
 */
withheld: Array<Grant>, 
/**
 * What was refused lately and is still not allowed, latest first.
 */
refused: Array<SandboxRefusal>, };

/**
 * Something that the sandbox refused lately.
 */
export type SandboxRefusal = { 
/**
 * What would allow it.
 */
grant: Grant, 
/**
 * The name of the workspace in which it was last refused.
 */
workspace: string, at: number, };

/**
 * The person's own choices for a project. They are kept in the data directory, so that a
 * repository cannot widen its own sandbox.
 */
export type SandboxSettings = { enabled: boolean, 
/**
 * Whether `networkMode` is anything but `off`.
 */
network: boolean, networkMode: NetworkMode, 
/**
 * The folders that are writable besides the workspace.
 */
folders: Array<string>, 
/**
 * The folders that are readable besides the system and the toolchains.
 */
readable: Array<string>, 
/**
 * The hosts that commands may reach, each as `HOST` or `HOST:PORT`.
 */
hosts: Array<string>, 
/**
 * The registries and toolchains that were found, and that the person has revoked.
 */
revoked: Array<Grant>, 
/**
 * The registries whose credentials scripts may use.
 */
credentials: Array<string>, 
/**
 * The variables that commands get though they look secret.
 */
variables: Array<string>, 
/**
 * Whether commands run without a question where there is no sandbox.
 */
allowUnsandboxed: boolean, };

/**
 * What confines commands in one workspace.
 */
export type SandboxStanding = { "kind": "sandboxed", mechanism: string, } | { "kind": "notSandboxed", why: string, };

export type SaveProvider = { id: string, api: Api, 
/**
 * The server's address with the version segment, as in `http://127.0.0.1:8080/v1`.
 */
baseUrl: string, 
/**
 * The variable that holds the key.
 */
apiKeyEnv?: string, 
/**
 * The API key. It goes to the keychain, and never comes back.
 */
key?: string, 
/**
 * A model of this provider to make the default, without the provider part.
 */
defaultModel?: string, };

export type SaveSettings = { project?: ProjectId, settings: ProjectSettings, 
/**
 * The settings that the person began with. Only the fields that differ from these are written,
 * and one that has meanwhile changed on disk too is refused.
 */
base?: ProjectSettings, };

export type SaveView = { key: string, value: string | null, };

export type ScreenCursor = { 
/**
 * The cursor's row, which is past the last when the view is scrolled away from it.
 */
row: number, col: number, cells: number, shape: CursorShape, blinks: boolean, };

export type ScreenRow = { row: number, 
/**
 * The row's text, without the blank cells at its end.
 */
runs: Array<StyledRun>, };

/**
 * A command in the project folder's `.signalbox/project.toml`.
 */
export type Script = "setup" | "check" | "run";

/**
 * A script's latest run in a workspace. That of `run` is forgotten when the host quits.
 */
export type ScriptRun = { script: Script, command: string, state: JobState, startedAt: number, endedAt: number | null, 
/**
 * The last 32 KiB that it printed, as plain text.
 */
output: string, 
/**
 * The findings of a check that has ended.
 */
findings: CheckFindings, };

export type ScriptSignal = { script: Script, command: string, 
/**
 * What to give `trust.grant`; none once it is trusted.
 */
untrusted: string | null, 
/**
 * The state of its latest run in this workspace.
 */
state: JobState | null, 
/**
 * The files or the command have changed since this check began.
 */
stale: boolean, };

export type Scripts = { workspace: WorkspaceId, scripts: Array<ScriptSignal>, 
/**
 * `SIGNALBOX_PORT`: the first of the workspace's ten ports.
 */
port: number, 
/**
 * Why the project's file cannot be read.
 */
problem: Error | null, };

export type SearchChats = { 
/**
 * Words that must all occur, in any case.
 */
query: string, };

/**
 * The service behind the agent's `web_search`.
 */
export type SearchChoice = { 
/**
 * None until the person chooses one.
 */
service: SearchService | null, url: string | null, keySource: KeySource | null, };

export type SearchFiles = { workspace: WorkspaceRef, query: string, };

export type SearchIssues = { project?: ProjectId, search?: string, };

export type SearchPage = { 
/**
 * The files with matches. Each comes once, in no order.
 */
files: Array<FileHits>, done: boolean, 
/**
 * The search stopped at the limit.
 */
truncated: boolean, };

export type SearchService = "searxng" | "brave" | "tavily";

export type SearchText = { workspace: WorkspaceRef, 
/**
 * Plain text, unless `regex` is set.
 */
query: string, regex?: boolean, 
/**
 * Whether case counts. By default, only if the query has a capital.
 */
matchCase?: boolean, wholeWords?: boolean, 
/**
 * Patterns as in .gitignore, with commas between them. One that starts with `!` leaves out.
 */
files?: string, };

export type SendMessage = { chat: ChatId, text: string, images?: Array<Image>, documents?: Array<Document>, 
/**
 * What to do if the agent is working; by default, `followUp`.
 */
delivery?: Delivery, };

export type SendReview = { workspace: WorkspaceRef, 
/**
 * The chat to send them to. By default, the workspace's latest, or a new one.
 */
chat?: ChatId, 
/**
 * A note on the whole change.
 */
note?: string, 
/**
 * The snapshots on screen. By default, the files as they are now.
 */
present?: Present, };

export type SendToAttempts = { 
/**
 * Any one of the attempts.
 */
workspace: WorkspaceRef, text: string, };

export type Sent = { 
/**
 * The message's place in the log; none while it is queued.
 */
seq: number | null, };

export type SentRequest = { model: string, 
/**
 * The JSON body, indented.
 */
body: string, parts: Array<RequestPart>, 
/**
 * The tokens as the provider counted them, if it answered.
 */
usage: Usage | null, };

export type SentReview = { chat: ChatId, comments: number, };

export type ServerAbsence = { "kind": "starting" } | { "kind": "failed", why: string, };

export type SetAutoFix = { workspace: WorkspaceRef, 
/**
 * How many more times the agent may be sent work by itself: 0 to 10.
 */
rounds: number, };

export type SetCap = { scope: CapScope, 
/**
 * The cap in USD; null removes it. It may not be left out, lest a misspelling remove one.
 */
amount: number | null, };

export type SetKey = { provider: string, 
/**
 * The API key. It goes to the keychain, and never comes back.
 */
key: string, };

export type SettingsPage = { settings: ProjectSettings, suggestions: Array<Suggestion>, 
/**
 * Keys that mean nothing to Signalbox.
 */
problems: Array<FileProblem>, };

/**
 * Why a clean checkout may lack the project's dependencies.
 */
export type SetupProblem = { "kind": "missing", suggested: string | null, } | { "kind": "untrusted", command: string, } | { "kind": "failed", command: string, };

export type Severity = "warning" | "error";

/**
 * A sentence of a spec, with one of its links to a symbol or a test.
 */
export type ShownClaim = { spec: SpecRef, 
/**
 * Its line in the spec.
 */
line: number, text: string, file: RelPath, name: string, 
/**
 * The first and last line of what it names. None if that is not there.
 */
lines: [number, number] | null, state: ClaimState, };

export type ShownReply = { byAgent: boolean, text: string, forge: ForgeRemark | null, 
/**
 * The text as Markdown, if it is an agent's or the forge's.
 */
blocks: Array<Node>, at: number, };

export type ShownRole = { name: string, description: string, origin: Origin, trusted: boolean, readOnly: boolean, model: string | null, 
/**
 * The whole file.
 */
text: string, };

export type Side = "old" | "new";

/**
 * A way to sign in to an agent.
 */
export type SignIn = { id: string, name: string, description: string | null, 
/**
 * The sign-in command, to be run in a terminal. Without one, the agent does the signing in
 * itself.
 */
command: string | null, };

/**
 * What the inbox shows beside each workspace of a project.
 */
export type Signals = { project: ProjectId, workspaces: Array<WorkspaceSignals>, collisions: Array<Collision>, 
/**
 * None without a remote, or a branch in the project folder.
 */
remote: RemoteStatus | null, tryout: TryoutSignal | null, 
/**
 * The pull requests that wait for the person's review, and are in no workspace.
 */
reviewRequests: Array<ForgeItem>, };

export type SkipReason = "tooLarge" | "nestedRepository" | "unreadable";

/**
 * Something on disk that a snapshot does not hold.
 */
export type Skipped = { path: RelPath, reason: SkipReason, };

export type SlashCommand = { 
/**
 * The command's name, without the slash.
 */
name: string, description: string, argumentHint: string | null, origin: Origin, };

/**
 * The hash of a git tree in the project's private store.
 */
export type SnapshotId = string;

/**
 * A run of one colour, as `[from, to, class]`.
 */
export type Span = [number, number, TokenClass];

export type SparedAttempt = { workspace: Workspace, losses: Array<Loss>, };

/**
 * A model's opinion of a spec and the changes to its files. It confirms nothing.
 */
export type SpecAdvice = { contradictions: Array<Contradiction>, 
/**
 * Whether the diff or the spec was too long, so that the model saw only its start.
 */
isPartial: boolean, };

/**
 * What no spec holds.
 */
export type SpecCoverage = { 
/**
 * The number of source files.
 */
sources: number, 
/**
 * Those that no spec governs or names.
 */
ungoverned: Array<RelPath>, withoutClaims: Array<SpecRef>, };

export type SpecEdge = { from: RelPath, to: RelPath, relation: Relation, };

export type SpecGroup = { spec: SpecRef, 
/**
 * The changed files that it fits most closely. Its own comes first, if that changed.
 */
files: Array<RelPath>, };

export type SpecLink = { relation: Relation, id: string, 
/**
 * The linked spec. None if no spec has that id.
 */
spec: SpecRef | null, };

export type SpecPage = { spec: SpecRef, type: string, status: string | null, labels: Array<string>, globs: Array<string>, body: Array<Node>, links: Array<SpecLink>, 
/**
 * The first 200 links to it.
 */
backlinks: Array<SpecLink>, backlinkCount: number, 
/**
 * The first 200 files that it governs.
 */
governed: Array<RelPath>, governedCount: number, claims: Array<ShownClaim>, rules: Array<SpecRule>, 
/**
 * Its own, and the code that breaks its rules.
 */
problems: Array<SpecProblem>, };

/**
 * The specs near one, joined by parents and dependencies.
 */
export type SpecPicture = { 
/**
 * The specs, nearest first.
 */
specs: Array<SpecRef>, edges: Array<SpecEdge>, 
/**
 * How many are joined to it but too far away.
 */
leftOut: number, };

export type SpecProblem = { severity: Severity, path: RelPath, 
/**
 * The line, counted from 1.
 */
line: number, 
/**
 * What is wrong, and the fix.
 */
message: string, };

export type SpecRef = { id: string, title: string, path: RelPath, };

/**
 * A workspace's changes in the light of its specs.
 */
export type SpecReview = { 
/**
 * The snapshot that was reviewed. None if the workspace has no specs.
 */
snapshot: SnapshotId | null, 
/**
 * The specs that have drifted within a task's changes; in the project folder, over its history
 * too.
 */
drifted: Array<Drift>, 
/**
 * The specs that would have drifted, but that the person says are still true.
 */
confirmed: Array<Drift>, 
/**
 * The rules that the changes break, and the errors that they give specs.
 */
problems: Array<SpecProblem>, 
/**
 * The changed files by spec, in the tree's order. A file that no spec governs is in none.
 */
groups: Array<SpecGroup>, };

/**
 * A spec in the tree. There may be many thousands, so it holds only what a row shows or is
 * filtered by.
 */
export type SpecRow = { path: RelPath, 
/**
 * The spec's id, which is empty in a broken file that has none.
 */
id: string, title: string, depth: number, 
/**
 * The spec's status, which is left out when it is `active`.
 */
status?: string, 
/**
 * The severity of its worst problem.
 */
severity?: Severity, 
/**
 * Its tags and topics, with spaces between.
 */
labels?: string, };

/**
 * What a spec forbids.
 */
export type SpecRule = { pattern: string, because: string, };

export type SpecTree = { 
/**
 * Every file once, each after its parent.
 */
specs: Array<SpecRow>, 
/**
 * The first 100 problems, errors first.
 */
problems: Array<SpecProblem>, errors: number, warnings: number, };

export type Spending = { usage: Usage, 
/**
 * The cost in USD of the requests whose price is known.
 */
cost: number, 
/**
 * Some requests are missing from `cost`, and no cap counts them.
 */
someCostUnknown: boolean, };

/**
 * The stage that an autopilot has reached.
 */
export type Stage = { "kind": "planning" } | { "kind": "approval" } | { "kind": "building" } | { "kind": "checking" } | { "kind": "reviewing", checked: boolean, reviewer: ChatId | null, } | { "kind": "fixing" } | { "kind": "ended", ending: Ending, };

/**
 * The model of each stage that has its own. It goes before that of the stage's role.
 */
export type StageModels = { plan?: string | null, 
/**
 * For the fixes too.
 */
build?: string | null, review?: string | null, };

/**
 * How an agent is getting nowhere.
 */
export type Stall = "repeating" | "waiting" | "failing" | "woken";

/**
 * The state of a task's whole tree: its chats, their subagents and the jobs that they wait for.
 */
export type Standing = { "kind": "asking", chat: ChatId, } | { "kind": "stuck", chat: ChatId, } | { "kind": "paused", chat: ChatId, } | { "kind": "working", since: number, } | { "kind": "ready" } | { "kind": "landed" } | { "kind": "idle" };

export type StartAttempts = { project?: ProjectId, text: string, images?: Array<Image>, documents?: Array<Document>, 
/**
 * The settings of each attempt: 2 to 8.
 */
attempts: Array<ChatSettings>, 
/**
 * What the workspaces' names begin with. By default, it is made from the text.
 */
name?: string, };

export type StartAutopilot = { project?: ProjectId, 
/**
 * The task to take over. By default, a new one.
 */
workspace?: WorkspaceRef, 
/**
 * That task's chat. By default, its latest.
 */
chat?: ChatId, 
/**
 * What to plan and build. With a `workspace` it may be empty: the changes that are there are
 * then checked, reviewed and fixed.
 */
text: string, images?: Array<Image>, documents?: Array<Document>, 
/**
 * How often the work may be sent back to be fixed; by default 3.
 */
rounds?: number, 
/**
 * `maxCost` covers the plan and the reviews too. By default it is the chat's cap, or else 5
 * above what the chat has cost.
 */
settings?: ChatSettings, models?: StageModels, };

export type StartTask = { project?: ProjectId, text: string, images?: Array<Image>, documents?: Array<Document>, 
/**
 * Work in the project folder, without isolation.
 */
inPlace?: boolean, 
/**
 * Work in this workspace, in a new chat.
 */
workspace?: WorkspaceRef, 
/**
 * Work in a new workspace that is stacked on this task.
 */
on?: WorkspaceRef, settings?: ChatSettings, };

export type StartedTask = { workspace: Workspace, chat: ChatId, };

export type StatusReason = "question" | "plan" | "awaitsJob" | "awaitsSubagents" | "failed" | "interrupted" | "capReached" | "blocked" | "overdue" | "notMerged" | "conflicts" | "autopilotPaused" | "stopped" | "unheard";

/**
 * A change in a workspace's history, which can be taken out of the files and put back.
 */
export type Step = { id: number, deed: Deed, 
/**
 * The files without the change, and with it.
 */
before: SnapshotId, after: SnapshotId, files: number, 
/**
 * Files whose earlier state could not be kept. An undo leaves them.
 */
spared: Array<RelPath>, at: number, 
/**
 * The number of the undo that took the change out of the files, or None while it is in them.
 * Steps that were undone together share a number, and a later undo has a higher one.
 */
undone: number | null, };

export type StepScope = { 
/**
 * From 1. The task's work from before the plan is 0.
 */
number: number, 
/**
 * Empty for what has changed since the last step.
 */
title: string, files: number, };

export type StepStatus = "pending" | "doing" | "done";

/**
 * ASCII text in one style, or a single other character with its combining marks.
 */
export type StyledRun = { text: string, cells: number, 
/**
 * The text's colour: `#rrggbb`, or one of the theme's: `red`, `bright-red`, `foreground`,
 * `background` and so on.
 */
ink?: string, paper?: string, underlineInk?: string, styles?: Array<CellStyle>, };

export type Subfolder = { name: string, path: string, repository: boolean, };

export type SubmitReview = { workspace: WorkspaceRef, 
/**
 * By default, only comments are left.
 */
decision?: ReviewDecision, 
/**
 * A note on the whole change.
 */
note?: string, 
/**
 * The numbers of the comments to post. By default, all drafts and replies that wait.
 */
comments?: Array<number>, 
/**
 * The snapshot that was reviewed. By default, the commit that was last checked out or reviewed.
 */
snapshot?: SnapshotId, };

export type SubmittedReview = { 
/**
 * How many comments and replies were posted.
 */
submitted: number, };

export type Subscribe = { topic: Topic, };

export type Subscribed = { 
/**
 * The sequence number up to which notices about the topic are already in `state`.
 */
seq: number, state: TopicState, };

export type Suggestion = { 
/**
 * The script that it is for. None for a line of `.worktreeinclude`.
 */
script: Script | null, value: string, 
/**
 * The file that suggests it.
 */
source: string, };

/**
 * A named part of a file, with the named parts inside it.
 */
export type Symbol = { name: string, 
/**
 * What tells it from others of its name: an implementation's trait, a method's receiver.
 */
detail: string | null, kind: SymbolKind, 
/**
 * Its first line, counted from 1, decorators included.
 */
line: number, 
/**
 * Its last line.
 */
endLine: number, children: Array<Symbol>, };

export type SymbolKind = "function" | "method" | "type" | "implementation" | "module" | "constant" | "key" | "rule" | "heading";

export type SymbolStatus = "added" | "changed" | "removed";

export type SyncBranch = { project?: ProjectId, 
/**
 * Publish the branch afterwards.
 */
push?: boolean, 
/**
 * If each has commits that the other lacks, make a merge commit. It must pass the check.
 */
merge?: boolean, };

export type SyncObstacle = { "kind": "diverged" } | { "kind": "conflicts", paths: Array<RelPath>, } | { "kind": "refused", why: Landing, };

export type Synced = { 
/**
 * Why the branch is still behind. Nothing was pushed then.
 */
obstacle: SyncObstacle | null, branch: string, 
/**
 * Such as `origin/main`.
 */
upstream: string, 
/**
 * Whether the remote has that branch.
 */
isPublished: boolean, ahead: number, behind: number, fetchedAt: number | null, 
/**
 * Why the last fetch failed.
 */
problem: Error | null, };

/**
 * Where `/spec-first` stands in a workspace.
 */
export type TaskSpec = { chat: ChatId, 
/**
 * None until the agent has drafted one, or if it was deleted.
 */
spec: SpecRef | null, 
/**
 * Until it is, the agent can write nothing else.
 */
isApproved: boolean, 
/**
 * Stands for its present words. `spec.approve` takes it.
 */
mark: string, 
/**
 * Its acceptance points, as they were approved.
 */
points: Array<string>, 
/**
 * How its words have changed since then.
 */
changes: Array<Hunk>, };

export type TerminalClosing = { "kind": "closed" } | { "kind": "busy", programs: Array<string>, };

export type TerminalId = string;

/**
 * Something that a person does to a terminal. The terminal's modes decide what the program gets of
 * it.
 */
export type TerminalInput = { "kind": "key", key: string, held: Modifiers, } | { "kind": "text", text: string, } | { "kind": "paste", text: string, } | { "kind": "press", at: Pointer, button: MouseButton, clicks: number, } | { "kind": "move", at: Pointer, } | { "kind": "release", at: Pointer, } | { "kind": "wheel", at: Pointer, lines: number, } | { "kind": "focus", focused: boolean, } | { "kind": "resize", cols: number, rows: number, } | { "kind": "scrollTo", scrolled: number, } | { "kind": "selectAll" } | { "kind": "clear" } | { "kind": "theme", colours: Array<string>, };

export type TerminalInputs = { terminal: TerminalId, inputs: Array<TerminalInput>, };

export type TerminalLines = { 
/**
 * The text of each row, without the spaces at its end.
 */
lines: Array<string>, };

export type TerminalLink = { target: TerminalTarget, cells: Array<CellSpan>, };

export type TerminalMatches = { count: number, 
/**
 * Which is selected, from 1 at the oldest; 0 if there is none.
 */
current: number, };

export type TerminalSelection = { text: string, };

export type TerminalTab = { id: TerminalId, 
/**
 * The tab's number, from 1 in each workspace.
 */
number: number, 
/**
 * What the program calls itself, or else the shell's name.
 */
title: string | null, 
/**
 * When its present shell started. After the host restarts it has none until it is used.
 */
startedAt: number | null, exitCode: number | null, 
/**
 * How often the bell has rung.
 */
bells: number, };

export type TerminalTarget = { "kind": "url", url: string, } | { "kind": "file", path: RelPath, line: number | null, };

/**
 * Who may use a provider, where its vendor sells more than one kind of access.
 */
export type Terms = "pay-per-use" | "listed-tools";

export type Tested = { 
/**
 * The `provider/model` that answered.
 */
model: string, millis: number, };

export type TextMatch = { path: RelPath, 
/**
 * The line's number, from 1.
 */
line: number, 
/**
 * The line without its ending. Of a very long line, the part around the match.
 */
text: string, };

export type Theme = { 
/**
 * Its file's name, without `.toml`.
 */
name: string, 
/**
 * The built-in theme that gives it the colours it does not set.
 */
base: ThemeBase, 
/**
 * The colours by name. Each is `#` and hexadecimal digits.
 */
colours: { [key in string]: string }, };

export type ThemeBase = "light" | "dark";

export type Themes = { folder: string, themes: Array<Theme>, 
/**
 * One for each file that could not be read as a theme.
 */
problems: Array<Error>, 
/**
 * The colours that a theme may set.
 */
colours: Array<string>, };

/**
 * How a subagent runs beside its parent.
 */
export type Tie = "foreground" | "background" | "writer" | "apart" | "review";

export type TokenClass = "attribute" | "comment" | "constant" | "function" | "keyword" | "number" | "operator" | "property" | "punctuation" | "string" | "tag" | "type";

export type TokenSource = { "kind": "environment", variable: string, } | { "kind": "keychain" } | { "kind": "program", name: string, };

export type Topic = { "kind": "overview" } | { "kind": "chat", chat: ChatId, } | { "kind": "review", workspace: WorkspaceId, } | { "kind": "jobs", workspace: WorkspaceId, } | { "kind": "scripts", workspace: WorkspaceId, } | { "kind": "signals", project: ProjectId, } | { "kind": "terminals", workspace: WorkspaceId, } | { "kind": "screen", terminal: TerminalId, } | { "kind": "files", workspace: WorkspaceId, } | { "kind": "view" };

export type TopicState = { "kind": "overview", projects: Array<Project>, workspaces: Array<WorkspaceSummary>, chats: Array<ChatSummary>, } | { "kind": "chat", items: Array<Item>, draft: Draft, queued: Array<Queued>, } | { "kind": "review" } | { "kind": "jobs", jobs: Array<Job>, } | { "kind": "scripts", runs: Array<ScriptRun>, } | { "kind": "signals", signals: Signals, } | { "kind": "terminals", tabs: Array<TerminalTab>, } | { "kind": "screen" } | { "kind": "files" } | { "kind": "view" };

export type Tour = { chapters: Array<Chapter>, };

export type Trust = { 
/**
 * What the workspace and the project folder hold now.
 */
items: Array<TrustItem>, problems: Array<FileProblem>, };

export type TrustItem = { kind: TrustKind, name: string, 
/**
 * The file's path from the repository's root, or else in full; for a plugin, its source.
 */
path: string, 
/**
 * What would run, or be given to the model.
 */
text: string, 
/**
 * The hash of the kind, name and text. Trust is given to this, so an edit asks again.
 */
hash: string, trusted: boolean, };

/**
 * What stays off in a project until the person trusts it.
 */
export type TrustKind = "mcpServer" | "agentSettings" | "skill" | "template" | "role" | "script" | "hook" | "plugin";

/**
 * The task whose files are in the project folder.
 */
export type TryoutSignal = { task: WorkspaceId, 
/**
 * Whether the task's files have changed since.
 */
isOutdated: boolean, };

/**
 * What a turn does.
 */
export type TurnKind = { "kind": "answer" } | { "kind": "compact", focus: string, };

export type TurnScope = { chat: ChatId, seq: number, prompt: string, at: number, files: number, };

export type TurnSpecs = { 
/**
 * The specs that the turn made, edited or deleted.
 */
touched: Array<SpecRef>, 
/**
 * The specs that were left behind by files that the turn changed.
 */
drifted: Array<SpecRef>, };

export type UnderWay = { turns: number, 
/**
 * Jobs, scripts, and terminals that run a program.
 */
commands: number, };

export type UndoPlan = { 
/**
 * The files that changed while a command ran. A save in an editor may be among them.
 */
byCommands: Array<RelPath>, };

/**
 * A message handed back for the person to edit.
 */
export type Unsent = { text: string, images: Array<Image>, documents: Array<Document>, };

export type UpdatePlugin = { name: string, 
/**
 * Another branch, tag or commit to follow from now on.
 */
reference?: string, };

export type UpdatedPlugin = { plugin: Plugin, 
/**
 * Whether its files are other than before, in which case it needs trust again.
 */
changed: boolean, };

/**
 * Token counts, by kind.
 */
export type Usage = { 
/**
 * Input tokens, not counting cached ones.
 */
input: number, output: number, cacheRead: number, cacheWrite: number, };

export type UsageReport = { total: Spending, 
/**
 * The part of the cost that went on prompts which a provider's cache had lost, in USD. It leaves
 * out chats that were deleted.
 */
cacheMissCost: number, 
/**
 * Every day of the span, oldest first.
 */
days: Array<DaySpending>, 
/**
 * Each project's share, the most expensive first.
 */
projects: Array<UsageShare>, models: Array<UsageShare>, caps: Caps, };

/**
 * One project's or one model's part of a report.
 */
export type UsageShare = { id: string, name: string, total: Spending, 
/**
 * One for each of the report's days.
 */
days: Array<Spending>, };

export type UsageSpan = { 
/**
 * How many days of the host's calendar, today included; by default 30.
 */
days?: number, };

/**
 * What some attempts have in a region.
 */
export type Variant = { 
/**
 * Their numbers.
 */
attempts: Array<number>, 
/**
 * Whether they leave it as the base has it.
 */
unchanged: boolean, 
/**
 * The first of its lines.
 */
lines: Array<string>, 
/**
 * How many lines follow those.
 */
more: number, };

/**
 * What a reviewer decided about one snapshot.
 */
export type Verdict = { passes: boolean, summary: string, };

export type ViewRequest = { chat: ChatId, 
/**
 * A reply, or the receipt of a turn whose request failed.
 */
seq?: number, };

export type ViewState = { values: { [key in string]: string }, };

export type Viewed = "no" | "yes" | "partly" | "stale";

/**
 * A page that a search found.
 */
export type WebHit = { title: string, url: string, excerpt: string, };

export type WebQuery = { query: string, };

export type WentBack = { files: Replayed, 
/**
 * The copy of the chat. None if it was not asked for, or the files conflict.
 */
forked: Forked | null, };

export type Withdraw = { chat: ChatId, queued: number, };

/**
 * A directory to work in.
 */
export type Workspace = { id: WorkspaceId, project: ProjectId, 
/**
 * Its name, unique in its project; `default` for the project folder.
 */
name: string, 
/**
 * The task in the person's words.
 */
title: string, path: string, 
/**
 * Its git directory, as recorded when it was made: the `.git` file in `path` is the agent's to
 * rewrite.
 */
gitDir: string, 
/**
 * Its branch, or None on a detached HEAD.
 */
branch: string | null, 
/**
 * The branch that the work lands on. Without one, it lands on the project folder's HEAD.
 */
base: string | null, kind: WorkspaceKind, state: WorkspaceState, 
/**
 * Whether it was made on a branch that the person already had.
 */
adopted: boolean, createdAt: number, 
/**
 * What went wrong while it was made without making it unusable, such as a missing submodule.
 */
warnings: Array<string>, 
/**
 * The task whose files it starts from, and follows until that has landed.
 */
stackedOn: WorkspaceId | null, 
/**
 * Set if it holds someone else's pull request.
 */
foreign: Foreign | null, };

export type WorkspaceId = string;

export type WorkspaceKind = "managed" | "default" | "external";

/**
 * A workspace's id, or its name in the project that holds the session's directory.
 */
export type WorkspaceRef = string;

export type WorkspaceSignals = { workspace: WorkspaceId, 
/**
 * The project's scripts, and the status of each here.
 */
scripts: Array<ScriptSignal>, 
/**
 * How far its landing or push has got. None unless one is under way.
 */
step: LandingStep | null, lastLanding: LastLanding | null, attempt: AttemptPlace | null, request: PullRequest | null, 
/**
 * Why `request` may be out of date.
 */
requestProblem: Error | null, 
/**
 * What waits for `workspace.update`, because it conflicts.
 */
incoming: Incoming | null, };

export type WorkspaceState = "present" | "missing" | "archived";

export type WorkspaceStorage = { workspace: Workspace, 
/**
 * The size of its folder, or of its archive.
 */
bytes: number, };

/**
 * A workspace as the inbox shows it.
 */
export type WorkspaceSummary = { workspace: Workspace, standing: Standing, 
/**
 * Why it has that status, if there is more to say.
 */
reason: StatusReason | null, 
/**
 * Whether `task.resume` would set anything going.
 */
canResume: boolean, 
/**
 * The task that it is a part of, if it is a writer's.
 */
parent: WorkspaceId | null, openFindings: number, 
/**
 * The latest verdict on its files as they were last seen.
 */
verdict: Verdict | null, 
/**
 * How many files differ from its base, as of the latest snapshot.
 */
files: number, added: number, removed: number, updatedAt: number, 
/**
 * When it leaves the inbox's list, if it is settled.
 */
agesOutAt: number | null, };

export type WriteComment = { workspace: WorkspaceRef, id: number, 
/**
 * The comment or reply. It may be empty, to reopen without a word.
 */
text: string, };

export type WriteTerminal = { terminal: TerminalId, 
/**
 * The text, which reaches the program unchanged. A line break is Enter.
 */
text: string, };

export type Yielded = { yielded: boolean, };
