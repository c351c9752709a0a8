-- The task whose files it starts from.
ALTER TABLE workspaces ADD COLUMN stacked_on TEXT REFERENCES workspaces ON DELETE SET NULL;
CREATE INDEX workspaces_by_parent ON workspaces (stacked_on);
-- Set if it holds someone else's pull request: whether that may run.
ALTER TABLE workspaces ADD COLUMN foreign_code TEXT;

-- JSON: the rest of what the forge says, and what the task has done about it.
ALTER TABLE pull_requests ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pull_requests ADD COLUMN progress TEXT NOT NULL DEFAULT '{}';

-- The task's files that a project folder holds, as JSON. They outlive that task.
CREATE TABLE tryouts (
    folder TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    tryout TEXT NOT NULL
) STRICT;

-- Who wrote each commit message of a task that confirms a spec. It goes by the words, which a rebase keeps.
CREATE TABLE confirming_messages (
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    message   TEXT NOT NULL,
    by_model  INTEGER NOT NULL,
    PRIMARY KEY (workspace, message)
) STRICT;
